package aggregate

import (
	"fmt"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

var uniques = []*Function{
	estimate("uniq", 0, mostExact), estimate("uniqCombined", 1, fewExact), estimate("uniqCombined64", 1, fewExact),
	estimate("uniqHLL12", 0, fewExact), estimate("uniqTheta", 0, fewExact), unique("uniqExact"), unique("groupBitmap"),
	{
		Name: "uniqUpTo", minArgs: 1, maxArgs: function.Variadic, maxParams: 1, NeverNull: true, distinct: true,
		Doc:     "uniqUpTo(n)(x, ...) is the number of distinct values, or n + 1 if there are more than n, which is 5 unless given.",
		Example: example("uniqUpTo(2)(number)", 10, "3"),
		bind: func(params parameters, _ []*types.Type) (*types.Type, func() States, error) {
			limit, err := params.number(0, 5)
			return types.UInt64, then(counting.newStates, func(counts column.Flat) (column.Flat, error) {
				return eachCell(func(n uint64) uint64 { return uint64(min(float64(n), max(limit, 0)+1)) })(column.Values[uint64](counts)), nil
			}), err
		},
	},
}

// fewExact is the most hashes whose set is no larger than a HyperLogLog.
const fewExact = registers / 16

// estimate declares a count that is exact up to a limit. A parameter asks for a precision, which is fixed.
func estimate(name string, maxParams, limit int) *Function {
	return &Function{
		Name: name, minArgs: 1, maxArgs: function.Variadic, maxParams: maxParams, NeverNull: true,
		Doc:     fmt.Sprintf("%s(x, ...) is the number of distinct values. Above %d it is an estimate, with a standard error of 0.4%%.", name, limit),
		Example: example(name+"(number % 3)", 10, "3"),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			return types.UInt64, skippingDynamicNulls(args, estimatingDistinct(args, limit)), nil
		},
	}
}

func unique(name string) *Function {
	return &Function{
		Name: name, minArgs: 1, maxArgs: function.Variadic, NeverNull: true, distinct: true,
		Doc:     name + "(x, ...) is the number of distinct values. It is exact, and keeps them all.",
		Example: example(name+"(number % 3)", 10, "3"),
		bind:    bindCount,
	}
}
