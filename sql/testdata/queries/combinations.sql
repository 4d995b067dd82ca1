-- Clauses of SELECT in combination, and at their edges.
CREATE TABLE t (id UInt8, k String, v Nullable(Int32), a Array(UInt8), m Map(String, UInt8), n Nested(x UInt8, y String), p Tuple(q UInt8, r String)) ORDER BY id;
INSERT INTO t VALUES (1, 'a', 5, [1, 2], {'x': 1, 'y': 2}, [1, 2], ['p', 'q'], (1, 'u')), (2, 'a', NULL, [], {}, [], [], (2, 'v')), (3, 'b', 7, [3], {'z': 3}, [3], ['r'], (3, 'w'));
SELECT k, arrayJoin(groupArray(id)) AS e FROM t GROUP BY k ORDER BY e;
--> a	1
--> a	2
--> b	3
SELECT arrayJoin([k, 'z']) AS e, count() FROM t GROUP BY k ORDER BY ALL;
--> a	2
--> b	1
--> z	1
--> z	2
SELECT arrayJoin(a) FROM t GROUP BY k;
--! NOT_AN_AGGREGATE
SELECT id, arrayJoin(a) AS e, count() OVER () FROM t ORDER BY e;
--> 1	1	3
--> 1	2	3
--> 3	3	3
SELECT arrayJoin(a) AS e, sum(e) OVER (ORDER BY e) FROM t ORDER BY e;
--> 1	1
--> 2	3
--> 3	6
SELECT id, n.x, n.y FROM t ARRAY JOIN n ORDER BY n.x;
--> 1	1	p
--> 1	2	q
--> 3	3	r
SELECT id, e.x, e.y, n.x FROM t LEFT ARRAY JOIN n AS e ORDER BY id, e.x;
--> 1	1	p	[1,2]
--> 1	2	q	[1,2]
--> 2	0		[]
--> 3	3	r	[3]
SELECT [1, 2] AS e FROM system.one ARRAY JOIN e;
--> [1,2]
--> [1,2]
SELECT m.keys, m.values FROM t ARRAY JOIN m ORDER BY ALL;
--> x	1
--> y	2
--> z	3
SELECT m.keys, m.values, a.size0, p.r FROM t ORDER BY id;
--> ['x','y']	[1,2]	2	u
--> []	[]	0	v
--> ['z']	[3]	1	w
SELECT t.id, e, u.k FROM t ARRAY JOIN a AS e JOIN t AS u ON u.id = e ORDER BY e;
--> 1	1	a
--> 1	2	a
--> 3	3	b
SELECT t.id, e FROM t JOIN t AS u ON u.id = t.id ARRAY JOIN u.a AS e ORDER BY e;
--> 1	1
--> 1	2
--> 3	3
SELECT p.*, untuple(p) AS u, untuple((id, k)) FROM t ORDER BY id LIMIT 1 FORMAT TSVWithNames;
--> p.q	p.r	u.q	u.r	tupleElement((id, k), \'1\')	tupleElement((id, k), \'2\')
--> 1	u	1	u	1	a
SELECT mapFilter((k, v) -> v > 1, m), mapApply((k, v) -> (k, v + id), m), mapExists((k, v) -> k = 'z', m) FROM t ORDER BY id;
--> {'y':2}	{'x':2,'y':3}	0
--> {}	{}	0
--> {'z':3}	{'z':6}	1
SELECT arrayFold((acc, x) -> acc + x * id, a, toUInt64(1)), arrayMap((x, y) -> x + y, arrayZip(a, a)), arrayAll(x, y -> x = y, a, a) FROM t ORDER BY id;
--> 4	[2,4]	1
--> 1	[]	1
--> 10	[6]	1
SELECT arrayPartialSort(x -> -x, 1, [1, 3, 2])[1];
--> 3
WITH x -> f(x) AS f SELECT 1;
--> 1
SELECT k, count() FROM t GROUP BY ROLLUP(k) WITH TOTALS ORDER BY k;
--> 	3
--> a	2
--> b	1
--> 
--> 	3
SELECT k, id, count() FROM t GROUP BY CUBE(k, id) WITH TOTALS ORDER BY k, id;
--> 	0	3
--> 	1	1
--> 	2	1
--> 	3	1
--> a	0	2
--> a	1	1
--> a	2	1
--> b	0	1
--> b	3	1
--> 
--> 	0	3
SELECT k, count() FROM t WHERE id > 9 GROUP BY ROLLUP(k);
SELECT k, count() FROM t WHERE id > 9 GROUP BY GROUPING SETS (k, ());
--> 	0
SELECT upper(k), length(k) + 1, k IN ('a'), id + 1, count() FROM t GROUP BY ROLLUP(k, id + 1) ORDER BY ALL SETTINGS group_by_use_nulls = 1;
--> A	2	1	2	1
--> A	2	1	3	1
--> A	2	1	\N	2
--> B	2	0	4	1
--> B	2	0	\N	1
--> \N	\N	\N	\N	3
SELECT k, grouping(k) AS g, sum(id), rank() OVER (PARTITION BY g ORDER BY k DESC) FROM t GROUP BY ROLLUP(k) HAVING g < 2 ORDER BY g, k;
--> a	0	3	2
--> b	0	3	1
--> 	1	6	1
SELECT x, count() FROM (SELECT 1 AS x) GROUP BY x WITH ROLLUP ORDER BY x;
--> 0	1
--> 1	1
SELECT grouping(id) FROM t GROUP BY k WITH ROLLUP;
--! BAD_ARGUMENTS
SELECT k FROM t GROUP BY k HAVING rank() OVER () = 1;
--! ILLEGAL_AGGREGATION
SELECT sum(rank() OVER ()) FROM t;
--! ILLEGAL_AGGREGATION
SELECT id, sum(id) OVER (PARTITION BY k ORDER BY k, id), count(*) OVER (), count(DISTINCT k) OVER () FROM t ORDER BY id;
--> 1	1	3	2
--> 2	3	3	2
--> 3	3	3	2
SELECT id, sum(1) OVER (PARTITION BY 1 ORDER BY id), lag(id, 1, 9) OVER (ORDER BY id) FROM t ORDER BY id;
--> 1	1	9
--> 2	2	1
--> 3	3	2
SELECT rank() OVER nowhere FROM t;
--! BAD_ARGUMENTS
SELECT any(v) RESPECT NULLS, any(v) IGNORE NULLS FROM t WHERE id = 2;
--> \N	\N
SELECT id, (SELECT count() FROM t AS u WHERE u.id = t.id + 1), (SELECT u.k FROM t AS u WHERE u.id = t.id + 1) FROM t ORDER BY id;
--> 1	0	\N
--> 2	0	\N
--> 3	0	\N
SELECT id FROM t WHERE EXISTS (SELECT 1 FROM t AS u WHERE u.id > t.id) OR id = 9 ORDER BY id;
SELECT id FROM t WHERE EXISTS (SELECT 1 FROM t AS u WHERE u.k = t.k AND EXISTS (SELECT 1 FROM t AS w WHERE w.id = u.id + 2)) ORDER BY id;
--> 1
--> 2
--> 3
SELECT number, (SELECT number + 1) FROM numbers(2) ORDER BY number;
--> 0	1
--> 1	2
SELECT sum((SELECT max(u.id) FROM t AS u WHERE u.k = t.k)) FROM t;
--> 9
SELECT 2 = ALL (SELECT 2), 2 != ANY (SELECT id FROM t), 2 < ANY (SELECT id FROM t), 3 >= ALL (SELECT id FROM t);
--> 1	1	1	1
SELECT * FROM (SELECT id FROM t) AS l PASTE JOIN (SELECT k FROM t ORDER BY k DESC) AS r;
--> 1	b
--> 2	a
--> 3	a
SELECT * FROM (SELECT id, k FROM t) AS l NATURAL JOIN (SELECT id, v FROM t) AS r ORDER BY id;
--> 1	a	5
--> 2	a	\N
--> 3	b	7
SELECT * FROM (SELECT 1 AS c) AS l FULL JOIN (SELECT 2 AS c) AS r USING c FULL JOIN (SELECT 3 AS c) AS s USING c ORDER BY c;
--> 1
--> 2
--> 3
SELECT * FROM (SELECT 1, 2) AS s(x, y) FORMAT TSVWithNames;
--> x	y
--> 1	2
SELECT * FROM (SELECT 1 AS x UNION ALL SELECT 300 EXCEPT SELECT -1 INTERSECT SELECT -1) ORDER BY x;
--> 1
--> 300
SELECT * FROM ((SELECT 1 AS x UNION ALL SELECT 2) INTERSECT SELECT 2.0);
--> 2
SELECT count() FROM (SELECT id, k FROM t EXCEPT SELECT 1, 'a');
--> 2
SELECT 1 UNION SELECT 1 SETTINGS union_default_mode = 'DISTINCT';
--> 1
WITH RECURSIVE plain AS (SELECT 1 AS x UNION ALL SELECT 2), r AS (SELECT toUInt64(x) AS x FROM plain UNION ALL SELECT x + 2 FROM r WHERE x < 4) SELECT sum(l.x * s.x) FROM r AS l JOIN r AS s USING x;
--> 55
WITH RECURSIVE r AS (SELECT toUInt64(1) AS x UNION ALL SELECT x + 1 FROM r) SELECT x FROM r LIMIT 2;
--> 1
--> 2
SELECT v IN (5), v NOT IN (5, NULL), v IN (SELECT v FROM t), v NOT IN (7) FROM t ORDER BY id SETTINGS transform_null_in = 1;
--> 1	0	1	1
--> 0	0	1	1
--> 0	1	1	0
SELECT sum(id), count() FROM t WHERE 0 SETTINGS aggregate_functions_null_for_empty = 1;
--> \N	0
SELECT id * 2 AS d, k, 7 AS c FROM t ORDER BY d WITH FILL INTERPOLATE;
--> 2	a	7
--> 3	a	7
--> 4	a	7
--> 5	a	7
--> 6	b	7
SELECT groupArray(number) FROM numbers(3, 10, 4);
--> [3,7,11]
SELECT count(), sum(zero) FROM zeros(5);
--> 5	0
SELECT count() FROM generate_series(5, 4);
--> 0
SELECT * FROM view(SELECT k FROM t WHERE id = 3);
--> b
SELECT * FROM values('s String', 'x', 'y');
--> x
--> y
SELECT * FROM values('a Nullable(Float32), d Date, e Decimal(5, 2)', (0.1, '2024-01-02', 1.25), (NULL, '2024-01-03', 2));
--> 0.1	2024-01-02	1.25
--> \N	2024-01-03	2
SELECT * FROM values('x', 'y');
--> x
--> y
SELECT * FROM format(JSONEachRow, '{"a": 1, "b": "x"}\n{"a": 2, "b": "y"}');
--> 1	x
--> 2	y
SELECT * FROM format(CSV, 'a UInt8, b String', '1,x\n2,y');
--> 1	x
--> 2	y
SELECT dateAdd(DAY, 2, toDate('2024-02-28')), timestampSub(MONTH, 1, toDate('2024-03-31')), dateDiff(day, toDate('2024-01-01'), toDate('2024-02-01')), toDate('2024-01-01') + INTERVAL '1 month 2 day';
--> 2024-03-01	2024-02-29	31	2024-02-03
SELECT j.a.b, j.a.b.:Int64, j.^a, j.c[].d FROM (SELECT '{"a": {"b": 1}, "c": [{"d": 2}]}'::JSON AS j);
--> 1	1	{"b":1}	[2]
SELECT 'a_b' LIKE 'a#_b' ESCAPE '#', 'axb' LIKE 'a#_b' ESCAPE '#', 'a\\b' NOT ILIKE 'A\\B' ESCAPE '#', 'a#' LIKE 'a##' ESCAPE '#';
--> 1	0	0	1
SELECT NOW > toDateTime('2020-01-01 00:00:00');
--> 1
SELECT b.number FROM numbers(4) AS a JOIN numbers(4) AS b ON a.number = b.number WHERE (a.number / 0. > 0 AND b.number = 1) OR (a.number / -0. > 0 AND b.number = 2);
--> 1
