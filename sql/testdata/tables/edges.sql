-- Changes that fail leave the table as it was.
CREATE TABLE t (p UInt8, s Nullable(String), v Array(Float32)) PARTITION BY p ORDER BY tuple();
INSERT INTO t VALUES (1, '1', [1]), (2, NULL, [2]), (2, 'x', [3]);
ALTER TABLE t MODIFY COLUMN s String;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
ALTER TABLE t DROP PARTITION 257;
--! CANNOT_CONVERT_TYPE
ALTER TABLE t DROP PARTITION (1, 2);
--! INVALID_PARTITION_VALUE
ALTER TABLE t UPDATE s = 'y' WHERE 1, ADD COLUMN n UInt8;
--! NOT_IMPLEMENTED
SELECT count(), count(s) FROM t;
--> 3	2
-- Each command sees what the one before it did, and an alias in a subquery keeps its meaning.
ALTER TABLE t UPDATE v = [9] WHERE s = 'x', UPDATE s = 'nine' WHERE v[1] IN (SELECT number + 9 AS number FROM numbers(1) WHERE number = 9), DELETE WHERE s IS NULL;
ALTER TABLE t CLEAR COLUMN v IN PARTITION 1;
SELECT *, _partition_id FROM t ORDER BY p;
--> 1	1	[]	1
--> 2	nine	[9]	2
DELETE FROM t WHERE _partition_id = '1';
SELECT count() FROM t;
--> 1
-- A view's failure fails the insert, in every table.
CREATE TABLE copy (n UInt8, CONSTRAINT small CHECK n < 5) ENGINE = Memory;
CREATE MATERIALIZED VIEW mv TO copy AS SELECT p AS n FROM t;
INSERT INTO t (p) VALUES (7);
--! VIOLATED_CONSTRAINT
SELECT (SELECT count() FROM t), (SELECT count() FROM copy);
--> 1	0
CREATE MATERIALIZED VIEW back TO t AS SELECT n AS p FROM copy;
--! BAD_ARGUMENTS
DROP VIEW t;
--! INCORRECT_QUERY
-- A view that comes to read itself is an error, not a hang.
CREATE VIEW v AS SELECT 1 AS n;
CREATE OR REPLACE VIEW v AS SELECT n FROM v;
SELECT * FROM v;
--! TOO_DEEP_AST
SHOW COLUMNS FROM copy;
--> n	UInt8	NO		\N	
SHOW SETTINGS LIKE 'fina%';
--> final	Bool	0
SELECT type FROM system.documentation WHERE name = 'Alias';
--> Table Engine
SELECT generateSerialID('s') FROM numbers(2);
--> 0
--> 1
SELECT generateSerialID('s') SETTINGS readonly = 1;
--! READONLY
-- Numbers are summed inside Nullable and Bool too.
CREATE TABLE sums (k UInt8, n Nullable(UInt8), b Bool) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO sums VALUES (1, 2, false), (1, 2, true);
SELECT * FROM sums FINAL;
--> 1	4	true
CREATE TABLE maps (k UInt8, hitMap Nested(id UInt8, pageID UInt8, n UInt8)) ENGINE = SummingMergeTree ORDER BY k;
--! NOT_IMPLEMENTED
