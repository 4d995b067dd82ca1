package settings

// Vector holds the settings of nearest-neighbour search.
type Vector struct {
	TryUseVectorSearch               bool
	UseSkipIndexes                   bool
	VectorSearchRecall               float64
	HNSWCandidateListSize            int     // 0 unless the user set it
	VectorSearchFetchMultiplier      float64 // 0 unless the user set it
	MaxLimitForVectorSearch          int64
	VectorSearchWithRescoring        bool
	VectorSearchFilterStrategy       string // auto, postfilter or prefilter
	VectorSearchUseQuantizedCodes    bool
	MaterializeSkipIndexesOnInsert   bool
	ExcludeMaterializeSkipIndexNames string // separated by commas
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
