-- IN over every kind of right side, and subqueries as values.
CREATE TABLE t (id UInt32, n Nullable(Int16), s String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE wanted (id UInt8) ENGINE = MergeTree ORDER BY id;
INSERT INTO t VALUES (1, 1, 'a'), (2, NULL, 'b'), (3, -3, 'c');
INSERT INTO wanted VALUES (1), (3);
SELECT 1 IN (NULL), NULL IN (1), 1 IN (1.5, 1), 255 IN (-1), 1 IN ('1'), 1 IN [], 1 NOT IN (NULL, 2), 1 IN (-1, 18446744073709551615, 1);
--> 0	\N	1	0	1	0	1	1
SELECT (1, 2) IN (1, 2), (1, 2) IN ((1, 2), (3, 4)), (1, 2) IN [(1, 3)], [1] IN [1], [1] IN [[1]], [1] IN ([2], [1]);
--> 1	1	0	1	1	1
SELECT n IN (1, NULL), n NOT IN (1), id IN (n, 2), id NOT IN (n, 2), n IN (id, 7), id IN [n, 9] FROM t ORDER BY id;
--> 1	0	1	0	1	1
--> \N	\N	1	0	\N	0
--> 0	1	0	1	0	0
SELECT id FROM t WHERE (id, s) IN ((1, 'a'), (2, 'c'), (3, 'c')) ORDER BY id;
--> 1
--> 3
SELECT id FROM t WHERE id IN wanted AND id IN test.wanted ORDER BY id;
--> 1
--> 3
WITH (1, 2) AS list, [2, 3] AS array, few AS (SELECT 3) SELECT id IN list, id IN array, id IN few FROM t ORDER BY id;
--> 1	0	0
--> 1	1	0
--> 0	1	1
WITH (SELECT groupArray(id) FROM wanted) AS ids SELECT id FROM t WHERE id IN ids ORDER BY id;
--> 1
--> 3
SELECT id FROM t WHERE id NOT IN (SELECT n FROM t) ORDER BY id;
--> 2
--> 3
SELECT id FROM t WHERE (id, s) IN (SELECT id, 'c' FROM wanted);
--> 3
SELECT id IN (SELECT id FROM wanted), count() FROM t GROUP BY id IN (SELECT id FROM wanted) ORDER BY 1;
--> 0	1
--> 1	2
SELECT id FROM t WHERE id IN (SELECT id, id FROM wanted);
--! NUMBER_OF_COLUMNS_DOESNT_MATCH
SELECT id FROM t WHERE id IN missing;
--! UNKNOWN_IDENTIFIER
SELECT (SELECT 1) AS x, toTypeName(x), (SELECT [1]), (SELECT 1 AS a, 'b' AS b).2, (SELECT id FROM t WHERE 0), (SELECT 1, 2 WHERE 0);
--> 1	Nullable(UInt8)	[1]	b	\N	\N
SELECT (SELECT [1] WHERE 0);
--! INCORRECT_RESULT_OF_SCALAR_SUBQUERY
SELECT (SELECT id FROM t);
--! INCORRECT_RESULT_OF_SCALAR_SUBQUERY
SELECT EXISTS (SELECT * FROM system.numbers), EXISTS (SELECT count() FROM t WHERE 0), EXISTS (SELECT 1 FROM t WHERE id > 5);
--> 1	1	0
SELECT id FROM t ORDER BY id LIMIT (SELECT count() FROM wanted);
--> 1
--> 2
