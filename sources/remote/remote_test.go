package remote_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"searchd/engine/vfs"
	"searchd/internal/egress"
	"searchd/internal/errcode"
	"searchd/sources/remote"
	"searchd/sql"
)

// pair returns a node, and another with some rows in t.
func pair(t *testing.T, rows int) (near, far node) {
	near, far = newNode(t), newNode(t)
	far.run(fmt.Sprintf("CREATE TABLE t ORDER BY n AS SELECT number AS n FROM numbers(%d)", rows))
	return near, far
}

// intercepting returns the address of a proxy of n that handles each SELECT in its own way.
func intercepting(n node, handle http.HandlerFunc) string {
	return serve(n.T, func(w http.ResponseWriter, r *http.Request) {
		statement := must(io.ReadAll(r.Body))
		if r.Body = io.NopCloser(bytes.NewReader(statement)); bytes.HasPrefix(statement, []byte("SELECT")) {
			handle(w, r)
		} else {
			n.handler.ServeHTTP(w, r)
		}
	})
}

// cutting returns the address of a proxy of n that sends only some eighths of each result.
func cutting(n node, eighths int) string {
	return intercepting(n, func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		n.handler.ServeHTTP(whole, r)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()*eighths/8])
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
}

func TestInsert(t *testing.T) {
	near, far := newNode(t), newNode(t)
	far.run("CREATE TABLE t (id UInt8, s String DEFAULT 'none', twice UInt16 MATERIALIZED id * 2, CONSTRAINT small CHECK id < 100) ORDER BY id")
	into := "INSERT INTO FUNCTION " + at(far.address)
	near.run(into + " VALUES (1, 'a')")
	near.run(into + " (id) SELECT 2")
	near.run(into + ` FORMAT JSONEachRow {"id": 3}`)
	near.run("CREATE TABLE r (id String) ENGINE = R" + at(far.address)[1:])
	near.run("INSERT INTO r VALUES ('10')")
	near.expect("SELECT *, twice FROM "+at(far.address)+" ORDER BY id", "1 a 2; 2 none 4; 3 none 6; 10 none 20")
	near.expect("SELECT max(id) FROM r WHERE id < '3'", "2")

	near.refuse(into+" (id) SELECT throwIf(number = 200000) FROM numbers(300000)", errcode.FunctionThrowIfValueIsNonZero, "")
	near.refuse(into+" (id) SELECT if(number = 200000, 100, 1) FROM numbers(300000)", errcode.ViolatedConstraint, "received from")
	near.refuse(strings.Replace(into, password, "wrong", 1)+" VALUES (4, 'a')", errcode.AuthenticationFailed, far.address)
	near.refuse("INSERT INTO FUNCTION "+at(far.address, far.address)+" VALUES (4, 'a')", errcode.NotImplemented, "one address at a time")
	cut := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("query") {
			r.Body = http.MaxBytesReader(nil, r.Body, r.ContentLength/2)
			far.handler.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		far.handler.ServeHTTP(w, r)
	})
	near.refuse("INSERT INTO FUNCTION "+at(cut)+" (id) SELECT 1 FROM numbers(300000)", errcode.NetworkError, "not confirmed")
	far.expect("SELECT count() FROM t", "4")
}

func TestReplicasStandIn(t *testing.T) {
	near, far := pair(t, 10)
	busy := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	near.expect("SELECT sum(n) FROM "+at(down(t)+"|"+busy+"|"+cutting(far, 4)+"|"+far.address, far.address), "90")
	near.refuse("SELECT n FROM "+at(far.address, down(t)+"|"+busy)+" LIMIT 1", errcode.NetworkError, "a shard is down")
}

func TestShardsAreAskedAtOnce(t *testing.T) {
	near, far := pair(t, 10)
	var arrived sync.WaitGroup
	arrived.Add(5)
	waiting := intercepting(far, func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait()
		far.handler.ServeHTTP(w, r)
	})
	near.expect("SELECT count() FROM "+at(waiting, waiting, waiting, waiting, waiting)+" SETTINGS max_threads = 1", "50")
}

