-- An insert replaces the row that has its key, which need not be the sorting key.
CREATE TABLE t (id UInt64, shelf String, price UInt32) ORDER BY shelf UNIQUE KEY (id);
INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 20), (3, 'c', 30);
INSERT INTO t VALUES (2, 'z', 21), (4, 'd', 40), (2, 'y', 22);
SELECT * FROM t ORDER BY id;
--> 1	a	10
--> 2	y	22
--> 3	c	30
--> 4	d	40
INSERT INTO t SELECT id, shelf, price + 1 FROM t WHERE id < 3;
DELETE FROM t WHERE id = 3;
INSERT INTO t VALUES (3, 'c', 33);
OPTIMIZE TABLE t FINAL;
SELECT id, price FROM t ORDER BY id;
--> 1	11
--> 2	23
--> 3	33
--> 4	40
SELECT unique_key, total_rows, parts FROM system.tables WHERE name = 't';
--> id	4	1
ALTER TABLE t DROP COLUMN id;
--! ILLEGAL_COLUMN
CREATE TABLE bad (id UInt64) ORDER BY id UNIQUE KEY (id + 1);
--! BAD_ARGUMENTS
