-- Result types, NULLs, empty input, the suffix If and DISTINCT.
CREATE TABLE t (id UInt32, g LowCardinality(String), i Int8, n Nullable(Int32), f Float32, s String, d Date, a Array(UInt8)) ENGINE = MergeTree ORDER BY id;
INSERT INTO t VALUES (1, 'a', -100, NULL, 1.5, 'pear', '2024-03-01', [1]), (2, 'b', -100, 7, 2.5, 'fig', '2024-01-01', []), (3, 'a', 5, 3, -4, 'apple', '2024-02-01', [2, 3]), (4, 'c', 0, NULL, 8, 'fig', '2024-05-01', [1]), (5, 'a', 5, 3, 0.25, 'kiwi', '2024-04-01', [0]);
SELECT count(), count(n), sum(i), avg(i), min(i), max(f), min(s), max(d), max(a), min(g) FROM t;
--> 5	3	-190	-38	-100	8	apple	2024-05-01	[2,3]	a
SELECT toTypeName(sum(i)), toTypeName(sum(id)), toTypeName(sum(f)), toTypeName(sum(n)), toTypeName(avg(n)), toTypeName(min(g)), toTypeName(uniq(n)), toTypeName(groupArray(n)), toTypeName(varPop(f)), toTypeName(median(d)), toTypeName(quantileExact(i)), toTypeName(argMin(s, n)), toTypeName(argMin(a, n)) FROM t;
--> Int64	UInt64	Float64	Nullable(Int64)	Nullable(Float64)	String	UInt64	Array(Int32)	Float32	Date	Int8	Nullable(String)	Array(UInt8)
SELECT g, count(n), sum(n), min(n), any(n), anyLast(s), groupArray(n), uniqExact(n), argMin(s, f), argMax(a, d), argMax(id, n) FROM t GROUP BY g ORDER BY g;
--> a	2	6	3	3	kiwi	[3,3]	1	apple	[0]	3
--> b	1	7	7	7	fig	[7]	1	fig	[]	2
--> c	0	\N	\N	\N	fig	[]	0	fig	[1]	\N
SELECT n, count(), groupArray(id) FROM t GROUP BY n ORDER BY n;
--> 3	2	[3,5]
--> 7	1	[2]
--> \N	2	[1,4]
SELECT a, s, count() FROM t GROUP BY a, s ORDER BY a, s;
--> []	fig	1
--> [0]	kiwi	1
--> [1]	fig	1
--> [1]	pear	1
--> [2,3]	apple	1
SELECT count(), sum(i), avg(i), min(s), max(d), any(a), sum(n), uniq(n), groupArray(s), varPop(i), median(i), quantileExact(i), quantileExact(f), median(d) FROM t WHERE id > 9;
--> 0	0	nan		1970-01-01	[]	\N	0	[]	nan	nan	0	nan	1970-01-01
SELECT g, count() FROM t WHERE id > 9 GROUP BY g;
SELECT sum(NULL), count(NULL), uniq(NULL), min(NULL), groupArray(NULL), countIf(NULL), sumIf(1, NULL);
--> \N	0	0	\N	\N	0	0
SELECT countIf(i > 0), sumIf(id, n = 3), minIf(s, id > 9), maxIf(n, id = 1), groupArrayIf(s, g = 'a'), uniqIf(s, id > 1), argMaxIf(s, f, g = 'a') FROM t;
--> 2	8		\N	['pear','apple','kiwi']	3	pear
SELECT count(DISTINCT s), count(DISTINCT g, i), sum(DISTINCT i), avg(DISTINCT n), groupArray(DISTINCT s), uniq(g, n), arraySort(groupUniqArray(i)), groupArray(2)(s) FROM t;
--> 4	4	-95	5	['pear','fig','apple','kiwi']	2	[-100,0,5]	['pear','fig']
SELECT median(id), quantile(0.3)(id), quantile(0.0)(f), quantile(1.0)(f), quantileExact(0.3)(i), quantileExact(1)(f), median(d), medianExact(d) FROM t;
--> 3	2.2	-4	8	-100	8	2024-03-01	2024-03-01
SELECT min(x), max(x), argMin(x, x), argMax(x, x), median(x) FROM (SELECT [nan, 1, 2, nan][number + 1] AS x FROM numbers(4));
--> 1	2	1	2	1.5
SELECT sum(toBFloat16(f)), min(toBFloat16(f)), max(toBFloat16(f)), sum(id > 2), max(id > 2) FROM t;
--> 8.25	-4	8	3	1
SELECT k, count(), sum(number), uniqExact(number % 1000), min(toString(number)) FROM numbers(300000) GROUP BY number % 3 AS k ORDER BY k;
--> 0	100000	14999850000	1000	0
--> 1	100000	14999950000	1000	1
--> 2	100000	15000050000	1000	100001
SELECT count(), sum(c), max(c) FROM (SELECT count() AS c FROM numbers(300000) GROUP BY toString(number % 70001), number % 2);
--> 140002	300000	3
--~ 1e-6
SELECT varPop(i), varSamp(i), stddevPop(f), stddevSamp(n), varSamp(id) FROM t;
--> 2566	3207.5	3.8716922	2.309401076758503	2.5
SELECT varPop(1), varSamp(1);
--> 0	nan
SELECT sum(s) FROM t;
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT sum(i, i) FROM t;
--! NUMBER_OF_ARGUMENTS_DOESNT_MATCH
SELECT sum(1)(i) FROM t;
--! AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS
SELECT sumIf(i, f) FROM t;
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT quantile(2)(i) FROM t;
--! PARAMETER_OUT_OF_BOUND
SELECT groupArray(0)(i) FROM t;
--! BAD_ARGUMENTS
SELECT count(DISTINCT number) = uniqHLL12(number), countDistinct(number) = uniqHLL12(number), uniqHLL12(number) != 100000 FROM numbers(100000) SETTINGS count_distinct_implementation = 'uniqHLL12';
--> 1	1	1
SELECT count(DISTINCT number) FROM numbers(3) SETTINGS count_distinct_implementation = 'sum';
--! BAD_ARGUMENTS
