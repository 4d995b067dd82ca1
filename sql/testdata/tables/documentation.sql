SELECT DISTINCT type FROM system.documentation ORDER BY type;
--> Aggregate Function
--> Aggregate Function Combinator
--> Data Type
--> Format
--> Function
--> Setting
--> System Table
--> Table Engine
--> Table Function
SELECT count() FROM system.documentation WHERE description = '' OR startsWith(description, '\n') OR source = '';
--> 0
SELECT count() FROM (
    SELECT name FROM system.functions UNION ALL SELECT name FROM system.settings UNION ALL SELECT name FROM system.formats
    UNION ALL SELECT name FROM system.data_type_families UNION ALL SELECT name FROM system.table_engines
) WHERE name NOT IN (SELECT name FROM system.documentation);
--> 0
SELECT description FROM system.documentation WHERE name = 'hypot';
--> `hypot(x Numeric, y Numeric)`\n\nsqrt(x\\*x + y\\*y).\n\n## Example\n\n```sql\nSELECT hypot(3, 4)\n```\n\n```response\n5\n```
SELECT description, alias_to FROM system.documentation WHERE name = 'distanceL2';
--> Alias of `L2Distance`.	L2Distance
SELECT description LIKE '%```math%', description LIKE '%$$%' FROM system.documentation WHERE name = 'L2Distance';
--> 1	0
CREATE TABLE sized (n UInt32) ENGINE = MergeTree ORDER BY n;
INSERT INTO sized SELECT number FROM numbers(5000);
SELECT data_uncompressed_bytes, data_compressed_bytes < data_uncompressed_bytes FROM system.columns WHERE table = 'sized';
--> 20000	1
SELECT data_uncompressed_bytes FROM system.parts WHERE table = 'sized';
--> 20000
SELECT column_data_uncompressed_bytes FROM system.parts_columns WHERE table = 'sized';
--> 20000
SELECT name FROM system.table_functions WHERE name IN ('numbers', 'sum') UNION ALL SELECT name FROM system.aggregate_function_combinators WHERE name = 'If';
--> numbers
--> If
