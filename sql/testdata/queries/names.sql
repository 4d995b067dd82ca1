-- Literal types, aliases, WITH, lambdas and the names of result columns.
CREATE TABLE t (id UInt32, a Int32, s String, p Tuple(x UInt8, y String), v Array(UInt8)) ENGINE = MergeTree ORDER BY id;
INSERT INTO t VALUES (1, 5, 'x', (1, 'p'), [1, 2]), (2, -3, 'y', (2, 'q'), []), (3, 5, 'x', (3, 'r'), [7]);
SELECT toTypeName(255), toTypeName(256), toTypeName(-128), toTypeName(-129), toTypeName(4294967296), toTypeName([1, -1]), toTypeName(NULL);
--> UInt8	UInt16	Int8	Int16	UInt64	Array(Int16)	Nullable(Nothing)
SELECT 0.0, -0.0, 0, [1, 2], [1., 2.], false;
--> 0	-0	0	[1,2]	[1,2]	false
SELECT a + 1 AS b, b + 1 AS a FROM (SELECT 1 AS a, 5 AS b);
--> 7	3
SELECT a + 1 AS b, b + 1 AS a;
--! UNKNOWN_IDENTIFIER
SELECT twice + 1, (id * 2 AS twice) FROM t WHERE twice > 2 ORDER BY twice DESC;
--> 7	6
--> 5	4
SELECT -id AS id, t.id FROM t ORDER BY id FORMAT TSVWithNames;
--> id	t.id
--> -3	3
--> -2	2
--> -1	1
SELECT id AS x, a AS x FROM t;
--! MULTIPLE_EXPRESSIONS_FOR_ALIAS
SELECT a * 10 AS a FROM t WHERE a = 5 SETTINGS prefer_column_name_to_alias = 1;
--> 50
--> 50
SELECT test.t.id, t.a + 1, p.x, t.p.y, p.2, v.size0 FROM t WHERE id = 1 FORMAT TSVWithNames;
--> id	plus(a, 1)	p.x	p.y	tupleElement(p, 2)	v.size0
--> 1	6	1	p	p	2
SELECT * EXCEPT (p, v), tuple(*).3 FROM t WHERE id = 2;
--> 2	-3	y	y
SELECT nothing.* FROM t;
--! UNKNOWN_IDENTIFIER
SELECT idd FROM t;
--! UNKNOWN_IDENTIFIER
SELECT lenght(s) FROM t;
--! UNKNOWN_FUNCTION
WITH a * 2 AS d SELECT sum(x) FROM (SELECT d AS x FROM t);
--> 14
WITH 1 AS a SELECT * FROM (SELECT a FROM t ORDER BY id);
--> 5
--> -3
--> 5
WITH t AS (SELECT id + 10 AS id FROM t) SELECT x.id, y.id FROM t AS x JOIN t AS y ON x.id + 1 = y.id ORDER BY 1;
--> 11	12
--> 12	13
WITH (SELECT max(id) FROM t) AS top SELECT id, top FROM (SELECT id FROM t WHERE id < top) ORDER BY id;
--> 1	3
--> 2	3
SELECT * FROM (WITH 7 AS n SELECT n UNION ALL SELECT n * 100) ORDER BY 1;
--> 7
--> 700
SELECT 2 AS n, (SELECT n + 1);
--> 2	3
SELECT arrayMap(x -> x + id, v), arrayMap(id -> id + shifted, v), id + 1 AS shifted FROM t ORDER BY t.id;
--> [2,3]	[3,5]	2
--> []	[]	3
--> [10]	[15]	4
SELECT arrayMap(x -> arrayMap(y -> x * y + a, v), v), arrayFilter((x, y) -> x < y, [1, 5], [2, 2]) FROM t ORDER BY id;
--> [[6,7],[7,9]]	[1]
--> []	[1]
--> [[54]]	[1]
SELECT arrayMap(x -> (x + 1 AS y) * y, [1]);
--> [4]
WITH x * 2 AS d SELECT arrayMap(x -> d, [1, 2]);
--> [2,4]
WITH x -> x + 1 AS next SELECT arrayMap(next, v) FROM t ORDER BY id;
--> [2,3]
--> []
--> [8]
SELECT arrayMap((x, y) -> x, [1]);
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT if(1, 2, intDiv(1, 0)), currentDatabase();
--> 2	test
SELECT intDiv(1, 0);
--! ILLEGAL_DIVISION
SELECT id FROM t WHERE s;
--! ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER
