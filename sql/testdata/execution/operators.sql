-- Scans, sorts, limits, joins and lambdas over more rows than one block holds.
CREATE TABLE t (id UInt32, k Nullable(UInt16), f Float64, s String, v Array(Float32)) ENGINE = MergeTree ORDER BY id;
INSERT INTO t SELECT number, if(number % 7 = 0, NULL, number % 100), if(number % 9000 = 1, nan, (number * 7919) % 10007), toString(number % 1009), [number, 1] FROM numbers(40000);
INSERT INTO t SELECT number, number % 3, -1, 'late', [] FROM numbers(40000, 5);
DELETE FROM t WHERE id % 1000 = 5;
SELECT count(), sum(id), count(k), uniqExact(s) FROM t;
--> 39965	799399810	34255	1010
SELECT id, s, v FROM t WHERE id % 9973 = 0 ORDER BY id;
--> 0	0	[0,1]
--> 9973	892	[9973,1]
--> 19946	775	[19946,1]
--> 29919	658	[29919,1]
--> 39892	541	[39892,1]
SELECT count(), sum(length(v)) FROM t WHERE id BETWEEN 100 AND 30000 AND k > 10;
--> 22809	45618
SELECT id, f, v FROM t ORDER BY f DESC, id LIMIT 3;
--> 1040	10006	[1040,1]
--> 11047	10006	[11047,1]
--> 21054	10006	[21054,1]
SELECT id, f FROM t ORDER BY f NULLS FIRST, id DESC LIMIT 3 OFFSET 4;
--> 1	nan
--> 40004	-1
--> 40003	-1
SELECT id, k FROM t ORDER BY k DESC NULLS FIRST, s, id LIMIT 3;
--> 0	\N
--> 7063	\N
--> 14126	\N
SELECT id, s FROM t ORDER BY s DESC, id LIMIT 4 OFFSET 3;
--> 40003	late
--> 40004	late
--> 999	999
--> 2008	999
SELECT count() FROM (SELECT k FROM t ORDER BY k LIMIT 400 WITH TIES);
--> 688
SELECT arraySlice(groupArray(id), 20000, 4) FROM (SELECT id FROM t ORDER BY s, f, id);
--> [34846,2558,17693,32828]
SELECT DISTINCT k % 3 AS r FROM t ORDER BY r;
--> 0
--> 1
--> 2
--> \N
SELECT k, id FROM t WHERE k < 2 ORDER BY k, id LIMIT 1, 2 BY k;
--> 0	200
--> 0	300
--> 1	101
--> 1	201
SELECT count(), sum(a.id), sum(b.id) FROM t AS a INNER JOIN (SELECT id, k FROM t WHERE id < 50) AS b ON a.k = b.k;
--> 14067	281053840	351238
SELECT count(), countIf(b.s = ''), sum(b.id) FROM t AS a LEFT JOIN (SELECT id, s FROM t WHERE id < 500) AS b ON a.s = b.s AND a.id > b.id;
--> 39965	20504	4865055
SELECT a.id, b.id, b.k, b.v FROM t AS a LEFT JOIN t AS b ON a.id + 1 = b.id WHERE a.id IN (3, 4, 40004) ORDER BY a.id;
--> 3	4	4	[4,1]
--> 4	0	\N	[]
--> 40004	0	\N	[]
SELECT number FROM system.numbers WHERE number % 100000 = 99999 LIMIT 2;
--> 99999
--> 199999
SELECT sum(if(k = 0, 0, intDiv(100, k))), countIf(k != 0 AND intDiv(100, k) > 9), countIf(k = 0 OR 100 % k = 0) FROM t;
--> 164542	3398	3056
SELECT sum(arraySum(arrayMap(i -> r[i] * number, range(1, 301)))) FROM (SELECT number, range(number, number + 300) AS r FROM numbers(500));
--> 18057562500
SELECT arrayMap(x -> arrayMap(y -> x * y + number, range(x)), range(number)) FROM numbers(4);
--> []
--> [[]]
--> [[],[2]]
--> [[],[3],[3,5]]
SELECT arrayMap((x, y) -> x + y, [1, 2], range(number)) FROM numbers(3);
--! SIZES_OF_ARRAYS_DONT_MATCH
