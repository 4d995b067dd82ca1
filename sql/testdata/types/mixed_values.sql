-- Paths read the same however they are stored, and values of mixed type never sort or join by their bytes.
CREATE TABLE d (id UInt16, j JSON(max_dynamic_paths = 2)) ORDER BY id;
INSERT INTO d SELECT number, concat('{"n":', toString(number), ',"k', toString(number % 3), '":{"v":"x"}}') FROM numbers(3000);
INSERT INTO d VALUES (3000, '{"late":[1]}');
OPTIMIZE TABLE d FINAL;
SELECT distinctJSONPaths(j) FROM d;
--> ['k0.v','k1.v','k2.v','late','n']
SELECT count(j.k2.v.:String), sum(j.n.:Int64) FROM d WHERE j.n >= 2990;
--> 4	29945
SELECT j, j.^k1 FROM d WHERE j.k1.v = 'x' ORDER BY j.n.:Int64 DESC LIMIT 1;
--> {"k1":{"v":"x"},"n":2998}	{"v":"x"}
SELECT id FROM d JOIN (SELECT toUInt8(7) AS k) AS r ON d.j.n = r.k;
--> 7
SELECT id FROM d ORDER BY j.n;
--! ILLEGAL_COLUMN
DELETE FROM d WHERE id = 3000;
SELECT distinctJSONPaths(j) FROM d;
--> ['k0.v','k1.v','k2.v','n']
-- An array of a Nested column that is left out gets the size of the others.
CREATE TABLE n (line Nested(sku String, qty UInt8)) ORDER BY ();
INSERT INTO n (line.sku) VALUES (['a', 'b']);
SELECT * FROM n;
--> ['a','b']	[0,0]
SELECT toDateTime('2024-01-01 09:00:00')::UInt32, toDate(toDateTime(54000)) SETTINGS session_timezone = 'Asia/Tokyo';
--> 1704067200	1970-01-02
