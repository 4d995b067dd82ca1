package column

import (
	"slices"

	"searchd/engine/types"
)

// FlatSize estimates the bytes that Flatten(c) holds, from the average size of a value.
func FlatSize(c Column) int {
	indexed, ok := c.(*Indexed)
	if !ok {
		return c.Size()
	}
	return indexed.Values.Size() / max(indexed.Values.Len(), 1) * indexed.rows
}

// FlatSize estimates the bytes that b holds once its columns are flattened.
func (b Block) FlatSize() (n int) {
	for _, c := range b.Columns {
		n += FlatSize(c)
	}
	return n
}

// Concat returns the rows of pieces, which hold t, end to end. A lone piece is not copied.
func Concat(t *types.Type, pieces []Column) Flat {
	if len(pieces) == 1 {
		return Flatten(pieces[0])
	}
	flat := make([]Flat, len(pieces))
	for i, piece := range pieces {
		flat[i] = Flatten(piece)
	}
	whole := New(t)
	reserve(whole, flat)
	for _, piece := range flat {
		whole.Append(piece)
	}
	return whole
}

// reserve makes room in c for all of pieces.
func reserve(c Flat, pieces []Flat) {
	rows, bytes := 0, 0
	for _, piece := range pieces {
		rows, bytes = rows+piece.Len(), bytes+piece.Size()
	}
	switch c := c.(type) {
	case Numbers:
		c.Extend(rows)
		c.Truncate(0)
	case *Strings:
		c.Offsets, c.Data = slices.Grow(c.Offsets, rows), slices.Grow(c.Data, bytes-8*rows)
	case *Array:
		c.Offsets = slices.Grow(c.Offsets, rows)
		reserve(c.Elems, mapEach(pieces, func(piece Flat) Column { return piece.(*Array).Elems }))
	case *Nullable:
		c.Nulls = slices.Grow(c.Nulls, rows)
		reserve(c.Values, mapEach(pieces, func(piece Flat) Column { return piece.(*Nullable).Values }))
	case *Tuple:
		for i, field := range c.Fields {
			reserve(field, mapEach(pieces, func(piece Flat) Column { return piece.(*Tuple).Fields[i] }))
		}
	}
}
