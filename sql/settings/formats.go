package settings

// Format holds the settings of input and output formats.
type Format struct {
	CSVDelimiter                                          byte
	SkipUnknownFields                                     bool
	TruncateFile, TruncateS3, TruncateAzure, TruncateHDFS bool
	JSONQuote64BitIntegers                                bool
	CSVNull                                               string
	TSVNull                                               string
	DateTimeOutput                                        string
	AllowErrors                                           int64
	AllowErrorsRatio                                      float64
	CSVSkipLines                                          int64
	TSVSkipLines                                          int64
	InferDates                                            bool
	InferDateTimes                                        bool
	InferenceHints                                        string
	InferNullable                                         string
	DecimalTrailingZeros                                  bool
	JSONArrayOfRows                                       bool
	JSONEscapeSlashes                                     bool
	JSONQuoteDenormals                                    bool
	PrettyRowNumbers                                      bool
	PrettyColor                                           string
	PrettyCharset                                         string
	PrettyNameWidth                                       int64
	PrettyTipThreshold                                    int64

	CSVCRLF, TSVCRLF                                                bool
	CSVAnyWidth, TSVAnyWidth                                        bool
	BinaryJSONAsStringIn, BinaryJSONAsStringOut, NativeJSONAsString bool
	NativeFlattened                                                 bool

	// Custom has the fields of loaders.Delimiters.
	Custom struct {
		Escaping                         string
		Field                            string
		BeforeRow, AfterRow, BetweenRows string
		BeforeResult, AfterResult        string
	}
}

