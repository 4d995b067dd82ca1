package sqlhttp_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"searchd/api/apitest"
	"searchd/sql/sqltest"
)

func withQuery(method, sql string) string { return method + " /?query=" + url.QueryEscape(sql) }

func TestScripts(t *testing.T) {
	name := regexp.MustCompile(`\((\w+)\) \(version [\d.]+\)\n$`)
	sqltest.Walk(t, "../../sql/testdata/vector", func(t *testing.T) func(string) sqltest.Answer {
		s := apitest.Start(t)
		return func(sql string) sqltest.Answer {
			a := s.Try("POST /?session_id=script", sql)
			if a.Status == http.StatusOK {
				return sqltest.Answer{Output: a.Body}
			}
			return sqltest.Answer{ErrorName: name.FindStringSubmatch(a.Body)[1], ErrorMessage: a.Body}
		}
	})
}

func TestWhereTheStatementComesFrom(t *testing.T) {
	s := apitest.Start(t)
	apitest.Equal(t, s.Must("GET /", ""), "Ok.")
	apitest.Equal(t, s.Must("GET /?query=SELECT+1;", ""), "1")
	apitest.Equal(t, s.Must(withQuery("POST", "SELECT"), "1 + 1", "Content-Type", "application/x-www-form-urlencoded"), "2")
	apitest.Equal(t, s.Must("POST /?param_x=a%5Ctb&param_v=[1,2]", "SELECT length({x:String}), {v:Array(UInt8)}"), "3\t[1,2]")
	s.SQL("CREATE TABLE t (id UInt64) ORDER BY id")
	a := s.Expect(200, "", withQuery("POST", "INSERT INTO t FORMAT CSV"), strings.Repeat("7\n", 200_000))
	apitest.Equal(t, apitest.Decode[map[string]string](t, a.Header.Get("X-ClickHouse-Summary"))["written_rows"], "200000")
	s.SQL("INSERT INTO t FORMAT TabSeparated\n1\n2\n")
	apitest.Equal(t, s.Must("POST /?param_t=t", "SELECT sum(id) FROM {t:Identifier}"), "1400003")
}

func TestHeaders(t *testing.T) {
	s := apitest.Start(t)
	s.SQL("CREATE DATABASE d")
	const query = "SELECT currentDatabase() AS name"
	a := s.Expect(200, `"d"`, "POST /?database=d&default_format=CSV&query_id=mine", query)
	apitest.Equal(t, fmt.Sprint(a.Header["X-Clickhouse-Query-Id"], a.Header["X-Clickhouse-Format"], a.Header["X-Clickhouse-Timezone"]), "[mine] [CSV] [UTC]")
	s.Expect(200, `{"name":"d"}`, "POST /?database=default&default_format=CSV", query, "X-ClickHouse-Database", "d", "X-ClickHouse-Format", "JSONEachRow")
	s.Expect(200, `"default"`, "POST /", query+" FORMAT CSV", "X-ClickHouse-Format", "JSON")
}

func TestErrors(t *testing.T) {
	s := apitest.Start(t)
	a := s.Expect(404, "", "POST /", "SELECT * FROM missing")
	if !regexp.MustCompile(`^Code: 60\. DB::Exception: .*missing.*\. \(UNKNOWN_TABLE\) \(version [\d.]+\)\n$`).MatchString(a.Body) {
		t.Errorf("the error is %q", a.Body)
	}
	apitest.Equal(t, a.Header.Get("X-ClickHouse-Exception-Code"), "60")
	s.Expect(400, "SYNTAX_ERROR", "POST /", "SELEC")
	s.Expect(400, "max_query_size", "POST /", "SELECT 1"+strings.Repeat(" ", 300_000))
	s.Expect(200, "1", "POST /?max_query_size=400000", "SELECT 1"+strings.Repeat(" ", 300_000))
	s.Expect(404, "UNKNOWN_SETTING", "POST /?nonsense=1", "SELECT 1")
	s.Expect(404, "UNKNOWN_DATABASE", "POST /?database=nonsense", "SELECT 1")
	s.Expect(404, "UNKNOWN_FORMAT", "POST /?default_format=nonsense", "SELECT 1")
	s.Expect(500, "Code: 456", "POST /", "SELECT {x:UInt8}")
	s.Expect(408, "TIMEOUT_EXCEEDED", "POST /?max_execution_time=0.01", "SELECT sum(number) FROM system.numbers")
	s.Expect(400, "multipart", "POST /", "", "Content-Type", "multipart/form-data; boundary=x")
	s.Expect(501, "snappy", "POST /", "SELECT 1", "Content-Encoding", "snappy")
	s.Expect(400, "URL", "POST /?query=%zz", "")
}

