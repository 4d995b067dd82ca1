// Package egress is the one way by which a query opens a connection.
//
// The address is checked as it is dialled, after its name is resolved, so neither a redirect nor a
// DNS record can lead a query to a service that is meant for the server's own network.
package egress

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"searchd/internal/errcode"
)

const (
	connectTimeout = 10 * time.Second
	stallTimeout   = 5 * time.Minute // without a byte in either direction
	idleConns      = 64              // for each host
)

// Dialer opens connections on behalf of queries. The zero value reaches public addresses only.
type Dialer struct {
	allowed      []rule
	unrestricted bool

	once      sync.Once
	transport *http.Transport
}

// Restricted returns a dialer that reaches public addresses and those listed. Each is a name or an
// address, with a port or for all ports, or a network such as 10.0.0.0/8.
func Restricted(allowed []string) (*Dialer, error) {
	d := &Dialer{}
	for _, text := range allowed {
		r, err := parseRule(text)
		if err != nil {
			return nil, err
		}
		d.allowed = append(d.allowed, r)
	}
	return d, nil
}

// Unrestricted returns the dialer of a process that runs its own user's queries.
func Unrestricted() *Dialer { return &Dialer{unrestricted: true} }

// DialContext is that of a net.Dialer.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, errcode.BadArguments.Errorf("%w", err)
	}
	dialer := net.Dialer{Timeout: connectTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(resolved)
		if err != nil || !d.permits(host, to) {
			return errcode.AccessDenied.Errorf("%s is not a public address; start the server with --allow-host %s to let queries reach it", host, address)
		}
		return nil
	}}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watched{conn}, nil
}

// Transport returns the pool of HTTP connections that d has dialled. It leaves bodies as they are sent.
func (d *Dialer) Transport() *http.Transport {
	d.once.Do(func() {
		d.transport = &http.Transport{
			DialContext: d.DialContext, DisableCompression: true, MaxIdleConnsPerHost: idleConns,
			TLSHandshakeTimeout: connectTimeout, IdleConnTimeout: time.Minute,
		}
		if d.unrestricted { // a proxy would dial in our place, unchecked
			d.transport.Proxy = http.ProxyFromEnvironment
		}
	})
	return d.transport
}

// watched is a connection that fails once it has stalled.
type watched struct{ net.Conn }

func (c watched) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout)) // a closed connection fails the read too
	return c.Conn.Read(p)
}

func (c watched) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(p)
}
