package console

import (
	"context"
	"log/slog"
	"math"
	"net"
	"net/http"
	"sync"

	"searchd/api"
	"searchd/api/access"
	"searchd/sql"
)

// Local serves db to this process alone, through pipes in memory, until stop is called.
func Local(db *sql.Engine) (_ Server, stop func() error) {
	handler := api.New(db, api.Options{Guard: new(access.Guard), MaxBodySize: math.MaxInt64, Logger: slog.New(slog.DiscardHandler)})
	listener := &pipes{dialled: make(chan net.Conn), closed: make(chan struct{})}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- handler.Serve(ctx, listener) }()
	transport := &http.Transport{DialContext: listener.dial, ReadBufferSize: 256 << 10, WriteBufferSize: 256 << 10}
	return Server{URL: "http://localhost", Transport: transport}, func() error {
		transport.CloseIdleConnections()
		cancel()
		return <-ended
	}
}

// pipes is a net.Listener that has no address.
type pipes struct {
	dialled chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.dialled <- far:
		return near, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case connection := <-p.dialled:
		return connection, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	p.closing.Do(func() { close(p.closed) })
	return nil
}

func (*pipes) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }
