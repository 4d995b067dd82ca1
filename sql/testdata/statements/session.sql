-- Settings, parameters and limits.
SET max_threads = 3;
SELECT value, changed FROM system.settings WHERE name = 'max_threads';
--> 3	1
SELECT value FROM system.settings WHERE name = 'max_threads' SETTINGS max_threads = 2;
--> 2
SET no_such_setting = 1;
--! UNKNOWN_SETTING
SET max_threads = 'many';
--! CANNOT_PARSE_INPUT_ASSERTION_FAILED
SELECT value FROM system.settings WHERE name = 'max_threads';
--> 3
SET param_n = 5, param_s = 'it\'s', param_v = '[1.5, 2]', param_t = 'one';
SELECT {n:UInt8} + 1, {s:String}, {v:Array(Float32)}, dummy FROM system.{t:Identifier};
--> 6	it\'s	[1.5,2]	0
SELECT {unset:UInt8};
--! UNKNOWN_QUERY_PARAMETER
SELECT {s:UInt8};
--! BAD_QUERY_PARAMETER
SELECT number FROM numbers(3) SETTINGS max_result_rows = 2;
--! TOO_MANY_ROWS_OR_BYTES
SELECT count() FROM system.numbers WHERE number % 7 = 9 SETTINGS max_execution_time = 0.02;
--! TIMEOUT_EXCEEDED
DESCRIBE (SELECT 1 + 1 AS two, [0.5]);
--> two	UInt16					
--> [0.5]	Array(Float64)					
DESCRIBE numbers(1);
--> number	UInt64					
SELECT name, is_aggregate FROM system.functions WHERE name IN ('sum', 'L2Distance') ORDER BY name;
--> L2Distance	0
--> sum	1
SELECT name, is_input, is_output FROM system.formats WHERE name IN ('CSV', 'Pretty') ORDER BY name;
--> CSV	1	1
--> Pretty	0	1
SELECT alias_to FROM system.data_type_families WHERE name = 'BIGINT';
--> Int64
SELECT * FROM system.nothing;
--! UNKNOWN_TABLE
SET readonly = 1;
CREATE TABLE t (x UInt8) ENGINE = MergeTree ORDER BY x;
--! READONLY
SET readonly = 0;
--! READONLY
SELECT 1;
--> 1
