-- A default is computed only for the rows that need it.
CREATE TABLE t (id UInt8, price UInt8 DEFAULT intDiv(100, id)) ORDER BY id;
INSERT INTO t VALUES (0, 7), (4, DEFAULT);
SELECT * FROM t ORDER BY id;
--> 0	7
--> 4	25
ALTER TABLE t DROP COLUMN id;
--! ILLEGAL_COLUMN
-- DROP drops all of its tables or none.
DROP TABLE t, nothing;
--! UNKNOWN_TABLE
EXISTS t;
--> 1
DROP TABLE system.tables;
--! ACCESS_DENIED
CREATE TABLE m (x UInt8) ENGINE = Kafka;
--! NOT_IMPLEMENTED
