package settings

// Query holds the settings that change what a SELECT means.
type Query struct {
	GroupByUseNulls, TransformNullIn, AggregatesNullForEmpty  bool
	UnionDefaultMode, IntersectDefaultMode, ExceptDefaultMode string // ALL, DISTINCT or empty
	JoinDefaultStrictness                                     string // ALL or ANY
	CountDistinct                                             string
	CastKeepNullable, InferDynamic, PositionalArguments       bool
	Limit, Offset                                             int64
	MaxRecursionDepth                                         int
}

var setMode = oneOf("", "ALL", "DISTINCT")

var query = []Declaration{
	declare("group_by_use_nulls", "0", boolean, func(s *Settings) *bool { return &s.GroupByUseNulls },
		"Shows a key that ROLLUP, CUBE or GROUPING SETS leaves out as NULL instead of its type's default."),
	declare("transform_null_in", "0", boolean, func(s *Settings) *bool { return &s.TransformNullIn },
		"Lets NULL equal NULL in IN, whose result is then never NULL."),
	declare("aggregate_functions_null_for_empty", "0", boolean, func(s *Settings) *bool { return &s.AggregatesNullForEmpty },
		"Makes an aggregate of no rows NULL, unless it counts."),
	declare("union_default_mode", "", setMode, func(s *Settings) *string { return &s.UnionDefaultMode },
		"What a bare UNION means: ALL or DISTINCT. If empty, it is refused."),
	declare("intersect_default_mode", "ALL", setMode, func(s *Settings) *string { return &s.IntersectDefaultMode },
		"What a bare INTERSECT means: ALL or DISTINCT. If empty, it is refused."),
	declare("except_default_mode", "ALL", setMode, func(s *Settings) *string { return &s.ExceptDefaultMode },
		"What a bare EXCEPT means: ALL or DISTINCT. If empty, it is refused."),
	declare("join_default_strictness", "ALL", oneOf("ALL", "ANY"), func(s *Settings) *string { return &s.JoinDefaultStrictness },
		"Whether a join that does not say takes ALL the partners of a row or ANY one."),
	declare("max_recursive_cte_evaluation_depth", "1000", integer(1, 1<<30), func(s *Settings) *int { return &s.MaxRecursionDepth },
		"The most rounds of a recursive WITH query."),
	declare("cast_keep_nullable", "0", boolean, func(s *Settings) *bool { return &s.CastKeepNullable },
		"Has CAST of a Nullable value give a Nullable one."),
	declare("cast_string_to_dynamic_use_inference", "0", boolean, func(s *Settings) *bool { return &s.InferDynamic },
		"Has a string that is cast to Dynamic become the value that it spells."),
	declare("enable_positional_arguments", "1", boolean, func(s *Settings) *bool { return &s.PositionalArguments },
		"Reads a number in GROUP BY, ORDER BY and LIMIT BY as a place in the select list."),
	declare("limit", "0", limit, func(s *Settings) *int64 { return &s.Limit },
		"The most rows that the outermost query gives, after its own LIMIT; 0 is no limit."),
	declare("offset", "0", limit, func(s *Settings) *int64 { return &s.Offset },
		"The rows that the outermost query skips, after its own OFFSET."),
	declare("count_distinct_implementation", "uniqExact", oneOf("uniqExact", "uniq", "uniqCombined", "uniqCombined64", "uniqHLL12", "uniqTheta"),
		func(s *Settings) *string { return &s.CountDistinct },
		"The function that computes count(DISTINCT ...). All but uniqExact estimate large counts."),
}
