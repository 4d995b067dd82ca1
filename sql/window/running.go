package window

import (
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/aggregate"
)

// running returns a way to compute a common aggregate in constant time per row, or nil.
func running(f *aggregate.Bound, args []*types.Type) Compute {
	name, conditional := strings.CutSuffix(f.Name, "If")
	if f.Distinct || slices.ContainsFunc(args, (*types.Type).IsDynamic) {
		return nil
	}
	switch name {
	case "count":
		return func(in Input) (column.Column, error) {
			return column.VectorOf(counts(in.spans(in.Frame), skippedRows(in, conditional))...), nil
		}
	case "min", "max", "argMin", "argMax":
		return extreme(f, conditional, name == "max" || name == "argMax", strings.HasPrefix(name, "arg"))
	case "sum", "avg":
		switch t := args[0].Plain().NotNull(); {
		case t.IsFloat():
			return summed[float64](f.Type, conditional, name == "avg")
		case t.IsInteger() && t.IsUnsigned():
			return summed[uint64](f.Type, conditional, name == "avg")
		case t.IsInteger():
			return summed[int64](f.Type, conditional, name == "avg")
		}
	}
	return nil
}

// skippedRows flags the rows that have a NULL or fail the condition.
func skippedRows(in Input, conditional bool) []uint8 {
	skipped := make([]uint8, in.rows())
	if conditional {
		condition, _ := column.SplitNulls(in.Args.Columns[len(in.Args.Columns)-1])
		for row, holds := range convert.Truth(condition) {
			skipped[row] = 1 - holds
		}
	}
	for _, arg := range in.Args.Columns {
		_, nulls := column.SplitNulls(arg)
		skipped = column.EitherNull(skipped, nulls)
	}
	return skipped
}

func counts(frames spans, skipped []uint8) []uint64 {
	before, counted := make([]uint32, len(skipped)+1), make([]uint64, len(skipped))
	for row, skip := range skipped {
		before[row+1] = before[row] + 1 - uint32(skip)
	}
	for row, from := range frames.from {
		counted[row] = uint64(before[frames.to[row]] - before[from])
	}
	return counted
}

func summed[T uint64 | int64 | float64](result *types.Type, conditional, mean bool) Compute {
	return func(in Input) (column.Column, error) {
		frames, skipped := in.spans(in.Frame), skippedRows(in, conditional)
		arg, _ := column.SplitNulls(in.Args.Columns[0])
		values := slices.Clone(convert.Numbers[T](arg))
		for _, row := range column.RowsWith(skipped, 1) {
			values[row] = 0
		}
		sums, counted := slide(frames, values, 0, func(a, b T) T { return a + b }), counts(frames, skipped)
		var results column.Column = column.VectorOf(sums...)
		if mean {
			means := make([]float64, len(sums))
			for row, sum := range sums {
				means[row] = float64(sum) / float64(counted[row])
			}
			results = column.VectorOf(means...)
		}
		if !result.IsNullable() {
			return results, nil
		}
		nulls := make([]uint8, len(counted))
		for row, count := range counted {
			nulls[row] = 1 - uint8(min(count, 1))
		}
		return column.WithNulls(results, nulls), nil
	}
}

// extreme narrows each frame to its winning row, which is all that the function need see.
func extreme(f *aggregate.Bound, conditional, greatest, bySecond bool) Compute {
	return func(in Input) (column.Column, error) {
		key := in.Args.Columns[0]
		if bySecond {
			key = in.Args.Columns[1]
		}
		compare := column.Compare(key, key, column.SortKey{Descending: greatest})
		winners := choose(in, skippedRows(in, conditional), func(later, earlier int) bool { return compare(later, earlier) < 0 })
		frames := spans{winners, make([]uint32, len(winners))}
		for row, winner := range winners {
			frames.to[row] = min(winner+1, uint32(len(winners)))
		}
		return reduce(f, in.Args, frames, appendRows, in.Watch)
	}
}
