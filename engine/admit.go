package engine

import (
	"math"
	"slices"
	"sort"

	"searchd/engine/column"
	"searchd/engine/convert"
)

// Admits reports whether some rows may satisfy c. For a column, extremes returns the least and the greatest
// of their values other than NULL and NaN, as two rows, or nil if they are not known.
func (c *Condition) Admits(extremes func(ColumnRef) column.Flat) bool {
	switch c.Kind {
	case KeepAll:
		return true
	case And:
		return !slices.ContainsFunc(c.Children, func(child Condition) bool { return !child.Admits(extremes) })
	case Or:
		return slices.ContainsFunc(c.Children, func(child Condition) bool { return child.Admits(extremes) })
	}
	values := extremes(c.Column)
	// NaN may be in a set, and some writers give it as an extreme.
	if values == nil || c.Column.Type.NotNull().IsFloat() && (c.Kind == InSet || slices.ContainsFunc(convert.Numbers[float64](values), math.IsNaN)) {
		return true
	}
	wanted := intervalsOf(c)
	below, above := wanted.against(values)
	i := sort.Search(wanted.count, func(i int) bool { return !above(0, i) })
	return i < wanted.count && !below(1, i)
}
