package sqlhttp_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"strings"
	"testing"

	"searchd/api/apitest"
)

const endless = "SELECT sum(number) FROM numbers(1000000000000000)"

// lineWith reads up to the first line that has all the parts.
func lineWith(t *testing.T, lines *bufio.Reader, parts ...string) {
	t.Helper()
	for missing := true; missing; {
		line, err := lines.ReadString('\n')
		if err != nil {
			t.Fatalf("no line has %q: %v", parts, err)
		}
		missing = false
		for _, part := range parts {
			missing = missing || !strings.Contains(line, part)
		}
	}
}

func TestProgressEventsUntilKilled(t *testing.T) {
	s := apitest.Start(t)
	response, err := http.Post(s.URL+"/?query_id=long&default_format=JSONEachRowWithProgress&http_write_exception_in_output_format=1", "", strings.NewReader(endless))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	lineWith(t, lines, `{"meta":[{"name":"sum(number)","type":"UInt64"}]}`)
	lineWith(t, lines, `{"progress":{"read_rows":"`, `"total_rows_to_read":"1000000000000000"`)
	s.Expect(200, "waiting\tlong", "POST /", "KILL QUERY WHERE query_id = 'long'")
	lineWith(t, lines, `{"exception":"Code: 394.`)
	if rest, err := io.ReadAll(lines); len(rest) > 0 || err != nil {
		t.Errorf("the answer ends in %q, %v", rest, err)
	}
}

func TestProgressHeadersArriveWhileTheStatementRuns(t *testing.T) {
	s, events := watched(t)
	for _, kill := range []bool{true, false} {
		connection, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(connection, withQuery("GET", endless)+"&query_id=long&send_progress_in_http_headers=1 HTTP/1.1\r\nHost: localhost\r\n\r\n")
		<-events
		var sent strings.Builder
		lines := bufio.NewReader(io.TeeReader(connection, &sent))
		lineWith(t, lines, `X-ClickHouse-Progress: {"read_rows":"`)
		if kill {
			s.SQL("KILL QUERY WHERE query_id = 'long'")
			lineWith(t, lines, "Code: 394.")
			for !strings.HasSuffix(sent.String(), "\r\n0\r\n\r\n") {
				lineWith(t, lines, "\r\n")
			}
			response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(sent.String())), nil)
			if err != nil {
				t.Fatal(err)
			}
			body, err := io.ReadAll(response.Body)
			response.Body.Close()
			if err != nil || response.Header.Get("X-ClickHouse-Exception-Code") != "394" || !strings.HasPrefix(string(body), "Code: 394.") {
				t.Errorf("%v: the answer is %q", err, sent.String())
			}
			_, _ = io.WriteString(connection, "GET /ping HTTP/1.1\r\nHost: localhost\r\n\r\n")
			lineWith(t, lines, "Ok.") // on the same connection
		}
		connection.Close()
		<-events
	}
}

func TestProgressAsInterimAnswersAndTrailer(t *testing.T) {
	s := apitest.Start(t)
	send := func(sql string, interim func(int, textproto.MIMEHeader) error) *http.Response {
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got1xxResponse: interim})
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/?query_id=long&send_progress_in_http_headers=1", strings.NewReader(sql))
		request.Header = http.Header{"Prefer": {"processing"}, "Te": {"trailers"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		return response
	}
	killed := send(endless, func(_ int, header textproto.MIMEHeader) error {
		if strings.Contains(header.Get("X-ClickHouse-Progress"), "read_rows") {
			s.SQL("KILL QUERY WHERE query_id = 'long'")
		}
		return nil
	})
	defer killed.Body.Close()
	apitest.Equal(t, killed.StatusCode, http.StatusInternalServerError)
	large := send("SELECT number FROM numbers(400000)", nil)
	defer large.Body.Close()
	apitest.Equal(t, apitest.Decode[map[string]string](t, large.Trailer.Get("X-ClickHouse-Summary"))["result_rows"], "400000")
}

func TestErrorsInsideJSON(t *testing.T) {
	s := apitest.Start(t)
	const target = "POST /?http_write_exception_in_output_format=1&default_format="
	s.Expect(404, `{"exception": "Code: 60.`, target+"JSONEachRow", "SELECT * FROM missing")
	s.Expect(404, `["Code: 60.`, target+"JSONCompactEachRow", "SELECT * FROM missing")
	a := s.Expect(200, "", target+"JSONCompact", "SELECT intDiv(1, 400000 - number) FROM numbers(500000) SETTINGS max_threads = 1")
	if got := apitest.Decode[struct{ Exception string }](t, a.Body); !strings.HasPrefix(got.Exception, "Code: 153.") {
		t.Errorf("the exception is %q", got.Exception)
	}
}

func TestRowsBeforeLimit(t *testing.T) {
	s := apitest.Start(t)
	s.Expect(200, `"rows_before_limit_at_least": 100,`, "POST /", "SELECT number FROM numbers(100) ORDER BY -number LIMIT 1 FORMAT JSON")
	s.Expect(200, `{"totals":["0", "9"]}`, "POST /", "SELECT number % 3 AS k, count() FROM numbers(9) GROUP BY k WITH TOTALS FORMAT JSONCompactStringsEachRowWithProgress")
	s.Expect(200, `{"rows_before_limit_at_least":3}`, "POST /", "SELECT number % 3 AS k FROM numbers(9) GROUP BY k ORDER BY k LIMIT 1 FORMAT JSONEachRowWithProgress")
}
