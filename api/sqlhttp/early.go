package sqlhttp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"time"
)

// earlyAnswer sends header lines one at a time while the statement runs, as ClickHouse does. net/http
// sends a head only as a whole, so it takes the connection over, and hands it back at the end. Its status is always 200.
type earlyAnswer struct {
	header     http.Header // not sent yet
	connection net.Conn
	buffer     *bufio.Writer
	body       io.WriteCloser // nil until the head has ended

	server *http.Server // to hand the connection back to; nil if it is to be closed
	silent chan bool    // whether the client stayed, and sent nothing more, until it was no longer watched
}

// answerEarly takes over from w, whose request has been read. It calls cancel if the client leaves.
func answerEarly(w http.ResponseWriter, r *http.Request, cancel context.CancelFunc) (*earlyAnswer, error) {
	connection, buffers, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	a := &earlyAnswer{header: w.Header().Clone(), connection: connection, buffer: buffers.Writer, silent: make(chan bool, 1)}
	// httpbody zeroes the length at the end of a body, no rest of which may be taken for the next request.
	if !r.Close && r.ContentLength == 0 && buffers.Reader.Buffered() == 0 {
		a.server, _ = r.Context().Value(http.ServerContextKey).(*http.Server)
	}
	_ = connection.SetDeadline(time.Time{})
	go func() {
		n, err := io.Copy(io.Discard, connection)
		a.silent <- n == 0 && errors.Is(err, os.ErrDeadlineExceeded)
		cancel()
	}()
	_, _ = buffers.WriteString("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n")
	return a, nil
}

func (a *earlyAnswer) Header() http.Header { return a.header }

// sendLine sends one line of the head at once.
func (a *earlyAnswer) sendLine(name, value string) {
	_ = http.Header{name: {value}}.Write(a.buffer)
	a.Flush()
}

func (a *earlyAnswer) WriteHeader(int) {
	if a.header.Del("Content-Length"); a.server == nil {
		a.header.Set("Connection", "close")
	}
	_ = a.header.Write(a.buffer)
	_, _ = a.buffer.WriteString("\r\n")
	a.body = httputil.NewChunkedWriter(a.buffer)
}

func (a *earlyAnswer) Write(p []byte) (int, error) { return a.body.Write(p) }

func (a *earlyAnswer) Flush() { _ = a.buffer.Flush() }

// end sends the final chunk, which tells the client that it has everything.
func (a *earlyAnswer) end() {
	_ = a.connection.SetReadDeadline(time.Now()) // ends the watch, before the client has reason to send more
	silent := <-a.silent
	_ = a.body.Close()
	_, _ = a.buffer.WriteString("\r\n")
	if a.buffer.Flush() == nil && silent && a.server != nil && a.connection.SetReadDeadline(time.Time{}) == nil {
		again := &handedBack{connection: a.connection, address: a.connection.LocalAddr()}
		_ = a.server.Serve(again) // returns at the second Accept or, in a shutdown, before the first
		a.connection = again.connection
	}
}

// release closes the connection unless the server has it again.
func (a *earlyAnswer) release() {
	if a.connection != nil {
		a.connection.Close()
	}
}

// handedBack is a listener with one connection to accept.
type handedBack struct {
	connection net.Conn
	address    net.Addr
}

func (l *handedBack) Accept() (net.Conn, error) {
	connection := l.connection
	if l.connection = nil; connection == nil {
		return nil, net.ErrClosed
	}
	return connection, nil
}

func (l *handedBack) Close() error   { return nil }
func (l *handedBack) Addr() net.Addr { return l.address }
