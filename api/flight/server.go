// Package flight serves tables and queries over Arrow Flight.
package flight

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"

	"searchd/api/access"
	"searchd/internal/errcode"
	"searchd/loaders/flightdata"
	"searchd/sql"
)

const (
	// drainTime is how long calls may run on after a shutdown begins.
	drainTime      = 10 * time.Second
	maxHeaderBytes = 64 << 10
)

// Options configures a server.
type Options struct {
	Guard       *access.Guard
	TLS         *tls.Config // nil for none
	MaxBodySize int64       // of an upload; 0 is no limit
}

// Serve answers calls until ctx ends, and then lets the running ones finish for a while.
func Serve(ctx context.Context, listener net.Listener, db *sql.Engine, o Options) error {
	s := &service{db: db, gate: &gate{guard: o.Guard}, maxBodySize: o.MaxBodySize}
	options := []grpc.ServerOption{
		grpc.InTapHandle(s.admit), grpc.WaitForHandlers(true), grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.UnaryInterceptor(guardUnary), grpc.StreamInterceptor(guardStream),
		grpc.MaxRecvMsgSize(flightdata.MaxMessageBytes), grpc.WriteBufferSize(flightdata.SocketBatchBytes),
	}
	if o.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(o.TLS)))
	}
	server := grpc.NewServer(options...)
	flight.RegisterFlightServiceServer(server, s)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		server.Stop()
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(drainTime, server.Stop).Stop()
	server.GracefulStop()
	return nil
}

var statuses = map[errcode.Code]codes.Code{
	errcode.AuthenticationFailed: codes.Unauthenticated, errcode.RequiredPassword: codes.Unauthenticated,
	errcode.AccessDenied: codes.PermissionDenied, errcode.Readonly: codes.PermissionDenied,
	errcode.UnknownTable: codes.NotFound, errcode.UnknownDatabase: codes.NotFound,
	errcode.NotImplemented: codes.Unimplemented, errcode.TimeoutExceeded: codes.DeadlineExceeded,
	errcode.QueryWasCancelled: codes.Canceled, errcode.Unknown: codes.Internal, errcode.LogicalError: codes.Internal,
	errcode.TooManySimultaneousQueries: codes.Unavailable, errcode.TooManyParts: codes.Unavailable,
}

func statusOf(err error) error {
	if err == nil {
		return nil
	}
	code := errcode.Of(err)
	return status.Errorf(cmp.Or(statuses[code], codes.InvalidArgument), "%s (%s)", strings.ToValidUTF8(err.Error(), "?"), code.Name)
}
