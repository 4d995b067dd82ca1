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
-- A Time of two parts is ambiguous in loaded data.
CREATE TABLE clock (t Time) ORDER BY t;
INSERT INTO clock FORMAT CSV 12:30;
--! CANNOT_PARSE_DATETIME
-- What guards or changes results is honoured or refused.
SELECT 1 SETTINGS allow_experimental_json_type = 0;
--! NOT_IMPLEMENTED
-- The session's zone reaches what a write computes, and not what the table declares.
CREATE TABLE zoned (t DateTime, n UInt8) PARTITION BY toDate(t) ORDER BY t;
INSERT INTO zoned SELECT '2024-01-01 03:00:00', 0 SETTINGS session_timezone = 'Asia/Tokyo';
UPDATE zoned SET n = toHour(t) WHERE t = '2024-01-01 03:00:00' SETTINGS session_timezone = 'Asia/Tokyo';
SELECT * FROM zoned;
--> 2023-12-31 18:00:00	3
ALTER TABLE zoned DROP PARTITION '2023-12-31' SETTINGS session_timezone = 'Asia/Tokyo';
SELECT count() FROM zoned;
--> 0
