package builtin

import (
	"math"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

// bindDecimalToFloat compares a Decimal of up to 64 bits with a constant float, as floats. Converting
// keeps the order, so it finds once which units become that float, and never converts the column.
func (r relation) bindDecimalToFloat(t *types.Type, constant float64) (*types.Type, function.Eval, error) {
	const limit = math.MaxInt64 / 2
	first := func(reached func(float64) bool) int64 {
		low, high := int64(-limit), int64(limit)
		for low < high {
			if middle := (low + high) >> 1; reached(convert.Floats(column.VectorOf(middle), types.DecimalOfWidth(8, t.Scale))[0]) {
				high = middle
			} else {
				low = middle + 1
			}
		}
		return low
	}
	low, high := first(func(x float64) bool { return x >= constant }), first(func(x float64) bool { return x > constant })-1
	return types.UInt8, func(in []column.Column, _ int) (column.Column, error) {
		return compareToRange(r, column.ArenaOf(in...), convert.Numbers[int64](in[0]), low, high), nil
	}, nil
}

// isModestFloat reports whether an argument is a constant float that the units of t reach with room to spare.
func isModestFloat(arg function.Arg, t *types.Type) bool {
	return arg.Const != nil && arg.Type.IsFloat() && math.Abs(convert.Numbers[float64](arg.Const)[0])*math.Pow10(t.Scale) < 1<<60
}
