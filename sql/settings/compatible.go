package settings

import (
	"strings"

	"searchd/internal/errcode"
)

// fixedSettings would guard or change results, and work at their default alone.
func fixedSettings() []Declaration {
	return declareEach(fixed, `
		additional_table_filters={} allow_ddl=1
		cast_keep_nullable=0
		empty_result_for_aggregation_by_empty_set=0 enable_positional_arguments=1
		extremes=0 force_index_by_date=0
		input_format_defaults_for_omitted_fields=1 input_format_null_as_default=1
		limit=0 max_bytes_to_read=0 max_result_bytes=0 max_rows_in_join=0
		max_rows_in_set=0 max_rows_to_group_by=0 max_rows_to_sort=0 offset=0
		read_overflow_mode=throw result_overflow_mode=throw
		timeout_overflow_mode=throw`)
}

// ignoredSettings tune what searchd does another way, or unlock what it never locks.
func ignoredSettings() []Declaration {
	return declareEach(ignored, `
		allow_experimental_analyzer=1 allow_experimental_annoy_index=1 allow_experimental_codecs=1
		allow_experimental_full_text_index=1 allow_experimental_json_type=1 allow_experimental_lightweight_delete=1
		allow_experimental_object_type=1 allow_experimental_qbit_type=1 allow_experimental_usearch_index=1
		allow_experimental_vector_similarity_index=1 allow_suspicious_low_cardinality_types=1
		async_insert=0 cancel_http_readonly_queries_on_client_close=1 cast_string_to_dynamic_use_inference=0
		compile_expressions=0 compile_regular_expressions=0 date_time_input_format=best_effort enable_analyzer=1
		http_zlib_compression_level=3
		input_format_parallel_parsing=1 insert_deduplicate=0
		lightweight_deletes_sync=2 log_comment= log_queries=0 materialize_statistics_on_insert=0 alter_sync=1 allow_experimental_alias_table_engine=1
		max_insert_block_size=1048449
		max_insert_threads=0 min_count_to_compile_regular_expression=0 min_insert_block_size_bytes=0
		min_insert_block_size_rows=0 network_compression_method=LZ4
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
