-- The forms of EXPLAIN, and the plans that use a table's order. The answers are searchd's own.
CREATE TABLE t (id UInt32, day UInt16, visitor UInt32, tag LowCardinality(String), INDEX by_tens intDiv(id, 10) TYPE minmax) PARTITION BY day % 2 ORDER BY (day DESC, id) SETTINGS add_minmax_index_for_numeric_columns = 1;
INSERT INTO t SELECT number, intDiv(number, 5000), number * 7919 % 20011, toString(number % 3) FROM numbers(20000);
EXPLAIN indexes = 1 SELECT id FROM t WHERE day % 2 = 1 AND day < 3 AND intDiv(id, 10) >= 800 AND visitor > 0;
--> Output: id
-->
--> ReadFromMergeTree (test.t)
-->    Output: id
-->    Prewhere columns: id, day, visitor
-->    Prewhere filter column: ((day % 2) = 1) AND (day < 3) AND (intDiv(id, 10) >= 800) AND (visitor > 0)
-->    Indexes:
-->      Partition
-->        Keys: day % 2
-->        Condition: (day % 2 in [1, 1])
-->        Parts: 1/1
-->        Granules: 11/20
-->      PrimaryKey
-->        Keys: day, id
-->        Condition: (day in (-Inf, 3))
-->        Parts: 1/1
-->        Granules: 6/11
-->      Skip
-->        Name: by_tens
-->        Description: minmax GRANULARITY 1
-->        Condition: (intDiv(id, 10) in [800, +Inf))
-->        Parts: 1/1
-->        Granules: 4/6
-->      Skip
-->        Name: auto_minmax_index_day
-->        Description: minmax GRANULARITY 1
-->        Condition: (day in (-Inf, 3))
-->        Parts: 1/1
-->        Granules: 4/4
-->      Skip
-->        Name: auto_minmax_index_visitor
-->        Description: minmax GRANULARITY 1
-->        Condition: (visitor in (0, +Inf))
-->        Parts: 1/1
-->        Granules: 4/4
EXPLAIN ESTIMATE SELECT id FROM t WHERE day = 2 AND id < 10010;
--> test	t	1	1034	2
EXPLAIN SELECT id, count() FROM t WHERE day = 1 GROUP BY id ORDER BY id DESC LIMIT 2;
--> Output: id, count()
-->
--> Limit
--> │  Limit 2
--> └──KeySlices
-->    │  Keys: day, id
-->    └──Sorting
-->       │  Sort description: id DESC
-->       │  Limit 2
-->       └──Aggregating
-->          │  Keys: id
-->          │  Aggregates: count()
-->          └──ReadFromMergeTree (test.t)
-->                Read type: InReverseOrder
-->                Output: id
-->                Prewhere columns: day
-->                Prewhere filter column: day = 1
EXPLAIN SELECT id FROM t ORDER BY day DESC, id LIMIT 2 SETTINGS explain_query_plan_default = 'legacy';
--> Limit
--> Limit 2
-->   Sorting
-->   Sort description: day DESC, id ASC
-->   Limit 2
-->     ReadFromMergeTree (test.t)
-->     Read type: BestGranulesFirst
-->     Output: id, day
EXPLAIN header = 1 SELECT DISTINCT tag FROM t;
--> Output: tag
-->
--> LimitBy
--> │  Keys: tag
--> │  Limit 1
--> │  Header: tag LowCardinality(String)
--> └──ReadFromPreparedSource (dictionaries of test.t)
-->       Header: tag LowCardinality(String)
EXPLAIN PIPELINE SELECT tag, count() FROM t GROUP BY tag ORDER BY 2 LIMIT 1 SETTINGS max_threads = 4;
--> (Limit)
--> Limit
-->   (Sorting)
-->   MergeSortingTransform
-->     PartialSortingTransform × 2
-->       (Aggregating)
-->       MergingAggregatedTransform × 2
-->         AggregatingTransform × 2
-->           (ReadFromMergeTree)
-->           MergeTreeSelect × 2
EXPLAIN QUERY TREE SELECT DISTINCT day + 1 AS next, sum(id) FROM t WHERE tag = '1' GROUP BY next ORDER BY next LIMIT 1;
--> QUERY id: 0, is_distinct: 1
-->   PROJECTION COLUMNS
-->     next UInt32
-->     sum(id) UInt64
-->   PROJECTION
-->     LIST id: 1, nodes: 2
-->       FUNCTION id: 2, function_name: plus, function_type: ordinary, result_type: UInt32
-->         ARGUMENTS
-->           LIST id: 3, nodes: 2
-->             COLUMN id: 4, column_name: day, result_type: UInt16, source_id: 5
-->             CONSTANT id: 6, constant_value: 1, constant_value_type: UInt8
-->       FUNCTION id: 7, function_name: sum, function_type: aggregate, result_type: UInt64
-->         ARGUMENTS
-->           LIST id: 8, nodes: 1
-->             COLUMN id: 9, column_name: id, result_type: UInt32, source_id: 5
-->   JOIN TREE
-->     TABLE id: 5, table_name: test.t
-->   WHERE
-->     FUNCTION id: 10, function_name: equals, function_type: ordinary, result_type: LowCardinality(UInt8)
-->       ARGUMENTS
-->         LIST id: 11, nodes: 2
-->           COLUMN id: 12, column_name: tag, result_type: LowCardinality(String), source_id: 5
-->           CONSTANT id: 13, constant_value: \'1\', constant_value_type: String
-->   GROUP BY
-->     LIST id: 14, nodes: 1
-->       FUNCTION id: 2, function_name: plus, function_type: ordinary, result_type: UInt32
-->   ORDER BY
-->     SORT id: 15, sort_direction: ASCENDING
-->       FUNCTION id: 2, function_name: plus, function_type: ordinary, result_type: UInt32
-->   LIMIT 1
EXPLAIN SYNTAX select 1+id from t;
--> SELECT 1 + id FROM t
CREATE HYPOTHETICAL INDEX a ON t (visitor) TYPE bloom_filter GRANULARITY 1;
CREATE HYPOTHETICAL INDEX b ON t (id + day) TYPE minmax;
CREATE HYPOTHETICAL INDEX c ON t (tag) TYPE set(0);
CREATE HYPOTHETICAL INDEX a ON t (id) TYPE minmax;
--! BAD_ARGUMENTS
CREATE HYPOTHETICAL INDEX IF NOT EXISTS a ON t (id) TYPE minmax;
CREATE HYPOTHETICAL INDEX d ON t (absent) TYPE minmax;
--! UNKNOWN_IDENTIFIER
CREATE HYPOTHETICAL INDEX d ON t (tag) TYPE text(tokenizer = 'array');
--! NOT_IMPLEMENTED
DROP HYPOTHETICAL INDEX b ON t;
DROP HYPOTHETICAL INDEX b ON t;
--! BAD_ARGUMENTS
SELECT * FROM system.hypothetical_indexes;
--> test	t	a	bloom_filter	bloom_filter	visitor	1
--> test	t	c	set	set(0)	tag	1
DROP ALL HYPOTHETICAL INDEXES;
SELECT count() FROM system.hypothetical_indexes;
--> 0
