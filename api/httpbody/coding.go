package httpbody

import (
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

const maxZstdWindow = 128 << 20

type coding struct {
	name      string
	newReader func(io.Reader) (io.ReadCloser, error)
	encoders  *sync.Pool
}

type encoder interface {
	io.WriteCloser
	Flush() error
	Reset(io.Writer)
}

// codings are in ClickHouse's order of preference. Each writes at its fastest level.
var codings = []coding{
	{"zstd", newZstdReader, poolOf(func() encoder {
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		return w
	})},
	{"br", newBrotliReader, poolOf(func() encoder { return brotli.NewWriterLevel(nil, brotli.BestSpeed) })},
	{"lz4", func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(lz4.NewReader(r)), nil },
		poolOf(func() encoder { return lz4.NewWriter(nil) })},
	{"gzip", func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }, poolOf(func() encoder {
		w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
		return w
	})},
	{"deflate", zlib.NewReader, poolOf(func() encoder {
		w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
		return w
	})},
}

func poolOf(create func() encoder) *sync.Pool { return &sync.Pool{New: func() any { return create() }} }

func newZstdReader(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

// acceptedBy reports whether an Accept-Encoding header lists the coding with a weight above zero.
func (c *coding) acceptedBy(header string) bool {
	for item := range strings.SplitSeq(header, ",") {
		name, parameter, _ := strings.Cut(item, ";")
		if strings.EqualFold(strings.TrimSpace(name), c.name) {
			weight, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(parameter), "q="), 64)
			return err != nil || weight > 0
		}
	}
	return false
}
