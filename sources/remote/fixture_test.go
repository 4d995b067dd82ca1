package remote_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"searchd/api"
	"searchd/api/access"
	"searchd/engine/vfs"
	"searchd/internal/egress"
	"searchd/internal/errcode"
	"searchd/sources/remote"
	"searchd/sql"
)

const password = "open-sesame"

// node is a server on loopback, which may reach the others.
type node struct {
	*testing.T
	db      *sql.Engine
	dialer  *egress.Dialer
	handler http.Handler
	address string
	log     *lockedBuffer
	sent    *atomic.Int64 // bytes of answers
}

type lockedBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(p)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newNode(t *testing.T) node {
	n := node{T: t, dialer: must(egress.Restricted([]string{"127.0.0.1"})), log: &lockedBuffer{}, sent: &atomic.Int64{}}
	logger := slog.New(slog.NewTextHandler(n.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	n.db = must(sql.Open(vfs.NewMem(), sql.Options{Logger: logger, Sources: remote.Sources(n.dialer)}))
	t.Cleanup(func() { _ = n.db.Close() })
	guard := must(access.NewGuard([]access.Account{{Name: "default", Password: password}}))
	n.handler = api.New(n.db, api.Options{Guard: guard, Logger: logger})
	n.address = serve(t, func(w http.ResponseWriter, r *http.Request) { n.handler.ServeHTTP(counting{w, n.sent}, r) })
	return n
}

type counting struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (c counting) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

func (c counting) Unwrap() http.ResponseWriter { return c.ResponseWriter }

func serve(t *testing.T, handler http.HandlerFunc) (address string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// down returns the address of a server that drops every connection.
func down(t *testing.T) string {
	return serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
}

// at returns the table function for the table t at some addresses.
func at(addresses ...string) string {
	return fmt.Sprintf("remote('%s', default.t, 'default', '%s')", strings.Join(addresses, ","), password)
}

func (n node) try(statement string) (string, error) {
	var out strings.Builder
	err := n.db.NewSession("default").Run(n.Context(), statement, &out)
	return strings.NewReplacer("\t", " ", "\n", "; ").Replace(strings.TrimSpace(out.String())), err
}

func (n node) run(statement string) string {
	n.Helper()
	got, err := n.try(statement)
	if err != nil {
		n.Fatalf("%s: %v", statement, err)
	}
	return got
}

func (n node) expect(statement, want string) {
	n.Helper()
	if got := n.run(statement); got != want {
		n.Errorf("%s\n got %.500s\nwant %.500s", statement, got, want)
	}
}

func (n node) refuse(statement string, code errcode.Code, words string) {
	n.Helper()
	if _, err := n.try(statement); !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		n.Errorf("%s: got %s (%v), want %s (%s)", statement, errcode.Of(err), err, code, words)
	}
}
