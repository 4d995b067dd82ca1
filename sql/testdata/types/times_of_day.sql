-- Time and Time64. The answers are ClickHouse's.
SELECT toTime('100:00:00'), toTime('-1:02:03'), toTime('1:02'), toTime(3661), toTime(9999999), toTimeOrNull('x'), '1:00:00'::TIME;
--> 100:00:00	-01:02:03	00:01:02	01:01:01	999:59:59	\N	01:00:00
SELECT toTime64('12:30:00.12345', 3) AS t, t::Time64(6), toFloat64(t), toInt64(t), toTime64(-1.5, 3), [t];
--> 12:30:00.123	12:30:00.123000	45000.123	45000	-00:00:01.500	['12:30:00.123']
SELECT toTime(toDateTime('2024-01-01 10:00:00', 'Asia/Tokyo')), toTime64(toDateTime64('2024-01-01 10:00:00.5', 3), 2), toDateTime(toTime(5));
--> 10:00:00	10:00:00.50	1970-01-01 00:00:05
CREATE TABLE shifts (t Time, p Nullable(Time64(3))) ENGINE = MergeTree ORDER BY t;
INSERT INTO shifts VALUES ('12:30:00', '12:30:00.25'), ('08:00:00', NULL);
INSERT INTO shifts FORMAT JSONEachRow {"t": "23:59:59", "p": "-00:00:01.5"};
SELECT t, t + 1, t - INTERVAL 1 HOUR, t - toTime(60), p + 1, p - p, t < p, t > 30000 FROM shifts ORDER BY t;
--> 08:00:00	08:00:01	07:00:00	28740	\N	\N	\N	0
--> 12:30:00	12:30:01	11:30:00	44940	12:30:01.250	0	1	1
--> 23:59:59	24:00:00	22:59:59	86339	-00:00:00.500	0	0	1
SELECT toDate('2024-01-01') + t, toDate('2024-01-01') + p, toDate32('1960-01-01') + t FROM shifts ORDER BY t;
--> 2024-01-01 08:00:00	\N	1960-01-01 08:00:00
--> 2024-01-01 12:30:00	2024-01-01 12:30:00.250	1960-01-01 12:30:00
--> 2024-01-01 23:59:59	2023-12-31 23:59:58.500	1960-01-01 23:59:59
SELECT min(t), max(p), uniqExact(t) FROM shifts WHERE t > '09:00:00' OR t IN ('08:00:00');
--> 08:00:00	12:30:00.250	3
SELECT t, cityHash64(t), toTypeName(coalesce(p, t)) AS common FROM shifts WHERE t = '12:30:00' FORMAT JSONCompactEachRow;
--> ["12:30:00", 17723524718256370981, "Time64(3)"]
SELECT toTime('x');
--! CANNOT_PARSE_DATETIME
SELECT sum(t) FROM shifts;
--! ILLEGAL_TYPE_OF_ARGUMENT
