// Package dynamic takes apart and puts together the columns whose values have types of their own:
// Variant, Dynamic and JSON.
//
// Split turns such a column into one ordinary column for each type in it, and Join undoes that, so all
// else works on whole columns of known type.
//
// A row of a Dynamic column is a cell. NULL is empty. Any other value is a tag for its type and then:
//
//	numbers   the bytes, little-endian
//	String    a varint length and the bytes
//	Array     a varint count and the elements
//	Tuple     the fields
//	Nullable  1, or 0 and the value
//
// A tag is one byte for the types in shortTypes, else 0, a varint length and the name of the type.
package dynamic

import (
	"encoding/binary"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
)

// Inner is the type of an object inside an array of a JSON document.
var Inner = types.JSONOf(nil, types.Options{MaxPaths: types.DefaultMaxPaths / 4, MaxTypes: types.DefaultMaxTypes / 2})

// shortTypes have their place in the list, from 1, as their tag. Tags are stored: only ever append.
var shortTypes = []*types.Type{
	types.Int64, types.Float64, types.String, types.Bool, types.UInt64, types.Date, types.DateTime,
	types.Array(types.Nullable(types.Int64)), types.Array(types.Nullable(types.Float64)),
	types.Array(types.Nullable(types.String)), types.Array(types.Nullable(types.Bool)),
	types.Array(Inner), types.Array(types.Dynamic),
	types.UInt8, types.UInt16, types.UInt32, types.Int8, types.Int16, types.Int32, types.Float32,
}

// AppendTag begins a cell of type t.
func AppendTag(dst []byte, t *types.Type) []byte {
	if i := slices.IndexFunc(shortTypes, t.Equal); i >= 0 {
		return append(dst, byte(i+1))
	}
	return AppendString(append(dst, 0), []byte(t.String()))
}

// AppendString appends a String as a cell holds it.
func AppendString(dst, value []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
}

func cutString(b []byte) (value, rest []byte) {
	length, n := binary.Uvarint(b)
	return b[n:][:length], b[n+int(length):]
}

func cutTag(cell []byte) (tag, value []byte) {
	if value = cell[1:]; cell[0] == 0 {
		_, value = cutString(value)
	}
	return cell[:len(cell)-len(value)], value
}

func typeOf(tag []byte) (*types.Type, error) {
	if tag[0] != 0 {
		return shortTypes[tag[0]-1], nil
	}
	name, _ := cutString(tag[1:])
	return types.Parse(string(name))
}

// Encoder appends one row as a cell holds it, without the tag.
type Encoder func(dst []byte, row int) []byte

// NewEncoder returns the encoder of c.
func NewEncoder(c column.Flat) Encoder {
	switch c := c.(type) {
	case column.Numbers:
		raw, width := c.Bytes(), c.Size()/max(c.Len(), 1)
		return func(dst []byte, row int) []byte { return append(dst, raw[row*width:][:width]...) }
	case *column.Strings:
		return func(dst []byte, row int) []byte { return AppendString(dst, c.At(row)) }
	case *column.Array:
		elem := NewEncoder(c.Elems)
		return func(dst []byte, row int) []byte {
			dst = binary.AppendUvarint(dst, uint64(c.Offsets.Length(row)))
			for i := c.Offsets[row]; i < c.Offsets[row+1]; i++ {
				dst = elem(dst, i)
			}
			return dst
		}
	case *column.Nullable:
		value := NewEncoder(c.Values)
		return func(dst []byte, row int) []byte {
			if dst = append(dst, c.Nulls[row]); c.Nulls[row] != 0 {
				return dst
			}
			return value(dst, row)
		}
	}
	var fields []Encoder
	for _, field := range c.(*column.Tuple).Fields {
		fields = append(fields, NewEncoder(field))
	}
	return func(dst []byte, row int) []byte {
		for _, field := range fields {
			dst = field(dst, row)
		}
		return dst
	}
}

// decoder appends the value at the start of b to its column, and returns what follows.
type decoder func(b []byte) (rest []byte)

func newDecoder(dst column.Flat, t *types.Type) decoder {
	t = t.Plain()
	switch dst := dst.(type) {
	case column.Numbers:
		return func(b []byte) []byte { return b[copy(dst.Extend(1), b):] }
	case *column.Strings:
		return func(b []byte) []byte {
			value, rest := cutString(b)
			dst.Add(value)
			return rest
		}
	case *column.Array:
		elem := newDecoder(dst.Elems, t.Elem)
		return func(b []byte) []byte {
			count, n := binary.Uvarint(b)
			for b = b[n:]; count > 0; count-- {
				b = elem(b)
			}
			dst.EndRow()
			return b
		}
	case *column.Nullable:
		value := newDecoder(dst.Values, t.Elem)
		return func(b []byte) []byte {
			if b[0] != 0 {
				column.AppendDefaults(dst, t, 1)
				return b[1:]
			}
			dst.Nulls = append(dst.Nulls, 0)
			return value(b[1:])
		}
	}
	var fields []decoder
	for i, field := range dst.(*column.Tuple).Fields {
		fields = append(fields, newDecoder(field, t.Fields[i].Type))
	}
	return func(b []byte) []byte {
		for _, field := range fields {
			b = field(b)
		}
		return b
	}
}
