package part

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"searchd/engine/column"
	"searchd/internal/bytepair"
)

// Compression is how a column's bytes are squeezed, once its numbers are bit-packed.
type Compression uint8

// The compressions.
const (
	Default Compression = iota // byte pairs or S2 for strings, and nothing else
	None
	S2
	Zstd
	bytePairs // which a sink gives up for S2 if its first page is short, or does better that way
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
	switch c {
	case Zstd:
		return zstdBlockBytes
	case bytePairs:
		return bytepair.PageBytes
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
	if w.store != nil && codec.Compression >= S2 {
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
	s.fill(p)
}

// fill adds p to blocks, and compresses those that are full.
func (s *sink) fill(p []byte) {
	for len(p) > 0 {
		size := s.codec.Compression.blockBytes()
		n := min(len(p), size-len(s.block))
		if n == size {
			s.compress(p[:n])
		} else if s.block = append(s.block, p[:n]...); len(s.block) == size {
			s.compressBlock()
		}
		p = p[n:]
	}
}

func (s *sink) flush() {
	for len(s.block) > 0 { // a page may turn into blocks, and leave a short one
		s.compressBlock()
	}
}

func (s *sink) compressBlock() {
	block := s.block
	s.block = block[:0]
	s.compress(block)
}

func encodeS2(room, block []byte) []byte {
	return s2.Encode(room[:cap(room)], block) //nolint:staticcheck // S2 has a successor, but is the stored format
}

// encodePairs encodes a page, and reports whether the stream should stay with byte pairs.
func (s *sink) encodePairs(page []byte) bool {
	const leastPage, sampled = 512 << 10, 16
	first := s.data.out.size == 0
	if first && len(page) < leastPage {
		return false
	}
	other := 0
	for at := 0; first && at+s2BlockBytes <= len(page); at += sampled * s2BlockBytes {
		s.scratch = encodeS2(s.scratch, page[at:at+s2BlockBytes])
		other += sampled * len(s.scratch)
	}
	s.scratch = bytepair.Append(s.scratch[:0], page)
	return !first || len(s.scratch) < other+other/2 // they are read several times as fast
}

func (s *sink) compress(block []byte) {
	switch s.codec.Compression {
	case Zstd:
		s.scratch = zstdEncoders[zstd.EncoderLevelFromZstd(s.codec.Level)]().EncodeAll(block, s.scratch[:0])
	case S2:
		s.scratch = encodeS2(s.scratch, block)
	default:
		if !s.encodePairs(block) {
			s.codec.Compression, s.data.Compression, s.block = S2, S2, nil
			s.fill(block)
			return
		}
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
	page    bytepair.Page
	block   int // that buffer or page holds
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

// read fills dst from offset. Byte pairs overwrite some of its spare capacity.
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
		block, skip := offset>>bits.TrailingZeros(uint(size)), offset&(size-1)
		length := min(size, c.size-block*size)
		n := min(len(dst), length-skip)
		if c.compression == bytePairs {
			if err := c.readPage(dst[:n], block, length, skip); err != nil {
				return err
			}
		} else if n == length {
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

func (c *cursor) readPage(dst []byte, page, length, skip int) error {
	if c.page.IsOpen() && c.block == page {
		return c.page.Decode(dst, skip)
	}
	from, to, err := c.bounds(page)
	if err != nil {
		return err
	}
	if to-from == length {
		text, err := c.data.Range(from+skip, len(dst))
		copy(dst, text)
		return err
	}
	if c.page, err = bytepair.Open(c.data, from, length); err != nil {
		return err
	}
	c.block = page
	return c.page.Decode(dst, skip)
}

// bounds returns where a block is stored.
func (s *source) bounds(block int) (from, to int, err error) {
	ends, err := items[int](s.ends, max(block-1, 0), min(block+1, 2))
	if err != nil {
		return 0, 0, err
	}
	if block == 0 {
		return 0, ends[0], nil
	}
	return ends[0], ends[1], nil
}

// decode fills dst with one whole block.
func (s *source) decode(dst []byte, block int) error {
	from, to, err := s.bounds(block)
	if err != nil {
		return err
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
func (s *source) gather(arena *column.Arena, ranges []RowRange, width int) ([]byte, error) {
	if len(ranges) == 1 && s.ends == nil {
		return s.data.Range(ranges[0].From*width, ranges[0].Len()*width)
	}
	count := s.size / width
	for _, r := range ranges {
		if r.From < 0 || r.To < r.From || r.To > count {
			return nil, s.data.file.outside(r.From*width, r.Len()*width)
		}
	}
	c := cursor{source: s}
	defer c.close()
	size := countRows(ranges) * width
	all := column.Make[byte](arena, (size+7)&^7+bytepair.Slack) // a multiple of 8 is aligned for any number
	rest := all
	for _, r := range ranges {
		if err := c.read(rest[:r.Len()*width], r.From*width); err != nil {
			return nil, err
		}
		rest = rest[r.Len()*width:]
	}
	return all[:size:size], nil
}
