package httpbody

import (
	"bufio"
	"io"

	"github.com/andybalholm/brotli"
)

func newBrotliReader(r io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(brotli.NewReader(wholeTail{bufio.NewReaderSize(r, 32<<10)})), nil
}

// wholeTail gives the last bytes of a stream in one read. The decoder takes a sound stream for one with
// excessive input if a read ends just before the stream does, as the chunks of clickhouse-go do.
type wholeTail struct{ *bufio.Reader }

func (r wholeTail) Read(p []byte) (int, error) {
	const tail = 64
	if _, err := r.Peek(2 * tail); err == nil {
		p = p[:min(len(p), r.Buffered()-tail)]
	}
	return r.Reader.Read(p)
}
