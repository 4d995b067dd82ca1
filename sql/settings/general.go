package settings

import "time"

var limits = []Declaration{
	declare("max_threads", "auto", orAuto(integer(0, 1024)), func(s *Settings) *int { return &s.MaxThreads },
		"The most threads that one query uses; auto or 0 is one per core."),
	declare("max_block_size", "65409", integer(1, 1<<30), func(s *Settings) *int { return &s.MaxBlockSize },
		"The most rows read from a table in one block."),
	declare("max_memory_usage", "10000000000", limit, func(s *Settings) *int64 { return &s.MaxMemoryUsage },
		"The most bytes that one query holds in memory; 0 is no limit."),
	declare("max_bytes_before_external_group_by", "0", limit, func(s *Settings) *int64 { return &s.MaxBytesBeforeExternalGroupBy },
		"The bytes past which GROUP BY works through temporary files; it does past a quarter of max_memory_usage in any case."),
	declare("max_bytes_before_external_sort", "0", limit, func(s *Settings) *int64 { return &s.MaxBytesBeforeExternalSort },
		"The bytes past which ORDER BY works through temporary files; it does past a quarter of max_memory_usage in any case."),
	declare("max_temporary_data_on_disk_size_for_query", "100000000000", limit, func(s *Settings) *int64 { return &s.MaxTemporaryData },
		"The most bytes that GROUP BY, ORDER BY and joins of one query keep in temporary files; 0 is no limit."),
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
	declare("session_timezone", "", zone, func(s *Settings) **time.Location { return &s.SessionTimezone },
		"The zone in which a query reads and shows times whose type names none. Keys, defaults and materialized views stay in UTC."),
	declare("validate_enum_literals_in_operators", "0", boolean, func(s *Settings) *bool { return &s.ValidateEnumLiterals },
		"Refuses a name that an Enum lacks in =, != and IN, where it would otherwise match nothing."),
	declare("mutations_sync", "0", integer(0, 3), func(s *Settings) *int { return &s.MutationsSync },
		"Whether to wait for a mutation. At every value, a mutation is complete when its statement returns."),
}
