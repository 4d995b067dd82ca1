package column

import (
	"bytes"
	"cmp"
	"slices"

	"searchd/internal/bf16"
)

// SortKey is a direction of sorting. NaN and NULL lie outside the order: after every value, NULL
// last, or with NullsFirst before them, NULL first.
type SortKey struct {
	Descending bool
	NullsFirst bool
}

func (k SortKey) direct(order int) int {
	if k.Descending {
		return -order
	}
	return order
}

// placeMissing orders two rows of which at least one is NaN or NULL.
func (k SortKey) placeMissing(aMissing, bMissing bool) int {
	switch aMissing {
	case bMissing:
		return 0
	case k.NullsFirst:
		return -1
	}
	return 1
}

// Comparator orders row i of one column against row j of another.
type Comparator func(i, j int) int

// Compare returns the comparator of two columns of one type.
func Compare(left, right Column, key SortKey) Comparator {
	if a, b := picked(left), picked(right); a.Values != nil && b.Values != nil && (a.Indexes != nil || b.Indexes != nil) {
		return func(i, j int) int { return key.direct(bytes.Compare(a.at(i), b.at(j))) }
	}
	b := Flatten(right)
	switch a := Flatten(left).(type) {
	case Numbers:
		return a.comparator(b, key)
	case *Strings:
		b := b.(*Strings)
		return func(i, j int) int { return key.direct(bytes.Compare(a.At(i), b.At(j))) }
	case *Array:
		return compareArrays(a, b.(*Array), key)
	case *Nullable:
		b := b.(*Nullable)
		values := Compare(a.Values, b.Values, key)
		return func(i, j int) int {
			if a.Nulls[i]|b.Nulls[j] != 0 {
				return key.placeMissing(a.Nulls[i] != 0, b.Nulls[j] != 0)
			}
			return values(i, j)
		}
	default:
		fields := a.(*Tuple).Fields
		return CompareAll(fields, b.(*Tuple).Fields, slices.Repeat([]SortKey{key}, len(fields)))
	}
}

// pickedStrings is strings that are too costly to flatten just to compare them. Without indexes they are flat.
type pickedStrings struct {
	Values  *Strings // nil if the column is something else
	Indexes []uint32
}

func picked(c Column) pickedStrings {
	switch c := c.(type) {
	case *Strings:
		return pickedStrings{Values: c}
	case *Indexed:
		if values, ok := c.Values.(*Strings); ok && c.Indexes != nil {
			return pickedStrings{values, c.Indexes}
		}
	}
	return pickedStrings{}
}

func (p pickedStrings) at(row int) []byte {
	if p.Indexes != nil {
		row = int(p.Indexes[row])
	}
	return p.Values.At(row)
}

// CompareAll returns the comparator of two lists of columns, the first of which weighs most.
func CompareAll[C Column](a, b []C, keys []SortKey) Comparator {
	each := make([]Comparator, len(keys))
	for k, key := range keys {
		each[k] = Compare(a[k], b[k], key)
	}
	if len(each) == 1 {
		return each[0]
	}
	return func(i, j int) int {
		for _, compare := range each {
			if order := compare(i, j); order != 0 {
				return order
			}
		}
		return 0
	}
}

func compareArrays(a, b *Array, key SortKey) Comparator {
	elems := Compare(a.Elems, b.Elems, key)
	return func(i, j int) int {
		n, m := a.Offsets.Length(i), b.Offsets.Length(j)
		for k := range min(n, m) {
			if order := elems(a.Offsets[i]+k, b.Offsets[j]+k); order != 0 {
				return order
			}
		}
		return key.direct(cmp.Compare(n, m))
	}
}

func (v *Vector[T]) comparator(other Column, key SortKey) Comparator {
	if halves, ok := any(v).(*Vector[bf16.Value]); ok {
		a, b := halves.Values, Values[bf16.Value](other)
		return func(i, j int) int { return compareNumbers(a[i].Float32(), b[j].Float32(), key) }
	}
	a, b := v.Values, Values[T](other)
	return func(i, j int) int { return compareNumbers(a[i], b[j], key) }
}

func compareNumbers[T Element](a, b T, key SortKey) int {
	switch {
	case a < b:
		return key.direct(-1)
	case a > b:
		return key.direct(1)
	case a == b:
		return 0
	}
	return key.placeMissing(isNaN(a), isNaN(b))
}

func isNaN[T Element](x T) bool { return x != x }
