package part

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/blob"
	"searchd/internal/lanes"
)

const frameValues = 1024

// frame says where frameValues integers lie, as heights above a line.
type frame struct {
	base, slope uint64
	place       uint64 // offset<<8 | bits per value
}

func (f frame) offset() int { return int(f.place >> 8) }

func (f frame) packing() lanes.Packing {
	return lanes.Packing{Base: f.base, Slope: f.slope, Bits: min(uint(uint8(f.place)), 64)}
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
	heights []int64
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
	e.bits.add(make([]byte, lanes.Slack))
	e.bits.flush()
	return nil
}

// fit returns the line that leaves the values the fewest bits: a level one, or that through the first and the last.
func (e *integerEncoder[T]) fit(values []T) lanes.Packing {
	least, greatest := lanes.Bounds(values)
	level := lanes.Packing{Base: uint64(least), Bits: uint(bits.Len64(uint64(greatest) - uint64(least)))}
	if level.Bits > lanes.MaxPackedBits {
		level.Bits = 64
	}
	steps := int64(len(values) - 1)
	if uint64(greatest)-uint64(least) >= lanes.MaxSlope || steps == 0 {
		return level
	}
	slope := int64(math.Round(float64(int64(values[steps])-int64(values[0])) / float64(steps)))
	if slope == 0 {
		return level
	}
	e.heights = slices.Grow(e.heights[:0], len(values))[:len(values)]
	for i, v := range values {
		e.heights[i] = int64(v) - int64(least) - int64(i)*slope
	}
	low, high := lanes.Bounds(e.heights)
	if width := uint(bits.Len64(uint64(high - low))); width < level.Bits {
		return lanes.Packing{Base: level.Base + uint64(low), Slope: uint64(slope), Bits: width}
	}
	return level
}

func (e *integerEncoder[T]) pack(values []T) {
	line := e.fit(values)
	width := line.Bits
	e.frames.out.add(blob.Cast[byte]([]frame{{line.Base, line.Slope, uint64(e.bits.size())<<8 | uint64(width)}}))

	packed := e.scratch[:0]
	var word uint64
	var used uint
	for i, v := range values {
		difference := uint64(v) - line.Base - uint64(i)*line.Slope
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

func (d *integerDecoder[T]) read(ranges []RowRange, how reading) (column.Column, error) {
	values, err := d.values(how.arena, ranges, 0)
	return column.VectorIn(how.arena, values), err
}

func (d *integerDecoder[T]) pick(rows []uint32, how reading) (column.Column, error) {
	values, err := d.valuesAt(how.arena, rows)
	return column.VectorIn(how.arena, values), err
}

// values returns the integers in ranges, each of which is lengthened by extra.
func (d *integerDecoder[T]) values(arena *column.Arena, ranges []RowRange, extra int) ([]T, error) {
	c := cursor{source: d.bits}
	defer c.close()
	all := column.Make[T](arena, countRows(ranges)+extra*len(ranges))
	rest := all
	for _, r := range ranges {
		for at, end := r.From, r.To+extra; at < end; {
			n := min(end-at, frameValues-at%frameValues)
			packing, data, err := d.locate(&c, at, n)
			if err != nil {
				return nil, err
			}
			lanes.Unpack(rest[:n], data, packing, at%frameValues)
			rest, at = rest[n:], at+n
		}
	}
	return all, nil
}

// around returns the integers in ranges, and the one after each.
func (d *integerDecoder[T]) around(arena *column.Arena, ranges []RowRange) ([]T, error) {
	const shortRange = 8
	count := countRows(ranges)
	if count > shortRange*len(ranges) || len(ranges) > 0 && ranges[len(ranges)-1].To > math.MaxInt32 {
		return d.values(arena, ranges, 1)
	}
	rows := column.Make[uint32](arena, count+len(ranges))[:0]
	for _, r := range ranges {
		for row := r.From; row <= r.To; row++ {
			rows = append(rows, uint32(row))
		}
	}
	return d.valuesAt(arena, rows)
}

// valuesAt returns the integers of some rows.
func (d *integerDecoder[T]) valuesAt(arena *column.Arena, rows []uint32) ([]T, error) {
	c := cursor{source: d.bits}
	defer c.close()
	all := column.Make[T](arena, len(rows))
	for i := 0; i < len(rows); {
		first, end := rows[i], i+1
		for end < len(rows) && rows[end]/frameValues == first/frameValues && rows[end] >= rows[end-1] {
			end++
		}
		packing, data, err := d.locate(&c, int(first), int(rows[end-1]-first)+1)
		if err != nil {
			return nil, err
		}
		for skipped := uint(first%frameValues) * packing.Bits / 8; i < end; i++ {
			place := uint(rows[i] % frameValues)
			all[i] = T(packing.At(int(place), data[place*packing.Bits/8-skipped:]))
		}
	}
	return all, nil
}

// locate returns the bytes of n values from at on, which lie in one frame.
func (d *integerDecoder[T]) locate(c *cursor, at, n int) (lanes.Packing, []byte, error) {
	frames, err := items[frame](d.frames, at/frameValues, 1)
	if err != nil {
		return lanes.Packing{}, nil, err
	}
	packing := frames[0].packing()
	from, to := at%frameValues*int(packing.Bits)/8, (at%frameValues+n)*int(packing.Bits)/8
	data, err := c.view(frames[0].offset()+from, to-from+lanes.Slack)
	return packing, data, err
}
