package sqlhttp

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"

	"searchd/api/httpbody"
	"searchd/sql"
)

// heldBack is how much output waits for the end of the statement, so that most errors get a proper status.
const heldBack = 1 << 20

// response is the body of an answer. It starts in memory, and overflows to the client or, under
// wait_end_of_query, to a file.
type response struct {
	w          http.ResponseWriter
	r          *http.Request
	waitForEnd bool
	compress   bool // into ClickHouse's frames
	status     int
	summary    func() sql.Summary // nil until the statement runs

	held   *bytes.Buffer
	spool  *os.File
	stream httpbody.Body
	tag    string // marks the exception block of a stream
}

// Write implements io.Writer.
func (o *response) Write(p []byte) (int, error) {
	switch {
	case o.stream != nil:
		return o.stream.Write(p)
	case o.spool != nil:
		return o.spool.Write(p)
	case o.held.Len()+len(p) <= heldBack:
		return o.held.Write(p)
	}
	if err := o.overflow(); err != nil {
		return 0, err
	}
	if _, err := o.held.WriteTo(o); err != nil {
		return 0, err
	}
	return o.Write(p)
}

func (o *response) overflow() (err error) {
	if !o.waitForEnd {
		o.startStream()
		return nil
	}
	if o.spool, err = os.CreateTemp("", "answer-"); err != nil {
		return fmt.Errorf("cannot hold the answer back: %w", err)
	}
	return os.Remove(o.spool.Name())
}

func (o *response) startStream() {
	o.tag = rand.Text()[:16]
	o.setHeader("X-ClickHouse-Exception-Tag", o.tag)
	o.setSummary("")
	o.stream = httpbody.Stream(o.w, o.r, o.status)
	if o.compress {
		o.stream = frameWriter{o.stream}
	}
}

// flush gets what has been written to the client now, which settles the status.
func (o *response) flush() {
	if o.stream == nil {
		o.startStream()
		_, _ = o.held.WriteTo(o.stream)
	}
	_ = o.stream.Flush() // fails only if the client has gone, which cancels the statement
}

// sendProgress adds a line to the head of the answer, unless that has ended. cancel is called if the client leaves.
func (o *response) sendProgress(cancel context.CancelFunc) {
	const name = "X-ClickHouse-Progress"
	if o.stream != nil || !o.r.ProtoAtLeast(1, 1) || o.r.Method == http.MethodHead {
		return
	}
	counts := string(o.summary().Statistics().AppendCounts(nil, false))
	if o.r.ProtoMajor > 1 || o.r.Header.Get("Prefer") == "processing" {
		o.setHeader(name, counts)
		o.w.WriteHeader(http.StatusProcessing)
		return
	}
	early, ok := o.w.(*earlyAnswer)
	if !ok {
		var err error
		if early, err = answerEarly(o.w, o.r, cancel); err != nil {
			return
		}
		o.w = early
	}
	early.sendLine(name, counts)
}

// setSummary reports the counts so far in a header or, with http.TrailerPrefix, in a trailer.
func (o *response) setSummary(prefix string) {
	if o.summary != nil {
		o.setHeader(prefix+"X-ClickHouse-Summary", string(o.summary().Statistics().AppendCounts(make([]byte, 0, 256), true)))
	}
}

// finish sends the rest of a successful answer.
func (o *response) finish() {
	if o.spool != nil {
		o.startStream()
		if _, err := io.Copy(o.stream, io.NewSectionReader(o.spool, 0, 1<<62)); err != nil {
			o.abort(err)
		}
	}
	if o.stream == nil {
		o.setSummary("")
		httpbody.Send(o.w, o.r, o.status, o.whole(o.held.Bytes()))
		return
	}
	_ = o.stream.Close() // fails only if the client has gone
	if o.r.Header.Get("TE") == "trailers" {
		o.setSummary(http.TrailerPrefix)
	}
}

// whole returns a complete body as it is to be sent.
func (o *response) whole(body []byte) []byte {
	if o.compress {
		return framed(body)
	}
	return body
}

// abort ends a stream with an exception block and without its final chunk. It does not return.
func (o *response) abort(err error) {
	_, _ = io.WriteString(o.stream, exceptionBlock(err, o.tag))
	_ = o.stream.Close()
	_ = http.NewResponseController(o.w).Flush()
	panic(http.ErrAbortHandler)
}

func (o *response) release() {
	httpbody.PutBuffer(o.held)
	if early, ok := o.w.(*earlyAnswer); ok {
		early.release()
	}
	if o.spool != nil {
		o.spool.Close()
	}
}

// setHeader keeps the spelling of the name, which Header.Set would change.
func (o *response) setHeader(name, value string) { o.w.Header()[name] = []string{value} }
