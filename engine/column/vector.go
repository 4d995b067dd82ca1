package column

import (
	"slices"
	"unsafe"

	"searchd/internal/bf16"
	"searchd/internal/blob"
	"searchd/internal/lanes"
)

// Integer is any Go integer that a column holds.
type Integer interface {
	uint8 | uint16 | uint32 | uint64 | int8 | int16 | int32 | int64
}

// Number is any element that Go can do arithmetic on, which leaves out BFloat16.
type Number interface {
	Integer | float32 | float64
}

// Element is anything that a Vector holds.
type Element interface {
	Number | bf16.Value
}

// Numbers is a Vector of any element, for code that moves values without reading them.
type Numbers interface {
	Flat
	// Bytes returns the values in place, little-endian.
	Bytes() []byte
	// Extend appends n zeros and returns their bytes, for the caller to fill.
	Extend(n int) []byte
	// View returns a vector of the same element over raw, without copying.
	View(raw []byte) Numbers

	home() *Arena
	interleave(a *Arena, columns []Column) Flat
	viewIn(a *Arena, raw []byte) Numbers
	clone() Flat
	repeat(a *Arena, n int) Flat
	takeIn(a *Arena, rows []uint32) Flat
	compress(a *Arena, set []uint64, count int) Flat
	comparator(other Column, key SortKey) Comparator
	rank(items []ranked, key SortKey)
}

// Vector is a column of fixed-width numbers.
type Vector[T Element] struct {
	Values []T
	arena  *Arena
}

// VectorOf returns a column over values, without copying.
func VectorOf[T Element](values ...T) *Vector[T] { return &Vector[T]{Values: values} }

// Values returns the elements of c, which must hold T.
func Values[T Element](c Column) []T { return Flatten(c).(*Vector[T]).Values }

// Len implements Column.
func (v *Vector[T]) Len() int { return len(v.Values) }

// Size implements Column.
func (v *Vector[T]) Size() int { return len(v.Bytes()) }

// Slice implements Column.
func (v *Vector[T]) Slice(from, to int) Column { return &Vector[T]{v.Values[from:to:to], v.arena} }

// Take implements Column.
func (v *Vector[T]) Take(rows []uint32) Column { return v.takeIn(v.arena, rows) }

func (v *Vector[T]) takeIn(a *Arena, rows []uint32) Flat { return VectorIn(a, take(a, v.Values, rows)) }

func (v *Vector[T]) home() *Arena { return v.arena }

func (v *Vector[T]) clone() Flat { return VectorOf(slices.Clone(v.Values)...) }

func (v *Vector[T]) repeat(a *Arena, n int) Flat {
	values := Make[T](a, n)
	lanes.Fill(values, v.Values[0])
	return VectorIn(a, values)
}

// Interleave returns the first row of each of some columns of one kind of number, then the second of each, and so on.
func Interleave(columns []Column) Flat {
	first := columns[0]
	if indexed, ok := first.(*Indexed); ok {
		first = indexed.Values
	}
	return first.(Numbers).interleave(ArenaOf(columns...), columns)
}

func (*Vector[T]) interleave(a *Arena, columns []Column) Flat {
	all := Make[T](a, len(columns)*columns[0].Len())
	for i, c := range columns {
		if value, ok := ConstantValue(c); ok {
			for at, x := i, Values[T](value)[0]; at < len(all); at += len(columns) {
				all[at] = x
			}
			continue
		}
		for row, x := range Values[T](c) {
			all[row*len(columns)+i] = x
		}
	}
	return VectorIn(a, all)
}

func (v *Vector[T]) compress(a *Arena, set []uint64, count int) Flat {
	return VectorIn(a, compress(a, v.Values, set, count))
}

// Append implements Flat.
func (v *Vector[T]) Append(src Column) { v.Values = appendDoubling(v.Values, Values[T](src)) }

// Truncate implements Flat.
func (v *Vector[T]) Truncate(n int) { v.Values = v.Values[:n] }

// Bytes implements Numbers.
func (v *Vector[T]) Bytes() []byte { return blob.Cast[byte](v.Values) }

// Extend implements Numbers.
func (v *Vector[T]) Extend(n int) []byte {
	v.Values = append(v.Values, make([]T, n)...)
	return blob.Cast[byte](v.Values[len(v.Values)-n:])
}

// View implements Numbers.
func (v *Vector[T]) View(raw []byte) Numbers { return v.viewIn(nil, raw) }

func (v *Vector[T]) viewIn(a *Arena, raw []byte) Numbers { return VectorIn(a, blob.Cast[T](raw)) }

func take[T Element](a *Arena, values []T, rows []uint32) []T {
	taken := Make[T](a, len(rows))[:len(rows)]
	for i, row := range rows {
		taken[i] = values[row]
	}
	return taken
}

func compress[T Element](a *Arena, values []T, set []uint64, count int) []T {
	kept := Make[T](a, count)
	switch unsafe.Sizeof(T(0)) {
	case 1:
		lanes.Compress(blob.Cast[uint8](kept), blob.Cast[uint8](values), set)
	case 2:
		lanes.Compress(blob.Cast[uint16](kept), blob.Cast[uint16](values), set)
	case 4:
		lanes.Compress(blob.Cast[uint32](kept), blob.Cast[uint32](values), set)
	default:
		lanes.Compress(blob.Cast[uint64](kept), blob.Cast[uint64](values), set)
	}
	return kept
}

// appendDoubling is append with less copying: Go grows a large slice by only a quarter at a time.
func appendDoubling[T any](s, more []T) []T {
	if len(s)+len(more) > cap(s) {
		s = slices.Grow(s, max(len(s), len(more)))
	}
	return append(s, more...)
}
