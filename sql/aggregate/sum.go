package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/blob"
	"searchd/internal/lanes"
)

var sums = []*Function{
	{
		Name: "sum", AnyCase: true, minArgs: 1, maxArgs: 1,
		Doc:     "sum(x) adds numbers up in 64 bits or more, and decimals in 128 or more. Integers wrap around.",
		Example: example("sum(number), sum(toDecimal32(number, 2) / 4)", 4, "6\t1.5"),
		bind:    bindSum,
	},
	{
		Name: "sumWithOverflow", minArgs: 1, maxArgs: 1,
		Doc:     "sumWithOverflow(x) is the sum in the type of x, which may wrap around.",
		Example: example("sumWithOverflow(toUInt8(100))", 3, "44"),
		bind:    bindSumWithOverflow,
	},
	{
		Name: "sumKahan", minArgs: 1, maxArgs: 1,
		Doc:     "sumKahan(x) is a sum that makes up for the rounding of floats.",
		Example: example("sumKahan(0.1)", 10, "1"),
		bind: func(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
			if args[0].IsDecimal() {
				return bindSum(nil, args)
			}
			return types.Float64, after(func(b Batch) (Batch, error) {
				b.Args = blockOf(column.VectorOf(unscaled(b.Args.Columns[0], args[0])...))
				return b, nil
			}, compensatedSum.newStates), wantSummable(args[0])
		},
	},
}

// sumType returns the type in which values of t are added up.
func sumType(t *types.Type) *types.Type {
	switch {
	case t.IsDecimal():
		return types.DecimalOfWidth(max(16, t.Bytes()), t.Scale)
	case t.IsWideInteger():
		return t
	case t.IsUnsigned():
		return types.UInt64
	case t.IsFloat():
		return types.Float64
	}
	return types.Int64
}

func wantSummable(t *types.Type) error {
	if t.IsEnum() {
		return nil
	}
	return wantNumbers(t)
}

func bindSum(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	sum, err := sumType(args[0]), wantSummable(args[0])
	switch sum.Kind {
	case types.KindUInt64:
		return sum, sumRules[uint64]().newStates, err
	case types.KindInt64:
		return sum, sumRules[int64]().newStates, err
	case types.KindFloat64:
		return sum, sumRules[float64]().newStates, err
	}
	return sum, then(wideMeans(args[0], sum), func(pairs column.Flat) (column.Flat, error) {
		return pairs.(*column.Tuple).Fields[0], nil
	}), err
}

func bindSumWithOverflow(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	t := args[0]
	if t.IsEnum() {
		t = t.Underlying()
	}
	sum, newStates, err := bindSum(nil, args)
	return t, then(newStates, func(sums column.Flat) (column.Flat, error) {
		if t.IsFloat() {
			return narrow(sums.(*column.Vector[float64]), t), nil
		}
		return wide.Store(wide.Load(sums, sum), t), nil
	}), err
}

// hasFewGroups reports whether a batch is best added up by itself first.
func hasFewGroups(b Batch) bool { return b.GroupCount <= lanes.FewGroups && b.Args.Rows >= 256 }

// totalsOf adds up integers by group.
func totalsOf(values []uint64, b Batch) []lanes.Total {
	if b.GroupCount == 1 {
		return []lanes.Total{{Sum: lanes.Sum(values), Count: uint64(len(values))}}
	}
	totals := make([]lanes.Total, b.GroupCount)
	lanes.SumGroups(totals, values, b.Groups)
	return totals
}

func isInteger[T column.Number]() bool { return T(1)/2 == 0 }

func sumRules[T column.Number]() cellRules[T] {
	return cellRules[T]{
		add: func(sums []T, b Batch) {
			values := convert.Numbers[T](b.Args.Columns[0])
			if isInteger[T]() && hasFewGroups(b) {
				for group, t := range totalsOf(blob.Cast[uint64](values), b) {
					sums[group] += T(t.Sum)
				}
				return
			}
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

// compensated is a sum, and by how much rounding has made it too large.
type compensated struct{ sum, excess float64 }

func (c *compensated) add(x float64) {
	x -= c.excess
	sum := c.sum + x
	c.sum, c.excess = sum, sum-c.sum-x
}

var compensatedSum = cellRules[compensated]{
	add: func(sums []compensated, b Batch) {
		for row, x := range convert.Numbers[float64](b.Args.Columns[0]) {
			sums[b.Groups[row]].add(x)
		}
	},
	merge: func(into *compensated, from compensated) {
		into.excess += from.excess
		into.add(from.sum)
	},
	result: eachCell(func(c compensated) float64 { return c.sum }),
}
