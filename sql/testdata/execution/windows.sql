-- Window functions over frames, with NULLs.
CREATE TABLE a (id UInt32, k Nullable(Int32), s LowCardinality(String), x Int64) ENGINE = MergeTree ORDER BY id;
CREATE TABLE b (id UInt32, k Nullable(Int32), s String, y Int64) ENGINE = MergeTree ORDER BY id;
INSERT INTO a SELECT number + 1, if(number % 7 = 0, NULL, number % 9), toString(number % 4), number * 37 % 23 - 5 FROM numbers(40);
INSERT INTO b SELECT number * 2 + 1, if(number % 5 = 0, NULL, number % 12), toString(number % 6), number * 11 % 31 - 5 FROM numbers(30);
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT sum(k) OVER (PARTITION BY s ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS v FROM a ORDER BY id);
--> [(35),(33),(31),(21),(31),(28),(25),(21),(23),(28),(24),(19),(20),(24),(24),(13),(13),(16),(24),(12),(11),(16),(20),(7),(5),(9),(12),(7),(5),(7),(9),(3),(0),(1),(2),(3),(NULL),(NULL),(NULL),(NULL)]	Nullable(Int64)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT quantileExact(0.3)(x) OVER (ORDER BY id RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) AS v FROM a ORDER BY id);
--> [(-5),(0),(0),(5),(-4),(-4),(1),(1),(6),(-3),(-3),(2),(2),(7),(-2),(-2),(3),(3),(8),(-1),(-1),(4),(-5),(-5),(0),(0),(5),(-4),(-4),(1),(1),(6),(-3),(-3),(2),(2),(7),(-2),(-2),(12)]	Int64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT argMin(id, x * 100 + id) OVER (PARTITION BY k ORDER BY id DESC ROWS BETWEEN 2 PRECEDING AND 4 FOLLOWING) AS v FROM a ORDER BY id);
--> [(1),(11),(21),(31),(23),(24),(16),(1),(18),(28),(11),(21),(31),(23),(1),(34),(26),(18),(28),(11),(39),(1),(23),(24),(34),(26),(18),(28),(1),(39),(31),(23),(24),(34),(26),(29),(28),(11),(39),(31)]	UInt32
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT sum(k) OVER (ORDER BY id DESC ROWS BETWEEN 4 FOLLOWING AND UNBOUNDED FOLLOWING) AS v FROM a ORDER BY id);
--> [(NULL),(NULL),(NULL),(NULL),(NULL),(1),(3),(6),(10),(15),(21),(21),(29),(29),(30),(32),(35),(39),(39),(45),(52),(60),(60),(61),(63),(63),(67),(72),(78),(85),(93),(93),(93),(95),(98),(102),(107),(113),(120),(120)]	Nullable(Int64)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT sum(toDecimal64(x, 2)) OVER (PARTITION BY s ORDER BY id ROWS BETWEEN 4 FOLLOWING AND 4 FOLLOWING) AS v FROM a ORDER BY id);
--> [(12),(3),(17),(8),(-1),(13),(4),(-5),(9),(0),(14),(5),(-4),(10),(1),(15),(6),(-3),(11),(2),(16),(7),(-2),(12),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0)]	Decimal(38, 2)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT count(k) OVER (PARTITION BY k ORDER BY id ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING) AS v FROM a ORDER BY id);
--> [(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(1),(1),(0),(1),(0),(1),(0),(1),(1),(0),(2),(1),(2),(1),(2),(1),(0),(2),(2),(3),(2)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT countIf(x > 3) OVER (PARTITION BY s ORDER BY id DESC ROWS BETWEEN 5 PRECEDING AND 4 FOLLOWING) AS v FROM a ORDER BY id);
--> [(3),(4),(4),(3),(4),(4),(5),(4),(4),(5),(5),(5),(5),(5),(6),(5),(6),(6),(6),(6),(6),(5),(6),(5),(5),(5),(5),(5),(4),(4),(5),(4),(4),(3),(4),(4),(3),(3),(3),(3)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT argMin(id, x * 100 + id) OVER (PARTITION BY k ORDER BY id DESC ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS v FROM a ORDER BY id);
--> [(0),(0),(0),(0),(0),(0),(0),(1),(0),(0),(2),(3),(4),(5),(1),(7),(0),(9),(10),(11),(3),(1),(5),(6),(16),(17),(18),(10),(1),(21),(13),(23),(24),(16),(26),(1),(28),(11),(21),(31)]	UInt32
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT lagInFrame(s) OVER (ORDER BY id ROWS BETWEEN 4 FOLLOWING AND UNBOUNDED FOLLOWING) AS v FROM a ORDER BY id);
--> [(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),(''),('')]	String
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT count() OVER (ORDER BY x RANGE BETWEEN 1 FOLLOWING AND 4 FOLLOWING) AS v FROM a ORDER BY id);
--> [(7),(7),(6),(5),(7),(7),(7),(6),(3),(7),(7),(7),(6),(1),(7),(7),(7),(7),(0),(8),(7),(7),(7),(7),(7),(6),(5),(7),(7),(7),(6),(3),(7),(7),(7),(6),(1),(7),(7),(7)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT avg(k) OVER (PARTITION BY k ORDER BY x DESC RANGE BETWEEN 5 PRECEDING AND CURRENT ROW) AS v FROM a ORDER BY id);
--> [(NULL),(1),(2),(3),(4),(5),(6),(NULL),(8),(0),(1),(2),(3),(4),(NULL),(6),(7),(8),(0),(1),(2),(NULL),(4),(5),(6),(7),(8),(0),(NULL),(2),(3),(4),(5),(6),(7),(NULL),(0),(1),(2),(3)]	Nullable(Float64)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT minIf(x, k > 3) OVER (ORDER BY id DESC RANGE BETWEEN 2 PRECEDING AND 2 PRECEDING) AS v FROM a ORDER BY id);
--> [(0),(0),(5),(-4),(10),(0),(15),(0),(0),(0),(0),(16),(0),(-2),(12),(3),(0),(0),(0),(0),(4),(-5),(9),(0),(14),(0),(0),(0),(0),(15),(6),(-3),(11),(0),(0),(0),(0),(0),(0),(0)]	Int64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT sum(k) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 2 PRECEDING) AS v FROM a ORDER BY id);
--> [(NULL),(NULL),(NULL),(1),(2),(3),(4),(5),(6),(NULL),(8),(0),(1),(2),(3),(4),(NULL),(6),(7),(8),(0),(1),(2),(NULL),(4),(5),(6),(7),(8),(0),(NULL),(2),(3),(4),(5),(6),(7),(NULL),(0),(1)]	Nullable(Int64)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT quantileExact(0.3)(x) OVER (ORDER BY id RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING) AS v FROM a ORDER BY id);
--> [(-5),(-5),(0),(5),(0),(5),(1),(1),(6),(1),(6),(2),(2),(7),(2),(7),(3),(3),(8),(3),(8),(4),(-1),(4),(0),(0),(5),(0),(5),(1),(1),(6),(1),(6),(2),(2),(7),(2),(7),(-2)]	Int64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT lagInFrame(k) OVER (PARTITION BY s ORDER BY id RANGE BETWEEN 4 FOLLOWING AND 4 FOLLOWING) AS v FROM a ORDER BY id);
--> [(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL)]	Nullable(Int32)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT leadInFrame(x, 2, -1) OVER (PARTITION BY s ORDER BY id DESC RANGE BETWEEN 5 PRECEDING AND 1 FOLLOWING) AS v FROM a ORDER BY id);
--> [(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1),(-1)]	Int64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT countIf(x > 3) OVER (ORDER BY id DESC ROWS BETWEEN 4 FOLLOWING AND 4 FOLLOWING) AS v FROM a ORDER BY id);
--> [(0),(0),(0),(0),(0),(1),(0),(1),(1),(0),(1),(0),(1),(1),(0),(1),(0),(1),(1),(0),(1),(0),(1),(1),(0),(1),(1),(0),(1),(0),(1),(1),(0),(1),(0),(1),(1),(0),(1),(0)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT count() OVER (PARTITION BY k ORDER BY id ROWS BETWEEN 5 PRECEDING AND 2 PRECEDING) AS v FROM a ORDER BY id);
--> [(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(1),(0),(0),(0),(0),(1),(1),(2),(1),(0),(1),(0),(1),(1),(3),(2),(1),(2),(1),(2),(1),(4),(2),(2),(3),(2)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT last_value(k) OVER (PARTITION BY k ORDER BY id DESC RANGE BETWEEN 1 FOLLOWING AND 4 FOLLOWING) AS v FROM a ORDER BY id);
--> [(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL),(NULL)]	Nullable(Int32)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT first_value(k) OVER (ORDER BY id DESC RANGE BETWEEN 2 PRECEDING AND 2 PRECEDING) AS v FROM a ORDER BY id);
--> [(2),(3),(4),(5),(6),(NULL),(8),(0),(1),(2),(3),(4),(NULL),(6),(7),(8),(0),(1),(2),(NULL),(4),(5),(6),(7),(8),(0),(NULL),(2),(3),(4),(5),(6),(7),(NULL),(0),(1),(2),(3),(NULL),(NULL)]	Nullable(Int32)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT uniqExact(k) OVER (PARTITION BY k ORDER BY x RANGE BETWEEN 5 PRECEDING AND 2 PRECEDING) AS v FROM a ORDER BY id);
--> [(0),(1),(1),(1),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0),(0)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT minIf(x, k > 3) OVER (PARTITION BY s ORDER BY id ROWS BETWEEN CURRENT ROW AND CURRENT ROW) AS v FROM a ORDER BY id);
--> [(0),(0),(0),(0),(5),(-4),(10),(0),(15),(0),(0),(0),(0),(16),(0),(-2),(12),(3),(0),(0),(0),(0),(4),(-5),(9),(0),(14),(0),(0),(0),(0),(15),(6),(-3),(11),(0),(0),(0),(0),(0)]	Int64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT sum(x) OVER (PARTITION BY s ORDER BY id ROWS BETWEEN 2 PRECEDING AND UNBOUNDED FOLLOWING) AS v FROM a ORDER BY id);
--> [(55),(57),(59),(61),(55),(57),(59),(61),(55),(57),(59),(61),(60),(48),(59),(47),(55),(52),(49),(46),(40),(46),(52),(35),(38),(30),(45),(37),(26),(27),(28),(29),(27),(14),(24),(34),(18),(14),(10),(29)]	Int64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT avg(k) OVER (PARTITION BY s ORDER BY x RANGE BETWEEN CURRENT ROW AND CURRENT ROW) AS v FROM a ORDER BY id);
--> [(NULL),(1),(2),(3),(4),(5),(6),(NULL),(8),(0),(1),(2),(3),(4),(NULL),(6),(7),(8),(0),(1),(2),(NULL),(4),(5),(6),(7),(8),(0),(NULL),(2),(3),(4),(5),(6),(7),(NULL),(0),(1),(2),(3)]	Nullable(Float64)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT count() OVER (ORDER BY x RANGE BETWEEN UNBOUNDED PRECEDING AND 5 PRECEDING) AS v FROM a ORDER BY id);
--> [(0),(17),(2),(26),(11),(0),(19),(4),(28),(13),(0),(21),(6),(30),(15),(0),(23),(8),(32),(16),(0),(24),(9),(0),(17),(2),(26),(11),(0),(19),(4),(28),(13),(0),(21),(6),(30),(15),(0),(23)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT rank() OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--> [(1),(7),(3),(9),(5),(1),(7),(3),(9),(5),(1),(7),(4),(10),(6),(2),(8),(4),(10),(6),(3),(9),(5),(1),(7),(3),(9),(5),(2),(8),(4),(10),(6),(2),(8),(4),(10),(6),(2),(8)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT dense_rank() OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--> [(1),(7),(3),(9),(5),(1),(7),(3),(9),(5),(1),(7),(4),(10),(6),(2),(8),(4),(10),(6),(3),(9),(5),(1),(7),(3),(9),(5),(2),(8),(4),(10),(6),(2),(8),(4),(10),(6),(2),(8)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT percent_rank() OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--> [(0),(0.6666666666666666),(0.2222222222222222),(0.8888888888888888),(0.4444444444444444),(0),(0.6666666666666666),(0.2222222222222222),(0.8888888888888888),(0.4444444444444444),(0),(0.6666666666666666),(0.3333333333333333),(1),(0.5555555555555556),(0.1111111111111111),(0.7777777777777778),(0.3333333333333333),(1),(0.5555555555555556),(0.2222222222222222),(0.8888888888888888),(0.4444444444444444),(0),(0.6666666666666666),(0.2222222222222222),(0.8888888888888888),(0.4444444444444444),(0.1111111111111111),(0.7777777777777778),(0.3333333333333333),(1),(0.5555555555555556),(0.1111111111111111),(0.7777777777777778),(0.3333333333333333),(1),(0.5555555555555556),(0.1111111111111111),(0.7777777777777778)]	Float64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT cume_dist() OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--> [(0.1),(0.7),(0.3),(0.9),(0.5),(0.1),(0.7),(0.3),(0.9),(0.5),(0.1),(0.7),(0.4),(1),(0.6),(0.2),(0.8),(0.4),(1),(0.6),(0.3),(0.9),(0.5),(0.1),(0.7),(0.3),(0.9),(0.5),(0.2),(0.8),(0.4),(1),(0.6),(0.2),(0.8),(0.4),(1),(0.6),(0.2),(0.8)]	Float64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT ntile(3) OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--> [(1),(2),(1),(3),(2),(1),(2),(1),(3),(2),(1),(2),(1),(3),(2),(1),(3),(1),(3),(2),(1),(3),(2),(1),(2),(1),(3),(2),(1),(3),(1),(3),(2),(1),(3),(1),(3),(2),(1),(3)]	UInt64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT lag(k) OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--> [(NULL),(1),(2),(3),(3),(NULL),(NULL),(6),(7),(8),(NULL),(1),(2),(NULL),(4),(5),(6),(7),(8),(0),(NULL),(2),(3),(NULL),(5),(6),(7),(NULL),(NULL),(1),(2),(3),(4),(5),(6),(NULL),(8),(0),(1),(2)]	Nullable(Int32)
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT lead(x, 2) OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--> [(-1),(13),(4),(0),(9),(0),(14),(5),(0),(9),(0),(14),(6),(0),(11),(2),(16),(7),(0),(12),(5),(0),(10),(1),(15),(6),(0),(11),(2),(16),(7),(0),(12),(3),(17),(8),(0),(10),(1),(15)]	Int64
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT lag(x, 1, NULL) OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--! BAD_ARGUMENTS
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT lag(s, 1, 'z') OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--> [('z'),('1'),('2'),('3'),('0'),('z'),('2'),('3'),('0'),('1'),('z'),('3'),('0'),('1'),('2'),('3'),('0'),('1'),('2'),('3'),('0'),('1'),('2'),('z'),('0'),('1'),('2'),('3'),('0'),('1'),('2'),('3'),('0'),('1'),('2'),('3'),('0'),('1'),('2'),('3')]	String
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT lead(x, id % 3, k) OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--! BAD_ARGUMENTS
SELECT groupArray(tuple(v)), any(toTypeName(v)) FROM (SELECT lag(x, -1) OVER (PARTITION BY s ORDER BY x, id) AS v FROM a ORDER BY id);
--! BAD_ARGUMENTS
