-- Building, cutting and searching arrays.
SELECT (range(3), range(-1, 2), range(5, 1, -2), range(1, 300, 100), range(3, 1), range(toNullable(2))) AS r, toTypeName(r);
--> ([0,1,2],[-1,0,1],[5,3],[1,101,201],[],[0,1])	Tuple(Array(UInt8), Array(Int16), Array(Int16), Array(UInt16), Array(UInt8), Array(UInt8))
SELECT range(1, 5, 0);
--! ARGUMENT_OUT_OF_BOUND
SELECT range(1000000000000);
--! ARGUMENT_OUT_OF_BOUND
SELECT arrayWithConstant(1000000000000, 1);
--! TOO_LARGE_ARRAY_SIZE
SELECT arrayResize([1], 1000000000000);
--! TOO_LARGE_ARRAY_SIZE
SELECT ([1, 2][5], [1, 2][-1], [1, 2][materialize(0)], [1, NULL][5], [1][NULL], [1][toNullable(5)], ['a'][2], [[1]][2]) AS r, toTypeName(r);
--> (0,2,0,NULL,NULL,0,'',[])	Tuple(UInt8, UInt8, UInt8, Nullable(UInt8), Nullable(Nothing), Nullable(UInt8), String, Array(UInt8))
SELECT [10, 20][number], range(number)[-1], [number, NULL, 7] FROM numbers(4);
--> 0	0	[0,NULL,7]
--> 10	0	[1,NULL,7]
--> 20	1	[2,NULL,7]
--> 0	2	[3,NULL,7]
SELECT arraySlice([1, 2, 3], 0, 2), arraySlice([1, 2, 3], -5, 3), arraySlice([1, 2, 3], 2, -1), arraySlice([1, 2, 3], NULL, 2), arraySlice(['a', 'b'], 2, NULL);
--> []	[1]	[2]	[1,2]	['b']
SELECT arraySlice(range(5), number, 2), arrayConcat([9], range(number), [8]), arrayResize(range(number), 2, number), arrayReverse(range(number)) FROM numbers(4);
--> []	[9,8]	[0,0]	[]
--> [0,1]	[9,0,8]	[0,1]	[0]
--> [1,2]	[9,0,1,8]	[0,1]	[1,0]
--> [2,3]	[9,0,1,2,8]	[0,1]	[2,1,0]
SELECT (arrayResize([1, 2], -3), arrayResize([1, 2], 3, 0.5), arrayResize([1], 2, NULL), arrayWithConstant(2, 'a'), arrayConcat([1], [-1], []), arrayStringConcat([1, NULL, 2], ',')) AS r, toTypeName(r);
--> ([0,1,2],[1,2,0.5],[1,NULL],['a','a'],[1,-1],'1,2')	Tuple(Array(UInt8), Array(Float64), Array(Nullable(UInt8)), Array(String), Array(Int16), String)
SELECT (has([1, NULL], NULL), has([1], NULL), has([1], 1.), has([nan], nan), has([toUInt64(1)], -1), has([0.], -0.), has([], 1), indexOf([1, 2], 2), has([toUInt8(44)], 300)) AS r, toTypeName(r);
--> (1,0,1,0,0,1,0,2,0)	Tuple(UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt64, UInt8)
SELECT has([1, 2], number), has(range(number), 1), hasAny([1, 2], range(number)), hasAny(range(number), [2]), hasAll([0, 1], range(number)), hasAll(range(number), [0, 1]) FROM numbers(4);
--> 0	0	0	0	1	0
--> 1	0	0	0	1	0
--> 1	1	1	0	1	1
--> 0	1	1	1	0	1
SELECT hasAll([1], []), hasAny([1], []), hasAny([NULL], [NULL]), hasAny(['a', 'b'], ['b']), hasAll([[1], [2]], [[2]]);
--> 1	0	1	1	1
SELECT has(['a'], 1);
--! NO_COMMON_TYPE
SELECT (arrayDistinct([1, NULL, 1]), arrayIntersect([3, 1, 2, 1], [1, 3, 300]), arrayIntersect([1, NULL], [NULL, 1]), arrayIntersect([1, NULL], [1])) AS r, toTypeName(r);
--> ([1],[3,1],[1,NULL],[1])	Tuple(Array(UInt8), Array(UInt8), Array(Nullable(UInt8)), Array(UInt8))
SELECT arraySort(arrayIntersect(range(number), [1, 2, 5], [2, 1, 0])), arrayDistinct([number % 2, 1, 0]) FROM numbers(4);
--> []	[0,1]
--> []	[1,0]
--> [1]	[0,1]
--> [1,2]	[1,0]
SELECT (arraySum([1, 2]), arraySum([-1]), arraySum([toFloat32(1)]), arrayAvg(range(0)), arrayMax(range(0)), arrayMax(['a']), arrayMax([1, nan]), arrayMin([1, NULL]), arrayCount([1, 0])) AS r, toTypeName(r);
--> (3,-1,1,0,0,'a',1,1,1)	Tuple(UInt64, Int64, Float64, Float64, UInt8, String, Float64, Nullable(UInt8), UInt32)
SELECT arraySum([1, NULL]);
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT arraySort([2, NULL, nan, 1]), arrayReverseSort([2, NULL, nan, 1]), arraySort((x, y) -> y, ['a', 'b'], [2, 1]);
--> [1,2,nan,NULL]	[2,1,nan,NULL]	['b','a']
SELECT arrayFilter(x -> x < number, [0, 1, 2]), arrayExists(x -> x = 1, range(number)), arrayAll(x -> x < 1, range(number)), arraySum(x -> x * number, [1, 2]) FROM numbers(3);
--> []	0	1	0
--> [0]	0	1	3
--> [0,1]	1	0	6
SELECT arrayFilter(x -> x > 1, [1, NULL, 2]), arrayMap(x -> x + 1, [1, NULL]);
--> [2]	[2,NULL]
