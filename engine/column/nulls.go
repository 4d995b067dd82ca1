package column

import (
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/internal/lanes"
)

// SplitNulls returns the values inside a Nullable column and its NULL flags, one per row. The flags
// are nil if c is not Nullable, or is a constant other than NULL. An Indexed column stays so.
func SplitNulls(c Column) (values Column, nulls []uint8) {
	switch c := c.(type) {
	case *Nullable:
		return c.Values, c.Nulls
	case *Indexed:
		inner, ok := c.Values.(*Nullable)
		if !ok {
			break
		}
		if c.Indexes != nil || inner.Nulls[0] != 0 {
			nulls = Values[uint8](c.WithValues(VectorOf(inner.Nulls...)))
		}
		return c.WithValues(inner.Values), nulls
	}
	return c, nil
}

// WithNulls returns c as a Nullable column that is also NULL where nulls, which may be nil, has a 1.
func WithNulls(c Column, nulls []uint8) *Nullable {
	values, own := SplitNulls(c)
	if nulls = EitherNull(own, nulls); nulls == nil {
		nulls = make([]uint8, c.Len())
	}
	return &Nullable{nulls, Flatten(values)}
}

// EitherNull returns the union of two lists of NULL flags, either of which may be nil.
func EitherNull(a, b []uint8) []uint8 {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	either := make([]uint8, len(a))
	for i := range either {
		either[i] = a[i] | b[i]
	}
	return either
}

// RowsWith returns the rows whose flag has the given value.
func RowsWith(flags []uint8, value uint8) []uint32 {
	matches, set := make([]uint8, len(flags)), bitmap.New(len(flags))
	lanes.Within(matches, flags, value, value, 1)
	lanes.NonZero(set, matches)
	return RowsOf(nil, set)
}

// rowNumbers serves sets of up to a block's rows.
var rowNumbers = func() (rows [1 << 14]uint32) {
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}()

// RowsOf lists the rows of a set.
func RowsOf(a *Arena, set bitmap.Bitmap) []uint32 {
	rows := Make[uint32](a, set.Count())
	if len(rows) <= len(set) || 64*len(set) > len(rowNumbers) {
		return set.AppendRows(rows[:0], 0, 64*len(set))
	}
	lanes.Compress(rows, rowNumbers[:], set)
	return rows
}

// Spread undoes Take: it returns count rows, of which the given ones are those of c and the rest
// are t's default.
func Spread(c Column, t *types.Type, rows []uint32, count int) Flat {
	values := New(t)
	AppendDefaults(values, t, 1)
	values.Append(c)
	sources := make([]uint32, count)
	for i, row := range rows {
		sources[row] = uint32(i + 1)
	}
	return values.Take(sources).(Flat)
}
