-- Defaults fill only what is omitted, and may read columns declared after them.
CREATE TABLE t (id UInt32, label String DEFAULT concat('#', toString(share)), share UInt32 DEFAULT intDiv(100, id), note Nullable(String) DEFAULT 'none') ENGINE = MergeTree ORDER BY id;
INSERT INTO t (id) VALUES (1), (2);
INSERT INTO t (share, note, id) VALUES (7, NULL, 3), (DEFAULT, 'x', 4), (NULL, DEFAULT, 2 + 3);
INSERT INTO t FORMAT JSONEachRow {"id": 10, "label": ""} {"id": 20, "share": 0, "note": null};
SELECT * FROM t ORDER BY id;
--> 1	#100	100	none
--> 2	#50	50	none
--> 3	#7	7	\N
--> 4	#25	25	x
--> 5	#20	20	none
--> 10		10	none
--> 20	#0	0	\N
-- One bad row refuses them all.
INSERT INTO t (id) VALUES (30), (0);
--! ILLEGAL_DIVISION
INSERT INTO t (id) VALUES (30), ('thirty');
--! CANNOT_PARSE_TEXT
INSERT INTO t (id) SELECT if(number < 2, '30', 'thirty') FROM numbers(3);
--! CANNOT_PARSE_TEXT
INSERT INTO t (id, id) VALUES (30, 30);
--! DUPLICATE_COLUMN
INSERT INTO t (id, colour) VALUES (30, 'red');
--! NO_SUCH_COLUMN_IN_TABLE
INSERT INTO t (id) SELECT 30, 31;
--! NUMBER_OF_COLUMNS_DOESNT_MATCH
INSERT INTO t (id) FORMAT Whatever 30;
--! UNKNOWN_FORMAT
INSERT INTO nothing VALUES (1);
--! UNKNOWN_TABLE
SELECT count() FROM t;
--> 7
-- SELECT fills columns by position, casts them, and sees none of the rows it adds.
INSERT INTO t (id, share) SELECT toString(id + 100) AS share, if(id = 0, NULL, id) AS id2 FROM t WHERE id < 2;
INSERT INTO t (id, share) SELECT 200, NULL;
INSERT INTO t SELECT * FROM t WHERE id > 1000;
SELECT * FROM t WHERE id >= 100 ORDER BY id;
--> 101	#1	1	none
--> 200	#0	0	none
