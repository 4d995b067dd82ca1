package pages

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"searchd/engine/column"
	"searchd/engine/types"
)

// Plain decodes values in the PLAIN encoding, which is also that of dictionaries.
type Plain struct {
	Type *types.Type
	// Decode copies count values from the start of data into an arena, and returns the rest.
	Decode func(a *column.Arena, data []byte, count int) (column.Flat, []byte, error)
}

// PlainOf returns the decoder of a column whose values are of the type t, if there is one.
func PlainOf(c *schema.Column, t *types.Type) (_ Plain, ok bool) {
	const decimal64 = 8
	width := map[parquet.Type]int{parquet.Types.Int32: 4, parquet.Types.Float: 4, parquet.Types.Int64: 8, parquet.Types.Double: 8}[c.PhysicalType()]
	switch {
	case c.PhysicalType() == parquet.Types.ByteArray && t.Kind == types.KindString:
		return Plain{t, decodeStrings}, true
	case c.PhysicalType() == parquet.Types.FixedLenByteArray && t.IsDecimal() && 0 < c.TypeLength() && c.TypeLength() <= decimal64:
		if t.Width() != decimal64 {
			t = types.DecimalOfWidth(decimal64, t.Scale)
		}
		return Plain{t, bigEndian(c.TypeLength())}, true
	case width == 0:
		return Plain{}, false
	case t.IsInteger():
		t = types.Integer(t.IsSigned(), width)
	case t.IsDecimal() && t.Width() != width:
		t = types.DecimalOfWidth(width, t.Scale)
	}
	return Plain{t, func(a *column.Arena, data []byte, count int) (column.Flat, []byte, error) {
		if count*width > len(data) {
			return nil, nil, errShortPage
		}
		raw := column.Make[byte](a, count*width)
		copy(raw, data)
		return column.ViewIn(a, column.New(t).(column.Numbers), raw), data[count*width:], nil
	}}, t.Width() == width
}

func decodeStrings(a *column.Arena, data []byte, count int) (column.Flat, []byte, error) {
	const prefix, stride = 4, 64
	if count*prefix > len(data) {
		return nil, nil, errShortPage
	}
	offsets, at := column.Offsets(column.Make[int](a, count+1)), 0
	offsets[0] = 0
	for i := range count {
		if at+prefix > len(data) {
			return nil, nil, errShortPage
		}
		at += prefix + int(binary.LittleEndian.Uint32(data[at:]))
		offsets[i+1] = at - (i+1)*prefix
	}
	if at > len(data) {
		return nil, nil, errShortPage
	}
	values := column.Make[byte](a, offsets[count]+stride)
	for i := range count {
		to, end := offsets[i], offsets[i+1]
		from := to + (i+1)*prefix
		if end-to > stride || from+stride > len(data) {
			copy(values[to:end], data[from:])
			continue
		}
		// A copy of a fixed size needs no call. The next values overwrite its excess.
		head := [stride]byte(data[from:])
		*(*[stride]byte)(values[to:]) = head
	}
	return column.StringsIn(a, offsets, values[:offsets[count]]), data[at:], nil
}

// bigEndian decodes signed integers of up to eight bytes.
func bigEndian(width int) func(*column.Arena, []byte, int) (column.Flat, []byte, error) {
	return func(a *column.Arena, data []byte, count int) (column.Flat, []byte, error) {
		if count*width > len(data) {
			return nil, nil, errShortPage
		}
		values := column.Make[int64](a, count)
		for i := range values {
			word := data[i*width:]
			if len(word) < 8 {
				word = append(slices.Clip(word), zeros[:8]...)
			}
			values[i] = int64(binary.BigEndian.Uint64(word)) >> (64 - 8*width)
		}
		return column.VectorIn(a, values), data[count*width:], nil
	}
}
