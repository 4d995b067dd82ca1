package settings

import (
	"strings"

	"searchd/internal/errcode"
)

// fixedSettings would guard or change results, and work at their default alone. The last unlock what is never locked.
func fixedSettings() []Declaration {
	return declareEach(fixed, `
		allow_ddl=1
		empty_result_for_aggregation_by_empty_set=0
		extremes=0 force_index_by_date=0
		input_format_defaults_for_omitted_fields=1 input_format_null_as_default=1
		max_bytes_to_read=0 max_result_bytes=0 max_rows_in_join=0
		max_rows_in_set=0 max_rows_to_group_by=0 max_rows_to_sort=0
		read_overflow_mode=throw result_overflow_mode=throw
		timeout_overflow_mode=throw

		allow_experimental_analyzer=1 enable_analyzer=1 enable_global_with_statement=1 use_variant_as_common_type=1
		short_circuit_function_evaluation=enable data_type_default_nullable=0 flatten_nested=1 decimal_check_overflow=1
		insert_null_as_default=1 totals_mode=after_having_exclusive default_table_engine=MergeTree
		group_by_overflow_mode=throw sort_overflow_mode=throw set_overflow_mode=throw join_overflow_mode=throw
		distinct_overflow_mode=throw max_rows_in_distinct=0 max_columns_to_read=0 max_partitions_per_insert_block=0
		max_bytes_in_join=0 optimize_throw_if_noop=0 describe_include_subcolumns=0 allow_suspicious_types_in_order_by=0
		enable_named_columns_in_function_tuple=0 cast_string_to_date_time_mode=best_effort
		date_time_input_format=best_effort log_queries=1 function_json_value_return_type_allow_nullable=0

		allow_experimental_annoy_index=1 allow_experimental_codecs=1 allow_experimental_alias_table_engine=1
		allow_experimental_full_text_index=1 allow_experimental_json_type=1 allow_experimental_lightweight_delete=1
		allow_experimental_object_type=1 allow_experimental_qbit_type=1 allow_experimental_usearch_index=1
		allow_experimental_vector_similarity_index=1 allow_suspicious_low_cardinality_types=1
		allow_suspicious_variant_types=1 allow_suspicious_codecs=1 allow_suspicious_fixed_string_types=1
		allow_suspicious_types_in_group_by=1 allow_nondeterministic_mutations=1 enable_json_type=1 enable_qbit_type=1 enable_dynamic_type=1
		enable_variant_type=1 enable_full_text_index=1 enable_vector_similarity_index=1
		enable_lightweight_delete=1 enable_lightweight_update=1`)
}

// ignoredSettings tune what searchd does another way.
func ignoredSettings() []Declaration {
	return declareEach(ignored, `
		apply_mutations_on_fly=1 timeout_before_checking_execution_speed=10
		async_insert_busy_timeout_ms=200 async_insert_max_data_size=10485760 compile_aggregate_expressions=0
		compile_sort_description=0 connect_timeout=10 distributed_aggregation_memory_efficient=1 distributed_ddl_task_timeout=180
		distributed_product_mode=deny enable_filesystem_cache=0 enable_parallel_replicas=0 group_by_two_level_threshold=0
		group_by_two_level_threshold_bytes=0 insert_distributed_sync=1 load_balancing=random max_final_threads=0
		max_parallel_replicas=1 max_parsing_threads=0 max_read_buffer_size=0
		optimize_skip_unused_shards=0 optimize_trivial_insert_select=0 optimize_use_implicit_projections=0
		optimize_use_projections=0 os_thread_priority=0 prefer_localhost_replica=1 preferred_block_size_bytes=0
		query_cache_ttl=60 replication_alter_partitions_sync=1 select_sequential_consistency=1
		use_index_for_in_with_subqueries=1 use_skip_indexes_if_final=1 wait_for_async_insert_timeout=120
		async_insert=0 cancel_http_readonly_queries_on_client_close=1
		compile_expressions=0
		http_zlib_compression_level=3
		input_format_parallel_parsing=1 insert_deduplicate=0
		lightweight_deletes_sync=2 log_comment= materialize_statistics_on_insert=0 alter_sync=1
		max_insert_block_size=1048449
		max_insert_threads=0 min_count_to_compile_regular_expression=0 min_insert_block_size_bytes=0
		min_insert_block_size_rows=0 network_compression_method=LZ4 network_zstd_compression_level=1
		optimize_move_to_prewhere=1
		output_format_parallel_formatting=0 priority=0
		allow_special_serialization_kinds_in_output_formats=1
		send_logs_level=fatal
		use_query_cache=0 use_query_condition_cache=0
		use_skip_indexes_on_data_read=0 use_uncompressed_cache=0 wait_for_async_insert=1`)
}

func declareEach(declare func(name, byDefault string) Declaration, pairs string) (list []Declaration) {
	for pair := range strings.FieldsSeq(pairs) {
		name, byDefault, _ := strings.Cut(pair, "=")
		list = append(list, declare(name, byDefault))
	}
	return list
}

func ignored(name, byDefault string) Declaration {
	return Declaration{
		Name: name, Doc: "Accepted for compatibility; has no effect.", Type: "String", Default: byDefault,
		Get: func(*Settings) string { return byDefault },
		set: func(*Settings, string) error { return nil },
	}
}

func fixed(name, value string) Declaration {
	d := ignored(name, value)
	d.Doc = "Only the default is supported."
	d.set = func(_ *Settings, text string) error {
		if v, err := boolean.parse(text); err == nil {
			text = boolean.print(v)
		}
		if text != value {
			return errcode.NotImplemented.Errorf("only the value %q is supported", value)
		}
		return nil
	}
	return d
}
