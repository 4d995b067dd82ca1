package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/types"
	"searchd/internal/blob"
	"searchd/sql/function"
)

var rowCounts = []*Function{
	{
		Name: "count", AnyCase: true, maxArgs: 1, NeverNull: true,
		Doc:     "count() is the number of rows, and count(x) of those where x is not NULL.",
		Example: function.Example{SQL: "SELECT count() FROM numbers(4)", Want: "4"},
		bind:    bindCount,
	},
}

func bindCount(_ parameters, args []*types.Type) (*types.Type, func() States, error) {
	return types.UInt64, skippingDynamicNulls(args, counting.newStates), nil
}

// skippingDynamicNulls hides the NULLs of a lone Variant or Dynamic argument.
func skippingDynamicNulls(args []*types.Type, inner func() States) func() States {
	if len(args) != 1 || !args[0].IsDynamic() {
		return inner
	}
	return after(func(b Batch) (Batch, error) { return b.take(column.RowsWith(dynamic.Nulls(b.Args.Columns[0]), 0)), nil }, inner)
}

var counting = func() cellRules[uint64] {
	rules := sumRules[uint64]()
	rules.add = func(counts []uint64, b Batch) {
		if b.GroupCount == 1 {
			counts[0] += uint64(b.Args.Rows)
			return
		}
		if hasFewGroups(b) && len(b.Groups) <= len(zeros)/2 {
			for group, t := range totalsOf(blob.Cast[uint64](zeros[:])[:len(b.Groups)], b) {
				counts[group] += t.Count
			}
			return
		}
		for _, group := range b.Groups {
			counts[group]++
		}
	}
	return rules
}()
