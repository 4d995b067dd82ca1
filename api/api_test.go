package api_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"searchd/api/access"
	"searchd/api/apitest"
)

func TestOpenServerServesOnlyThisMachine(t *testing.T) {
	s := apitest.Start(t)
	for _, line := range []string{"GET /?query=SELECT+1", "GET /v1/collections", "GET /ping"} {
		s.Expect(200, "", line, "")
		s.Expect(200, "", line, "", "Origin", s.URL)
		s.Expect(200, "", line, "", "Host", "localhost:8123")
		s.Expect(200, "", line, "", "Host", "[::1]:8123")
		s.Expect(403, "only localhost", line, "", "Host", "example.com")
		s.Expect(403, "only localhost", line, "", "Host", "localhost.example.com:8123")
		s.Expect(403, "origins", line, "", "Origin", "http://example.com")
		s.Expect(403, "origins", line, "", "Origin", "http://127.0.0.1:1")
		s.Expect(403, "origins", line, "", "Origin", "null")
		s.Expect(403, "origins", line, "", "Sec-Fetch-Site", "cross-site")
	}
	s.Expect(200, "1", "POST /", "SELECT 1", "Authorization", basic("default:"))
	s.Expect(403, "Code: 516", "POST /", "SELECT 1", "Authorization", basic("ann:"))
}

func basic(credentials string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))
}

func TestPasswords(t *testing.T) {
	s := apitest.Start(t, access.Account{Name: "default", Password: "secret"}, access.Account{Name: "ann", Password: "look", ReadOnly: true})
	s.Expect(200, "Ok.\n", "GET /ping", "")
	s.Expect(200, "Ok.\n", "GET /healthz", "")
	for _, path := range []string{"/", "/?query=SELECT+1", "/v1/collections", "/openapi.json", "/nothing"} {
		s.Expect(401, "password is required", "GET "+path, "")
	}
	const who = "SELECT currentUser()"
	s.Expect(200, "default", "POST /", who, "Authorization", "Bearer secret", "Host", "example.com")
	s.Expect(200, "ann", "POST /", who, "Authorization", "Bearer look")
	s.Expect(200, "ann", "POST /", who, "Authorization", basic("ann:look"))
	s.Expect(200, "default", "POST /", who, "X-ClickHouse-Key", "secret")
	s.Expect(200, "ann", "POST /?user=ann&password=look", who)
	s.Expect(200, "collections", "GET /v1/collections?password=secret", "")
	s.Expect(403, "Code: 516", "POST /", who, "Authorization", basic("ann:secret"))
	s.Expect(403, "only one way", "POST /?password=secret", who, "Authorization", "Bearer secret")
	s.Expect(401, "AUTHENTICATION_FAILED", "GET /v1/collections", "", "Authorization", "Bearer wrong")
	s.Expect(403, "origins", "POST /", who, "Authorization", "Bearer secret", "Origin", "http://example.com")

	const create = "CREATE TABLE t (id UInt64) ORDER BY id"
	for _, extra := range []string{"", "&readonly=0", "&session_id=a"} {
		s.Expect(500, "READONLY", "POST /?user=ann&password=look"+extra, create)
	}
	s.Expect(500, "READONLY", "POST /?user=ann&password=look&session_id=a", "SET readonly = 0")
	s.Must("POST /?password=secret", create)
	s.Expect(200, "hits", "POST /v1/collections/t/search", "{}", "Authorization", "Bearer look")
	for _, line := range []string{"DELETE /t", "PUT /u", "POST /t/documents", "DELETE /t/documents/1", "POST /t/delete"} {
		s.Expect(403, "read-only", strings.Replace(line, "/", "/v1/collections/", 1), "{}", "Authorization", "Bearer look")
	}
}

func TestBodyLimitCountsDecompressedBytes(t *testing.T) {
	s := apitest.Serve(t, apitest.NewHandler(t, 10_000))
	s.SQL("CREATE TABLE t (id UInt64) ORDER BY id")
	rows := strings.Repeat(`{"id":1}`+"\n", 2000)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, rows)
	w.Close()
	for _, line := range []string{"POST /?query=INSERT+INTO+t+FORMAT+JSONEachRow", "POST /v1/collections/t/documents"} {
		s.Expect(413, "10000 bytes", line, rows, "Content-Type", "application/x-ndjson")
		s.Expect(413, "10000 bytes", line, packed.String(), "Content-Type", "application/x-ndjson", "Content-Encoding", "gzip")
	}
	s.Expect(413, "10000 bytes", "POST /v1/collections/t/documents", packed.String(), "Content-Type", "application/x-ndjson")
	apitest.Equal(t, s.SQL("SELECT count() FROM t"), "0")
}

// discard is a ResponseWriter that costs next to nothing.
type discard struct {
	header http.Header
	status int
}

func (d *discard) Header() http.Header       { return d.header }
func (d *discard) WriteHeader(status int)    { d.status = status }
func (*discard) Write(p []byte) (int, error) { return len(p), nil }

type rewindable struct{ *strings.Reader }

func (rewindable) Close() error { return nil }

func BenchmarkSmallSearch(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	vector := func() string {
		numbers := make([]string, 1536)
		for i := range numbers {
			numbers[i] = fmt.Sprint(float32(random.NormFloat64() / 40))
		}
		return "[" + strings.Join(numbers, ",") + "]"
	}
	handler := apitest.NewHandler(b, 0)
	s := apitest.Serve(b, handler)
	s.Must("PUT /v1/collections/t", `{"fields": {"id": {"type": "uint64"}, "v": {"type": "vector", "dimensions": 1536}}}`)
	var documents strings.Builder
	for id := range 100 {
		fmt.Fprintf(&documents, `{"id": %d, "v": %s}`+"\n", id, vector())
	}
	s.Must("POST /v1/collections/t/documents", documents.String(), "Content-Type", "application/x-ndjson")

	for _, c := range []struct{ name, path, body string }{
		{"SQL", "/", "SELECT id, cosineDistance(v, " + vector() + ") AS distance FROM t ORDER BY distance LIMIT 10"},
		{"REST", "/v1/collections/t/search", `{"vector": ` + vector() + "}"},
	} {
		b.Run(c.name, func(b *testing.B) {
			body := rewindable{strings.NewReader(c.body)}
			request := httptest.NewRequest(http.MethodPost, "http://localhost"+c.path, body)
			b.ReportAllocs()
			for b.Loop() {
				body.Reset(c.body)
				w := &discard{header: http.Header{}}
				if handler.ServeHTTP(w, request); w.status != http.StatusOK {
					b.Fatal(w.status)
				}
			}
		})
	}
}
