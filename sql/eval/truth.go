package eval

import (
	"bytes"

	"searchd/engine/column"
	"searchd/engine/convert"
)

// Truth returns a byte for each row of a numeric column, which is 0 where the value is zero or
// NULL. It may share the column's memory.
func Truth(c column.Column) []uint8 {
	if repeated, ok := c.(*column.Indexed); ok && repeated.Values.Len() < c.Len() {
		return column.Values[uint8](repeated.WithValues(column.VectorOf(Truth(repeated.Values)...)))
	}
	switch c := column.Flatten(c).(type) {
	case *column.Vector[uint8]:
		return c.Values
	case *column.Nullable:
		if bytes.IndexByte(c.Nulls, 1) < 0 {
			return Truth(c.Values)
		}
		truth := make([]uint8, c.Len())
		for row, holds := range Truth(c.Values) {
			truth[row] = holds & (c.Nulls[row] - 1)
		}
		return truth
	default:
		return convert.Truth(c)
	}
}

// falsehood marks the rows that are zero, and not NULL.
func falsehood(c column.Column) []uint8 {
	values, nulls := column.SplitNulls(c)
	marks := make([]uint8, c.Len())
	for row, holds := range Truth(values) {
		marks[row] = bit(holds == 0 && (nulls == nil || nulls[row] == 0))
	}
	return marks
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
