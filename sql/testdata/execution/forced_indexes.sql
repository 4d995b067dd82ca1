-- force_primary_key and force_data_skipping_indices refuse a read that does not use what they name.
CREATE TABLE t (id UInt32, n UInt32, s String, v Array(Float32), INDEX by_n n TYPE minmax, INDEX by_half intDiv(n, 2) TYPE bloom_filter, INDEX words s TYPE text(tokenizer = splitByNonAlpha), INDEX near v TYPE vector_similarity('hnsw', 'L2Distance', 2)) ORDER BY id;
INSERT INTO t SELECT number, number * 2, concat('w', toString(number % 10)), [number, 1] FROM numbers(100);
SELECT sum(n) FROM (SELECT n FROM t SETTINGS force_primary_key = 1);
--! INDEX_NOT_USED
SELECT sum(n) FROM t SETTINGS force_primary_key = 1, query_plan_enable_optimizations = 0;
--! INDEX_NOT_USED
SELECT id FROM t ORDER BY L2Distance(v, [1., 1.]) LIMIT 1 SETTINGS force_primary_key = 1;
--! INDEX_NOT_USED
SELECT count() FROM t SETTINGS force_primary_key = 1, force_data_skipping_indices = 'by_n';
--> 100
SELECT sum(n) FROM t WHERE id = 1 SETTINGS force_data_skipping_indices = 'by_n';
--! INDEX_NOT_USED
SELECT sum(n) FROM t WHERE n = 2 SETTINGS force_data_skipping_indices = 'absent';
--! INDEX_NOT_USED
SELECT sum(n) FROM t WHERE id = 1 SETTINGS force_data_skipping_indices = 'by_n', use_skip_indexes = 0;
--> 2
SELECT sum(n) FROM t WHERE n = 2 OR id = 1 SETTINGS force_data_skipping_indices = 'by_n';
--> 2
SELECT sum(n) FROM t WHERE n > 0 AND intDiv(n, 2) = 3 SETTINGS force_data_skipping_indices = 'by_n, by_half';
--> 6
SELECT sum(n) FROM t WHERE n = 6 SETTINGS force_data_skipping_indices = 'by_n, by_half';
--! INDEX_NOT_USED
SELECT sum(id) FROM t WHERE hasToken(s, 'w1') SETTINGS force_data_skipping_indices = 'words';
--> 460
SELECT sum(id) FROM t WHERE hasToken(s, 'w1') OR id = 2 SETTINGS force_data_skipping_indices = 'words';
--> 462
SELECT s FROM t ORDER BY bm25(s, 'w1') DESC LIMIT 1 SETTINGS force_data_skipping_indices = 'words';
--> w1
SELECT sum(id) FROM t WHERE length(s) = 2 SETTINGS force_data_skipping_indices = 'words';
--! INDEX_NOT_USED
SELECT id FROM t ORDER BY L2Distance(v, [1., 1.]) LIMIT 1 SETTINGS force_data_skipping_indices = 'near';
--> 1
SELECT id FROM t ORDER BY cosineDistance(v, [1., 1.]) LIMIT 1 SETTINGS force_data_skipping_indices = 'near';
--! INDEX_NOT_USED
