package flight

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/tap"

	"searchd/api/access"
)

// gate admits calls by the rules of the HTTP port, or by a token from an earlier handshake.
type gate struct {
	guard  *access.Guard
	tokens sync.Map // from a user to its Authorization header, which lasts until the server stops
	users  sync.Map // from the digest of such a header
}

type userKey struct{}

func userOf(ctx context.Context) access.User { return ctx.Value(userKey{}).(access.User) }

// admit runs before any message is read, so a stranger cannot make the server hold one.
func (g *gate) admit(ctx context.Context, call *tap.Info) (context.Context, error) {
	first := func(name string) string { return append(call.Header.Get(name), "")[0] }
	authorization := first("authorization")
	if strings.HasPrefix(authorization, "Basic ") { // Arrow's Go client leaves out the padding of Base64
		authorization += strings.Repeat("=", -(len(authorization)-len("Basic "))&3)
	}
	request := &http.Request{Host: first(":authority"), Header: http.Header{"Authorization": {authorization}, "Origin": {first("origin")}}}
	err := g.guard.CheckOrigin(request)
	user, known := g.users.Load(sha256.Sum256([]byte(authorization)))
	if err == nil && !known {
		user, err = g.guard.Authenticate(request, nil)
	}
	return context.WithValue(ctx, userKey{}, user), statusOf(err)
}

// Handshake trades the credentials of the call for a token.
func (s *service) Handshake(stream flight.FlightService_HandshakeServer) error {
	user := userOf(stream.Context())
	token, _ := s.tokens.LoadOrStore(user, "Bearer "+rand.Text())
	s.users.Store(sha256.Sum256([]byte(token.(string))), user)
	if err := stream.SendHeader(metadata.Pairs("authorization", token.(string))); err != nil {
		return err
	}
	if _, err := stream.Recv(); err != io.EOF { //nolint:errorlint // a client that is still writing would take the end for a failure
		return err
	}
	return nil
}
