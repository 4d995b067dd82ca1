package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

var collections = []*Function{
	{
		Name: "groupArray", Aliases: []string{"array_agg"}, minArgs: 1, maxArgs: 1, maxParams: 1,
		Doc:     "groupArray(x) is an array of the values, in the order of the input. groupArray(n)(x) keeps the first n.",
		Example: function.Example{SQL: "SELECT groupArray(number) FROM numbers(3)", Want: "[0,1,2]"},
		bind:    bindGroupArray,
	},
	{
		Name: "groupUniqArray", minArgs: 1, maxArgs: 1, maxParams: 1, distinct: true,
		Doc:     "groupUniqArray(x) is an array of the distinct values. groupUniqArray(n)(x) keeps n of them.",
		Example: function.Example{SQL: "SELECT groupUniqArray(number % 2) FROM numbers(5)", Want: "[0,1]"},
		bind:    bindGroupArray,
	},
}

func bindGroupArray(params parameters, args []*types.Type) (*types.Type, func() States, error) {
	limit, err := params.count(0, 0)
	return types.Array(args[0]), collecting(args, limit, func(all grouped) (column.Flat, error) { return all.array(0), nil }), err
}
