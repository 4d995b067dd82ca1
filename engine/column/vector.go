package column

import (
	"slices"

	"searchd/internal/bf16"
	"searchd/internal/blob"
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

	comparator(other Column, key SortKey) Comparator
	sort(rows []uint32, key SortKey)
}

// Vector is a column of fixed-width numbers.
type Vector[T Element] struct {
	Values []T
}

// VectorOf returns a column over values, without copying.
func VectorOf[T Element](values ...T) *Vector[T] { return &Vector[T]{values} }

// Values returns the elements of c, which must hold T.
func Values[T Element](c Column) []T { return Flatten(c).(*Vector[T]).Values }

// Len implements Column.
func (v *Vector[T]) Len() int { return len(v.Values) }

// Size implements Column.
func (v *Vector[T]) Size() int { return len(v.Bytes()) }

// Slice implements Column.
func (v *Vector[T]) Slice(from, to int) Column { return &Vector[T]{v.Values[from:to:to]} }

// Take implements Column.
func (v *Vector[T]) Take(rows []uint32) Column { return &Vector[T]{take(v.Values, rows)} }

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
func (v *Vector[T]) View(raw []byte) Numbers { return &Vector[T]{blob.Cast[T](raw)} }

func take[T any](values []T, rows []uint32) []T {
	taken := make([]T, len(rows))
	for i, row := range rows {
		taken[i] = values[row]
	}
	return taken
}

// appendDoubling is append with less copying: Go grows a large slice by only a quarter at a time.
func appendDoubling[T any](s, more []T) []T {
	if len(s)+len(more) > cap(s) {
		s = slices.Grow(s, max(len(s), len(more)))
	}
	return append(s, more...)
}
