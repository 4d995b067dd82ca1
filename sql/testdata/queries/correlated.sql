-- Correlated subqueries that are more than a join on equalities. ClickHouse refuses those with LIMIT, DISTINCT or UNION.
CREATE TABLE sales (id UInt8, shop UInt8, kind String, n Nullable(UInt8)) ORDER BY id;
INSERT INTO sales VALUES (1, 1, 'a', 5), (2, 1, 'a', NULL), (3, 2, 'b', 7), (4, 2, 'a', 1), (5, 2, 'b', 2);
CREATE TABLE shops (shop UInt8, size Nullable(UInt8)) ORDER BY shop;
INSERT INTO shops VALUES (1, 2), (2, 4), (3, NULL);
SELECT shop, (SELECT count() FROM sales WHERE sales.shop < shops.shop) FROM shops ORDER BY shop;
--> 1	\N
--> 2	2
--> 3	5
SELECT shop, (SELECT sum(n * size) FROM sales WHERE sales.shop = shops.shop) FROM shops ORDER BY shop;
--> 1	10
--> 2	40
--> 3	\N
SELECT shop, (SELECT count() FROM sales WHERE id > ifNull(size, 0)) FROM shops WHERE shop > 1 ORDER BY shop;
--> 2	1
--> 3	5
SELECT shop FROM shops WHERE EXISTS (SELECT kind FROM sales WHERE id > size GROUP BY kind HAVING count() > 1);
--> 1
SELECT shop, (SELECT max(c) FROM (SELECT count() AS c FROM sales WHERE id <= size GROUP BY kind)) FROM shops ORDER BY shop;
--> 1	2
--> 2	3
--> 3	\N
SELECT shop, (SELECT id FROM sales WHERE id > size ORDER BY id DESC LIMIT 1 OFFSET 1) FROM shops ORDER BY shop;
--> 1	4
--> 2	\N
--> 3	\N
SELECT shop, (SELECT DISTINCT kind FROM sales WHERE id <= size AND id != 3) FROM shops ORDER BY shop;
--> 1	a
--> 2	a
--> 3	\N
SELECT shop, (SELECT max(r) FROM (SELECT row_number() OVER () AS r FROM sales WHERE id < size)) FROM shops ORDER BY shop;
--> 1	1
--> 2	3
--> 3	\N
SELECT shop, (SELECT sum(x) FROM (SELECT id AS x FROM sales WHERE id < size UNION ALL SELECT 100)) FROM shops ORDER BY shop;
--> 1	101
--> 2	106
--> 3	100
SELECT shop % 2 AS odd, count(), (SELECT min(id) FROM sales WHERE id > odd) FROM shops GROUP BY odd ORDER BY odd;
--> 0	1	1
--> 1	2	2
SELECT shop FROM shops WHERE EXISTS (SELECT 1 FROM sales AS a WHERE a.shop = shops.shop AND EXISTS (SELECT 1 FROM sales AS b WHERE b.id = a.id + 1 AND b.n > size));
--> 1
SELECT (SELECT id FROM sales WHERE id < size) FROM shops;
--! INCORRECT_RESULT_OF_SCALAR_SUBQUERY
SELECT (SELECT count() FROM sales WHERE id < r) FROM (SELECT rand() AS r FROM shops);
--! NOT_IMPLEMENTED
CREATE VIEW firsts AS SELECT id FROM sales WHERE id < 3;
SELECT shop, (SELECT count() FROM firsts WHERE id < size) FROM shops ORDER BY shop;
--> 1	1
--> 2	2
--> 3	\N
SELECT shop, size IN (SELECT id FROM sales WHERE sales.shop = shops.shop), size NOT IN (SELECT n FROM sales WHERE sales.shop >= shops.shop) FROM shops ORDER BY shop;
--> 1	1	0
--> 2	1	1
--> 3	\N	\N
SELECT id FROM sales AS a WHERE (kind, id) IN (SELECT kind, max(id) FROM sales AS b WHERE b.shop = a.shop GROUP BY kind) ORDER BY id;
--> 2
--> 4
--> 5
SELECT id FROM sales AS a WHERE id NOT IN (SELECT id FROM sales AS b WHERE b.shop = a.shop ORDER BY id LIMIT 2) ORDER BY id;
--> 5
SELECT shop FROM sales AS a GROUP BY shop HAVING count() IN (SELECT size FROM shops WHERE shops.shop = a.shop);
--> 1
SELECT id FROM sales AS a WHERE n IN (SELECT size FROM shops WHERE shops.shop > a.shop) SETTINGS transform_null_in = 1;
--> 2
SELECT shop FROM shops WHERE size IN (SELECT id, n FROM sales WHERE sales.shop = shops.shop);
--! NUMBER_OF_COLUMNS_DOESNT_MATCH
