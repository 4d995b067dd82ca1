package settings

// HTTP holds the settings of the HTTP protocol, and those that its clients add to a query.
type HTTP struct {
	SendProgress            bool
	ProgressIntervalMillis  int64
	HTTPCompression         bool
	ExceptionInOutputFormat bool
	WaitEndOfQuery          bool
	TableFilters            string // the text of a Map(String, String)
}

var http = []Declaration{
	declare("send_progress_in_http_headers", "0", boolean, func(s *Settings) *bool { return &s.SendProgress },
		"Sends X-ClickHouse-Progress headers until the body of the answer begins."),
	declare("http_headers_progress_interval_ms", "100", integer[int64](0, 1<<40), func(s *Settings) *int64 { return &s.ProgressIntervalMillis },
		"The time between reports of progress, in headers and in the WithProgress formats."),
	declare("enable_http_compression", "1", boolean, func(s *Settings) *bool { return &s.HTTPCompression },
		"Compresses a large answer if the request has an Accept-Encoding header."),
	declare("http_write_exception_in_output_format", "0", boolean, func(s *Settings) *bool { return &s.ExceptionInOutputFormat },
		"Reports an error inside the result if its format is JSON or XML, so that the answer stays well formed."),
	declare("http_wait_end_of_query", "0", boolean, func(s *Settings) *bool { return &s.WaitEndOfQuery },
		"Holds the whole answer back, so that every error gets its status."),
	declare("additional_table_filters", "{}", oneOf(), func(s *Settings) *string { return &s.TableFilters },
		"A condition for each of some tables, such as {'t': 'x > 0'}, which hides the other rows from a query."),
}
