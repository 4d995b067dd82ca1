package settings

// Tables holds the settings of how stored tables are read and described.
type Tables struct {
	FinalWithinPartitions       bool
	Final                       bool
	AsteriskIncludeMaterialized bool
	AsteriskIncludeAlias        bool
	DescribeCompactOutput       bool
	CheckQuerySingleValueResult bool
	StreamingQueries            bool
	AllowDropDetached           bool
	DirectSelect                bool
	ForceDataSkippingIndices    string // separated by commas
}

var tables = []Declaration{
	declare("final", "0", boolean, func(s *Settings) *bool { return &s.Final },
		"Applies FINAL to every table that supports it."),
	declare("do_not_merge_across_partitions_select_final", "0", boolean, func(s *Settings) *bool { return &s.FinalWithinPartitions },
		"Has FINAL combine only the rows of one partition."),
	declare("asterisk_include_materialized_columns", "0", boolean, func(s *Settings) *bool { return &s.AsteriskIncludeMaterialized },
		"Has * include MATERIALIZED columns."),
	declare("asterisk_include_alias_columns", "0", boolean, func(s *Settings) *bool { return &s.AsteriskIncludeAlias },
		"Has * include ALIAS columns."),
	declare("describe_compact_output", "0", boolean, func(s *Settings) *bool { return &s.DescribeCompactOutput },
		"Has DESCRIBE give only names and types."),
	declare("check_query_single_value_result", "0", boolean, func(s *Settings) *bool { return &s.CheckQuerySingleValueResult },
		"Has CHECK TABLE give one 1 or 0, in place of a row for each part."),
	declare("enable_streaming_queries", "0", boolean, func(s *Settings) *bool { return &s.StreamingQueries },
		"Allows SELECT ... FROM table STREAM, which waits for new rows."),
	declare("stream_like_engine_allow_direct_select", "0", boolean, func(s *Settings) *bool { return &s.DirectSelect },
		"Lets a SELECT consume the records of a FileLog."),
	declare("allow_drop_detached", "0", boolean, func(s *Settings) *bool { return &s.AllowDropDetached },
		"Allows ALTER TABLE ... DROP DETACHED PARTITION."),
	declare("force_data_skipping_indices", "", oneOf(), func(s *Settings) *string { return &s.ForceDataSkippingIndices },
		"Refuses to read a table without using each of these indexes."),
}
