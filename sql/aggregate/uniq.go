package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

var uniques = []*Function{
	unique("uniq", 0), unique("uniqExact", 0), unique("uniqCombined", 1), unique("uniqCombined64", 1),
	unique("uniqHLL12", 0), unique("uniqTheta", 0), unique("groupBitmap", 0),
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

// unique declares a count of distinct values. A parameter is the precision of an estimate, which is not needed.
func unique(name string, maxParams int) *Function {
	return &Function{
		Name: name, minArgs: 1, maxArgs: function.Variadic, maxParams: maxParams, NeverNull: true, distinct: true,
		Doc:     name + "(x, ...) is the number of distinct values. It is exact, and keeps them all.",
		Example: example(name+"(number % 3)", 10, "3"),
		bind:    bindCount,
	}
}
