package httpbody

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-faster/city"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"searchd/internal/errcode"
)

// A frame is a checksum of the rest, a method, the sizes with and without compression, and the payload.
const (
	checksumBytes    = 16
	frameHeaderBytes = 9
	maxFrameBytes    = 128 << 20
)

// boundedZstd never decodes more than its destination has room for.
var boundedZstd = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(maxZstdWindow))
})

// Unframe decodes a body of ClickHouse's compressed frames, and fails past limit bytes.
// The reader of ch-go is not used because it puts no bound on what zstd expands to.
func Unframe(body io.Reader, limit int64) io.Reader {
	return limited(io.NopCloser(&frameReader{src: body}), limit)
}

type frameReader struct {
	src  io.Reader
	data []byte
}

func (r *frameReader) Read(p []byte) (n int, err error) {
	for len(r.data) == 0 {
		if r.data, err = r.next(); err != nil {
			return 0, err
		}
	}
	n = copy(p, r.data)
	r.data = r.data[n:]
	return n, nil
}

func (r *frameReader) next() ([]byte, error) {
	var head [checksumBytes + frameHeaderBytes]byte
	if _, err := io.ReadFull(r.src, head[:]); err != nil {
		return nil, err
	}
	header := head[checksumBytes:]
	packed, size := binary.LittleEndian.Uint32(header[1:]), binary.LittleEndian.Uint32(header[5:])
	if packed < frameHeaderBytes || max(packed, size) > maxFrameBytes {
		return nil, fmt.Errorf("it is not compressed frames of at most %d bytes, as decompress=1 says", maxFrameBytes)
	}
	payload, err := io.ReadAll(io.LimitReader(r.src, int64(packed-frameHeaderBytes)))
	if err != nil {
		return nil, err
	} else if len(payload) < int(packed-frameHeaderBytes) {
		return nil, io.ErrUnexpectedEOF
	}
	want := city.U128{Low: binary.LittleEndian.Uint64(head[:]), High: binary.LittleEndian.Uint64(head[8:])}
	if city.CH128(append(header, payload...)) != want {
		return nil, errcode.ChecksumDoesntMatch.Errorf("a compressed frame of the request body has the wrong checksum")
	}
	data, err := unpack(header[0], payload, int(size))
	if err == nil && len(data) != int(size) {
		err = errors.New("a compressed frame is not of the size that it claims")
	}
	return data, err
}

func unpack(method byte, payload []byte, size int) ([]byte, error) {
	switch method {
	case 0x02:
		return payload, nil
	case 0x82:
		data := make([]byte, size)
		n, err := lz4.UncompressBlock(payload, data)
		return data[:n], err
	case 0x90:
		decoder, err := boundedZstd()
		if err != nil {
			return nil, err
		}
		return decoder.DecodeAll(payload, make([]byte, 0, size))
	}
	return nil, errcode.NotImplemented.Errorf("the compression method %#x is not supported", method)
}
