package settings

import (
	"slices"
	"strings"

	"searchd/internal/errcode"
)

// Joins holds the settings of how joins are planned and run.
type Joins struct {
	JoinAlgorithm              string // separated by commas
	ParallelJoinThreshold      int64
	MaxBytesBeforeExternalJoin int64
	LazyReplication            bool

	JoinSwapTable       string
	JoinOrderLimit      int
	JoinOrderAlgorithms string // separated by commas
	UseStatistics       bool

	ExtractCommonExpressions, PushDownDisjunctions bool

	RuntimeFilters, PruneByBuiltKeys  bool
	RuntimeFilterBytes, MostExactKeys int
}

var joins = []Declaration{
	declare("join_algorithm", "direct,parallel_hash,hash",
		listOf(errcode.UnknownJoin, "hash default auto direct full_sorting_merge grace_hash parallel_hash partial_merge prefer_partial_merge"),
		func(s *Settings) *string { return &s.JoinAlgorithm },
		"Every join is a hash join that spills when it must. hash alone builds the table on one thread."),
	declare("parallel_hash_join_threshold", "100000", limit, func(s *Settings) *int64 { return &s.ParallelJoinThreshold },
		"The fewest rows for which all threads build a join's table."),
	declare("max_bytes_before_external_join", "0", limit, func(s *Settings) *int64 { return &s.MaxBytesBeforeExternalJoin },
		"A join moves to disk once it holds this much, or a quarter of max_memory_usage."),
	declare("enable_lazy_columns_replication", "1", boolean, func(s *Settings) *bool { return &s.LazyReplication },
		"Keeps a column that a join repeats as the original and row numbers, and runs functions on the original."),
	declare("query_plan_join_swap_table", "auto", oneOf("auto", "true", "false", "1", "0"), func(s *Settings) *string { return &s.JoinSwapTable },
		"Which side of a join is held in memory: auto the smaller, false the right, true the left."),
	declare("query_plan_optimize_join_order_limit", "10", integer(0, 64), func(s *Settings) *int { return &s.JoinOrderLimit },
		"The most tables whose order is chosen by cost; 0 keeps the written order."),
	declare("query_plan_optimize_join_order_algorithm", "dpsub,greedy", listOf(errcode.BadArguments, "greedy dpsize dpsub dphyp"),
		func(s *Settings) *string { return &s.JoinOrderAlgorithms },
		"The ways to search for an order of joins, tried in turn until one takes the query."),
	declare("use_statistics", "1", boolean, func(s *Settings) *bool { return &s.UseStatistics },
		"Estimates the rows of filters and joins from the statistics of columns."),
	declare("optimize_extract_common_expressions", "1", boolean, func(s *Settings) *bool { return &s.ExtractCommonExpressions },
		"Takes the terms that all branches of an OR share out of it, which exposes the keys of a join."),
	declare("use_join_disjunctions_push_down", "1", boolean, func(s *Settings) *bool { return &s.PushDownDisjunctions },
		"Filters a joined table by what every branch of an OR demands of it."),
	declare("enable_join_runtime_filters", "1", boolean, func(s *Settings) *bool { return &s.RuntimeFilters },
		"Drops rows without a partner in a join while their table is scanned."),
	declare("join_runtime_bloom_filter_bytes", "16777216", integer(1, 1<<30), func(s *Settings) *int { return &s.RuntimeFilterBytes },
		"The greatest size of one runtime filter."),
	declare("enable_join_runtime_filters_index_analysis", "1", boolean, func(s *Settings) *bool { return &s.PruneByBuiltKeys },
		"Skips the granules of a joined table that have none of the other side's keys."),
	declare("join_runtime_filter_exact_values_limit", "10000", integer(0, 1<<30), func(s *Settings) *int { return &s.MostExactKeys },
		"The most keys that are looked up one by one to skip granules. More are looked up as one range."),
}

// listOf is names separated by commas, each one of choices.
func listOf(unknown errcode.Code, choices string) kind[string] {
	known, list := strings.Fields(choices), oneOf()
	list.parse = func(text string) (string, error) {
		names := strings.Fields(strings.ReplaceAll(text, ",", " "))
		for _, name := range names {
			if !slices.Contains(known, name) {
				return "", unknown.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
			}
		}
		return strings.Join(names, ","), nil
	}
	return list
}
