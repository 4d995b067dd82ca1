package aggregate

import (
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/blob"
	"searchd/internal/lists"
)

var averages = []*Function{
	{
		Name: "sumCount", minArgs: 1, maxArgs: 1, NeverNull: true,
		Doc:     "sumCount(x) is the tuple of sum(x) and count(x).",
		Example: example("sumCount(number)", 4, "(6,4)"),
		bind:    bindSumCount,
	},
	{
		Name: "avg", AnyCase: true, minArgs: 1, maxArgs: 1,
		Doc:     "avg(x) is sum(x) / count(x), which is nan for no rows. The average of dates or times is one too.",
		Example: example("avg(number), avg(toDate('2024-01-01') + number)", 3, "1\t2024-01-02"),
		bind:    bindAverage,
	},
}

// sumAndCount returns the type of the sum of t, and states whose result is the tuple of sum and count.
func sumAndCount(t *types.Type) (*types.Type, func() States) {
	sum := sumType(t)
	if t.Kind == types.KindDateTime64 {
		sum = types.AnyInteger(true, 16)
	}
	switch sum.Kind {
	case types.KindUInt64:
		return sum, meanRules[uint64]().newStates
	case types.KindInt64:
		return sum, meanRules[int64]().newStates
	case types.KindFloat64:
		return sum, meanRules[float64]().newStates
	}
	return sum, wideMeans(t, sum)
}

func bindSumCount(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	sum, newStates := sumAndCount(args[0])
	return tupleOf(sum, types.UInt64), newStates, wantSummable(args[0])
}

func bindAverage(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	t, result, err := args[0], types.Float64, wantSummable(args[0])
	if t.IsTemporal() {
		result, err = t, nil
	}
	sum, newStates := sumAndCount(t)
	return result, then(newStates, func(pairs column.Flat) (column.Flat, error) {
		fields := pairs.(*column.Tuple).Fields
		means := slices.Clone(convert.Floats(fields[0], sum))
		for group, count := range column.Values[uint64](fields[1]) {
			if means[group] /= float64(count); t.IsTemporal() {
				means[group] = math.RoundToEven(means[group])
			}
		}
		return narrow(column.VectorOf(means...), result), nil
	}), err
}

type mean[T column.Number] struct {
	sum   T
	count uint64
}

func meanRules[T column.Number]() cellRules[mean[T]] {
	merge := func(into *mean[T], from mean[T]) { into.sum, into.count = into.sum+from.sum, into.count+from.count }
	return cellRules[mean[T]]{
		add: func(means []mean[T], b Batch) {
			values := convert.Numbers[T](b.Args.Columns[0])
			if isInteger[T]() && hasFewGroups(b) {
				for group, t := range totalsOf(blob.Cast[uint64](values), b) {
					merge(&means[group], mean[T]{T(t.Sum), t.Count})
				}
				return
			}
			if b.GroupCount == 1 {
				merge(&means[0], mean[T]{total(values), uint64(len(values))})
				return
			}
			for row, group := range b.Groups[:len(values)] {
				m := &means[group]
				m.sum += values[row]
				m.count++
			}
		},
		merge: merge,
		result: func(means []mean[T]) column.Flat {
			return &column.Tuple{Fields: []column.Flat{
				eachCell(func(m mean[T]) T { return m.sum })(means), eachCell(func(m mean[T]) uint64 { return m.count })(means),
			}}
		},
	}
}

type wideMean struct {
	sum   wide.Int
	count uint64
}

func (m *wideMean) merge(other wideMean) {
	m.sum.Add(&m.sum, &other.sum)
	m.count += other.count
}

// wideMeans returns states whose result is the tuple of sum and count, where the sum has 128 bits or more.
func wideMeans(t, sum *types.Type) func() States {
	if t.Width() > 0 {
		return longMeanRules.newStates
	}
	return wideMeanRules(t, sum).newStates
}

func wideMeanRules(t, sum *types.Type) cellRules[wideMean] {
	return cellRules[wideMean]{
		add: func(means []wideMean, b Batch) {
			for row, x := range wide.Load(b.Args.Columns[0], t) {
				means[b.Groups[row]].merge(wideMean{x, 1})
			}
		},
		merge: (*wideMean).merge,
		result: func(means []wideMean) column.Flat {
			return &column.Tuple{Fields: []column.Flat{
				wide.Store(lists.Map(means, func(m wideMean) wide.Int { return m.sum }), sum),
				eachCell(func(m wideMean) uint64 { return m.count })(means),
			}}
		},
	}
}
