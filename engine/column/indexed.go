package column

// Indexed is a column whose row i is Values[Indexes[i]]. Values may repeat or go unused. A constant
// has one value and no Indexes.
type Indexed struct {
	Values  Flat
	Indexes []uint32
	rows    int
	arena   *Arena
}

// Constant returns a one-row column repeated.
func Constant(value Column, rows int) *Indexed { return &Indexed{Values: Flatten(value), rows: rows} }

// Pick returns the same rows as c.Take(rows), without copying values. It keeps rows.
func Pick(c Column, rows []uint32) Column {
	if indexed, ok := c.(*Indexed); ok {
		return indexed.Take(rows)
	}
	return PickIn(ArenaOf(c), c.(Flat), rows)
}

// ConstantValue returns the one row that c repeats, if it is a constant.
func ConstantValue(c Column) (Flat, bool) {
	if indexed, ok := c.(*Indexed); ok && indexed.Indexes == nil {
		return indexed.Values, true
	}
	return nil, false
}

// Flatten returns c with every row spelled out: c itself unless it is Indexed.
func Flatten(c Column) Flat {
	indexed, ok := c.(*Indexed)
	switch {
	case !ok:
		return c.(Flat)
	case indexed.Indexes == nil && indexed.rows == 1:
		return indexed.Values
	}
	return indexed.flattenIn(indexed.arena)
}

func (x *Indexed) flattenIn(a *Arena) Flat {
	if x.Indexes != nil {
		return TakeIn(a, x.Values, x.Indexes).(Flat)
	}
	if numbers, ok := x.Values.(Numbers); ok && x.rows > 0 {
		return numbers.repeat(a, x.rows)
	}
	return TakeIn(a, x.Values, make([]uint32, x.rows)).(Flat)
}

// WithValues returns the same pattern of rows over other values, such as a function's results.
func (x *Indexed) WithValues(values Column) *Indexed {
	return &Indexed{Flatten(values), x.Indexes, x.rows, x.arena}
}

// Len implements Column.
func (x *Indexed) Len() int { return x.rows }

// Size implements Column.
func (x *Indexed) Size() int { return x.Values.Size() + 4*len(x.Indexes) }

// Slice implements Column.
func (x *Indexed) Slice(from, to int) Column {
	if x.Indexes == nil {
		return Constant(x.Values, to-from)
	}
	return &Indexed{x.Values, x.Indexes[from:to:to], to - from, x.arena}
}

// Take implements Column. The values stay shared.
func (x *Indexed) Take(rows []uint32) Column {
	if x.Indexes == nil {
		return Constant(x.Values, len(rows))
	}
	return PickIn(x.arena, x.Values, take(x.arena, x.Indexes, rows))
}
