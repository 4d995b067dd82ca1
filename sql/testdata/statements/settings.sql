-- Settings that change results, and smaller forms of syntax. The answers are ClickHouse's.
SELECT dynamicType('42'::Dynamic), dynamicType('[1]'::Dynamic), dynamicType('x'::Dynamic) SETTINGS cast_string_to_dynamic_use_inference = 1;
--> Int64	Array(Int64)	String
SELECT toTypeName(CAST(toNullable(1) AS Int64)), toTypeName(CAST(1 AS Int64)) SETTINGS cast_keep_nullable = 1;
--> Nullable(Int64)	Int64
SELECT number FROM numbers(9) ORDER BY number LIMIT 5 SETTINGS limit = 3, offset = 3;
--> 3
--> 4
SELECT count() FROM numbers(3) GROUP BY 1 SETTINGS enable_positional_arguments = 0;
--> 3
SELECT toJSONString((nan, toInt64(1))) SETTINGS output_format_json_quote_denormals = 1, output_format_json_quote_64bit_integers = 1;
--> ["nan","1"]
SELECT if(number = 0, materialize(18446744073709551615), -1) AS x FROM numbers(2);
--> 18446744073709551615
--> -1
SELECT toTypeName(if(number = 0, number, -1)), toTypeName(1::Decimal(30, 3) / 4) FROM numbers(1);
--> Variant(Int8, UInt64)	Decimal(30, 3)
SELECT 'x' AS c, number, count() FROM numbers(1, 1) GROUP BY ROLLUP(c, number) ORDER BY number;
--> x	0	1
--> x	1	1
SELECT * LIKE 'n%', * ILIKE '_GE' FROM (VALUES ('Kim', 7)) AS t (name, age);
--> Kim	7
SELECT OVERLAY('abc' PLACING 'X' FROM 2), tuplePlus((1, 2), (3, 4), (5, 6)), moduloOrNull(toInt8(-128), toInt8(-1));
--> aXc	(9,12)	\N
SELECT has(j, 'a.b'), has(j, 'a'), has(j, 'b') FROM (SELECT '{"a":{"b":1}}'::JSON AS j);
--> 1	1	0
SELECT hex(bitShiftLeft('abc', n)), hex(bitShiftRight('abc', n)), hex(bitShiftLeft('abc'::FixedString(3), n)) FROM (SELECT arrayJoin([4, 12, 24]) AS n);
--> 06162630	061626	162630
--> 0616263000	0616	263000
--> 		000000
CREATE TABLE three AS numbers(3);
SELECT rowNumberInAllBlocks(), number FROM three WHERE number > 0;
--> 0	1
--> 1	2
CREATE TABLE times (t DateTime, d Date DEFAULT toDate(t)) ENGINE = MergeTree PARTITION BY toDate(t) ORDER BY t;
INSERT INTO times (t) SETTINGS session_timezone = 'Asia/Tokyo' VALUES ('2024-01-01 03:00:00');
SELECT t, d, _partition_id FROM times;
--> 2023-12-31 18:00:00	2023-12-31	20231231
SELECT number FROM numbers(7) ORDER BY number LIMIT -2 BY number % 2;
--> 3
--> 4
--> 5
--> 6
SELECT number FROM numbers(7) ORDER BY number DESC LIMIT -1 OFFSET -1 BY number % 2;
--> 3
--> 2
SELECT number FROM numbers(7) ORDER BY number LIMIT 5 OFFSET -2 BY number % 2;
--> 0
--> 1
--> 2
SELECT intDiv(number, 3) AS n FROM numbers(8) ORDER BY n LIMIT -3 WITH TIES;
--> 1
--> 1
--> 1
--> 2
--> 2
SELECT EXTRACT(EPOCH FROM t), EXTRACT(DOW FROM t), EXTRACT(DOY FROM t), date_part('year', t) FROM times;
--> 1704045600	0	365	2023
SELECT toTypeName(greatest(x, x)), toTypeName(least(x, x, x)) FROM (SELECT materialize(1::Decimal(30, 3)) AS x);
--> Decimal(38, 3)	Decimal(30, 3)
