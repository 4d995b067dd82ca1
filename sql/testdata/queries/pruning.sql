-- Conditions that rule out granules keep every matching row, whatever the types on either side.
CREATE TABLE t (k Int16, f Float32, n Nullable(UInt8), s String, d Date, at DateTime('Asia/Tokyo')) ENGINE = MergeTree ORDER BY k;
INSERT INTO t SELECT number - 2500, if(number = 7, nan, number / 10), if(number % 1000 = 0, NULL, intDiv(number, 25)), toString(number + 10000), toDate('2020-01-01') + intDiv(number, 100), toDateTime('2020-01-01 00:00:00', 'Asia/Tokyo') + number * 60 FROM numbers(5000);
SELECT count() FROM t WHERE k > -0.5 AND k < 2.5;
--> 3
SELECT count() FROM t WHERE k < 70000 AND k > -70000 AND NOT (k = 65536);
--> 5000
SELECT count() FROM t WHERE 10 >= k AND NOT (k < 5 OR k = 7);
--> 5
SELECT count() FROM t WHERE k IN (1, 65538, 3.5, -2500) OR k = 2499;
--> 3
SELECT count() FROM t WHERE toUInt8(k) = 1;
--> 19
SELECT count() FROM t WHERE f > 0.1 AND f <= 0.3;
--> 2
SELECT count() FROM t WHERE NOT (f < 499);
--> 11
SELECT count() FROM t WHERE NOT (k < nan);
--> 5000
SELECT count() FROM t WHERE n > -1 AND NOT (n < 199);
--> 25
SELECT count() FROM t WHERE n = NULL OR n IS NULL;
--> 5
SELECT count() FROM t WHERE s LIKE '120_5%' OR startsWith(s, '1499');
--> 20
SELECT count() FROM t WHERE d >= '2020-02-19' OR d < toDateTime('2020-01-01 12:00:00');
--> 200
SELECT count() FROM t WHERE at >= '2020-01-04 11:00:00';
--> 20
SELECT count() FROM t WHERE k = (SELECT max(k) FROM t);
--> 1
