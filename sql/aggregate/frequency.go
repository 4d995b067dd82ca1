package aggregate

import (
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/function"
)

var frequencies = []*Function{
	{
		Name: "topK", minArgs: 1, maxArgs: 1, maxParams: 3,
		Doc: "topK(n)(x) is an array of the n most frequent values, or 10. It is exact up to 1024 distinct values, or 3n, or reserve. " +
			"topK(n, reserve, 'counts')(x) gives tuples of item, count and error.",
		Example: example("topK(2)(least(number, 2))", 5, "[2,0]"),
		bind:    bindTop(false),
	},
	{
		Name: "topKWeighted", minArgs: 2, maxArgs: 2, maxParams: 3,
		Doc:     "topKWeighted(n)(x, weight) is topK, where each value counts as often as its weight says.",
		Example: example("topKWeighted(2)(number, number)", 5, "[4,3]"),
		bind:    bindTop(false),
	},
	{
		Name: "approx_top_k", Aliases: []string{"approx_top_count"}, AnyCase: true, minArgs: 1, maxArgs: 1, maxParams: 2,
		Doc:     "approx_top_k(n)(x) is topK as tuples of item, count and error.",
		Example: example("approx_top_k(1)(least(number, 2))", 5, "[(2,3,0)]"),
		bind:    bindTop(true),
	},
	{
		Name: "approx_top_sum", AnyCase: true, minArgs: 2, maxArgs: 2, maxParams: 2,
		Doc:     "approx_top_sum(n)(x, weight) is topKWeighted as tuples of item, count and error.",
		Example: example("approx_top_sum(1)(number % 2, number)", 5, "[(0,6,0)]"),
		bind:    bindTop(true),
	},
	{
		Name: "anyHeavy", minArgs: 1, maxArgs: 1,
		Doc:     "anyHeavy(x) is the most frequent value.",
		Example: example("anyHeavy(least(number, 2))", 5, "2"),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			return args[0], byKey(args[0], counting.newStates, func(all grouped) (column.Flat, error) {
				return reduce(newChoice(args[0], types.UInt64, choiceRule{greatest: true})(), all.batch(all.args...))
			}), nil
		},
	},
	{
		Name: "singleValueOrNull", minArgs: 1, maxArgs: 1,
		Doc:     "singleValueOrNull(x) is the value if there is only one distinct value, and otherwise NULL.",
		Example: example("singleValueOrNull(7), singleValueOrNull(number)", 2, "7\t\\N"),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			result, only := orNull(args[0], newChoice(args[0], nil, choiceRule{}))
			return result, onceEach(args, collecting(args, 2, func(all grouped) (column.Flat, error) {
				all = all.filter(func(_, from, to int) bool { return to-from == 1 })
				return reduce(only(), all.batch(all.args...))
			})), want("of a type that can be Nullable", (*types.Type).CanBeNullable, args...)
		},
	},
	{
		Name: "entropy", minArgs: 1, maxArgs: function.Variadic,
		Doc:     "entropy(x, ...) is the Shannon entropy of the values, in bits.",
		Example: example("entropy(number)", 4, "2"),
		bind:    bindEntropy,
	},
}

func bindTop(alwaysCounts bool) binding {
	return func(params parameters, args []*types.Type) (*types.Type, func() States, error) {
		n, err := params.count(0, 10)
		if err != nil {
			return nil, nil, err
		}
		mode, err := params.text(2)
		if err != nil || mode != "" && mode != "counts" {
			return nil, nil, errcode.BadArguments.Errorf("the third parameter can only be 'counts'")
		}
		reserve, err := params.count(1, 0)
		if err != nil {
			return nil, nil, err
		}
		item, withCounts := args[0], alwaysCounts || mode != ""
		if withCounts {
			item = types.Tuple(types.Field{Name: "item", Type: item}, types.Field{Name: "count", Type: types.UInt64}, types.Field{Name: "error", Type: types.UInt64})
		}
		return types.Array(item), mostFrequent(args[0], max(3*n, reserve), func(all grouped) (column.Flat, error) {
			if all = all.first(n); withCounts {
				all.args[0] = &column.Tuple{Fields: slices.Clone(all.args)}
			}
			return all.array(0), nil
		}), want("an integer", (*types.Type).IsInteger, args[1:]...)
	}
}

func bindEntropy(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	asTuple := func(b Batch) (Batch, error) {
		b.Args = blockOf(&column.Tuple{Fields: lists.Map(b.Args.Columns, column.Flatten)})
		return b, nil
	}
	return types.Float64, after(asTuple, byKey(tupleOf(args...), counting.newStates, func(all grouped) (column.Flat, error) {
		counts := convert.Numbers[float64](all.args[1])
		return perGroup(all, func(from, to int) (bits float64) {
			rows := total(counts[from:to])
			for _, count := range counts[from:to] {
				bits -= count / rows * math.Log2(count/rows)
			}
			return bits
		}), nil
	})), nil
}
