package optimizer

import (
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/plan"
)

// scanUnder returns the Scan that n only projects and filters, or nil.
func scanUnder(n plan.Node) *plan.Scan {
	for isRowWise(n) {
		n = *n.Inputs()[0]
	}
	scan, _ := n.(*plan.Scan)
	if scan == nil || plan.IsVolatile(scan.Filter) {
		return nil
	}
	return scan
}

// isRowWise reports whether n treats each row alone, in whatever order they come.
func isRowWise(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project:
		return !hasVolatile(n)
	case *plan.Filter:
		return !plan.IsVolatile(n.Condition)
	}
	return false
}

// storedAs returns the stored column or key that an output of n is. The steps under n have one input each, down to a Scan.
func storedAs(n plan.Node, id plan.ID) (engine.ColumnRef, bool) {
	outputs := n.Outputs()
	var e plan.Expr = &plan.Ref{Column: outputs[plan.Position(outputs, id)]}
	for ; ; n = *n.Inputs()[0] {
		_, bare := e.(*plan.Ref)
		switch n := n.(type) {
		case *plan.Project:
			if !bare {
				return engine.ColumnRef{}, false
			}
			e = inlining(n).Apply(e)
		case *plan.Scan:
			if !bare {
				bindKeys(n)
			}
			ref, ok := filterColumns{n}.stored(e)
			return ref, ok && ref.Derived == nil
		}
	}
}

// fixes reports whether all rows that satisfy c have one value in a column.
func fixes(c engine.Condition, ref engine.ColumnRef) bool {
	if c.Kind == engine.And {
		return slices.ContainsFunc(c.Children, func(child engine.Condition) bool { return fixes(child, ref) })
	}
	return c.Kind == engine.InRange && c.Column.ID == ref.ID && c.Low.Value != nil && c.Low.Value == c.High.Value
}

// mayBeMissing reports whether a type has NULL or NaN, which lie outside the order of its values.
func mayBeMissing(t *types.Type) bool { return t.IsNullable() || t.NotNull().IsFloat() }

// keyPrefix returns how many columns of the sorting key in a row are fixed by the filter or pass
// serves, up to the last that passes.
func keyPrefix(scan *plan.Scan, serves func(place int, key engine.ColumnRef) bool) (prefix int) {
	for place := range scan.Table.Schema.OrderBy {
		if key := scan.Table.Schema.SortKey(place); serves(place, key) {
			prefix = place + 1
		} else if !fixes(scan.Pruning, key) {
			break
		}
	}
	return prefix
}

// sortedPrefix returns the prefix of the sorting key that a Sort begins with, and whether it goes against it.
func sortedPrefix(sort *plan.Sort, scan *plan.Scan) (prefix int, reverse bool) {
	used := 0
	prefix = keyPrefix(scan, func(place int, key engine.ColumnRef) bool {
		if used == len(sort.Keys) {
			return false
		}
		wanted := sort.Keys[used]
		against := wanted.Descending != scan.Table.Schema.SortOrder(place).Descending
		stored, ok := storedAs(sort.Input, wanted.ID)
		if !ok || stored.ID != key.ID || used > 0 && against != reverse || mayBeMissing(key.Type) && wanted.NullsFirst != against {
			return false
		}
		used, reverse = used+1, against
		return true
	})
	return prefix, reverse
}

// groupedPrefix returns the prefix of the sorting key that is among some outputs of n.
func groupedPrefix(n plan.Node, keys []plan.ID, scan *plan.Scan) int {
	return keyPrefix(scan, func(_ int, key engine.ColumnRef) bool {
		return slices.ContainsFunc(keys, func(id plan.ID) bool {
			stored, ok := storedAs(n, id)
			return ok && stored.ID == key.ID
		})
	})
}

// variesWithinGranules reports whether a prefix of the sorting key changes within most granules of the largest part.
func variesWithinGranules(table *engine.TableView, prefix int) bool {
	const samples = 16
	largest := slices.MaxFunc(table.Parts, func(a, b engine.PartView) int { return a.Rows() - b.Rows() })
	varying := 0
	for place := range prefix {
		marks, _ := largest.Marks(table.Schema.SortKey(place)) // the scan reports what cannot be read
		if marks == nil {
			continue
		}
		compare := column.Compare(marks, marks, column.SortKey{})
		for sample := range samples {
			if least := marks.Len() / 2 * sample / samples * 2; compare(least, least+1) != 0 {
				varying++
			}
		}
	}
	return varying > samples/2
}
