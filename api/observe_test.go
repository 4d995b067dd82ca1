package api_test

import (
	"fmt"
	"strings"
	"testing"

	"searchd/api/access"
	"searchd/api/apitest"
)

func TestQueryLog(t *testing.T) {
	s := apitest.Start(t)
	s.Must("PUT /v1/collections/t", `{"fields": {"id": {"type": "uint64"}, "note": {"type": "keyword"}}}`)
	s.SQL("INSERT INTO t VALUES (1, 'private'), (2, 'private')")
	s.Must("POST /v1/collections/t/search", `{}`)
	s.Try("POST /?query_id=mine", "SELECT nothing")
	apitest.Equal(t, s.SQL("SELECT query, type, written_rows, result_rows, exception_code, query_id = 'mine' FROM system.query_log"), strings.Join([]string{
		"PUT /v1/collections/t\tQueryFinish\t0\t0\t0\t0",
		"INSERT INTO t VALUES\tQueryFinish\t2\t0\t0\t0",
		"POST /v1/collections/t/search\tQueryFinish\t0\t2\t0\t0",
		"SELECT nothing\tExceptionWhileProcessing\t0\t0\t47\t1",
	}, "\n"))
}

func TestQueryLogHidesSecrets(t *testing.T) {
	s := apitest.Start(t)
	const call = "SELECT 1 FROM absent, s3('https://ann:SECRET@example.invalid/a?signature=SECRET', 'key', '"
	s.Try("POST /", call+"SECRET')")
	s.Try("POST /", call+strings.Repeat("SECRET", 1000)+"')")
	logged := s.SQL("SELECT query, exception FROM system.query_log")
	if strings.Contains(logged, "SECRET") || strings.Count(logged, "FROM absent, s3(") != 2 {
		t.Errorf("the log holds %s", logged)
	}
}

func TestQueryLogKeepsTheLatest(t *testing.T) {
	s := apitest.Start(t)
	for i := range 10_003 {
		s.Must(fmt.Sprintf("POST /?query_id=%d", i), "USE default")
	}
	apitest.Equal(t, s.SQL("SELECT count(), any(query_id), anyLast(query_id) FROM system.query_log"), "10000\t3\t10002")
}

func TestSystemTablesCountTheServersWork(t *testing.T) {
	s := apitest.Start(t)
	s.SQL("CREATE TABLE t ORDER BY number AS SELECT number FROM numbers(7)")
	apitest.Equal(t, s.SQL("SELECT value FROM system.events WHERE event = 'InsertedRows'"), "7")
	apitest.Equal(t, s.SQL("SELECT groupArray(value) FROM system.metrics WHERE metric IN ('Query', 'Merge', 'PartsActive')"), "[1,0,1]")
}

func TestMonitoring(t *testing.T) {
	s := apitest.Start(t, access.Account{Name: "default", Password: "write"}, access.Account{Name: "ann", Password: "look", ReadOnly: true})
	s.Must("POST /?password=write", "CREATE TABLE `a\"b\\n\\\\` ORDER BY number AS SELECT * FROM numbers(7)")
	s.Try("GET /v1/collections", "")
	ann := []string{"Authorization", "Bearer look"}

	s.Expect(200, "Ok.", "GET /healthz", "")
	s.Expect(401, "password", "GET /metrics", "")
	for _, line := range []string{
		`searchd_requests_total{api="sql",status="2xx"} 1`, `searchd_requests_total{api="rest",status="4xx"} 1`,
		`searchd_request_duration_seconds_count{api="sql"} 1`, "searchd_written_rows_total 7",
		`searchd_table_rows{database="default",table="a\"b\n\\"} 7`, "# TYPE go_goroutines gauge",
	} {
		s.Expect(200, "\n"+line+"\n", "GET /metrics", "", ann...)
	}

	s.Expect(401, "password", "GET /debug/pprof/allocs", "")
	s.Expect(403, "read-only", "GET /debug/pprof/allocs", "", ann...)
	s.Expect(200, "heap profile", "GET /debug/pprof/allocs?debug=1&password=write", "")
	s.Expect(200, "\x1f\x8b", "GET /debug/pprof/profile?seconds=1&password=write", "")

	s.Must("POST /", "SELECT 1", ann...)
	apitest.Equal(t, s.Must("POST /", "SELECT DISTINCT user FROM system.query_log", ann...), "ann")
	apitest.Equal(t, s.Must("GET /?password=write&query=SELECT+uniq(user)+FROM+system.query_log", ""), "2")
}
