-- A filter that bounds number ends a count that is otherwise endless.
SELECT number FROM system.numbers WHERE number IN (0, 5);
--> 0
--> 5
SELECT sum(number) FROM system.numbers WHERE number < 10 AND number % 2 = 1;
--> 25
SELECT number FROM system.numbers WHERE number > 1000000000000 LIMIT 1;
--> 1000000000001
SELECT number FROM numbers(5, 5) WHERE number < 5.5 OR number >= 9;
--> 5
--> 9
SELECT count() FROM numbers(5) WHERE number > -1 AND NOT number > 2;
--> 3
SELECT count() FROM numbers(5) WHERE number > 7;
--> 0
SELECT * FROM null('a UInt8');
--! NOT_IMPLEMENTED
