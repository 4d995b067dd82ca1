-- Creating, copying, replacing and dropping.
CREATE TABLE a (id UInt32, s String NULL, n DEFAULT id * 2 COMMENT 'twice') ENGINE = MergeTree ORDER BY id;
CREATE TABLE a (id UInt8) ENGINE = MergeTree ORDER BY id;
--! TABLE_ALREADY_EXISTS
CREATE TABLE IF NOT EXISTS a (other UInt8) ENGINE = MergeTree ORDER BY other;
DESCRIBE a;
--> id	UInt32					
--> s	Nullable(String)					
--> n	UInt64	DEFAULT	id * 2	twice		
INSERT INTO a (id, s) VALUES (1, 'one'), (2, NULL);
CREATE TABLE b AS a;
INSERT INTO b (id) VALUES (4);
SELECT * FROM b;
--> 4	\N	8
CREATE TABLE c ENGINE = MergeTree ORDER BY k AS SELECT id + 1 AS k, s FROM a;
SELECT * FROM c ORDER BY k FORMAT TSVWithNamesAndTypes;
--> k	s
--> UInt64	Nullable(String)
--> 2	one
--> 3	\N
-- A replacement that fails leaves the old table, and one may read the table that it replaces.
CREATE OR REPLACE TABLE c ENGINE = MergeTree ORDER BY k AS SELECT intDiv(1, number - 3) AS k FROM numbers(5);
--! ILLEGAL_DIVISION
SELECT count() FROM c;
--> 2
CREATE OR REPLACE TABLE c (k String) ENGINE = MergeTree ORDER BY k AS SELECT k * 10 AS k FROM c;
SELECT * FROM c ORDER BY k;
--> 20
--> 30
CREATE TABLE never ENGINE = MergeTree ORDER BY k AS SELECT intDiv(1, number - 3) AS k FROM numbers(5);
--! ILLEGAL_DIVISION
SHOW TABLES;
--> a
--> b
--> c
TRUNCATE TABLE a;
TRUNCATE TABLE IF EXISTS nothing;
TRUNCATE TABLE nothing;
--! UNKNOWN_TABLE
SELECT count() FROM a;
--> 0
DROP TABLE a, b;
DROP TABLE a;
--! UNKNOWN_TABLE
DROP TABLE IF EXISTS a;
EXISTS a;
--> 0
EXISTS c;
--> 1
-- Definitions that are refused.
CREATE TABLE bad (x UInt8, x String) ENGINE = MergeTree ORDER BY tuple();
--! ILLEGAL_COLUMN
CREATE TABLE bad (x Whatever) ENGINE = MergeTree ORDER BY tuple();
--! UNKNOWN_TYPE
CREATE TABLE bad (x UInt8) ENGINE = Whatever;
--! UNKNOWN_STORAGE
CREATE TABLE bad (x UInt8) ENGINE = MergeTree ORDER BY y;
--! UNKNOWN_IDENTIFIER
CREATE TABLE bad (x UInt8) ENGINE = MergeTree ORDER BY x + rand();
--! BAD_ARGUMENTS
CREATE TABLE bad (x DateTime) ENGINE = MergeTree ORDER BY now() - x;
--! BAD_ARGUMENTS
CREATE TABLE bad (x UInt8, y UInt8) ENGINE = MergeTree PRIMARY KEY y ORDER BY (x, y);
--! BAD_ARGUMENTS
CREATE TABLE bad (x UInt8) ENGINE = MergeTree ORDER BY x SETTINGS whatever = 1;
--! UNKNOWN_SETTING
CREATE TABLE bad (x UInt8 DEFAULT y) ENGINE = MergeTree ORDER BY tuple();
--! UNKNOWN_IDENTIFIER
CREATE TABLE bad (x UInt8 DEFAULT y, y UInt8 DEFAULT x) ENGINE = MergeTree ORDER BY tuple();
--! CYCLIC_ALIASES
CREATE TABLE bad (x UInt8 DEFAULT (SELECT 1)) ENGINE = MergeTree ORDER BY tuple();
--! THERE_IS_NO_DEFAULT_VALUE
CREATE TABLE bad (x UInt8 CODEC(Whatever)) ENGINE = MergeTree ORDER BY tuple();
--! UNKNOWN_CODEC
CREATE TABLE bad (x UInt8, INDEX i y TYPE minmax) ENGINE = MergeTree ORDER BY tuple();
--! UNKNOWN_IDENTIFIER
CREATE TABLE nowhere.bad (x UInt8) ENGINE = MergeTree ORDER BY x;
--! UNKNOWN_DATABASE
-- Databases.
CREATE DATABASE second;
CREATE DATABASE second;
--! DATABASE_ALREADY_EXISTS
CREATE DATABASE IF NOT EXISTS second;
CREATE TABLE second.t ENGINE = MergeTree ORDER BY x AS SELECT 5 AS x;
USE second;
SELECT currentDatabase(), x FROM t;
--> second	5
USE test;
SHOW DATABASES LIKE 'sec%';
--> second
SHOW TABLES FROM second;
--> t
DROP DATABASE second;
EXISTS DATABASE second;
--> 0
USE second;
--! UNKNOWN_DATABASE
SHOW TABLES FROM second;
--! UNKNOWN_DATABASE
