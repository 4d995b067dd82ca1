package builtin

import (
	"bytes"

	"searchd/engine/column"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

func (r relation) sameType(in []column.Column, rows int) (column.Column, error) {
	a, aMask := unpack(in[0])
	switch a.(type) {
	case *column.Vector[uint8]:
		return compareIntegers[uint8](r, in, rows), nil
	case *column.Vector[uint16]:
		return compareIntegers[uint16](r, in, rows), nil
	case *column.Vector[uint32]:
		return compareIntegers[uint32](r, in, rows), nil
	case *column.Vector[uint64]:
		return compareIntegers[uint64](r, in, rows), nil
	case *column.Vector[int8]:
		return compareIntegers[int8](r, in, rows), nil
	case *column.Vector[int16]:
		return compareIntegers[int16](r, in, rows), nil
	case *column.Vector[int32]:
		return compareIntegers[int32](r, in, rows), nil
	case *column.Vector[int64]:
		return compareIntegers[int64](r, in, rows), nil
	case *column.Vector[float32]:
		return compareNumbers[float32](r, in, rows), nil
	case *column.Vector[float64]:
		return compareNumbers[float64](r, in, rows), nil
	}
	b, bMask := unpack(in[1])
	compare := column.Compare(a, b, column.SortKey{})
	return eachRow(rows, func(row int) uint8 { return r.holds(compare(row&aMask, row&bMask)) }), nil
}

// compareIntegers turns a comparison with a constant into a test of a range.
func compareIntegers[T column.Integer](r relation, in []column.Column, rows int) column.Column {
	values, ok := in[0].(*column.Vector[T])
	constant, isConstant := column.ConstantValue(in[1])
	if !ok || !isConstant {
		return compareNumbers[T](r, in, rows)
	}
	value := column.Values[T](constant)[0]
	return compareToRange(r, column.ArenaOf(values), values.Values, value, value)
}

// compareToRange compares integers with something that those from low to high equal. There may be none.
func compareToRange[T column.Integer](r relation, arena *column.Arena, values []T, low, high T) column.Column {
	inside := flag(r&equal != 0)
	if inside == 0 {
		r = ^r
	}
	least, greatest := lanes.Limits[T]()
	if r&less != 0 {
		low = least
	}
	if r&greater != 0 {
		high = greatest
	}
	if low > high {
		return column.Constant(column.VectorOf(1-inside), len(values))
	}
	out := column.Make[uint8](arena, len(values))
	lanes.Within(out, values, low, high, inside)
	return column.VectorIn(arena, out)
}

func compareNumbers[T column.Number](r relation, in []column.Column, rows int) column.Column {
	a, b, out := numbersOf[T](in[0]), numbersOf[T](in[1]), column.Make[uint8](column.ArenaOf(in...), rows)
	if len(b.values) == 1 && len(a.values) == rows {
		compareWith(r, out, a.values, b.values[0])
		return column.VectorOf(out...)
	}
	if r&(less|greater) == greater {
		a, b, r = b, a, r.mirror()
	}
	switch r {
	case less:
		for i := range out {
			out[i] = flag(a.at(i) < b.at(i))
		}
	case less | equal:
		for i := range out {
			out[i] = flag(a.at(i) <= b.at(i))
		}
	default:
		flip := flag(r == unequal)
		for i := range out {
			out[i] = flag(a.at(i) == b.at(i)) ^ flip
		}
	}
	return column.VectorOf(out...)
}

// compareWith is the commonest filter, with loops that check no bounds.
func compareWith[T column.Number](r relation, out []uint8, values []T, constant T) {
	out = out[:len(values)]
	switch r {
	case less:
		for i, x := range values {
			out[i] = flag(x < constant)
		}
	case less | equal:
		for i, x := range values {
			out[i] = flag(x <= constant)
		}
	case greater:
		for i, x := range values {
			out[i] = flag(x > constant)
		}
	case greater | equal:
		for i, x := range values {
			out[i] = flag(x >= constant)
		}
	default:
		flip := flag(r == unequal)
		for i, x := range values {
			out[i] = flag(x == constant) ^ flip
		}
	}
}

// strings compares bytes. Beside a FixedString, trailing zeros are padding.
func (r relation) strings(padded bool) function.Eval {
	return func(in []column.Column, rows int) (column.Column, error) {
		a, b := textsOf(in[0]), textsOf(in[1])
		switch flip := flag(r == unequal); {
		case padded:
			return eachRow(rows, func(row int) uint8 { return r.holds(bytes.Compare(unpad(a.at(row)), unpad(b.at(row)))) }), nil
		case (r == equal || r == unequal) && b.mask == 0 && a.mask != 0:
			out, constant := column.Make[uint8](column.ArenaOf(in...), rows), b.at(0)
			for row := range out {
				if out[row] = flag(a.offsets.Length(row) == len(constant)) ^ flip; len(constant) > 0 && out[row] != flip {
					out[row] = flag(bytes.Equal(a.at(row), constant)) ^ flip
				}
			}
			return column.VectorOf(out...), nil
		case r == equal || r == unequal:
			return eachRow(rows, func(row int) uint8 { return flag(bytes.Equal(a.at(row), b.at(row))) ^ flip }), nil
		}
		return eachRow(rows, func(row int) uint8 { return r.holds(bytes.Compare(a.at(row), b.at(row))) }), nil
	}
}

func unpad(s []byte) []byte { return bytes.TrimRight(s, "\x00") }