var formats = []Declaration{
	declare("format_csv_delimiter", ",", character, func(s *Settings) *byte { return &s.CSVDelimiter },
		"The character between the fields of CSV."),
	declare("engine_file_truncate_on_insert", "0", boolean, func(s *Settings) *bool { return &s.TruncateFile },
		"Lets an INSERT replace a local file that exists."),
	declare("s3_truncate_on_insert", "0", boolean, func(s *Settings) *bool { return &s.TruncateS3 },
		"Lets an INSERT replace an object in S3 that exists."),
	declare("azure_truncate_on_insert", "0", boolean, func(s *Settings) *bool { return &s.TruncateAzure },
		"Lets an INSERT replace a blob in Azure that exists."),
	declare("hdfs_truncate_on_insert", "0", boolean, func(s *Settings) *bool { return &s.TruncateHDFS },
		"Lets an INSERT replace a file in HDFS that exists."),
	declare("input_format_skip_unknown_fields", "1", boolean, func(s *Settings) *bool { return &s.SkipUnknownFields },
		"Skips the named fields of the input that the table lacks; 0 refuses them."),
	declare("output_format_json_quote_64bit_integers", "0", boolean, func(s *Settings) *bool { return &s.JSONQuote64BitIntegers },
		"Writes 64-bit integers in JSON as strings."),
	declare("format_csv_null_representation", "\\N", oneOf(), func(s *Settings) *string { return &s.CSVNull },
		"The text of NULL in CSV."),
	declare("format_tsv_null_representation", "\\N", oneOf(), func(s *Settings) *string { return &s.TSVNull },
		"The text of NULL in TabSeparated."),
	declare("date_time_output_format", "simple", oneOf("simple", "iso", "unix_timestamp"), func(s *Settings) *string { return &s.DateTimeOutput },
		"How text formats write a time."),
	declare("input_format_allow_errors_num", "0", limit, func(s *Settings) *int64 { return &s.AllowErrors },
		"How many bad rows of text are skipped."),
	declare("input_format_allow_errors_ratio", "0", fraction("a number from 0 to 1", func(v float64) bool { return 0 <= v && v <= 1 }), func(s *Settings) *float64 { return &s.AllowErrorsRatio },
		"The share of the rows of text read so far that may be bad, and are skipped."),
	declare("input_format_csv_skip_first_lines", "0", limit, func(s *Settings) *int64 { return &s.CSVSkipLines },
		"How many lines at the start of CSV are skipped."),
	declare("input_format_tsv_skip_first_lines", "0", limit, func(s *Settings) *int64 { return &s.TSVSkipLines },
		"How many lines at the start of TabSeparated are skipped."),
	declare("input_format_try_infer_dates", "1", boolean, func(s *Settings) *bool { return &s.InferDates },
		"Infers Date from text that looks like one."),
	declare("input_format_try_infer_datetimes", "1", boolean, func(s *Settings) *bool { return &s.InferDateTimes },
		"Infers DateTime and DateTime64 from text that looks like one."),
	declare("schema_inference_hints", "", oneOf(), func(s *Settings) *string { return &s.InferenceHints },
		"Names and types, such as 'a UInt8, b Date', that replace those inferred from text."),
	declare("schema_inference_make_columns_nullable", "3", oneOf("0", "1", "3"), func(s *Settings) *string { return &s.InferNullable },
		"0 keeps the types inferred from text from being Nullable."),
	declare("output_format_decimal_trailing_zeros", "0", boolean, func(s *Settings) *bool { return &s.DecimalTrailingZeros },
		"Writes a Decimal with all the digits of its scale."),
	declare("output_format_json_array_of_rows", "0", boolean, func(s *Settings) *bool { return &s.JSONArrayOfRows },
		"Writes the rows of JSONEachRow as one array."),
	declare("output_format_json_escape_forward_slashes", "1", boolean, func(s *Settings) *bool { return &s.JSONEscapeSlashes },
		"Writes a backslash before each slash in JSON."),
	declare("output_format_json_quote_denormals", "0", boolean, func(s *Settings) *bool { return &s.JSONQuoteDenormals },
		"Writes NaN and infinities in JSON as strings, not as null."),
	declare("output_format_pretty_row_numbers", "1", boolean, func(s *Settings) *bool { return &s.PrettyRowNumbers },
		"Numbers the rows of the Pretty formats."),
	declare("output_format_pretty_color", "auto", oneOf("auto", "0"), func(s *Settings) *string { return &s.PrettyColor },
		"The Pretty formats have no colour at either value."),
	declare("output_format_pretty_grid_charset", "UTF-8", oneOf("UTF-8", "ASCII"), func(s *Settings) *string { return &s.PrettyCharset },
		"The characters that the Pretty formats draw with."),
	declare("output_format_pretty_max_column_name_width_cut_to", "24", limit, func(s *Settings) *int64 { return &s.PrettyNameWidth },
		"The width that the Pretty formats cut a long name to; 0 cuts none."),
	declare("output_format_pretty_single_large_number_tip_threshold", "1000000", limit, func(s *Settings) *int64 { return &s.PrettyTipThreshold },
		"Pretty and Vertical spell out numbers above this; 0 spells out none."),
	declare("output_format_csv_crlf_end_of_line", "0", boolean, func(s *Settings) *bool { return &s.CSVCRLF },
		"Ends the lines of CSV with CR LF."),
	declare("output_format_tsv_crlf_end_of_line", "0", boolean, func(s *Settings) *bool { return &s.TSVCRLF },
		"Ends the lines of TabSeparated with CR LF."),
	declare("input_format_csv_allow_variable_number_of_columns", "0", boolean, func(s *Settings) *bool { return &s.CSVAnyWidth },
		"Drops surplus cells of CSV, and gives defaults for missing ones."),
	declare("input_format_tsv_allow_variable_number_of_columns", "0", boolean, func(s *Settings) *bool { return &s.TSVAnyWidth },
		"Drops surplus cells of TabSeparated, and gives defaults for missing ones."),
	declare("input_format_binary_read_json_as_string", "0", boolean, func(s *Settings) *bool { return &s.BinaryJSONAsStringIn },
		"Reads a JSON value in RowBinary as its text."),
	declare("output_format_binary_write_json_as_string", "0", boolean, func(s *Settings) *bool { return &s.BinaryJSONAsStringOut },
		"Writes a JSON value in RowBinary as its text."),
	declare("output_format_native_write_json_as_string", "0", boolean, func(s *Settings) *bool { return &s.NativeJSONAsString },
		"Writes a JSON value in Native as its text."),
	declare("output_format_native_use_flattened_dynamic_and_json_serialization", "0", boolean, func(s *Settings) *bool { return &s.NativeFlattened },
		"Writes Dynamic and JSON in Native in their flattened layout."),
	declare("format_custom_escaping_rule", "Escaped", oneOf("Escaped", "Raw", "CSV", "Quoted", "JSON"), func(s *Settings) *string { return &s.Custom.Escaping },
		"How CustomSeparated spells a value."),
	declare("format_custom_field_delimiter", "\t", oneOf(), func(s *Settings) *string { return &s.Custom.Field },
		"The text between the values of CustomSeparated."),
	declare("format_custom_row_before_delimiter", "", oneOf(), func(s *Settings) *string { return &s.Custom.BeforeRow },
		"The text before each row of CustomSeparated."),
	declare("format_custom_row_after_delimiter", "\n", oneOf(), func(s *Settings) *string { return &s.Custom.AfterRow },
		"The text after each row of CustomSeparated."),
	declare("format_custom_row_between_delimiter", "", oneOf(), func(s *Settings) *string { return &s.Custom.BetweenRows },
		"The text between the rows of CustomSeparated."),
	declare("format_custom_result_before_delimiter", "", oneOf(), func(s *Settings) *string { return &s.Custom.BeforeResult },
		"The text before all rows of CustomSeparated."),
	declare("format_custom_result_after_delimiter", "", oneOf(), func(s *Settings) *string { return &s.Custom.AfterResult },
		"The text after all rows of CustomSeparated."),
}
