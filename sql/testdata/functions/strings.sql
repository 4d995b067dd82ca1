-- Strings and patterns.
SELECT substring('hello', 0, 2), substring('hello', -2), substring('hello', 2, -1), substring('hello', -7, 3), substring('hello', 9), substring('hello', 2, 0), substring('hello', -7, -1);
--> 	lo	ell	h			hell
SELECT substring('hello', number + 1, number) FROM numbers(3);
--> 
--> e
--> ll
SELECT position('a', ''), position('abab', 'b', 3), position('ab', '', 4), position('ab', 'a', 0), position('ab', 'c');
--> 1	4	0	1	0
SELECT (concat(1, 'a', [1]), concat([1], [2]), 'a' || 'b', concat('a', NULL), lower(toFixedString('A', 2)), repeat('a', -1), empty(toFixedString('', 2))) AS r, toTypeName(r);
--> ('1a[1]',[1,2],'ab',NULL,'a\0','',1)	Tuple(String, Array(UInt8), String, Nullable(Nothing), FixedString(2), String, UInt8)
SELECT upper('az@[`{é'), lower('AZ@[`{É'), trim('  a '), trimBoth('xyax', 'yx'), startsWith('a', ''), endsWith('a', 'ba'), length(''), notEmpty('');
--> AZ@[`{é	az@[`{É	a	a	1	0	0	0
SELECT '' LIKE '', '' LIKE '%', 'a' LIKE 'a%a', 'abcb' LIKE 'a%b', 'abc' LIKE '%b%c%', 'é' LIKE '_', 'a\nb' LIKE 'a_b', 'a.b' LIKE '_.b', 'axb' LIKE '_.b';
--> 1	1	0	1	1	1	1	1	0
SELECT 'a%' LIKE 'a\\%', 'ab' LIKE 'a\\_', 'a\\b' LIKE 'a\\b', 'a\\' LIKE 'a\\\\', 'É' ILIKE 'é', 'ABC' ILIKE 'a_c';
--> 1	0	1	1	1	1
SELECT '12' LIKE concat(toString(number), '%'), match(toString(number), '^[01]$') FROM numbers(3);
--> 0	1
--> 1	1
--> 0	0
SELECT match('a\nb', 'a.b'), match('A', '(?i)a'), match('', '');
--> 1	1	1
SELECT match('a', '(');
--! CANNOT_COMPILE_REGEXP
SELECT hex(0), hex(-1), hex(toInt32(-1)), hex(1.5), hex(toBFloat16(1)), hex(toDate(1)), hex(''), bin(256), bin('a'), hex(unhex('141'));
--> 00	FF	FFFFFFFF	000000000000F83F	803F	01		0000000100000000	01100001	0141
SELECT repeat('abc', 1000000000000);
--! TOO_LARGE_STRING_SIZE
SELECT lower(1);
--! ILLEGAL_TYPE_OF_ARGUMENT
