package sources_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"searchd/internal/errcode"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	web := httptest.NewServer(handle)
	t.Cleanup(web.Close)
	return web.URL
}

func sendContent(w http.ResponseWriter, r *http.Request, content string) {
	http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader(content))
}

// limited counts the bytes of a body, and cuts the connection after some if cut is not 0.
type limited struct {
	http.ResponseWriter
	sent *atomic.Int64
	cut  int
}

func (l limited) Write(p []byte) (int, error) {
	if l.cut > 0 && len(p) > l.cut {
		_, _ = l.ResponseWriter.Write(p[:l.cut])
		_ = http.NewResponseController(l.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	l.sent.Add(int64(len(p)))
	return l.ResponseWriter.Write(p)
}

// groupedParquet has ten row groups of the columns n, which counts, and padding.
func groupedParquet(t *testing.T) string {
	const rows = 100_000
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Int64}, {Name: "padding", Type: arrow.BinaryTypes.String},
	}, nil))
	for n := range rows {
		builder.Field(0).(*array.Int64Builder).Append(int64(n))
		builder.Field(1).(*array.StringBuilder).Append(fmt.Sprintf("%0100d", n))
	}
	var file bytes.Buffer
	table := array.NewTableFromRecords(builder.Schema(), []arrow.RecordBatch{builder.NewRecordBatch()})
	if err := pqarrow.WriteTable(table, &file, rows/10, parquet.NewWriterProperties(), pqarrow.DefaultWriterProps()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestOnlyNeededBytesAreRead(t *testing.T) {
	s, content := newServer(t, "127.0.0.1"), groupedParquet(t)
	var sent atomic.Int64
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { sendContent(limited{w, &sent, 0}, r, content) })
	check := func(query, want string, share float64) {
		t.Helper()
		sent.Store(0)
		if s.expect(fmt.Sprintf(query, "url('"+address+"/a.parquet')"), want); float64(sent.Load()) > share*float64(len(content)) {
			t.Errorf("%s read %d of %d bytes", query, sent.Load(), len(content))
		}
	}
	check("SELECT count() FROM %s", "100000", 0.01)
	check("SELECT sum(n) FROM %s", "4999950000", 0.1)
	check("SELECT sum(length(padding)) FROM %s WHERE n BETWEEN 19999 AND 20000", "200", 0.21)
	check("SELECT n FROM %s WHERE n IN (0, 99999) OR n < 0", "0; 99999", 0.03)
	check("SELECT max(n), sum(length(padding)) FROM %s", "99999 10000000", 1.01)
}

func TestThrottlingAndCutsAreOutlived(t *testing.T) {
	t.Parallel()
	s, content := newServer(t, "127.0.0.1"), strings.Repeat("1,abc\n", 1000)
	var requests, sent atomic.Int64
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%2 == 0 {
			http.Error(w, "slow down", http.StatusTooManyRequests)
			return
		}
		sendContent(limited{w, &sent, 2501}, r, content)
	})
	s.expect("SELECT count(), sum(a), min(b) FROM url('"+address+"', CSV, 'a UInt8, b String')", "1000 1000 abc")
}

func TestFailedReadsInsertNothing(t *testing.T) {
	s, content := newServer(t, "127.0.0.1"), strings.Repeat("1\n", 200_000)
	var requests, sent atomic.Int64
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/1", "/whole":
			sendContent(w, r, content)
		case "/stream":
			_, _ = io.WriteString(limited{w, &sent, 300_000}, content)
		case "/changing":
			w.Header().Set("ETag", fmt.Sprintf(`"%d"`, requests.Add(1)/3))
			sendContent(limited{w, &sent, 1000}, r, content)
		default:
			http.NotFound(w, r)
		}
	})
	s.run("CREATE TABLE t (n UInt8) ORDER BY n")
	insert := "INSERT INTO t SELECT * FROM url('" + address + "/%s', CSV, 'n UInt8')"
	s.refuse(fmt.Sprintf(insert, "{whole,stream}"), errcode.CannotReadAllData, "cut off")
	s.refuse(fmt.Sprintf(insert, "changing"), errcode.CannotReadAllData, "changed")
	s.refuse(fmt.Sprintf(insert, "{1..2}"), errcode.FileDoesntExist, "/2")
	s.expect("SELECT count() FROM t", "0")
}

