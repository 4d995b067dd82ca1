// Package column holds values in memory, one column at a time.
//
// There are six forms, and every type is held in one of them (see types.Type.Layout):
//
//	Vector[T]  numbers of up to 64 bits, Bool, dates and times, Enum, IPv4
//	Strings    String, FixedString, Dynamic and aggregate states
//	Array      Array, Map and QBit, whose bit planes exist only in storage
//	Tuple      Tuple, Variant, JSON, and what is wider than 64 bits, a word to a field
//	Nullable   Nullable
//	Indexed    any of those as values plus indexes: constants, LowCardinality and repeated rows
//
// Indexed is only ever the outermost form, and a column of any type may or may not arrive in it.
// A column does not know its type. Once handed on it is never written again, for it may share
// memory with others or lie in a mapped file: append only to one that you made with New.
package column

import (
	"searchd/engine/types"
	"searchd/internal/bf16"
)

// Column is a run of values of one type.
type Column interface {
	// Len returns the number of rows.
	Len() int
	// Size returns the bytes held.
	Size() int
	// Slice returns the rows from..to-1, sharing memory.
	Slice(from, to int) Column
	// Take returns a copy of the given rows, in that order.
	Take(rows []uint32) Column
}

// Flat is a Column that is not Indexed, and so can be built up.
type Flat interface {
	Column
	// Append copies all rows of src, which has the same type, to the end.
	Append(src Column)
	// Truncate keeps the first n rows.
	Truncate(n int)
}

// New returns an empty column for values of t.
func New(t *types.Type) Flat {
	switch t = t.Plain(); t.Layout() {
	case types.KindUInt8:
		return &Vector[uint8]{}
	case types.KindUInt16:
		return &Vector[uint16]{}
	case types.KindUInt32:
		return &Vector[uint32]{}
	case types.KindUInt64:
		return &Vector[uint64]{}
	case types.KindInt8:
		return &Vector[int8]{}
	case types.KindInt16:
		return &Vector[int16]{}
	case types.KindInt32:
		return &Vector[int32]{}
	case types.KindInt64:
		return &Vector[int64]{}
	case types.KindBFloat16:
		return &Vector[bf16.Value]{}
	case types.KindFloat32:
		return &Vector[float32]{}
	case types.KindFloat64:
		return &Vector[float64]{}
	case types.KindString:
		return StringsOf()
	case types.KindArray:
		return &Array{Offsets: Offsets{0}, Elems: New(t.Elem)}
	case types.KindNullable:
		return &Nullable{Values: New(t.Elem)}
	}
	tuple := &Tuple{}
	for _, field := range t.Fields {
		tuple.Fields = append(tuple.Fields, New(field.Type))
	}
	return tuple
}

// AppendDefaults adds n rows of t's default value: zero, empty, NULL, the least member of an Enum, or the zero vector.
func AppendDefaults(c Flat, t *types.Type, n int) {
	t = t.Plain()
	switch c := c.(type) {
	case Numbers:
		raw := c.Extend(n)
		for i := 0; t.IsEnum() && i < len(raw); i++ {
			raw[i] = byte(t.Members[0].Value >> (i % t.Width() * 8))
		}
	case *Strings:
		c.Data = append(c.Data, make([]byte, n*t.Length)...)
		c.Offsets = c.Offsets.appendEven(n, t.Length)
	case *Array:
		AppendDefaults(c.Elems, t.Elem, n*t.Length)
		c.Offsets = c.Offsets.appendEven(n, t.Length)
	case *Nullable:
		AppendDefaults(c.Values, t.Elem, n)
		for range n {
			c.Nulls = append(c.Nulls, 1)
		}
	case *Tuple:
		for i, field := range c.Fields {
			AppendDefaults(field, t.Fields[i].Type, n)
		}
	}
}

// Defaults returns n rows of t's default value.
func Defaults(t *types.Type, n int) Column {
	value := New(t)
	AppendDefaults(value, t, 1)
	return Constant(value, n)
}

// Block is some rows of several columns. Rows stands apart because a block may have no columns.
type Block struct {
	Columns []Column
	Rows    int
}

// Size returns the bytes held.
func (b Block) Size() (n int) {
	for _, c := range b.Columns {
		n += c.Size()
	}
	return n
}

// Slice returns the rows from..to-1, sharing memory.
func (b Block) Slice(from, to int) Block {
	return Block{mapEach(b.Columns, func(c Column) Column { return c.Slice(from, to) }), to - from}
}

// Take returns a copy of the given rows, in that order.
func (b Block) Take(rows []uint32) Block {
	return Block{mapEach(b.Columns, func(c Column) Column { return c.Take(rows) }), len(rows)}
}

func mapEach[C Column](columns []C, f func(C) Column) []C {
	mapped := make([]C, len(columns))
	for i, c := range columns {
		mapped[i] = f(c).(C)
	}
	return mapped
}
