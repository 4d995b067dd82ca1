-- What each rule of the optimizer does to a plan. The answers are searchd's own.
CREATE TABLE t (id UInt32, g UInt8, s String, q QBit(Float32, 16, 8)) ENGINE = MergeTree ORDER BY id;
INSERT INTO t SELECT number, number % 7, toString(number), range(16) FROM numbers(5000);
EXPLAIN indexes = 1 SELECT s FROM (SELECT id AS k, s, g FROM t) WHERE k > 1500 AND k <= 2500 AND g IN (1, 2);
--> Output: s
-->
--> ReadFromMergeTree (test.t)
-->    Output: s
-->    Prewhere columns: id, g
-->    Prewhere filter column: (id > 1500) AND (id <= 2500) AND g IN (1, 2)
-->    Indexes:
-->      PrimaryKey and MinMax
-->        Keys: id
-->        Condition: and((id in (1500, +Inf)), (id in (-Inf, 2500]), (g in 2-element set))
-->        Parts: 1/1
-->        Granules: 2/5
EXPLAIN SELECT id, upper(s) AS loud FROM t ORDER BY g + id DESC LIMIT 2, 3;
--> Output: id, loud
-->
--> Expression
--> │  upper(s) AS loud
--> └──LazilyRead (test.t)
-->    │  Output: id, s
-->    └──Limit
-->       │  Limit 3
-->       │  Offset 2
-->       └──Sorting
-->          │  Sort description: g + id DESC
-->          │  Limit 5
-->          └──Expression
-->             │  g + id
-->             └──ReadFromMergeTree (test.t)
-->                   Output: id, g
EXPLAIN SELECT avg(L2DistanceTransposed(q, range(8), 10, 8)), max(q.3) FROM t GROUP BY g;
--> Output: avg(L2DistanceTransposed(q, range(8), 10, 8)), max(tupleElement(q, 3))
-->
--> Aggregating
--> │  Keys: g
--> │  Aggregates: avg(L2DistanceTransposed(q, [0, 1, 2, 3, ... 8 in all], 10, 8)), max(tupleElement(q, 3))
--> └──Expression
-->    │  L2DistanceTransposed(q, [0, 1, 2, 3, ... 8 in all], 10, 8)
-->    │  tupleElement(q, 3)
-->    └──ReadFromMergeTree (test.t)
-->          Output: g, q (10 bits of 8 dimensions)
EXPLAIN SELECT count() FROM t;
--> Output: count()
-->
--> ReadFromPreparedSource (row count of test.t)
EXPLAIN SELECT a.s FROM t AS a, t AS b WHERE a.id = b.g AND b.s != '1' AND a.g < b.id;
--> Output: s
-->
--> Join
--> │  Type: inner
--> │  Join conditions: id = CAST(g AS UInt32)
--> │  Residual filter: g < id
--> ├──ReadFromMergeTree (test.t)
--> │     Output: id, g, s
--> └──Expression
-->    │  CAST(g AS UInt32)
-->    └──ReadFromMergeTree (test.t)
-->          Output: id, g
-->          Prewhere columns: s
-->          Prewhere filter column: s != \'1\'
EXPLAIN SELECT id FROM (SELECT id, s FROM t UNION ALL SELECT g, 'x' FROM t) WHERE id = 1;
--> Output: id
-->
--> Union
--> ├──ReadFromMergeTree (test.t)
--> │     Output: id
--> │     Prewhere columns: id
--> │     Prewhere filter column: id = 1
--> └──Expression
-->    │  CAST(g AS UInt32) AS g
-->    └──ReadFromMergeTree (test.t)
-->          Output: g
-->          Prewhere columns: g
-->          Prewhere filter column: CAST(g AS UInt32) = 1
EXPLAIN SELECT id FROM t WHERE g = 1 ORDER BY s LIMIT 1 SETTINGS query_plan_enable_optimizations = 0;
--> Output: id
-->
--> Limit
--> │  Limit 1
--> └──Sorting
-->    │  Sort description: s ASC
-->    └──Filter
-->       │  Filter column: g = 1
-->       └──ReadFromMergeTree (test.t)
-->             Output: id, g, s, q
