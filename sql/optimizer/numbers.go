package optimizer

import (
	"math"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/sql/plan"
)

// boundNumbers counts only through the values that a filter may pass, so that system.numbers can end.
func boundNumbers(n *plan.Numbers, filter plan.Expr) {
	if n.Count == 0 || n.Start+(n.Count-1) < n.Start {
		return
	}
	counted := plan.StoredColumn{Column: n.Column, Source: engine.ColumnRef{Type: n.Column.Type}}
	low, high := extent(filterColumns{&plan.Scan{Columns: []plan.StoredColumn{counted}}}.implied(filter, true))
	if low, high = max(low, n.Start), min(high, n.Start+(n.Count-1)); low > high {
		n.Count = 0
	} else {
		n.Start, n.Count = low, high-low+1
	}
}

// extent returns inclusive bounds on the values of UInt64 that satisfy c.
func extent(c engine.Condition) (low, high uint64) {
	values := func(c column.Column) []uint64 {
		c, _ = column.SplitNulls(c)
		return convert.Numbers[uint64](c)
	}
	low, high = 0, math.MaxUint64
	switch c.Kind {
	case engine.And:
		for _, child := range c.Children {
			from, to := extent(child)
			low, high = max(low, from), min(high, to)
		}
	case engine.Or:
		low, high = high, low
		for _, child := range c.Children {
			from, to := extent(child)
			low, high = min(low, from), max(high, to)
		}
	case engine.InSet:
		if c.Set.Len() == 0 {
			return high, low
		}
		return slices.Min(values(c.Set)), slices.Max(values(c.Set))
	case engine.InRange:
		if c.Low.Value != nil {
			low = values(c.Low.Value)[0]
		}
		if c.High.Value != nil {
			high = values(c.High.Value)[0]
		}
	}
	return low, high
}
