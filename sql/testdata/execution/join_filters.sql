-- Conditions in ON and WHERE move only where they leave the rows of a join the same.
CREATE TABLE a (id UInt32, k Nullable(Int32), s LowCardinality(String), x Int64) ENGINE = MergeTree ORDER BY id;
CREATE TABLE b (id UInt32, k Nullable(Int32), s String, y Int64) ENGINE = MergeTree ORDER BY id;
INSERT INTO a SELECT number + 1, if(number % 7 = 0, NULL, number % 9), toString(number % 4), number * 37 % 23 - 5 FROM numbers(40);
INSERT INTO b SELECT number * 2 + 1, if(number % 5 = 0, NULL, number % 12), toString(number % 6), number * 11 % 31 - 5 FROM numbers(30);
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a FULL JOIN b ON (a.k = b.k OR a.id = b.id) AND x < y WHERE x < y SETTINGS join_use_nulls = 1;
--> 57	16898	6420	55
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a LEFT JOIN b ON (a.k = b.k OR a.id = b.id) AND x > 0 AND y > 0 WHERE a.s = '1' OR x < 0;
--> 24	3310	3429	21
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a FULL JOIN b ON ((a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9)) AND x > 0 AND y > 0 WHERE y < 8;
--> 38	1082	3342	24
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a FULL JOIN b ON ((a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9)) AND x > 0 AND y > 0 WHERE 1;
--> 75	11056	13985	55
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a RIGHT JOIN b ON a.id + 1 = b.id WHERE 1 SETTINGS join_use_nulls = 1;
--> 30	4062	2576	17
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON a.id + 1 = b.id WHERE y = 0 SETTINGS join_use_nulls = 1;
--> 0	0	0	0
SELECT count(), sum(b.id * y) FROM a RIGHT SEMI JOIN b ON a.k <=> b.k WHERE b.k IS NULL;
--> 6	1651
SELECT count(), sum(a.id * x) FROM a LEFT ANTI JOIN b ON (a.k = b.k) AND x > 0 AND y > 0 WHERE x > 3 SETTINGS join_use_nulls = 1;
--> 2	391
SELECT count(), sum(b.id * y) FROM a RIGHT SEMI JOIN b ON a.id + 1 = b.id WHERE y = 0 SETTINGS join_use_nulls = 1;
--> 0	0
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON (a.id + 1 = b.id) AND y < 10 WHERE 1;
--> 10	322	854	8
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a FULL JOIN b ON (a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9) WHERE x < y SETTINGS join_use_nulls = 1;
--> 34	8710	5980	34
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON (a.k = b.k) AND x > 0 AND y > 0 WHERE 1 SETTINGS join_use_nulls = 1;
--> 25	5054
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a LEFT JOIN b ON a.k <=> b.k WHERE 1 SETTINGS join_use_nulls = 1;
--> 110	21259	15598	74
SELECT count(), sum(b.id * y) FROM a RIGHT SEMI JOIN b ON (a.id + 1 = b.id) AND x > 2 WHERE 1;
--> 13	3277
SELECT count(), sum(b.id * y) FROM a RIGHT SEMI JOIN b ON ((a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9)) AND x < y WHERE y < 8;
--> 6	466
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON (a.k = b.k) AND x > 2 WHERE x > 3 SETTINGS join_use_nulls = 1;
--> 22	4943
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON (a.k = b.k OR a.id = b.id) AND x > 2 WHERE x = 0 SETTINGS join_use_nulls = 1;
--> 0	0
SELECT count(), sum(a.id * x) FROM a LEFT ANTI JOIN b ON a.id = b.id WHERE a.k IS NULL SETTINGS join_use_nulls = 1;
--> 3	366
SELECT count(), sum(b.id * y) FROM a RIGHT ANTI JOIN b ON (a.id + 1 = b.id) AND x > 2 WHERE y = 0 SETTINGS join_use_nulls = 1;
--> 1	0
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a FULL JOIN b ON (a.s = b.s AND a.k = b.k) AND x < y WHERE b.k IS NULL SETTINGS join_use_nulls = 1;
--> 39	\N	\N	27
SELECT count(), sum(a.id * x) FROM a LEFT ANTI JOIN b ON a.k = b.k WHERE a.s = '1' OR x < 0 SETTINGS join_use_nulls = 1;
--> 3	165
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON a.k <=> b.k WHERE (x = 1 AND y > 2) OR (x > 9 AND y < 3);
--> 12	658	2140	6
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON (a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9) WHERE y = 0 SETTINGS join_use_nulls = 1;
--> 0	0	0	0
SELECT count(), sum(a.id * x) FROM a LEFT ANTI JOIN b ON a.k = b.k OR a.id = b.id WHERE a.k IS NULL;
--> 3	366
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON ((a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9)) AND x < y WHERE a.s = '1' OR x < 0 SETTINGS join_use_nulls = 1;
--> 16	2776	854	16
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON a.k = b.k OR a.id = b.id WHERE x > 3 SETTINGS join_use_nulls = 1;
--> 23	5048
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a RIGHT JOIN b ON a.s = b.s AND a.k = b.k WHERE x < y SETTINGS join_use_nulls = 1;
--> 12	4223	1156	12
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON (a.id + 1 = b.id) AND x > 2 WHERE a.s = '1' OR x < 0;
--> 7	1208
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON (a.k = b.k OR a.id = b.id) AND x < y WHERE x > 3 SETTINGS join_use_nulls = 1;
--> 18	3782
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a RIGHT JOIN b ON ((a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9)) AND x > 2 WHERE x > 3 SETTINGS join_use_nulls = 1;
--> 48	10760	14624	48
SELECT count(), sum(a.id * x) FROM a LEFT ANTI JOIN b ON (a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9) WHERE a.k IS NULL;
--> 6	350
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a LEFT JOIN b ON a.s = b.s AND a.k = b.k WHERE a.k IS NULL SETTINGS join_use_nulls = 1;
--> 6	\N	\N	0
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON a.id = b.id WHERE 1;
--> 20	2536
SELECT count(), sum(a.id * x) FROM a LEFT ANTI JOIN b ON a.id + 1 = b.id WHERE a.s = '1' OR x < 0;
--> 5	-253
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON a.s = b.s AND a.k = b.k WHERE 1 SETTINGS join_use_nulls = 1;
--> 10	1937
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a RIGHT JOIN b ON (a.k <=> b.k) AND x < y WHERE y = 0 SETTINGS join_use_nulls = 1;
--> 1	\N	\N	0
SELECT count(), sum(b.id * y) FROM a RIGHT SEMI JOIN b ON (a.s = b.s AND a.k = b.k) AND x > 0 AND y > 0 WHERE 1 SETTINGS join_use_nulls = 1;
--> 7	2341
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a RIGHT JOIN b ON (a.id = b.id) AND x > 0 AND y > 0 WHERE b.k IS NULL;
--> 6	155	31	1
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON ((a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9)) AND x < y WHERE b.k IS NULL SETTINGS join_use_nulls = 1;
--> 0	0	0	0
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a FULL JOIN b ON (a.id + 1 = b.id) AND x < y WHERE x > 3;
--> 24	2900	1516	22
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON a.k = b.k WHERE b.k IS NULL;
--> 0	0	0	0
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON a.id = b.id WHERE a.s = '1' OR x < 0 SETTINGS join_use_nulls = 1;
--> 5	-253
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON (a.k = b.k OR a.id = b.id) AND y < 10 WHERE a.s = '1' OR x < 0 SETTINGS join_use_nulls = 1;
--> 17	923	-397	16
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON (a.s = b.s AND a.k = b.k) AND x > 2 WHERE b.k IS NULL;
--> 0	0	0	0
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a RIGHT JOIN b ON a.id = b.id WHERE x = 0;
--> 11	18	0	1
SELECT count(), sum(b.id * y) FROM a RIGHT ANTI JOIN b ON ((a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9)) AND x > 0 AND y > 0 WHERE 1 SETTINGS join_use_nulls = 1;
--> 14	3312
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a FULL JOIN b ON a.s = b.s AND a.k = b.k WHERE b.k IS NULL SETTINGS join_use_nulls = 1;
--> 36	\N	\N	24
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON (a.k <=> b.k) AND x > 2 WHERE 1;
--> 61	13025	17795	49
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a INNER JOIN b ON (a.k = b.k) AND x > 0 AND y > 0 WHERE 1;
--> 46	12006	14201	46
SELECT count(), sum(b.id * y) FROM a RIGHT ANTI JOIN b ON (a.s = b.s AND a.k = b.k) AND x > 2 WHERE y = 0 SETTINGS join_use_nulls = 1;
--> 1	0
SELECT count(), sum(b.id * y) FROM a RIGHT SEMI JOIN b ON (a.k = b.k) AND x > 2 WHERE b.k IS NULL;
--> 0	0
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a RIGHT JOIN b ON (a.k = b.k) AND x > 0 AND y > 0 WHERE (x = 1 AND y > 2) OR (x > 9 AND y < 3);
--> 3	487	1168	3
SELECT count(), sum(b.id * y) FROM a RIGHT SEMI JOIN b ON (a.k = b.k) AND x > 0 AND y > 0 WHERE y = 0 SETTINGS join_use_nulls = 1;
--> 0	0
SELECT count(), sum(b.id * y) FROM a RIGHT SEMI JOIN b ON (a.k <=> b.k) AND y < 10 WHERE y = 0;
--> 0	0
SELECT count(), sum(b.id * y) FROM a RIGHT SEMI JOIN b ON (a.id = b.id) AND x > 2 WHERE y = 0 SETTINGS join_use_nulls = 1;
--> 0	0
SELECT count(), sum(a.id * x) FROM a LEFT SEMI JOIN b ON (a.k = b.k) AND x > 2 WHERE a.s = '1' OR x < 0 SETTINGS join_use_nulls = 1;
--> 6	922
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a LEFT JOIN b ON ((a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9)) AND x > 2 WHERE x < y;
--> 32	8194	7104	30
SELECT count(), sum(b.id * y) FROM a RIGHT ANTI JOIN b ON (a.id = b.id) AND x > 0 AND y > 0 WHERE 1;
--> 19	7018
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a LEFT JOIN b ON (a.k = b.k AND x > 3) OR (a.k = b.k AND y < 9) WHERE x = 0;
--> 2	6	0	2
SELECT count(), sum(a.id * x) FROM a LEFT ANTI JOIN b ON a.id + 1 = b.id WHERE 1;
--> 20	2536
SELECT count(), sum(b.id * y) FROM a RIGHT ANTI JOIN b ON a.id + 1 = b.id WHERE y = 0 SETTINGS join_use_nulls = 1;
--> 1	0
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a LEFT JOIN b ON a.k = b.k WHERE x < y;
--> 48	13188	6013	46
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a LEFT JOIN b ON a.k = b.k OR a.id = b.id WHERE b.k IS NULL;
--> 7	611	-28	3
SELECT count(), sum(a.id * x) FROM a LEFT ANTI JOIN b ON (a.id + 1 = b.id) AND x > 2 WHERE x > 3;
--> 12	2732
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a FULL JOIN b ON a.k <=> b.k WHERE y < 8 SETTINGS join_use_nulls = 1;
--> 51	924	3760	31
SELECT count(), sum(a.id * x) FROM a LEFT ANTI JOIN b ON (a.k = b.k OR a.id = b.id) AND x < y WHERE a.s = '1' OR x < 0 SETTINGS join_use_nulls = 1;
--> 2	281
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a LEFT JOIN b ON (a.k <=> b.k) AND x > 0 AND y > 0 WHERE x = 0 SETTINGS join_use_nulls = 1;
--> 2	\N	\N	2
SELECT count(), sum(b.id * y) FROM a RIGHT ANTI JOIN b ON a.id = b.id WHERE y < 8;
--> 4	260
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a LEFT JOIN b ON a.k <=> b.k WHERE b.k IS NULL SETTINGS join_use_nulls = 1;
--> 36	5661	2184	0
SELECT count(), sum(a.id * y), sum(b.id * x), count(a.k) FROM a RIGHT JOIN b ON (a.id = b.id) AND y < 10 WHERE x = 0 SETTINGS join_use_nulls = 1;
--> 1	18	0	1
