-- Dates, times, zones and intervals.
SELECT toDate(20000), toDate(70000), toDate(-1), toDate(1e10), toDate(65535), toDate('2020-01-01 10:00:00'), toDate(80000, 'Asia/Tokyo');
--> 2024-10-04	1970-01-01	1970-01-01	2106-02-07	2149-06-06	2020-01-01	1970-01-02
SELECT toDateTime(-1), toDateTime(5000000000), toDateTime64(1.2345, 3), toDateTime64(-1.5, 1), toDateTime64(1e15, 3), toDateTime64OrNull('x', 3);
--> 1970-01-01 00:00:00	2106-02-07 06:28:15	1970-01-01 00:00:01.234	1969-12-31 23:59:58.5	9999-12-31 23:59:59.000	\N
SELECT toFloat64(toDateTime64(1.5, 3)), toInt64(toDateTime64(-1.5, 3)), toUInt32(toDate(3)), toUnixTimestamp(toDate(1)), toUnixTimestamp('2020-01-01 00:00:00', 'Asia/Tokyo');
--> 1.5	-1	3	86400	1577804400
SELECT (toDateTime(toDateTime(1, 'Asia/Tokyo')), toDateTime64(toDateTime(1, 'Asia/Tokyo'), 3), toDateTime(toDate(1), 'Asia/Tokyo'), toString(toDateTime(1), 'Asia/Tokyo')) AS r, toTypeName(r);
--> ('1970-01-01 09:00:01','1970-01-01 09:00:01.000','1970-01-02 00:00:00','1970-01-01 09:00:01')	Tuple(DateTime(\'Asia/Tokyo\'), DateTime64(3, \'Asia/Tokyo\'), DateTime(\'Asia/Tokyo\'), String)
SELECT toDate(toDateTime('2020-01-01 20:00:00'), 'Asia/Tokyo'), toHour(toDateTime(0), 'Asia/Tokyo'), toYear(toDateTime64('1960-05-06 00:00:00', 3)), toDayOfWeek(toDate(3));
--> 2020-01-02	9	1960	7
SELECT toDateTime(0, 'Mars/Olympus');
--! BAD_ARGUMENTS
SELECT (toDate(1) + 1, toDate(5) - toDate(1), toDateTime(1) - toDateTime(5), toDateTime(5) + 1.5, 1 + toDate(1), toDateTime64(1.5, 3) - 1) AS r, toTypeName(r);
--> ('1970-01-03',4,-4,'1970-01-01 00:00:06','1970-01-03','1970-01-01 00:00:00.500')	Tuple(Date, Int32, Int32, DateTime, Date, DateTime64(3))
SELECT (toDate(1) + INTERVAL 1 HOUR, toDate('2020-03-31') - INTERVAL 1 MONTH, INTERVAL 1 WEEK + toDate(1), toDate('2020-02-29') + INTERVAL 1 YEAR, INTERVAL 2 DAY) AS r, toTypeName(r);
--> ('1970-01-02 01:00:00','2020-02-29','1970-01-09','2021-02-28',2)	Tuple(DateTime, Date, Date, Date, IntervalDay)
SELECT toDateTime('2024-03-30 12:00:00', 'Europe/Berlin') + INTERVAL 1 DAY, toDateTime('2024-03-30 12:00:00', 'Europe/Berlin') + INTERVAL 24 HOUR;
--> 2024-03-31 12:00:00	2024-03-31 13:00:00
SELECT toDate('2024-01-31') + INTERVAL number MONTH FROM numbers(3);
--> 2024-01-31
--> 2024-02-29
--> 2024-03-31
SELECT toDate(1) * 2;
--! ILLEGAL_TYPE_OF_ARGUMENT
