-- Edges of decimals, wide integers, zones and hashes.
SELECT toDecimal128('99999999999999999999.5', 1) * toDecimal32('-2.5', 1), 1 / toDecimal32(3, 4), intDiv(toDecimal64(7.5, 1), 2), round(toDecimal256(-2.55, 2), 1);
--> -249999999999999999998.75	0.3333	3	-2.5
SELECT toDecimal32(9999999, 2) * 1000;
--! DECIMAL_OVERFLOW
SELECT if(number = 0, toDecimal64(0, 2), toDecimal64(1, 2) / number) FROM numbers(4);
--> 0
--> 1
--> 0.5
--> 0.33
SELECT toUInt128(1) - 2, toInt128(-5) % 3, bitShiftLeft(toUInt128(1), 100), toUInt256(1) > toInt128(-1), hex(toInt128(-1)), least(toInt32(-1), materialize(toUInt64(1)));
--> -1	-2	1267650600228229401496703205376	1	FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF	-1
SELECT greatest(toDecimal32(1.5, 1), 2.5), intDivOrZero(toInt8(-128), -1), positiveModulo(-7.5, 2), (1, 2) * (3, 4), (1, 2) + (3, 4);
--> 2.5	0	0.5	11	(4,6)
SELECT toDate('2016-12-30') + number AS d, toWeek(d, 2), toWeek(d, 4), toWeek(d, 5), toWeek(d, 6), toWeek(d, 9), toYearWeek(d, 1) FROM numbers(5);
--> 2016-12-30	52	52	52	52	1	201652
--> 2016-12-31	52	52	52	52	1	201652
--> 2017-01-01	1	1	0	1	1	201652
--> 2017-01-02	1	1	1	1	2	201701
--> 2017-01-03	1	1	1	1	2	201701
SELECT toDateTime('2018-11-04 12:00:00', 'America/Sao_Paulo') AS t, toStartOfDay(t), toStartOfInterval(t, INTERVAL 5 MONTH), t - INTERVAL 1 DAY;
--> 2018-11-04 12:00:00	2018-11-04 01:00:00	2018-10-01	2018-11-03 12:00:00
SELECT toDateTime64('1960-05-15 10:20:30.12', 2, 'Asia/Tokyo') AS t, dateTrunc('hour', t), dateTrunc('month', t), t - addSeconds(t, 1), addMicroseconds(t, 1);
--> 1960-05-15 10:20:30.12	1960-05-15 10:00:00	1960-05-01	-1	1960-05-15 10:20:30.120001
SELECT parseDateTimeBestEffort('10/Oct/2023 13:55:36 -0700'), parseDateTimeBestEffort('Mar 5, 2024 2 PM'), parseDateTimeBestEffortOrNull('2024-02-30');
--> 2023-10-10 20:55:36	2024-03-05 14:00:00	\N
SELECT toUUID('0f8fad5b-d9cb-469f-a165-70867728950e') AS u, cityHash64(u), hex(UUIDToNum(u, 2)), sipHash64(toIPv6('::1')), cityHash64(map(1, toDecimal32(2.55, 2)));
--> 0f8fad5b-d9cb-469f-a165-70867728950e	15123921929218806982	5BAD8F0FCBD99F46A16570867728950E	2357602481561414697	852087540323610833
SELECT IPv4CIDRToRange(toIPv4('192.0.2.77'), 28), IPv6CIDRToRange(toIPv6('2001:db8::1'), 120), isIPAddressInRange('::1', '192.0.2.0/24');
--> ('192.0.2.64','192.0.2.79')	('2001:db8::','2001:db8::ff')	0
SELECT formatReadableSize(1152), formatReadableTimeDelta(-1.5, 'days', 'milliseconds'), toDecimalString(2.5, 0), toUInt8OrDefault(300, toUInt8(7)), toDate32OrZero('');
--> 1.13 KiB	-1 second and 500 milliseconds	3	7	1900-01-01
SELECT CAST(NULL AS Dynamic) AS none, CAST(5 AS Dynamic) AS five, isNull(none), isNotNull(five), toString(five), coalesce(none, five);
--> \N	5	1	1	5	5
