package httpbody

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	// minCompressed is the size below which compressing costs more time than it saves.
	minCompressed = 16 << 10
	drainTimeout  = 5 * time.Second
)

// Send answers with a whole body, which it compresses if that is worth it and r accepts it.
// A failure to write means that the client has gone, so there is nobody to report it to.
func Send(w http.ResponseWriter, r *http.Request, status int, body []byte) {
	if len(body) < minCompressed {
		sendPlain(w, status, body)
		return
	}
	out := Stream(w, r, status)
	_, _ = out.Write(body)
	_ = out.Close()
}

func sendPlain(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// SendError answers with an error, then discards what is left of the request for a few seconds:
// many clients read nothing until they have sent everything, and would see only a broken connection.
func SendError(w http.ResponseWriter, r *http.Request, status int, body []byte) {
	connection := http.NewResponseController(w)
	canDrain := r.ContentLength != 0 && connection.EnableFullDuplex() == nil
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	if canDrain {
		w.Header().Set("Connection", "close")
	}
	sendPlain(w, status, body)
	if canDrain && connection.Flush() == nil && connection.SetReadDeadline(time.Now().Add(drainTimeout)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

// Body is the body of an answer that is sent as it is made.
type Body interface {
	io.WriteCloser
	// Flush gets what has been written to the client.
	Flush() error
}

// Stream sends the header and returns the writer of the body, compressing if r accepts that.
func Stream(w http.ResponseWriter, r *http.Request, status int) Body {
	defer w.WriteHeader(status)
	w.Header().Add("Vary", "Accept-Encoding")
	for i := range codings {
		if c := &codings[i]; c.acceptedBy(r.Header.Get("Accept-Encoding")) {
			w.Header().Set("Content-Encoding", c.name)
			e := c.encoders.Get().(encoder)
			e.Reset(w)
			return pooledEncoder{e, c, plainWriter{w}}
		}
	}
	return plainWriter{w}
}

type plainWriter struct{ http.ResponseWriter }

func (w plainWriter) Flush() error { return http.NewResponseController(w.ResponseWriter).Flush() }

func (plainWriter) Close() error { return nil }

type pooledEncoder struct {
	encoder
	coding *coding
	dst    plainWriter
}

func (e pooledEncoder) Flush() error { return errors.Join(e.encoder.Flush(), e.dst.Flush()) }

func (e pooledEncoder) Close() error {
	defer e.coding.encoders.Put(e.encoder)
	return e.encoder.Close()
}
