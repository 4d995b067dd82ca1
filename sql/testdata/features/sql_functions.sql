-- A function made of a lambda is written out wherever it is called.
CREATE FUNCTION linear AS (x, k, b) -> k * x + b;
CREATE FUNCTION twice AS x -> linear(x, 2, 0);
CREATE FUNCTION answer AS () -> 42;
SELECT linear(number, 3, 1), twice(number), answer() FROM numbers(2);
--> 1	0	42
--> 4	2	42
SELECT arrayMap(twice, [1, 2]), arrayMap(x -> twice(x + 1), [1, 2]);
--> [2,4]	[4,6]
-- An argument is not captured by a parameter of its name.
SELECT linear(k, x, 0) FROM (SELECT 2 AS x, 5 AS k);
--> 10
CREATE FUNCTION spread AS x -> max(x) - min(x);
SELECT spread(number) FROM numbers(5);
--> 4
SELECT create_query FROM system.functions WHERE name = 'twice';
--> CREATE FUNCTION twice AS x -> linear(x, 2, 0)
SELECT twice(1, 2);
--! NUMBER_OF_ARGUMENTS_DOESNT_MATCH
CREATE FUNCTION twice AS x -> x;
--! FUNCTION_ALREADY_EXISTS
CREATE FUNCTION IF NOT EXISTS twice AS x -> x;
CREATE FUNCTION plus AS x -> x;
--! FUNCTION_ALREADY_EXISTS
CREATE FUNCTION again AS x -> again(x);
--! BAD_ARGUMENTS
CREATE OR REPLACE FUNCTION linear AS (x, k, b) -> twice(x);
SELECT twice(1);
--! TOO_DEEP_AST
DROP FUNCTION twice;
DROP FUNCTION IF EXISTS twice;
SELECT twice(1);
--! UNKNOWN_FUNCTION
-- No driver is there unless the operator configures one.
CREATE FUNCTION built ARGUMENTS (a UInt8) RETURNS UInt8 ENGINE = C() AS 'return a;';
--! BAD_ARGUMENTS
SET readonly = 1;
CREATE FUNCTION late AS x -> x;
--! READONLY
