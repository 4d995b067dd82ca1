-- Joins, totals, filling and folding at their edges.
CREATE TABLE a (id UInt32, k Nullable(Int32), s LowCardinality(String), x Int64) ENGINE = MergeTree ORDER BY id;
CREATE TABLE b (id UInt32, k Nullable(Int32), s String, y Int64) ENGINE = MergeTree ORDER BY id;
INSERT INTO a SELECT number + 1, if(number % 7 = 0, NULL, number % 9), toString(number % 4), number * 37 % 23 - 5 FROM numbers(40);
INSERT INTO b SELECT number * 2 + 1, if(number % 5 = 0, NULL, number % 12), toString(number % 6), number * 11 % 31 - 5 FROM numbers(30);
SELECT number * 3 AS p, number * 2 AS q FROM numbers(1, 2) ORDER BY p WITH FILL, q WITH FILL;
--> 3	2
--> 4	0
--> 5	0
--> 6	4
SELECT number AS p, number * 2 AS q FROM numbers(1, 2) ORDER BY p WITH FILL FROM 0 TO 4, q WITH FILL FROM 1 TO 3;
--> 0	1
--> 0	2
--> 1	1
--> 1	2
--> 2	1
--> 2	2
--> 2	4
--> 3	1
--> 3	2
SELECT number * 5 AS p FROM numbers(1, 2) ORDER BY p WITH FILL STALENESS 3;
--> 5
--> 6
--> 7
--> 10
--> 11
--> 12
SELECT number * 5 + 1 AS p FROM numbers(1, 2) ORDER BY p WITH FILL FROM 1 TO 15 STEP 4;
--> 1
--> 5
--> 6
--> 9
--> 11
--> 13
SELECT number * 5 + 1 AS p FROM numbers(1, 2) ORDER BY p WITH FILL FROM 8 TO 10;
--> 6
--> 8
--> 9
--> 11
SELECT number - 1.5 AS p FROM numbers(3) ORDER BY p DESC WITH FILL TO -2 STEP -0.5;
--> 0.5
--> 0
--> -0.5
--> -1
--> -1.5
SELECT toDateTime64(number, 3, 'UTC') AS p FROM numbers(2) ORDER BY p WITH FILL STEP INTERVAL 500 MILLISECOND;
--> 1970-01-01 00:00:00.000
--> 1970-01-01 00:00:00.500
--> 1970-01-01 00:00:01.000
SELECT toDate('2024-01-31') + number * 100 AS p FROM numbers(2) ORDER BY p WITH FILL STEP INTERVAL 1 MONTH;
--> 2024-01-31
--> 2024-02-29
--> 2024-03-29
--> 2024-04-29
--> 2024-05-10
SELECT toDate('2024-01-31') + number * 2 AS p FROM numbers(2) ORDER BY p DESC WITH FILL STEP INTERVAL -1 DAY;
--> 2024-02-02
--> 2024-02-01
--> 2024-01-31
SELECT id, x FROM a WHERE id IN (3, 6) ORDER BY id WITH FILL FROM 1 TO 9 INTERPOLATE (x AS x + 1);
--> 1	1
--> 2	2
--> 3	0
--> 4	1
--> 5	2
--> 6	-4
--> 7	-3
--> 8	-2
SELECT s, id, x FROM a WHERE id IN (1, 2, 5) ORDER BY s, id WITH FILL FROM 0 TO 6 STEP 2 INTERPOLATE (x);
--> 0	0	0
--> 0	1	-5
--> 0	2	-5
--> 0	4	-5
--> 0	5	5
--> 1	0	5
--> 1	2	9
--> 1	4	9
SELECT count(), sum(p) FROM (SELECT number * 1000 AS p FROM numbers(100) ORDER BY p WITH FILL);
--> 99001	4900549500
SELECT number AS p FROM numbers(3) ORDER BY p WITH FILL STEP -1;
--! INVALID_WITH_FILL_EXPRESSION
SELECT toString(number) AS p FROM numbers(3) ORDER BY p WITH FILL;
--! INVALID_WITH_FILL_EXPRESSION
SELECT k, uniqExact(s), count() AS n FROM a GROUP BY k WITH TOTALS HAVING n > 4 ORDER BY k;
--> 2	4	5
--> \N	4	6
--> 
--> \N	4	11
SELECT s, sum(x) + 1 FROM a GROUP BY s WITH TOTALS HAVING s > '1' ORDER BY s FORMAT PrettyCompact;
-->    ┌─s─┬─plus(sum(x), 1)─┐
--> 1. │ 2 │              60 │
--> 2. │ 3 │              62 │
-->    └───┴─────────────────┘
--> 
--> Totals:
-->    ┌─s─┬─plus(sum(x), 1)─┐
--> 1. │   │             121 │
-->    └───┴─────────────────┘
SELECT s, count() FROM a WHERE id > 100 GROUP BY s WITH TOTALS;
--> 
--> 	0
SELECT count() FROM a WITH TOTALS;
--> 40
--> 
--> 40
SELECT s, count() FROM a GROUP BY s WITH ROLLUP WITH TOTALS ORDER BY s;
--> 	40
--> 0	10
--> 1	10
--> 2	10
--> 3	10
--> 
--> 	40
SELECT s, count() FROM a WHERE id > 100 GROUP BY GROUPING SETS ((s), ());
--> 	0
SELECT s, count() FROM a GROUP BY ROLLUP(s) HAVING s = '';
--> 	40
SELECT number, arrayFold((sum, n) -> sum * 2 + n + number, range(number * 3 % 4), toUInt64(1)) FROM numbers(5);
--> 0	1
--> 1	19
--> 2	11
--> 3	5
--> 4	1
SELECT arrayFold((text, p, q) -> concat(text, q, toString(p)), [1, 2], ['a', 'b'], '>');
--> >a1b2
SELECT id, e FROM a LEFT ARRAY JOIN range(id % 3) AS e WHERE id < 5 ORDER BY id, e;
--> 1	0
--> 2	0
--> 2	1
--> 3	0
--> 4	0
SELECT id, n FROM (SELECT id, s, count() OVER (PARTITION BY s) AS n FROM a) WHERE s = '2' AND id < 9 ORDER BY id;
--> 3	10
--> 7	10
SELECT count(), sum(x * y) FROM a, numbers(30) AS n, b WHERE a.id = b.id AND n.number = b.k;
--> 16	855
SELECT count(), sum(x), sum(number) FROM a LEFT JOIN numbers(20000) AS n ON a.k = n.number % 5;
--> 84019	608080	839958000
SELECT count(), sum(n) FROM (SELECT toString(number % 150000) AS t, count() AS n FROM numbers(200000) GROUP BY t) SETTINGS max_bytes_before_external_group_by = 1000000;
--> 150000	200000
SELECT sum(r * number) FROM (SELECT number, row_number() OVER (PARTITION BY number % 1000 ORDER BY toString(number)) AS r FROM numbers(200000)) SETTINGS max_bytes_before_external_sort = 1000000;
--> 1747407905000
