package settings

import "time"

var limits = []Declaration{
	declare("max_threads", "auto", orAuto(integer(0, 1024)), func(s *Settings) *int { return &s.MaxThreads },
		"The most threads that one query uses; auto or 0 is one per core."),
	declare("max_block_size", "65409", integer(1, 1<<30), func(s *Settings) *int { return &s.MaxBlockSize },
		"The most rows read from a table in one block."),
	declare("max_memory_usage", "10000000000", limit, func(s *Settings) *int64 { return &s.MaxMemoryUsage },
		"The most bytes that one query holds in memory; 0 is no limit."),
	declare("max_execution_time", "0", seconds, func(s *Settings) *time.Duration { return &s.MaxExecutionTime },
		"The seconds after which a query is stopped; 0 is no limit."),
	declare("max_query_size", "262144", integer(0, 1<<30), func(s *Settings) *int { return &s.MaxQuerySize },
		"The most bytes of SQL in one statement, not counting the data of an INSERT; 0 is no limit."),
	declare("max_result_rows", "0", limit, func(s *Settings) *int64 { return &s.MaxResultRows },
		"A query that returns more rows than this fails; 0 is no limit."),
	declare("max_rows_to_read", "0", limit, func(s *Settings) *int64 { return &s.MaxRowsToRead },
		"A query that reads more rows than this fails; 0 is no limit."),
	declare("readonly", "0", integer(0, 2), func(s *Settings) *int { return &s.Readonly },
		"1 forbids writes and changes of settings; 2 forbids only writes. It cannot be turned off again."),
}

var semantics = []Declaration{
	declare("join_use_nulls", "0", boolean, func(s *Settings) *bool { return &s.JoinUseNulls },
		"Fills the missing side of an outer join with NULL instead of each type's default."),
	declare("prefer_column_name_to_alias", "0", boolean, func(s *Settings) *bool { return &s.PreferColumnNameToAlias },
		"Lets a column win over an alias of the same name."),
	declare("mutations_sync", "0", integer(0, 3), func(s *Settings) *int { return &s.MutationsSync },
		"Whether to wait for a mutation. At every value, a mutation is complete when its statement returns."),
}

var optimizer = []Declaration{
	declare("query_plan_enable_optimizations", "1", boolean, func(s *Settings) *bool { return &s.EnableOptimizations },
		"0 turns every rule of the optimizer off."),
	declare("query_plan_merge_expressions", "1", boolean, func(s *Settings) *bool { return &s.MergeExpressions },
		"Computes consecutive expression steps as one."),
	declare("query_plan_filter_push_down", "1", boolean, func(s *Settings) *bool { return &s.FilterPushDown },
		"Moves each condition as near to its table as it can go."),
	declare("use_primary_key", "1", boolean, func(s *Settings) *bool { return &s.UsePrimaryKey },
		"Skips the granules that the primary key or the min/max marks rule out."),
	declare("query_plan_push_down_limit", "1", boolean, func(s *Settings) *bool { return &s.PushDownLimit },
		"Sorts only as many rows as LIMIT keeps."),
	declare("query_plan_execute_functions_after_sorting", "1", boolean, func(s *Settings) *bool { return &s.ComputeAfterSorting },
		"Computes what ORDER BY does not need only for the rows that LIMIT keeps."),
	declare("query_plan_remove_unused_columns", "1", boolean, func(s *Settings) *bool { return &s.RemoveUnusedColumns },
		"Neither reads nor computes the columns that the result does not need."),
	declare("optimize_qbit_distance_function_reads", "1", boolean, func(s *Settings) *bool { return &s.NarrowQBitReads },
		"Reads only the planes and dimensions of a QBit that the query uses."),
	declare("optimize_trivial_count_query", "1", boolean, func(s *Settings) *bool { return &s.TrivialCount },
		"Answers count() of a whole table without reading it."),
	declare("query_plan_optimize_lazy_materialization", "1", boolean, func(s *Settings) *bool { return &s.LazyMaterialization },
		"Under ORDER BY with LIMIT, reads the other columns only for the rows that are kept."),
}

var vector = []Declaration{
	declare("query_plan_try_use_vector_search", "1", boolean, func(s *Settings) *bool { return &s.TryUseVectorSearch },
		"0 computes the distance to every row."),
	declare("use_skip_indexes", "1", boolean, func(s *Settings) *bool { return &s.UseSkipIndexes },
		"0 leaves a table's secondary indexes unused."),
	declare("vector_search_recall", "0.99", fraction("a number above 0 and at most 1", func(v float64) bool { return 0 < v && v <= 1 }), func(s *Settings) *float64 { return &s.VectorSearchRecall },
		"The share of the true neighbours that an approximate search aims to return; 1 is exact."),
	declare("hnsw_candidate_list_size_for_search", "auto", orAuto(integer(1, 1<<30)), func(s *Settings) *int { return &s.HNSWCandidateListSize },
		"The beam width of a graph search; auto derives it from vector_search_recall."),
	declare("vector_search_index_fetch_multiplier", "auto", orAuto(fraction("a number from 1 to 1000", func(v float64) bool { return 1 <= v && v <= 1000 })), func(s *Settings) *float64 { return &s.VectorSearchFetchMultiplier },
		"How many times LIMIT rows are ranked by their true distance; auto derives it from vector_search_recall.", "vector_search_postfilter_multiplier"),
	declare("max_limit_for_vector_search_queries", "1000", limit, func(s *Settings) *int64 { return &s.MaxLimitForVectorSearch },
		"A search with a larger LIMIT is exact."),
	declare("vector_search_with_rescoring", "0", boolean, func(s *Settings) *bool { return &s.VectorSearchWithRescoring },
		"Asks for true distances, which a search returns at either value."),
	declare("vector_search_filter_strategy", "auto", oneOf("auto", "postfilter", "prefilter"), func(s *Settings) *string { return &s.VectorSearchFilterStrategy },
		"prefilter makes a filtered search exact. No strategy loses rows to a filter."),
	declare("vector_search_use_quantized_codes", "0", boolean, func(s *Settings) *bool { return &s.VectorSearchUseQuantizedCodes },
		"Lets the search of a column that has the Quantized codec be approximate. At 0 its codes only make an exact search faster."),
	declare("materialize_skip_indexes_on_insert", "1", boolean, func(s *Settings) *bool { return &s.MaterializeSkipIndexesOnInsert },
		"0 leaves the indexes of inserted rows to be built later."),
	declare("exclude_materialize_skip_indexes_on_insert", "", oneOf(), func(s *Settings) *string { return &s.ExcludeMaterializeSkipIndexNames },
		"The indexes, separated by commas, that an INSERT leaves to be built later."),
}

var formats = []Declaration{
	declare("format_csv_delimiter", ",", character, func(s *Settings) *byte { return &s.CSVDelimiter },
		"The character between the fields of CSV."),
	declare("input_format_skip_unknown_fields", "1", boolean, func(s *Settings) *bool { return &s.SkipUnknownFields },
		"Skips the named fields of the input that the table lacks; 0 refuses them."),
	declare("output_format_json_quote_64bit_integers", "0", boolean, func(s *Settings) *bool { return &s.JSONQuote64BitIntegers },
		"Writes 64-bit integers in JSON as strings."),
}
