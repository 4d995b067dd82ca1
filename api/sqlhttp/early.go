package sqlhttp

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"time"
)

// earlyAnswer sends header lines one at a time while the statement runs, as ClickHouse does. net/http
// sends a head only as a whole, so it takes the connection over. Its status is always 200.
type earlyAnswer struct {
	header     http.Header // not sent yet
	connection net.Conn
	buffer     *bufio.Writer
	body       io.WriteCloser // nil until the head has ended
}

// answerEarly takes over from w, whose request has been read. It calls cancel if the client leaves.
func answerEarly(w http.ResponseWriter, cancel context.CancelFunc) (*earlyAnswer, error) {
	connection, buffers, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	_ = connection.SetDeadline(time.Time{})
	go func() {
		_, _ = io.Copy(io.Discard, connection)
		cancel()
	}()
	_, _ = buffers.WriteString("HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n")
	return &earlyAnswer{header: w.Header().Clone(), connection: connection, buffer: buffers.Writer}, nil
}

func (a *earlyAnswer) Header() http.Header { return a.header }

// sendLine sends one line of the head at once.
func (a *earlyAnswer) sendLine(name, value string) {
	_ = http.Header{name: {value}}.Write(a.buffer)
	a.Flush()
}

func (a *earlyAnswer) WriteHeader(int) {
	a.header.Del("Content-Length")
	_ = a.header.Write(a.buffer)
	_, _ = a.buffer.WriteString("\r\n")
	a.body = httputil.NewChunkedWriter(a.buffer)
}

func (a *earlyAnswer) Write(p []byte) (int, error) { return a.body.Write(p) }

func (a *earlyAnswer) Flush() { _ = a.buffer.Flush() }

// end sends the final chunk, which tells the client that it has everything.
func (a *earlyAnswer) end() {
	_ = a.body.Close()
	_, _ = a.buffer.WriteString("\r\n")
	a.Flush()
}
