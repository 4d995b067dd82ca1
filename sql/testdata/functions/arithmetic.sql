-- Result types, wrapping and division.
SELECT (255 + 1, 1 - 2, 200 * 200, -1 * 200, 1 / 2, true + true, toUInt64(1) - 2, toFloat32(1) * toFloat32(2)) AS r, toTypeName(r);
--> (256,-1,40000,-200,0.5,2,-1,2)	Tuple(UInt16, Int16, UInt16, Int16, Float64, UInt16, Int64, Float64)
SELECT (toBFloat16(1) * 300, toBFloat16(1) / 2, toBFloat16(1) * toFloat32(1), toBFloat16(1.5) - 1) AS r, toTypeName(r);
--> (300,0.5,1,0.5)	Tuple(Float32, Float64, Float64, Float32)
SELECT 18446744073709551615 + 1, 9223372036854775807 * -2, 0 / 0, -1 / 0;
--> 0	2	nan	-inf
SELECT (7 % 3, -7 % 3, 7 % -3, 7.5 % 2, toUInt64(7) % 3, toInt64(-7) % 300, -7.5 % 2, 1.5 % 0) AS r, toTypeName(r);
--> (1,-1,1,1.5,1,-7,-1.5,nan)	Tuple(UInt8, Int16, UInt8, Float64, UInt8, Int32, Float64, Float64)
SELECT (intDiv(7, 2), intDiv(-7, 2), intDiv(7, -2), intDiv(7.5, 2), intDiv(7, 0.5), intDiv(toUInt64(7), -2), intDiv(toInt8(-7), toUInt64(2))) AS r, toTypeName(r);
--> (3,-3,-3,3,14,-3,-3)	Tuple(UInt8, Int8, Int8, Int64, Int8, Int64, Int8)
SELECT 1 % 0;
--! ILLEGAL_DIVISION
SELECT intDiv(toInt8(-128), -1);
--! ILLEGAL_DIVISION
SELECT intDiv(200, 0.1);
--! ILLEGAL_DIVISION
SELECT intDiv(6, nullIf(number, 0)) FROM numbers(3);
--> \N
--> 6
--> 3
SELECT if(number = 0, 0, intDiv(6, number)) FROM numbers(3);
--> 0
--> 6
--> 3
SELECT (-toUInt8(1), -toUInt64(1), abs(toInt8(-128)), -toInt8(-128), sign(-2.5), -toFloat32(0), abs(-0.5)) AS r, toTypeName(r);
--> (-1,-1,128,-128,-1,-0,0.5)	Tuple(Int16, Int64, UInt8, Int8, Int8, Float32, Float64)
SELECT ([1, 2] * 2, [1, 2] / 2, 2 / [1, 2], [1, 2] + [1, 2], [1.5] - [1], intDiv([4], 2), [[1]] * 2, [toBFloat16(1)] * sqrt(2)) AS r, toTypeName(r);
--> ([2,4],[0.5,1],[2,1],[2,4],[0.5],[2],[[2]],[1.4142135623730951])	Tuple(Array(UInt16), Array(Float64), Array(Float64), Array(UInt16), Array(Float64), Array(UInt8), Array(Array(UInt16)), Array(Float64))
SELECT range(number) * number, [1, 2] * number, [number, 1] - [1, 2] FROM numbers(3);
--> []	[0,0]	[-1,-1]
--> [0]	[1,2]	[0,-1]
--> [0,2]	[2,4]	[1,-1]
SELECT [1, 2] + [1];
--! SIZES_OF_ARRAYS_DONT_MATCH
SELECT [1, 2] + 1;
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT [1, 2] * [1, 2];
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT 'a' + 1;
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT (1 + NULL, toNullable(1) + 1) AS r, toTypeName(r);
--> (NULL,2)	Tuple(Nullable(Nothing), Nullable(UInt16))
SELECT (round(2.5), round(25, -1), round(-25, -1), floor(-25, -1), ceil(21, -1), ceil(1.234, 2), round(toFloat32(1.255), 2), trunc(-1.5), round(1.5, 400), round(15, -30), round(1234.5, -2)) AS r, toTypeName(r);
--> (2,30,-30,-30,30,1.24,1.26,-1,1.5,0,1200)	Tuple(Float64, UInt8, Int8, Int8, UInt8, Float64, Float32, Float64, Float64, UInt8, Float64)
SELECT (sqrt(toFloat32(2)), exp(1), log(2), log10(0.001), log2(1024), pow(2, 0.5), sqrt(-1), log(0), isFinite(1), isNaN(1)) AS r, toTypeName(r);
--> (1.4142135623730951,2.718281828459045,0.6931471805599453,-3,10,1.4142135623730951,nan,-inf,1,0)	Tuple(Float64, Float64, Float64, Float64, Float64, Float64, Float64, Float64, UInt8, UInt8)
SELECT (bitAnd(1, -1), bitOr(1, 256), bitNot(1), bitShiftLeft(1, 8), bitShiftRight(-8, 9), bitShiftLeft(1, 256), bitCount(-1), bitCount(1.5)) AS r, toTypeName(r);
--> (1,257,254,0,0,0,8,11)	Tuple(Int8, UInt16, UInt8, UInt8, Int8, UInt16, UInt8, UInt8)
SELECT bitShiftLeft(1, -1);
--! ARGUMENT_OUT_OF_BOUND
