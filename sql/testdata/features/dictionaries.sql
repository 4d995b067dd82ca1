CREATE TABLE cities (id UInt64, name String, people Nullable(UInt32)) ORDER BY id;
INSERT INTO cities VALUES (1, 'Oslo', 700), (2, 'Bergen', NULL);
CREATE DICTIONARY city (id UInt64, name String DEFAULT '?', people Nullable(UInt32))
PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'cities')) LAYOUT(FLAT()) LIFETIME(0);
SELECT name, status FROM system.dictionaries;
--> city	NOT_LOADED
SELECT dictGet('city', 'name', number), dictGet(city, 'people', number), dictHas('test.city', number) FROM numbers(3);
--> ?	\N	0
--> Oslo	700	1
--> Bergen	\N	1
SELECT dictGetOrDefault('city', 'name', number, toString(number)), dictGetOrNull('city', 'name', number) FROM numbers(2);
--> 0	\N
--> Oslo	Oslo
SELECT dictGet('city', ('name', 'people'), 1), dictGetString('city', 'name', 2), dictGet('city', 'name', -1), dictGet('city', 'name', NULL);
--> ('Oslo',700)	Bergen	?	\N
INSERT INTO cities VALUES (3, 'Bodø', 50);
SELECT count() FROM city;
--> 2
SYSTEM RELOAD DICTIONARY city;
SELECT status, element_count FROM system.dictionaries;
--> LOADED	3
SELECT name FROM city WHERE id = 3;
--> Bodø
SELECT dictGet('city', 'mayor', 1);
--! BAD_ARGUMENTS
INSERT INTO city VALUES (4, 'x', 1);
--! NOT_IMPLEMENTED
-- A reload that fails leaves the contents.
INSERT INTO cities VALUES (500000, 'far', 1);
SYSTEM RELOAD DICTIONARIES;
--! ARGUMENT_OUT_OF_BOUND
RENAME DICTIONARY city TO town;
SELECT dictGet('town', 'name', 1);
--> Oslo
CREATE DICTIONARY pairs (name String, id UInt64, size UInt8) PRIMARY KEY name, id
SOURCE(CLICKHOUSE(QUERY 'SELECT id, name, length(name) AS size FROM cities')) LAYOUT(COMPLEX_KEY_CACHE(SIZE_IN_CELLS 10));
SELECT dictGet('pairs', 'size', ('Oslo', number)) FROM numbers(2);
--> 0
--> 4
SELECT dictGet('pairs', 'size', 'Oslo');
--! TYPE_MISMATCH
CREATE DICTIONARY circle (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'circle')) LAYOUT(HASHED());
SELECT dictHas('circle', 1);
--! BAD_ARGUMENTS
CREATE DICTIONARY ranges (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'cities')) LAYOUT(RANGE_HASHED());
--! NOT_IMPLEMENTED
DROP DICTIONARY cities;
--! INCORRECT_QUERY
DROP DICTIONARY circle;
SHOW DICTIONARIES;
--> pairs
--> town
