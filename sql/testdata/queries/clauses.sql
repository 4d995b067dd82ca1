-- Grouping, ordering, limits, unions and joins, with the filters that move through them.
CREATE TABLE t (id UInt32, g String, x Int64, v Array(UInt8)) ENGINE = MergeTree ORDER BY id;
CREATE TABLE u (id Int64, big UInt64, w String) ENGINE = MergeTree ORDER BY id;
INSERT INTO t VALUES (1, 'a', 0, [1]), (2, 'a', 2, [1]), (3, 'b', 2, []), (4, 'c', -1, [2]);
INSERT INTO u VALUES (1, 2, 'one'), (3, 18446744073709551615, 'three'), (9, 0, 'nine');
SELECT upper(g), sum(x) + count() FROM t GROUP BY upper(g) HAVING max(id) > 2 ORDER BY 1 DESC;
--> C	0
--> B	3
SELECT arrayMap(e -> e + 1, v), count() FROM t GROUP BY arrayMap(e -> e + 1, v) ORDER BY -1, 1;
--> []	1
--> [3]	1
--> [2]	2
SELECT length(g) + sum(x), g FROM t GROUP BY ALL ORDER BY ALL;
--> 0	c
--> 3	a
--> 3	b
SELECT 5 AS k, count() FROM t WHERE 0 GROUP BY k;
SELECT id, count() FROM t GROUP BY g;
--! NOT_AN_AGGREGATE
SELECT sum(max(x)) FROM t;
--! ILLEGAL_AGGREGATION
SELECT g FROM t WHERE count() > 1 GROUP BY g;
--! ILLEGAL_AGGREGATION
SELECT arrayMap(e -> sum(e), [1]) FROM t;
--! NOT_FOUND_COLUMN_IN_BLOCK
SELECT id FROM t ORDER BY 2;
--! BAD_ARGUMENTS
SELECT * FROM (SELECT count() AS c FROM t) WHERE 0;
SELECT count() FROM (SELECT max(id) FROM t);
--> 1
SELECT DISTINCT g, x > 0 FROM t ORDER BY g, 2 LIMIT 3;
--> a	0
--> a	1
--> b	1
SELECT id FROM t ORDER BY x DESC, id LIMIT 1 BY g LIMIT 1, 2;
--> 3
--> 4
SELECT x, x + 1 FROM t ORDER BY x DESC LIMIT 1 WITH TIES;
--> 2	3
--> 2	3
SELECT id, id, 1 FROM t ORDER BY id DESC OFFSET 3;
--> 1	1	1
SELECT * FROM (SELECT id, g FROM t ORDER BY id LIMIT 1 BY g) WHERE id > 1 AND g < 'c';
--> 3	b
SELECT * FROM (SELECT id FROM t ORDER BY id LIMIT 2) WHERE id > 1;
--> 2
SELECT b FROM (SELECT id AS a, g AS b FROM t UNION ALL SELECT -1, w FROM u) WHERE a < 2 ORDER BY b;
--> a
--> nine
--> one
--> three
SELECT count() FROM (SELECT id FROM t UNION ALL SELECT 1);
--> 5
SELECT 1, 2 UNION ALL SELECT 1;
--! UNION_ALL_RESULT_STRUCTURES_MISMATCH
SELECT * FROM numbers(2, 2) AS a, numbers(2) AS b ORDER BY 1, 2 FORMAT TSVWithNames;
--> number	b.number
--> 2	0
--> 2	1
--> 3	0
--> 3	1
SELECT * EXCEPT v, toTypeName(id) FROM t JOIN u USING id ORDER BY id FORMAT TSVWithNames;
--> id	g	x	big	w	toTypeName(id)
--> 1	a	0	2	one	Int64
--> 3	b	2	18446744073709551615	three	Int64
SELECT t.id, w FROM t, u WHERE t.id = u.id AND w != 'one';
--> 3	three
SELECT t.id, w FROM t LEFT JOIN u ON t.id = u.id AND w != 'one' AND t.id > 1 ORDER BY 1;
--> 1	
--> 2	
--> 3	three
--> 4	
SELECT t.id FROM t LEFT JOIN u ON t.id = u.id WHERE w = '' ORDER BY 1;
--> 2
--> 4
SELECT t.id, k FROM t LEFT JOIN (SELECT id, 7 AS k FROM u) AS c ON t.id = c.id ORDER BY 1;
--> 1	7
--> 2	0
--> 3	7
--> 4	0
SELECT * FROM (SELECT id, w FROM t LEFT JOIN u USING id SETTINGS join_use_nulls = 1) ORDER BY 1;
--> 1	one
--> 2	\N
--> 3	three
--> 4	\N
SELECT id FROM t AS a JOIN t AS b ON a.id = b.id JOIN t AS c ON c.id = a.id ORDER BY 1;
--> 1
--> 2
--> 3
--> 4
SELECT count() FROM (SELECT x / x AS f FROM t) AS a JOIN (SELECT x / x AS f FROM t) AS b USING f;
--> 10