func TestPostAndHeaders(t *testing.T) {
	s := newServer(t, "127.0.0.1")
	other := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "other:%s\n", r.Header.Get("X-Key")) })
	var posted atomic.Value
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			posted.Store(string(body))
		} else if r.URL.Path == "/away" {
			http.Redirect(w, r, other, http.StatusFound)
		} else {
			fmt.Fprintln(w, r.Header.Get("X-Key"))
		}
	})
	s.expect("SELECT * FROM url('"+address+"/{here,away}', LineAsString, headers('X-Key' = 'k'))", "k; other:")
	if s.run("INSERT INTO FUNCTION url('" + address + "', CSV) SELECT 1, 'a'"); posted.Load() != "1,\"a\"\n" {
		t.Errorf("posted %q", posted.Load())
	}
}

func TestUnlistedHostsAreRefused(t *testing.T) {
	s := newServer(t)
	host := strings.TrimPrefix(serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request came") }), "http://")
	for _, source := range []string{"url('http://%s/a.csv')", "s3('http://%s/bucket/a.csv')", "azureBlobStorage('http://%s/a', 'c', 'a.csv')", "hdfs('hdfs://%s/a.csv')"} {
		s.refuse("SELECT * FROM "+fmt.Sprintf(source, host), errcode.AccessDenied, "--allow-host")
	}
}

func TestTheServersOwnKeysAreNotUsed(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "servers")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "own")
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if w.WriteHeader(http.StatusForbidden); r.Header.Get("Authorization") != "" {
			t.Error("a request is signed")
		}
	})
	newServer(t, "127.0.0.1").refuse("SELECT * FROM s3('"+address+"/bucket/a.csv')", errcode.AccessDenied, "403")
}

func TestColumnNamesHoldNoSecrets(t *testing.T) {
	s := newServer(t, "127.0.0.1")
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("location") {
			_, _ = w.Write([]byte("<LocationConstraint/>"))
			return
		}
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT")
		sendContent(w, r, "7\n")
	})
	for _, call := range []string{"s3('" + address + "/bucket/a.csv', 'key', 'hunter2')", "url('" + address + "/a.csv?token=hunter2')"} {
		subquery := "(SELECT max(c1) FROM " + call + ")"
		for _, list := range []string{subquery, "0 + " + subquery, "7 * (7 IN " + subquery + ")", "* APPLY (x -> x + " + subquery + ")"} {
			query := "SELECT " + list + " FROM numbers(1)"
			s.run("CREATE OR REPLACE VIEW v AS " + query)
			s.run("CREATE OR REPLACE TABLE t ORDER BY () AS " + query)
			s.expect("SELECT * FROM v, t", "7 7")
			for _, statement := range []string{
				"DESCRIBE v", "DESCRIBE t", "SHOW CREATE v", "SHOW CREATE t", "SELECT * FROM system.columns", "SELECT * FROM v FORMAT JSON",
			} {
				if shown := s.run(statement); strings.Contains(shown, "hunter") || !strings.Contains(shown, "[HIDDEN]") {
					t.Errorf("%s does not hide the secret of %s: %.500s", statement, list, shown)
				}
			}
		}
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	const secret = "hunter2"
	s := newServer(t, "127.0.0.1")
	var refusing atomic.Bool
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if refusing.Load() {
			http.Error(w, "bad key "+secret, http.StatusForbidden)
		} else {
			w.Header().Set("ETag", `"1"`)
			sendContent(w, r, "1\n")
		}
	})
	for _, call := range []string{
		"URL('" + address + "/a.csv?token=hunter2')", "URL('" + strings.Replace(address, "//", "//me:hunter2@", 1) + "/a.csv')",
		"URL('" + address + "', CSV, headers('Authorization' = 'hunter2'))", "URL('" + address + "/a.csv', headers('X' = 'hunter' || '2'))",
	} {
		refusing.Store(false)
		s.run("CREATE OR REPLACE TABLE t ENGINE = " + call)
		s.run("CREATE OR REPLACE VIEW v AS SELECT * FROM " + call)
		shown := s.run("SHOW CREATE t") + s.run("SHOW CREATE v") + s.run("SELECT * FROM system.tables") +
			s.run("EXPLAIN SELECT * FROM v, t") + s.run("EXPLAIN AST SELECT * FROM "+call)
		refusing.Store(true)
		if shown += s.refuse("SELECT * FROM t", errcode.AccessDenied, "403"); strings.Contains(shown, "hunter") {
			t.Errorf("%s shows its secret: %s", call, shown)
		}
	}
}
