package settings

// Optimizer holds the switches of the optimizer's rules.
type Optimizer struct {
	CompileRegularExpressions bool
	EnableOptimizations       bool
	ExplainLayout             string
	MergeExpressions          bool
	FilterPushDown            bool
	UsePrimaryKey             bool
	PushDownLimit             bool
	ComputeAfterSorting       bool
	RemoveUnusedColumns       bool
	NarrowQBitReads           bool
	ForcePrimaryKey           bool
	PathsFromMetadata         bool
	TrivialCount              bool
	SumBeforeShifting         bool
	GroupByFewerKeys          bool
	LazyMaterialization       bool
	PushToShards              bool
}

var optimizer = []Declaration{
	declare("query_plan_push_to_shards", "1", boolean, func(s *Settings) *bool { return &s.PushToShards },
		"Has the shards of a remote table filter, aggregate and limit their own rows."),
	declare("query_plan_enable_optimizations", "1", boolean, func(s *Settings) *bool { return &s.EnableOptimizations },
		"0 turns every rule of the optimizer off."),
	declare("explain_query_plan_default", "pretty", oneOf("pretty", "legacy"), func(s *Settings) *string { return &s.ExplainLayout },
		"Whether EXPLAIN draws its tree with lines, or only indents it."),
	declare("compile_regular_expressions", "1", boolean, func(s *Settings) *bool { return &s.CompileRegularExpressions },
		"Compiles regular expressions and LIKE patterns to specialised matchers; 0 leaves them to the general engine."),
	declare("query_plan_merge_expressions", "1", boolean, func(s *Settings) *bool { return &s.MergeExpressions },
		"Computes consecutive expression steps as one."),
	declare("force_primary_key", "0", boolean, func(s *Settings) *bool { return &s.ForcePrimaryKey },
		"Refuses to read a table without a condition on its primary key."),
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
	declare("optimize_arithmetic_operations_in_aggregate_functions", "1", boolean, func(s *Settings) *bool { return &s.SumBeforeShifting },
		"Computes sum(x + c) of integers as sum(x) + c * count()."),
	declare("optimize_group_by_function_keys", "1", boolean, func(s *Settings) *bool { return &s.GroupByFewerKeys },
		"Computes a key of GROUP BY that is a function of the others once for each group."),
	declare("optimize_trivial_count_query", "1", boolean, func(s *Settings) *bool { return &s.TrivialCount },
		"Answers count() of a whole table without reading it."),
	declare("optimize_functions_to_subcolumns", "1", boolean, func(s *Settings) *bool { return &s.PathsFromMetadata },
		"Answers distinctJSONPaths of a whole table from the lists that its parts keep."),
	declare("query_plan_optimize_lazy_materialization", "1", boolean, func(s *Settings) *bool { return &s.LazyMaterialization },
		"Under ORDER BY with LIMIT, reads the other columns only for the rows that are kept."),
}