func TestResultThatBreaksOff(t *testing.T) {
	near, far := pair(t, 400_000)
	near.run("CREATE TABLE copy (n UInt64) ORDER BY n")
	for _, eighths := range []int{0, 3, 8} {
		near.refuse("INSERT INTO copy SELECT n FROM "+at(far.address, cutting(far, eighths)), errcode.NetworkError, "the connection was cut")
	}
	far.run("RENAME TABLE t TO whole")
	far.run("CREATE VIEW t AS SELECT n + throwIf(n = 390000, 'late') AS n FROM whole")
	near.refuse("INSERT INTO copy SELECT n FROM "+at(far.address), errcode.FunctionThrowIfValueIsNonZero, "late")
	near.expect("SELECT count() FROM copy", "0")
}

func TestPasswordsStayHidden(t *testing.T) {
	near, far := pair(t, 1)
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		http.Error(w, "Code: 516. DB::Exception: "+given+" is wrong. (AUTHENTICATION_FAILED)", http.StatusForbidden)
	})
	var shown []string
	for _, statement := range []string{
		"CREATE TABLE r ENGINE = R" + at(far.address)[1:], "CREATE VIEW v AS SELECT * FROM " + at(far.address),
		fmt.Sprintf("CREATE TABLE e (n UInt64) ENGINE = Remote('%s', default, t, 'default', '%s')", echo, password),
		"SELECT * FROM r", "SELECT * FROM e", "SELECT * FROM " + at(down(t)), "SELECT missing FROM " + at(far.address), "SELEC " + at(far.address),
		"EXPLAIN SELECT * FROM " + at(far.address), "SHOW CREATE r", "SHOW CREATE v", "SELECT * FROM system.tables", "SELECT * FROM system.query_log",
	} {
		request, answer := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(statement)), httptest.NewRecorder()
		request.SetBasicAuth("default", password)
		near.handler.ServeHTTP(answer, request)
		shown = append(shown, answer.Body.String())
	}
	shown = append(shown, far.run("SELECT * FROM system.query_log"), near.log.String(), far.log.String())
	if all := strings.Join(shown, "\n"); strings.Contains(all, password) || !strings.Contains(all, "[HIDDEN] is wrong") {
		t.Error(all)
	}
}

func TestRefusals(t *testing.T) {
	near, far := pair(t, 1)
	near.refuse("SELECT * FROM "+strings.Replace(at(far.address), ".t", ".none", 1), errcode.UnknownTable, "received from "+far.address)
	near.refuse("SELECT * FROM remote('"+far.address+"', default, t)", errcode.RequiredPassword, "password")
	near.refuse("SELECT * FROM remote('"+far.address+"')", errcode.NumberOfArgumentsDoesntMatch, "database.table")
	near.refuse("SELECT sum(n) FROM "+at(far.address)+" SETTINGS max_memory_usage = 1", errcode.MemoryLimitExceeded, "received from")
	near.run("CREATE TABLE t (n UInt64) ENGINE = R" + at(near.address)[1:])
	near.refuse("SELECT * FROM t", errcode.TooDeepRecursion, "circle")

	near.db = must(sql.Open(vfs.NewMem(), sql.Options{Sources: remote.Sources(&egress.Dialer{})}))
	defer near.db.Close()
	near.refuse("SELECT * FROM "+at(far.address), errcode.AccessDenied, "--allow-host")
}

func TestTLS(t *testing.T) {
	near, far := pair(t, 10)
	server := httptest.NewTLSServer(far.handler)
	defer server.Close()
	query := "SELECT sum(n) FROM remoteSecure" + strings.TrimPrefix(at(server.Listener.Addr().String()), "remote")
	near.refuse(query, errcode.NetworkError, "certificate")
	trusting, roots := newNode(t), x509.NewCertPool()
	roots.AddCert(server.Certificate())
	trusting.dialer.Transport().TLSClientConfig = &tls.Config{RootCAs: roots}
	trusting.expect(query, "45")
}
