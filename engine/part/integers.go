package part

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/blob"
	"searchd/internal/packed"
	"searchd/qbit"
)

const (
	frameValues = 1024
	loadBytes   = 8  // a value is read with one load of this size
	maxLoadBits = 57 // what such a load holds at any bit offset; wider values take a whole word
)

// frame says where frameValues integers lie, as differences from the least of them.
type frame struct {
	least uint64
	place uint64 // offset<<8 | bits per value
}

// integerLayout is the encoder and the decoder of one Go integer.
type integerLayout struct {
	encoder func(w *Writer, path string, codec Codec) encoder
	decoder func(o *opener, path string) decoder
}

func layoutOf[T column.Integer]() integerLayout {
	return integerLayout{
		func(w *Writer, path string, codec Codec) encoder { return newIntegerEncoder[T](w, path, codec) },
		func(o *opener, path string) decoder { return newIntegerDecoder[T](o, path) },
	}
}

var integerLayouts = map[types.Kind]integerLayout{
	types.KindUInt8: layoutOf[uint8](), types.KindUInt16: layoutOf[uint16](),
	types.KindUInt32: layoutOf[uint32](), types.KindUInt64: layoutOf[uint64](),
	types.KindInt8: layoutOf[int8](), types.KindInt16: layoutOf[int16](),
	types.KindInt32: layoutOf[int32](), types.KindInt64: layoutOf[int64](),
}

type integerEncoder[T column.Integer] struct {
	bits    *sink
	frames  *stream
	pending []T
	scratch []byte
}

func newIntegerEncoder[T column.Integer](w *Writer, path string, codec Codec) *integerEncoder[T] {
	return &integerEncoder[T]{bits: w.newSink(path+"/bits", codec), frames: w.newStream(path + "/frames")}
}

func (e *integerEncoder[T]) append(c column.Column) error {
	e.add(column.Values[T](c)...)
	return nil
}

func (e *integerEncoder[T]) add(values ...T) {
	for len(values) > 0 {
		n := min(len(values), frameValues-len(e.pending))
		if n == frameValues {
			e.pack(values[:n])
		} else if e.pending = append(e.pending, values[:n]...); len(e.pending) == frameValues {
			e.pack(e.pending)
			e.pending = e.pending[:0]
		}
		values = values[n:]
	}
}

func (e *integerEncoder[T]) finish() error {
	if len(e.pending) > 0 {
		e.pack(e.pending)
	}
	e.bits.add(make([]byte, packed.Slack))
	e.bits.flush()
	return nil
}

func (e *integerEncoder[T]) pack(values []T) {
	least, greatest := values[0], values[0]
	for _, v := range values {
		least, greatest = min(least, v), max(greatest, v)
	}
	width := uint(bits.Len64(uint64(greatest) - uint64(least)))
	if width > maxLoadBits {
		width = 64
	}
	e.frames.out.add(blob.Cast[byte]([]frame{{uint64(least), uint64(e.bits.size())<<8 | uint64(width)}}))

	packed := e.scratch[:0]
	var word uint64
	var used uint
	for _, v := range values {
		difference := uint64(v) - uint64(least)
		word |= difference << used
		if used += width; used >= 64 {
			packed = binary.LittleEndian.AppendUint64(packed, word)
			used -= 64
			word = difference >> (width - used)
		}
	}
	if used > 0 {
		packed = binary.LittleEndian.AppendUint64(packed, word)
	}
	e.bits.add(packed)
	e.scratch = packed
}

type integerDecoder[T column.Integer] struct {
	bits   *source
	frames *section
}

func newIntegerDecoder[T column.Integer](o *opener, path string) *integerDecoder[T] {
	return &integerDecoder[T]{o.source(path + "/bits"), o.section(path + "/frames")}
}

func (d *integerDecoder[T]) read(ranges []RowRange, _ qbit.Portion) (column.Column, error) {
	values, err := d.values(ranges, 0)
	return column.VectorOf(values...), err
}

// values returns the integers in ranges, each of which is lengthened by extra.
func (d *integerDecoder[T]) values(ranges []RowRange, extra int) ([]T, error) {
	c := cursor{source: d.bits}
	defer c.close()
	all := make([]T, countRows(ranges)+extra*len(ranges))
	rest := all
	for _, r := range ranges {
		for at, end := r.From, r.To+extra; at < end; {
			n := min(end-at, frameValues-at%frameValues)
			if err := d.unpack(rest[:n], at, &c); err != nil {
				return nil, err
			}
			rest, at = rest[n:], at+n
		}
	}
	return all, nil
}

// unpack fills dst with the values from at on, which lie in one frame.
func (d *integerDecoder[T]) unpack(dst []T, at int, c *cursor) error {
	frames, err := items[frame](d.frames, at/frameValues, 1)
	if err != nil {
		return err
	}
	least, offset, width := frames[0].least, int(frames[0].place>>8), uint(uint8(frames[0].place))
	bit := uint(at%frameValues) * width
	const minRun = 64
	size := int(bit%8+uint(len(dst)-1)*width)/8 + loadBytes
	run := len(dst) >= minRun && bit%8 == 0 && width <= 32
	if run {
		size = packed.Size(len(dst), int(width)) + packed.Slack
	}
	data, err := c.view(offset+int(bit/8), size)
	if err != nil {
		return err
	}
	if run {
		differences := differenceRooms.Get().(*[frameValues]uint32)
		defer differenceRooms.Put(differences)
		packed.Unpack(differences[:len(dst)], data, int(width))
		for i, difference := range differences[:len(dst)] {
			dst[i] = T(least + uint64(difference))
		}
		return nil
	}
	mask := uint64(1)<<width - 1
	bit %= 8
	for i := range dst {
		dst[i] = T(least + binary.LittleEndian.Uint64(data[bit/8:bit/8+loadBytes])>>(bit%8)&mask)
		bit += width
	}
	return nil
}

var differenceRooms = sync.Pool{New: func() any { return new([frameValues]uint32) }}
