package eval

import (
	"searchd/engine/column"
	"searchd/internal/bf16"
)

// Truth returns a byte for each row of a numeric column, which is 0 where the value is zero or
// NULL. It may share the column's memory.
func Truth(c column.Column) []uint8 {
	switch c := column.Flatten(c).(type) {
	case *column.Vector[uint8]:
		return c.Values
	case *column.Nullable:
		truth := make([]uint8, c.Len())
		for row, holds := range Truth(c.Values) {
			truth[row] = holds & (c.Nulls[row] - 1)
		}
		return truth
	default:
		return wideTruth(c)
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

func wideTruth(c column.Flat) []uint8 {
	switch c := c.(type) {
	case *column.Vector[uint16]:
		return nonzero(c.Values)
	case *column.Vector[uint32]:
		return nonzero(c.Values)
	case *column.Vector[uint64]:
		return nonzero(c.Values)
	case *column.Vector[int8]:
		return nonzero(c.Values)
	case *column.Vector[int16]:
		return nonzero(c.Values)
	case *column.Vector[int32]:
		return nonzero(c.Values)
	case *column.Vector[int64]:
		return nonzero(c.Values)
	case *column.Vector[float32]:
		return nonzero(c.Values)
	case *column.Vector[float64]:
		return nonzero(c.Values)
	}
	truth := make([]uint8, c.Len())
	for row, half := range column.Values[bf16.Value](c) {
		truth[row] = bit(half.Float32() != 0)
	}
	return truth
}

func nonzero[T column.Number](values []T) []uint8 {
	truth := make([]uint8, len(values))
	for row, value := range values {
		truth[row] = bit(value != 0)
	}
	return truth
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
