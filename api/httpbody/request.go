// Package httpbody reads and writes the bodies of HTTP messages: content codings, limits and pooled buffers.
package httpbody

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"searchd/internal/errcode"
)

// stallTimeout is how long a client may leave a body unfinished without sending a byte.
const stallTimeout = 2 * time.Minute

// ErrTooLarge is the cause of the error for a body past its limit.
var ErrTooLarge = errors.New("the request body is too large")

// Open returns the body of r, decoded by its Content-Encoding. Reading past limit bytes, as sent or
// as decoded, fails. The caller closes it.
func Open(w http.ResponseWriter, r *http.Request, limit int64) (io.ReadCloser, error) {
	if r.Body == nil || r.Body == http.NoBody {
		return http.NoBody, nil
	}
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	sent := limited(impatient{r, *http.NewResponseController(w)}, limit)
	name := strings.ToLower(r.Header.Get("Content-Encoding"))
	if name == "" || name == "identity" {
		return sent, nil
	}
	for _, c := range codings {
		if c.name == name {
			decoded, err := c.newReader(sent)
			if err != nil {
				return nil, errcode.CannotReadAllData.Errorf("cannot decode the request body as %s: %w", name, err)
			}
			return limited(decoded, limit), nil
		}
	}
	return nil, errcode.NotImplemented.Errorf("the Content-Encoding %q is not supported", name)
}

type impatient struct {
	request    *http.Request
	connection http.ResponseController
}

func (r impatient) Read(p []byte) (int, error) {
	_ = r.connection.SetReadDeadline(time.Now().Add(stallTimeout)) // fails only where there is no connection to wait for
	n, err := r.request.Body.Read(p)
	if errors.Is(err, io.EOF) {
		r.request.ContentLength = 0 // tells SendError that the connection can be kept
	}
	return n, err
}

// Close leaves the body to the server, which owns it.
func (impatient) Close() error { return nil }

// limited returns a reader that fails once src has given more than limit bytes. It never reads src again
// after an error, and no failure of src can be taken for the end of the data.
func limited(src io.ReadCloser, limit int64) io.ReadCloser {
	return &limiter{ReadCloser: src, limit: limit}
}

type limiter struct {
	io.ReadCloser
	read, limit int64
	err         error
}

func (l *limiter) Read(p []byte) (n int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	n, err = l.ReadCloser.Read(p)
	switch l.read += int64(n); {
	case l.read > l.limit:
		n, err = 0, tooLarge(l.limit)
	case err != nil && !errors.Is(err, io.EOF) && errcode.Of(err) == errcode.Unknown:
		err = errcode.CannotReadAllData.Errorf("cannot read the request body: %s", err.Error())
	}
	l.err = err
	return n, err
}

func tooLarge(limit int64) error {
	return errcode.LimitExceeded.Errorf("%w: the limit is %d bytes", ErrTooLarge, limit)
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// GetBuffer returns an empty buffer, to be handed back to PutBuffer.
func GetBuffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

// PutBuffer recycles b, whose bytes must no longer be in use.
func PutBuffer(b *bytes.Buffer) {
	if b.Cap() <= 4<<20 {
		b.Reset()
		buffers.Put(b)
	}
}
