package part

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// Compression is how a column's bytes are squeezed, once its numbers are bit-packed.
type Compression uint8

// The compressions.
const (
	Default Compression = iota // S2 for strings, and nothing else
	None
	S2
	Zstd
)

// Codec is a compression and its effort.
type Codec struct {
	Compression Compression
	Level       int // of Zstd, from 1 to 22
}

// Blocks are compressed one by one, so their size bounds the cost of fetching a row.
const (
	s2BlockBytes   = 4 << 10
	zstdBlockBytes = 64 << 10
)

func (c Compression) blockBytes() int {
	if c == Zstd {
		return zstdBlockBytes
	}
	return s2BlockBytes
}

// The options are constant and valid, so making a coder cannot fail.
var (
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
		return d
	})
	zstdEncoders = func() (byLevel [zstd.SpeedBestCompression + 1]func() *zstd.Encoder) {
		for level := zstd.SpeedFastest; level <= zstd.SpeedBestCompression; level++ {
			byLevel[level] = sync.OnceValue(func() *zstd.Encoder {
				e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithWindowSize(zstdBlockBytes), zstd.WithEncoderCRC(false))
				return e
			})
		}
		return byLevel
	}()
)

// sink writes a run of bytes: as they are, or in compressed blocks whose ends go to "/blocks".
// A block that compression does not shrink is stored as it is.
type sink struct {
	data, ends     *stream
	codec          Codec
	block, scratch []byte
}

func (w *Writer) newSink(path string, codec Codec) *sink {
	s := &sink{data: w.newStream(path), codec: codec}
	if w.store != nil && (codec.Compression == S2 || codec.Compression == Zstd) {
		s.data.Compression, s.ends = codec.Compression, w.newStream(path+"/blocks")
	}
	return s
}

// size returns the bytes taken so far, before compression.
func (s *sink) size() int { return s.data.Length }

func (s *sink) add(p []byte) {
	if s.data.Length += len(p); s.ends == nil {
		s.data.out.add(p)
		return
	}
	for size := s.codec.Compression.blockBytes(); len(p) > 0; {
		n := min(len(p), size-len(s.block))
		if n == size {
			s.compress(p[:n])
		} else if s.block = append(s.block, p[:n]...); len(s.block) == size {
			s.flush()
		}
		p = p[n:]
	}
}

func (s *sink) flush() {
	if len(s.block) > 0 {
		s.compress(s.block)
		s.block = s.block[:0]
	}
}

func (s *sink) compress(block []byte) {
	if s.codec.Compression == Zstd {
		s.scratch = zstdEncoders[zstd.EncoderLevelFromZstd(s.codec.Level)]().EncodeAll(block, s.scratch[:0])
	} else {
		s.scratch = s2.Encode(s.scratch[:cap(s.scratch)], block) //nolint:staticcheck // S2 has a successor, but is the stored format
	}
	if len(s.scratch) < len(block) {
		block = s.scratch
	}
	s.data.out.add(block)
	s.ends.out.add(binary.LittleEndian.AppendUint64(s.scratch[:0], uint64(s.data.out.size)))
}

// source reads what a sink wrote.
type source struct {
	data, ends  *section // ends is nil if data is not compressed
	compression Compression
	size        int
}

func (o *opener) source(path string) *source {
	info := o.directory.Streams[path]
	s := &source{data: o.section(path), compression: info.Compression}
	if s.size = s.data.size; info.Compression != Default {
		s.ends, s.size = o.section(path+"/blocks"), info.Length
	}
	return s
}

// cursor reads ranges of a source, keeping the block it last decoded. It must be closed.
type cursor struct {
	*source
	buffer  *[zstdBlockBytes]byte
	block   int // that buffer holds
	scratch []byte
}

var blockBuffers = sync.Pool{New: func() any { return new([zstdBlockBytes]byte) }}

func (c *cursor) close() {
	if c.buffer != nil {
		blockBuffers.Put(c.buffer)
	}
}

// view returns n bytes, in place if they are not compressed and else until the next call.
func (c *cursor) view(offset, n int) (p []byte, err error) {
	if c.ends == nil {
		return c.data.Range(offset, n)
	}
	c.scratch = slices.Grow(c.scratch[:0], n)[:n]
	return c.scratch, c.read(c.scratch, offset)
}

// read fills dst from offset.
func (c *cursor) read(dst []byte, offset int) error {
	if c.ends == nil {
		p, err := c.data.Range(offset, len(dst))
		copy(dst, p)
		return err
	}
	if offset < 0 || len(dst) > c.size-offset {
		return c.data.file.outside(offset, len(dst))
	}
	for size := c.compression.blockBytes(); len(dst) > 0; {
		block, skip := offset/size, offset%size
		length := min(size, c.size-block*size)
		n := min(len(dst), length-skip)
		if n == length {
			if err := c.decode(dst[:n:n], block); err != nil {
				return err
			}
		} else {
			if err := c.load(block, length); err != nil {
				return err
			}
			copy(dst[:n], c.buffer[skip:])
		}
		dst, offset = dst[n:], offset+n
	}
	return nil
}

func (c *cursor) load(block, length int) error {
	if c.buffer == nil {
		c.buffer = blockBuffers.Get().(*[zstdBlockBytes]byte)
	} else if c.block == block {
		return nil
	}
	c.block = block
	return c.decode(c.buffer[:length:length], block)
}

// decode fills dst with one whole block.
func (s *source) decode(dst []byte, block int) error {
	ends, err := items[int](s.ends, max(block-1, 0), min(block+1, 2))
	if err != nil {
		return err
	}
	from, to := 0, ends[0]
	if block > 0 {
		from, to = ends[0], ends[1]
	}
	stored, err := s.data.Range(from, to-from)
	if err != nil || len(stored) == len(dst) {
		copy(dst, stored)
		return err
	}
	var decoded []byte
	if s.compression == Zstd {
		decoded, err = zstdDecoder().DecodeAll(stored, dst[:0])
	} else {
		decoded, err = s2.Decode(dst, stored)
	}
	if err != nil || len(decoded) != len(dst) {
		return s.data.file.corrupt("block %d cannot be decompressed", block)
	}
	return nil
}

// gather returns the given ranges of items, each width bytes, end to end: in place if it can.
func (s *source) gather(ranges []RowRange, width int) ([]byte, error) {
	if len(ranges) == 1 && s.ends == nil {
		return s.data.Range(ranges[0].From*width, ranges[0].Len()*width)
	}
	for _, r := range ranges {
		if r.From < 0 || r.To < r.From || r.To > s.size/width {
			return nil, s.data.file.outside(r.From*width, r.Len()*width)
		}
	}
	c := cursor{source: s}
	defer c.close()
	size := countRows(ranges) * width
	all := make([]byte, size, (size+7)&^7) // a multiple of 8 is aligned for any number
	rest := all
	for _, r := range ranges {
		if err := c.read(rest[:r.Len()*width], r.From*width); err != nil {
			return nil, err
		}
		rest = rest[r.Len()*width:]
	}
	return all[:size:size], nil
}
