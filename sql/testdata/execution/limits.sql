-- Limits on memory, time and rows read end a statement, and leave the session usable.
SELECT count() FROM (SELECT number FROM system.numbers GROUP BY number) SETTINGS max_memory_usage = 20000000;
--! MEMORY_LIMIT_EXCEEDED
SELECT number FROM system.numbers ORDER BY toString(number) SETTINGS max_memory_usage = 20000000;
--! MEMORY_LIMIT_EXCEEDED
SELECT length(groupArray(number)) FROM system.numbers SETTINGS max_memory_usage = 20000000;
--! MEMORY_LIMIT_EXCEEDED
SELECT uniqExact(number) FROM system.numbers SETTINGS max_memory_usage = 20000000;
--! MEMORY_LIMIT_EXCEEDED
SELECT sum(number) FROM numbers(10000000) SETTINGS max_memory_usage = 20000000;
--> 49999995000000
SELECT number FROM numbers(10000000) ORDER BY number % 1000, number LIMIT 2 SETTINGS max_memory_usage = 20000000;
--> 0
--> 1000
SELECT sum(number) FROM system.numbers SETTINGS max_execution_time = 0.05;
--! TIMEOUT_EXCEEDED
SELECT sum(number) FROM numbers(1000) SETTINGS max_rows_to_read = 100;
--! TOO_MANY_ROWS
SELECT sum(number) FROM numbers(1000) SETTINGS max_rows_to_read = 1000;
--> 499500