func TestGetIsReadOnly(t *testing.T) {
	s := apitest.Start(t)
	const create = "CREATE TABLE t (id UInt64) ORDER BY id"
	s.Expect(500, "READONLY", withQuery("GET", create), "")
	s.Expect(500, "READONLY", withQuery("GET", create)+"&readonly=0&session_id=a", "")
	s.Expect(500, "READONLY", "POST /?readonly=1&max_threads=1", create)
	s.Expect(500, "READONLY", "POST /?readonly=1", "SELECT 1 SETTINGS max_threads = 1")
	s.Must(withQuery("GET", "SET max_threads = 1")+"&session_id=a", "")
	s.Must("POST /?session_id=a", create)
	s.Expect(500, "READONLY", withQuery("GET", "INSERT INTO t SETTINGS readonly = 0 VALUES (1)"), "")
}

func TestSessions(t *testing.T) {
	s := apitest.Start(t)
	s.SQL("CREATE DATABASE d")
	const query = "SELECT currentDatabase()"
	apitest.Equal(t, s.Must("POST /?session_id=a&database=d", query), "d")
	apitest.Equal(t, s.Must("POST /?session_id=a", query), "default")
	s.Must("POST /?session_id=a", "USE d")
	apitest.Equal(t, s.Must("POST /?session_id=b", query), "default")
	apitest.Equal(t, s.Must("POST /?session_id=a&session_check=1&close_session=1", query), "d")
	s.Expect(500, "SESSION_NOT_FOUND", "POST /?session_id=a&session_check=1", query)
	s.Expect(400, "session_timeout", "POST /?session_id=a&session_timeout=9999", query)
}

func TestErrorAfterTheAnswerHasBegun(t *testing.T) {
	s := apitest.Start(t)
	const failing = "SELECT number, intDiv(1, 400000 - number) FROM numbers(500000) SETTINGS max_threads = 1"
	for _, coding := range []string{"identity", ""} { // without the header, the client asks for gzip and decodes it
		a := s.Try("POST /", failing, "Accept-Encoding", coding)
		tag := a.Header.Get("X-ClickHouse-Exception-Tag")
		block := regexp.MustCompile("\r\n__exception__\r\n" + tag + "\r\n(Code: 153.*\n)(\\d+) " + tag + "\r\n__exception__\r\n$").FindStringSubmatch(a.Body[max(0, len(a.Body)-1000):])
		if a.Status != http.StatusOK || a.Err == nil || len(tag) != 16 || block == nil || block[2] != strconv.Itoa(len(block[1])) {
			t.Errorf("%d, %v, tag %q, ending %q", a.Status, a.Err, tag, a.Body[max(0, len(a.Body)-300):])
		}
	}
	s.Expect(500, "Code: 153", "POST /?wait_end_of_query=1", failing)
	const large = "SELECT number FROM numbers(400000) SETTINGS max_threads = 1"
	if held := s.Must("POST /?wait_end_of_query=1", large); held != s.SQL(large) || !strings.HasSuffix(held, "\n399999") {
		t.Errorf("an answer that was held back has %d bytes", len(held))
	}
}

// watched serves an empty database, and reports when requests with a query_id begin and end.
func watched(t *testing.T) (apitest.Server, chan struct{}) {
	handler, events := apitest.NewHandler(t, 0), make(chan struct{}, 2)
	return apitest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("query_id") {
			events <- struct{}{}
			defer func() { events <- struct{}{} }()
		}
		handler.ServeHTTP(w, r)
	})), events
}

func TestDisconnectCancels(t *testing.T) {
	s, events := watched(t)
	ctx, disconnect := context.WithCancel(t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/?query_id=endless", strings.NewReader("SELECT sum(number) FROM system.numbers"))
	go func() {
		<-events
		disconnect()
	}()
	if response, err := http.DefaultClient.Do(request); err == nil {
		response.Body.Close()
		t.Fatal("an endless query was answered")
	}
	<-events
}

func TestInterruptedInsertStoresNothing(t *testing.T) {
	s, events := watched(t)
	s.SQL("CREATE TABLE t (id UInt64) ORDER BY id")
	connection, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(connection, "POST /?query_id=cut&query=INSERT+INTO+t+FORMAT+CSV HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n\r\n"+strings.Repeat("1\n", 300_000))
	<-events
	connection.Close()
	<-events
	apitest.Equal(t, s.SQL("SELECT count() FROM t"), "0")
}
