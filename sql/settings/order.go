package settings

// Order holds the switches of what makes use of the order of stored rows.
type Order struct {
	ReadInOrder, DistinctInOrder                bool
	AggregationInOrder, AggregationInOrderLimit bool
	TrivialGroupByLimit                         bool
	SkipIndexesForTopK                          bool
}

var order = []Declaration{
	declare("optimize_read_in_order", "1", boolean, func(s *Settings) *bool { return &s.ReadInOrder },
		"Answers an ORDER BY that begins with the sorting key, in either direction, by reading in that order."),
	declare("optimize_aggregation_in_order", "1", boolean, func(s *Settings) *bool { return &s.AggregationInOrder },
		"Groups a slice of the table at a time, if GROUP BY includes a prefix of the sorting key that has many values."),
	declare("optimize_aggregation_in_order_limit", "1", boolean, func(s *Settings) *bool { return &s.AggregationInOrderLimit },
		"Also sorts such groups a slice at a time, so that reading stops at LIMIT."),
	declare("optimize_distinct_in_order", "1", boolean, func(s *Settings) *bool { return &s.DistinctInOrder },
		"Uses the sorting key, the marks and the dictionaries of a table to read and remember less for DISTINCT and LIMIT BY."),
	declare("optimize_trivial_group_by_limit_query", "1", boolean, func(s *Settings) *bool { return &s.TrivialGroupByLimit },
		"Stops a GROUP BY without aggregates or ORDER BY once it has as many groups as LIMIT keeps."),
	declare("use_skip_indexes_for_top_k", "1", boolean, func(s *Settings) *bool { return &s.SkipIndexesForTopK },
		"Under ORDER BY with LIMIT, skips the granules whose min/max marks cannot beat the rows found so far."),
	ignored("use_top_k_dynamic_filtering", "1"),
}
