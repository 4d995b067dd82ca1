-- Deleting rows, and changing columns.
CREATE TABLE t (id UInt32, s String, n UInt32 DEFAULT length(s)) ENGINE = MergeTree ORDER BY id;
INSERT INTO t (id, s) SELECT number, toString(number * number) FROM numbers(10);
INSERT INTO t (id, s) VALUES (20, 'twenty');
DELETE FROM t WHERE id % 2 = 1;
DELETE FROM t WHERE id IN (SELECT number FROM numbers(3));
DELETE FROM t WHERE nothing = 1;
--! UNKNOWN_IDENTIFIER
ALTER TABLE t DELETE WHERE s = '36' SETTINGS mutations_sync = 2;
SELECT * FROM t ORDER BY id;
--> 4	16	2
--> 8	64	2
--> 20	twenty	6
ALTER TABLE t ADD COLUMN tags Array(String) AFTER id, ADD COLUMN score Nullable(Float32) FIRST;
ALTER TABLE t ADD COLUMN tags UInt8;
--! DUPLICATE_COLUMN
ALTER TABLE t ADD COLUMN IF NOT EXISTS tags UInt8;
ALTER TABLE t ADD COLUMN late UInt8 AFTER nothing;
--! NO_SUCH_COLUMN_IN_TABLE
INSERT INTO t (id, tags, score) VALUES (30, ['a'], 0.5);
OPTIMIZE TABLE t FINAL;
SELECT * FROM t ORDER BY id;
--> \N	4	[]	16	2
--> \N	8	[]	64	2
--> \N	20	[]	twenty	6
--> 0.5	30	['a']		0
ALTER TABLE t DROP COLUMN s;
--! ILLEGAL_COLUMN
ALTER TABLE t DROP COLUMN nothing;
--! NOT_FOUND_COLUMN_IN_BLOCK
ALTER TABLE t DROP COLUMN IF EXISTS nothing, DROP COLUMN tags;
-- A column that comes back does not bring its old values.
ALTER TABLE t ADD COLUMN tags Array(String);
SELECT tags FROM t WHERE id = 30;
--> []
ALTER TABLE t MODIFY COLUMN s CODEC(ZSTD(3)), COMMENT COLUMN id 'the key', MODIFY COLUMN n DEFAULT 9;
DESCRIBE t;
--> score	Nullable(Float32)					
--> id	UInt32			the key		
--> s	String				ZSTD(3)	
--> n	UInt32	DEFAULT	9			
--> tags	Array(String)					
ALTER TABLE t MODIFY COLUMN s REMOVE CODEC;
SELECT name, position, default_expression, compression_codec, is_in_sorting_key FROM system.columns WHERE database = 'test' ORDER BY position;
--> score	1			0
--> id	2			1
--> s	3			0
--> n	4	9		0
--> tags	5			0
SELECT name, engine, sorting_key, primary_key FROM system.tables WHERE database = 'test';
--> t	MergeTree	id	id
SELECT count(), sum(rows) FROM system.parts WHERE database = 'test' AND active;
--> 1	4
