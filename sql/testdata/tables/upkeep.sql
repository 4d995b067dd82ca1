-- Column TTL, summed maps, SYSTEM and SHOW INDEX. The answers are ClickHouse's.
CREATE TABLE fading (id UInt8, d Date, s String TTL d + INTERVAL 1 DAY, n UInt8 DEFAULT 7 TTL d, size UInt64 MATERIALIZED length(s), INDEX i s TYPE bloom_filter) ENGINE = MergeTree ORDER BY (id, d);
INSERT INTO fading VALUES (1, '2020-01-01', 'abc', 1), (2, '2100-01-01', 'de', 2);
OPTIMIZE TABLE fading FINAL;
SELECT *, size FROM fading ORDER BY id;
--> 1	2020-01-01		7	3
--> 2	2100-01-01	de	2	2
ALTER TABLE fading MODIFY COLUMN n REMOVE TTL;
ALTER TABLE fading MODIFY COLUMN s String TTL d - INTERVAL 80 YEAR SETTINGS mutations_sync = 2;
SELECT *, size FROM fading ORDER BY id;
--> 1	2020-01-01		7	3
--> 2	2100-01-01		2	2
CREATE TABLE keyed (id UInt8 TTL d, d Date) ENGINE = MergeTree ORDER BY id;
--! ILLEGAL_COLUMN
SHOW INDEX FROM fading;
--> fading	1	i	1		\N	0	\N	\N	\N	BLOOM_FILTER			YES	s
--> fading	1	PRIMARY	1	id	A	0	\N	\N	\N	PRIMARY			YES	
--> fading	1	PRIMARY	2	d	A	0	\N	\N	\N	PRIMARY			YES	
SHOW TABLES WHERE name LIKE 'fad%';
--> fading
SYSTEM STOP MERGES fading;
OPTIMIZE TABLE fading FINAL;
--! ABORTED
SYSTEM START MERGES fading;
OPTIMIZE TABLE fading FINAL;
SYSTEM DROP MARK CACHE;
CREATE TABLE sums (id UInt8, hitMap Nested(k UInt8, v Int32)) ENGINE = SummingMergeTree ORDER BY id;
INSERT INTO sums VALUES (1, [2, 1], [5, 6]);
INSERT INTO sums VALUES (1, [3, 2], [5, -5]);
SELECT * FROM sums FINAL;
--> 1	[1,3]	[6,5]
SELECT column, sum(rows) FROM system.parts_columns WHERE database = currentDatabase() AND table = 'fading' AND column < 'j' AND active GROUP BY column ORDER BY column;
--> d	2
--> id	2
SELECT column_name, numeric_precision, datetime_precision FROM information_schema.columns WHERE table_name = 'fading' ORDER BY ordinal_position;
--> id	8	\N
--> d	\N	0
--> s	\N	\N
--> n	8	\N
--> size	64	\N
SELECT count() FROM system.merges WHERE table = 'fading';
--> 0
CREATE TABLE monthly (id UInt8, month UInt8, n UInt8, tag Nested(a UInt8, b String)) ENGINE = SummingMergeTree PARTITION BY month ORDER BY id;
ALTER TABLE monthly DROP COLUMN tag;
INSERT INTO monthly VALUES (1, 1, 1), (1, 2, 2), (1, 2, 3);
SELECT * FROM monthly FINAL ORDER BY month SETTINGS do_not_merge_across_partitions_select_final = 1;
--> 1	1	1
--> 1	2	5
