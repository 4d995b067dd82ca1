// Package apitest runs a server on loopback for tests, and talks to it as a user would.
package apitest

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"searchd/api"
	"searchd/api/access"
	"searchd/engine/vfs"
	"searchd/sql"
)

// Server is a running server, as one test sees it.
type Server struct {
	T   testing.TB
	URL string
}

// NewHandler returns the handler of an empty database in memory.
func NewHandler(t testing.TB, maxBodySize int64, accounts ...access.Account) *api.Handler {
	t.Helper()
	db, err := sql.Open(vfs.NewMem(), sql.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	guard, err := access.NewGuard(accounts)
	if err != nil {
		t.Fatal(err)
	}
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return api.New(db, api.Options{Guard: guard, MaxBodySize: maxBodySize, Logger: logger})
}

// Start serves an empty database until the test ends.
func Start(t testing.TB, accounts ...access.Account) Server {
	return Serve(t, NewHandler(t, 0, accounts...))
}

// Serve serves handler until the test ends.
func Serve(t testing.TB, handler http.Handler) Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Server{t, server.URL}
}

// Answer is a response, read to its end.
type Answer struct {
	Status int
	Header http.Header
	Body   string
	Err    error // of sending the request or reading the body
}

// Try sends a request such as "POST /path", with headers as names and values in turn.
func (s Server) Try(line, body string, headers ...string) Answer {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, s.URL+path, strings.NewReader(body))
	if err != nil {
		return Answer{Err: err}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Answer{Err: err}
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	return Answer{response.StatusCode, response.Header, string(read), err}
}

// Expect is Try for an answer with the given status, and whose body contains a text.
func (s Server) Expect(status int, contains, line, body string, headers ...string) Answer {
	s.T.Helper()
	a := s.Try(line, body, headers...)
	if a.Err != nil || a.Status != status || !strings.Contains(a.Body, contains) {
		s.T.Errorf("%.200s %.300s %q\n got %d %.600s (%v)\nwant %d with %s", line, body, headers, a.Status, a.Body, a.Err, status, contains)
	}
	return a
}

// Must is Try for a request that has to succeed. It returns the body without its last newline.
func (s Server) Must(line, body string, headers ...string) string {
	s.T.Helper()
	a := s.Try(line, body, headers...)
	if a.Err != nil || a.Status >= http.StatusMultipleChoices {
		s.T.Fatalf("%.200s %.300s: %d %s (%v)", line, body, a.Status, a.Body, a.Err)
	}
	return strings.TrimSuffix(a.Body, "\n")
}

// SQL runs a statement that has to succeed.
func (s Server) SQL(statement string) string {
	s.T.Helper()
	return s.Must("POST /", statement)
}

// Decode reads JSON, keeping numbers as they are written.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewBufferString(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%v in %.600s", err, text)
	}
	return value
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}
