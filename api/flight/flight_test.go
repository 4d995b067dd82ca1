package flight_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	arrowflight "github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"searchd/api/access"
	"searchd/api/flight"
	"searchd/engine/vfs"
	"searchd/internal/egress"
	"searchd/internal/errcode"
	source "searchd/sources/arrowflight"
	"searchd/sql"
)

// server is a Flight server whose queries may reach itself.
type server struct {
	testing.TB
	db      *sql.Engine
	dialer  *egress.Dialer
	address string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t testing.TB, o flight.Options, accounts ...access.Account) server {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s := server{TB: t, address: listener.Addr().String()}
	s.dialer, o.Guard = must(egress.Restricted([]string{s.address})), must(access.NewGuard(accounts))
	s.db = must(sql.Open(vfs.NewMem(), sql.Options{Sources: source.Sources(s.dialer)}))
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- flight.Serve(ctx, listener, s.db, o) }()
	t.Cleanup(func() {
		stop()
		if err := errors.Join(<-stopped, s.db.Close()); err != nil {
			t.Error(err)
		}
	})
	return s
}

// try runs a statement in which $ stands for the server's address.
func (s server) try(statement string) (string, error) {
	var out strings.Builder
	err := s.db.NewSession("default").Run(s.Context(), strings.ReplaceAll(statement, "$", s.address), &out)
	return strings.TrimSpace(out.String()), err
}

func (s server) expect(statement, want string) {
	s.Helper()
	if got, err := s.try(statement); got != want || err != nil {
		s.Errorf("%s\n got %.300s (%v)\nwant %.300s", statement, got, err, want)
	}
}

func (s server) refuse(statement string, code errcode.Code, words string) {
	s.Helper()
	if _, err := s.try(statement); !errors.Is(err, code) || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "sesame") {
		s.Errorf("%s: got %s (%v), want %s (%s)", statement, errcode.Of(err), err, code, words)
	}
}

func (s server) client(options ...grpc.DialOption) arrowflight.Client {
	options = append(options, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	client := must(arrowflight.NewClientWithMiddleware("passthrough:///"+s.address, nil, nil, options...))
	s.Cleanup(func() { _ = client.Close() })
	return client
}

func TestRoundTrip(t *testing.T) {
	s := start(t, flight.Options{})
	s.expect(`CREATE TABLE t ORDER BY id AS SELECT number AS id, toString(number) AS s, nullIf(number % 3, 0) AS n, [toFloat32(number), 0.5] AS v,
		toDate('2024-01-01') + number % 9 AS day, map('k', number) AS m FROM numbers(200000)`, "")
	s.expect("CREATE TABLE copy AS t", "")
	s.expect("SELECT count() FROM arrowflight('$', 'copy')", "0")
	s.expect("INSERT INTO FUNCTION arrowflight('$', 'copy') SELECT * FROM arrowflight('$', 't')", "")
	const digest = "SELECT count(), sum(cityHash64(toString((id, s, n, v, day, m)))) FROM "
	s.expect(digest+"copy", must(s.try(digest+"t")))
	s.expect("CREATE TABLE far ENGINE = ArrowFlight('$', 'copy')", "")
	s.expect("INSERT INTO far (id, s) VALUES (1000000, 'last')", "")
	s.expect("SELECT s FROM far ORDER BY id DESC LIMIT 2", "last\n199999")
	s.expect("SELECT count() FROM (SELECT * FROM far LIMIT 3)", "3")
	s.refuse("SELECT * FROM arrowflight('$', 'none')", errcode.UnknownTable, "none")
	s.refuse("SELECT * FROM arrowflight('me:sesame@$', 't')", errcode.BadArguments, "host:port")
}

func TestNothingIsHalfInserted(t *testing.T) {
	s := start(t, flight.Options{MaxBodySize: 8 << 20})
	s.expect("CREATE TABLE t (n UInt64, CONSTRAINT small CHECK n < 5000000) ORDER BY n", "")
	s.expect("CREATE VIEW failing AS SELECT number + throwIf(number = 500000, 'late') AS n FROM numbers(600000)", "")
	const into = "INSERT INTO FUNCTION arrowflight('$', 't') "
	s.refuse(into+"SELECT * FROM failing", errcode.FunctionThrowIfValueIsNonZero, "late")
	s.refuse(into+"SELECT number * 50 AS n FROM numbers(900000)", errcode.RemoteServerError, "small")
	s.refuse(into+"SELECT number AS n FROM numbers(3000000)", errcode.RemoteServerError, "limit")
	s.refuse(into+"SELECT 1 AS other", errcode.RemoteServerError, "other")
	s.refuse("INSERT INTO t SELECT * FROM arrowflight('$', 'failing')", errcode.RemoteServerError, "late")
	s.expect("SELECT count() FROM t", "0")
}

func TestPasswordsAndTLS(t *testing.T) {
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	s := start(t, flight.Options{TLS: &tls.Config{Certificates: issuer.TLS.Certificates}},
		access.Account{Name: "writer", Password: "sesame-1"}, access.Account{Name: "reader", Password: "sesame-22", ReadOnly: true})
	s.expect("CREATE TABLE t (n UInt8) ORDER BY n", "")
	as := func(user, password string) string {
		return fmt.Sprintf("arrowflight('grpc+tls://$', 't', '%s', '%s')", user, password)
	}
	s.refuse("SELECT * FROM "+as("writer", "sesame-1"), errcode.NetworkError, "certificate")
	roots := x509.NewCertPool()
	roots.AddCert(issuer.Certificate())
	s.dialer.Transport().TLSClientConfig = &tls.Config{RootCAs: roots}

	s.expect("INSERT INTO FUNCTION "+as("writer", "sesame-1")+" SELECT 7 AS n", "")
	s.refuse("INSERT INTO FUNCTION "+as("reader", "sesame-22")+" SELECT 8 AS n", errcode.AccessDenied, "readonly")
	s.expect("SELECT * FROM "+as("reader", "sesame-22"), "7")
	s.refuse("SELECT * FROM "+as("reader", "sesame-1"), errcode.AuthenticationFailed, "incorrect")
	s.refuse("SELECT * FROM arrowflight('grpc+tls://$', 't')", errcode.AuthenticationFailed, "required")
	s.refuse("SELECT * FROM arrowflight('$', 't', 'reader', 'sesame-22')", errcode.NetworkError, s.address)
}

func TestSafeDefaults(t *testing.T) {
	s, other := start(t, flight.Options{}), start(t, flight.Options{})
	s.expect("CREATE TABLE t (n UInt8) ORDER BY n", "")
	other.refuse("SELECT * FROM arrowflight('"+s.address+"', 't')", errcode.NetworkError, "--allow-host")
	get := func(client arrowflight.Client, statement string) codes.Code {
		_, err := must(client.DoGet(t.Context(), &arrowflight.Ticket{Ticket: []byte(statement)})).Recv()
		return status.Code(err)
	}
	got := [...]codes.Code{get(s.client(), "SELECT 1"), get(s.client(), "DROP TABLE t"), get(s.client(grpc.WithAuthority("rebound.example")), "SELECT 1")}
	if want := [...]codes.Code{codes.OK, codes.Unimplemented, codes.PermissionDenied}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
