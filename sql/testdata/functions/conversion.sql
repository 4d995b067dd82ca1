-- Casts, reinterpretation and hashes.
SELECT toUInt8(300.7), toUInt8(-1.5), toUInt64(-1.5), toUInt64(1e19), toInt8(200.5), toUInt32(-1), toBool(0.5), toUInt8(true), toBool('true');
--> 44	255	18446744073709551615	10000000000000000000	-56	4294967295	true	1	true
SELECT toInt32(nan);
--! CANNOT_CONVERT_TYPE
SELECT (toUInt8('300'), toUInt8OrNull('300'), toInt8OrZero('x'), toUInt8OrNull('-1'), toUInt8OrNull('+1'), toUInt8OrNull(' 1'), toFloat64OrNull('')) AS r, toTypeName(r);
--> (44,NULL,0,NULL,1,NULL,NULL)	Tuple(UInt8, Nullable(UInt8), Int8, Nullable(UInt8), Nullable(UInt8), Nullable(UInt8), Nullable(Float64))
SELECT toUInt8('x');
--! CANNOT_PARSE_TEXT
SELECT toUInt8OrNull(1);
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT (CAST('x' AS Nullable(UInt8)), CAST(['x'] AS Array(Nullable(UInt8))), toUInt8(toNullable('x')), toUInt8(NULL), toString(NULL), CAST(toNullable(1) AS UInt8)) AS r, toTypeName(r);
--> (NULL,[NULL],NULL,NULL,NULL,1)	Tuple(Nullable(UInt8), Array(Nullable(UInt8)), Nullable(UInt8), Nullable(Nothing), Nullable(Nothing), UInt8)
SELECT CAST(nullIf(number, 1) AS UInt8) FROM numbers(2);
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
SELECT toString([NULL, 'a']), toString((1, 'a')), toString(toFixedString('a', 3)), toString(true), toString(toBFloat16(0.2)), CAST('[1, 2]' AS Array(Float32));
--> [NULL,\'a\']	(1,\'a\')	a	true	0.19921875	[1,2]
SELECT toFixedString('abc', 2);
--! TOO_LARGE_STRING_SIZE
SELECT CAST((1, 2)::Tuple(a UInt8, b UInt8) AS Tuple(b Int8, a Int8)), (1, 2)::Tuple(a UInt8, b UInt8).b, [(1, 'a'), (2, 'b')].2;
--> (2,1)	2	['a','b']
SELECT (1, 2).3;
--! ARGUMENT_OUT_OF_BOUND
SELECT (toString(toLowCardinality('a')), [toLowCardinality('a')], toNullable(toLowCardinality('a')), isNull(toLowCardinality('a')), [-1, 5000000000]) AS r, toTypeName(r);
--> ('a',['a'],'a',0,[-1,5000000000])	Tuple(LowCardinality(String), Array(LowCardinality(String)), LowCardinality(Nullable(String)), UInt8, Array(Int64))
SELECT (reinterpret('abcd', 'Array(UInt16)'), reinterpret('a', 'UInt32'), reinterpret(toUInt32(97), 'String'), reinterpret(toFloat32(1), 'UInt32'), reinterpret(toInt8(-1), 'UInt16'), reinterpret([toUInt16(97)], 'String')) AS r, toTypeName(r);
--> ([25185,25699],97,'a',1065353216,255,'a\0')	Tuple(Array(UInt16), UInt32, String, UInt32, UInt16, String)
SELECT reinterpret('abc', 'Array(Float32)');
--! BAD_ARGUMENTS
SELECT cityHash64(), cityHash64(1), cityHash64(-1), cityHash64(toInt64(-1)), cityHash64(1.5), cityHash64(toFloat32(1)), cityHash64(toBFloat16(1)), cityHash64(NULL);
--> 16324913028386710556	10577349846663553072	8055013221972926055	14600443904207254319	7287324520655339053	7674951811228582700	10005524923060301543	\N
SELECT cityHash64(toDate(1)), cityHash64(toDateTime(1)), cityHash64(toDateTime64(1, 3)), cityHash64(toFixedString('a', 2)), intHash64(-1);
--> 10577349846663553072	10577349846663553072	8057258427480721779	9382670497875102604	14600443904207254319
SELECT cityHash64(repeat('abc', number * number)) FROM numbers(8);
--> 11160318154034397263
--> 4220206313085259313
--> 14373017784089431513
--> 12110649028389967756
--> 16567348202569974226
--> 10770847486723595732
--> 15596204774668772772
--> 7329049741755074509
SELECT cityHash64(number, 'a'), cityHash64(3, (1, number)), cityHash64(range(number), ['a']), cityHash64([[1], [2, 3]], [(1, 2)], []) FROM numbers(2);
--> 9769664554113835098	13903600539961687830	9011225077372512474	13733557557245315597
--> 3281168119317583073	17786588053394295465	6069627908110511822	13733557557245315597
