-- Comparison, IN, logic, conditions and NULL.
SELECT -1 < 18446744073709551615, 9007199254740993 > 9007199254740992., toFloat32(0.1) = 0.1, toBFloat16(0.5) = 0.5, nan = nan, nan < 1, nan >= 1;
--> 1	1	0	1	0	0	0
SELECT number < 1.5, number >= -1, 1 > number, number = '1' FROM numbers(3);
--> 1	1	1	0
--> 1	1	0	1
--> 0	1	0	0
SELECT 1 = '300', 1.5 = '1.5', true = 'true', [1, 2] = '[1,2]', toFixedString('a', 3) = 'a', 'b' > toFixedString('a', 3);
--> 0	1	1	1	1	1
SELECT 1 = '1.5';
--! TYPE_MISMATCH
SELECT 1 = materialize('1');
--! NO_COMMON_TYPE
SELECT toDate('2020-01-01') < toDateTime('2020-01-01 00:00:01'), toDateTime(1) = 1, toDateTime64(1.5, 3) > 1, toDateTime(0, 'Asia/Tokyo') = '1970-01-01 09:00:00';
--> 1	1	1	1
SELECT toDate(1) = 1;
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT toDate('2020-01-01') = 'soon';
--! CANNOT_PARSE_DATE
SELECT [nan] = [nan], [1, NULL] = [1, NULL], [1] < [1.5], [] < [0], (nan, 1) = (nan, 1), (1, 'b') >= (1, 'a'), (1, 2) != (1, 3);
--> 1	1	1	1	0	1	1
SELECT (number, nullIf(number, 1)) = (1, 1), (number, 2) < (1, 3) FROM numbers(3);
--> 0	1
--> \N	1
--> 0	0
SELECT [1, 2]::QBit(Float32, 2) = [1, 2]::QBit(Float32, 2), [1, 2]::QBit(Float32, 2) != [1, 3]::QBit(Float32, 2);
--> 1	1
SELECT [1, 2]::QBit(Float32, 2) < [1, 2]::QBit(Float32, 2);
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT [1, 2]::QBit(Float32, 2) = [1, 2];
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT ([1, 2]::QBit(Float32, 2))[1];
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT (1 IN (1.5, NULL), toNullable(1) IN (1), 1 NOT IN (NULL), 1 IN ('1'), toUInt8(44) IN (300), toUInt8(255) IN (-1), true IN (1), true IN (2)) AS r, toTypeName(r);
--> (0,1,1,1,0,0,1,0)	Tuple(UInt8, Nullable(UInt8), UInt8, UInt8, UInt8, UInt8, UInt8, UInt8)
SELECT nullIf(number, 1) IN (0, 1), toString(number) NOT IN ('2', 'x'), (number, 'a') IN ((1, 'a'), (2, 'b')), toDate(number) IN ('1970-01-02') FROM numbers(3);
--> 1	1	0	0
--> \N	1	1	1
--> 0	0	0	0
SELECT a, b, a AND b, a OR b, xor(a, b), NOT a FROM (SELECT nullIf(number % 3, 2) AS a, nullIf(intDiv(number, 3), 2) AS b FROM numbers(9));
--> 0	0	0	0	0	1
--> 1	0	0	1	1	0
--> \N	0	0	\N	\N	\N
--> 0	1	0	1	1	1
--> 1	1	1	1	0	0
--> \N	1	\N	1	\N	\N
--> 0	\N	0	\N	\N	1
--> 1	\N	\N	1	\N	0
--> \N	\N	\N	\N	\N	\N
SELECT (true AND 1, NOT true, 0.5 AND 256, NULL AND 0, NULL OR 0, true = true) AS r, toTypeName(r);
--> (true,false,1,0,NULL,1)	Tuple(Bool, Bool, UInt8, Nullable(UInt8), Nullable(UInt8), UInt8)
SELECT 'a' AND 1;
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT multiIf(number = 0, NULL, number = 1, -1, 300), if(nullIf(number, 2) > 0, [1], []), if(number > 0, 'a', 'bc') FROM numbers(3);
--> \N	[]	bc
--> -1	[1]	a
--> 300	[]	a
SELECT CASE number WHEN 0 THEN 'none' WHEN 1 THEN 'one' END FROM numbers(3);
--> none
--> one
--> \N
SELECT (coalesce(NULL, toNullable(1), 300), ifNull(toNullable(1), -1), nullIf(1, 1), nullIf(1, NULL), coalesce(NULL), if(NULL, 1, 2), isNull(1)) AS r, toTypeName(r);
--> (1,1,NULL,1,NULL,2,0)	Tuple(UInt16, Int16, Nullable(UInt8), Nullable(UInt8), Nullable(Nothing), UInt8, UInt8)
SELECT (least(1, NULL), least(1, 2.5), greatest(nan, 1), least('a', 'b'), greatest(-1, 200, 3), greatest([1], [1, 0])) AS r, toTypeName(r);
--> (1,1,1,'a',200,[1,0])	Tuple(Nullable(UInt8), Float64, Float64, String, Int16, Array(UInt8))
SELECT toLowCardinality('a') = 'a' AS r, toTypeName(r);
--> 1	LowCardinality(UInt8)
SELECT throwIf(number = 1) FROM numbers(2);
--! FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
