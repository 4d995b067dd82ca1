package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

var sums = []*Function{
	{
		Name: "count", AnyCase: true, maxArgs: 1, neverNull: true,
		Doc:     "count() is the number of rows, and count(x) of those where x is not NULL.",
		Example: function.Example{SQL: "SELECT count() FROM numbers(4)", Want: "4"},
		bind:    bindCount,
	},
	{
		Name: "uniq", minArgs: 1, maxArgs: function.Variadic, neverNull: true, distinct: true,
		Doc:     "uniq(x, ...) is the number of distinct values. It is exact, like uniqExact.",
		Example: function.Example{SQL: "SELECT uniq(number % 3) FROM numbers(10)", Want: "3"},
		bind:    bindCount,
	},
	{
		Name: "uniqExact", minArgs: 1, maxArgs: function.Variadic, neverNull: true, distinct: true,
		Doc:     "uniqExact(x, ...) is the number of distinct values.",
		Example: function.Example{SQL: "SELECT uniqExact(number % 2, number % 3) FROM numbers(10)", Want: "6"},
		bind:    bindCount,
	},
	{
		Name: "sum", AnyCase: true, minArgs: 1, maxArgs: 1,
		Doc:     "sum(x) adds numbers up in 64 bits. Integers wrap around.",
		Example: function.Example{SQL: "SELECT sum(number) FROM numbers(4)", Want: "6"},
		bind: func(_ function.Arg, args []*types.Type) (*types.Type, func() States, error) {
			switch t := args[0]; {
			case t.IsUnsigned():
				return types.UInt64, sumRules[uint64]().newStates, nil
			case t.IsInteger():
				return types.Int64, sumRules[int64]().newStates, nil
			}
			return types.Float64, sumRules[float64]().newStates, wantNumber(args[0])
		},
	},
	{
		Name: "avg", AnyCase: true, minArgs: 1, maxArgs: 1,
		Doc:     "avg(x) is sum(x) / count(x), which is nan for no rows.",
		Example: function.Example{SQL: "SELECT avg(number) FROM numbers(4)", Want: "1.5"},
		bind: func(_ function.Arg, args []*types.Type) (*types.Type, func() States, error) {
			switch t := args[0]; {
			case t.IsUnsigned():
				return types.Float64, meanRules[uint64]().newStates, nil
			case t.IsInteger():
				return types.Float64, meanRules[int64]().newStates, nil
			case t.IsTemporal():
				return nil, nil, errcode.NotImplemented.Errorf("the average of %s is not supported", t)
			}
			return types.Float64, meanRules[float64]().newStates, wantNumber(args[0])
		},
	},
}

func bindCount(function.Arg, []*types.Type) (*types.Type, func() States, error) {
	rules := sumRules[uint64]()
	rules.add = func(counts []uint64, b Batch) {
		if b.GroupCount == 1 {
			counts[0] += uint64(b.Args.Rows)
			return
		}
		for _, group := range b.Groups {
			counts[group]++
		}
	}
	return types.UInt64, rules.newStates, nil
}

func sumRules[T column.Number]() cellRules[T] {
	return cellRules[T]{
		add: func(sums []T, b Batch) {
			values := convert.Numbers[T](b.Args.Columns[0])
			if b.GroupCount == 1 {
				sums[0] += total(values)
				return
			}
			for row, group := range b.Groups[:len(values)] {
				sums[group] += values[row]
			}
		},
		merge:  func(into *T, from T) { *into += from },
		result: func(sums []T) column.Flat { return column.VectorOf(sums...) },
	}
}

// total keeps four sums, so that an addition need not wait for the one before. A short list is
// added from left to right, as a person would check it.
func total[T column.Number](values []T) T {
	const short = 16
	var a, b, c, d T
	for ; len(values) >= short; values = values[4:] {
		a, b, c, d = a+values[0], b+values[1], c+values[2], d+values[3]
	}
	sum := a + b + c + d
	for _, value := range values {
		sum += value
	}
	return sum
}

type mean[T column.Number] struct {
	sum   T
	count int
}

func meanRules[T column.Number]() cellRules[mean[T]] {
	merge := func(into *mean[T], from mean[T]) { into.sum, into.count = into.sum+from.sum, into.count+from.count }
	return cellRules[mean[T]]{
		add: func(means []mean[T], b Batch) {
			values := convert.Numbers[T](b.Args.Columns[0])
			if b.GroupCount == 1 {
				merge(&means[0], mean[T]{total(values), len(values)})
				return
			}
			for row, group := range b.Groups[:len(values)] {
				m := &means[group]
				m.sum += values[row]
				m.count++
			}
		},
		merge:  merge,
		result: eachCell(func(m mean[T]) float64 { return float64(m.sum) / float64(m.count) }),
	}
}
