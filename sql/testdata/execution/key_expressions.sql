-- A condition on an expression of the sorting or partition key skips rows, and loses none.
CREATE TABLE t (at DateTime('UTC'), n UInt32, u UUID, d Decimal(9, 2)) ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY (intDiv(n, 100), u);
INSERT INTO t SELECT toDateTime('2024-01-01 00:00:00', 'UTC') + number * 200, number, toUUID(concat('00000000-0000-0000-0000-00000000000', toString(number % 10))), number / 4 FROM numbers(40000);
SELECT count(), sum(n) FROM t WHERE intDiv(n, 100) = 7 SETTINGS force_primary_key = 1, max_rows_to_read = 10000;
--> 100	74950
SELECT count(), sum(n) FROM t WHERE intDiv(n, 10) = 7;
--> 10	745
SELECT count() FROM t WHERE toYYYYMM(at) = 202404 SETTINGS max_rows_to_read = 10000;
--> 688
SELECT count() FROM t WHERE u = '00000000-0000-0000-0000-000000000003' AND d < 50;
--> 20
SELECT count() FROM t WHERE u > toUUID('00000000-0000-0000-0000-000000000003') AND d >= 9000;
--> 2400
SELECT count() FROM t WHERE d > 5 SETTINGS force_primary_key = 1;
--! INDEX_NOT_USED
