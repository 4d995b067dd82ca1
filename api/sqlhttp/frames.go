package sqlhttp

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/ClickHouse/ch-go/compress"

	"searchd/api/httpbody"
)

const frameBytes = 1 << 20

var compressors = sync.Pool{New: func() any { return compress.NewWriter(compress.LevelZero, compress.LZ4) }}

// writeFrames writes p as ClickHouse's compressed frames. They are always LZ4, which every client reads.
func writeFrames(dst io.Writer, p []byte) error {
	compressor := compressors.Get().(*compress.Writer)
	defer compressors.Put(compressor)
	for piece := range slices.Chunk(p, frameBytes) {
		if err := compressor.Compress(piece); err != nil {
			return err
		}
		if _, err := dst.Write(compressor.Data); err != nil {
			return err
		}
	}
	return nil
}

// framed returns a whole body as frames.
func framed(body []byte) []byte {
	var frames bytes.Buffer
	_ = writeFrames(&frames, body) // fails only for a frame of gigabytes
	return frames.Bytes()
}

type frameWriter struct{ httpbody.Body }

func (w frameWriter) Write(p []byte) (int, error) {
	if err := writeFrames(w.Body, p); err != nil {
		return 0, err
	}
	return len(p), nil
}
