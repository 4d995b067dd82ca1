package optimizer

import (
	"cmp"
	"slices"

	"searchd/sql/plan"
)

func hasJoin(q *plan.Query) bool {
	return plan.AnyNode(q.Root, func(n plan.Node) bool {
		_, ok := n.(*plan.Join)
		return ok
	})
}

// eachJoin calls visit for each join, from the top, with the columns that the steps above it read.
func eachJoin(q *plan.Query, visit func(join *plan.Join, needed idSet)) {
	var walk func(plan.Node, idSet)
	walk = func(n plan.Node, needed idSet) {
		switch n := n.(type) {
		case *plan.Join:
			visit(n, needed)
		case *plan.Project, *plan.Aggregate:
			needed = nil
		}
		needed = slices.Clone(needed)
		needed.addReads(n)
		for _, input := range n.Inputs() {
			walk(*input, needed)
		}
	}
	var needed idSet
	for _, c := range q.Root.Outputs() {
		needed.add(c.ID)
	}
	walk(q.Root, needed)
}

// buildSmallerSides holds the left side of a join in memory if that looks the smaller.
func buildSmallerSides(q *plan.Query) error {
	if !hasJoin(q) {
		return nil
	}
	e, forced := newEstimator(q), q.Settings.JoinSwapTable != "auto"
	eachJoin(q, func(join *plan.Join, needed idSet) {
		held := func(side plan.Node) float64 { return heldSize(e.rows(side), widthOf(side, needed.has)) }
		if !forced && (!isLarge(join.Right) || e.rows(join.Right) >= unknownRows || held(join.Left) >= worthwhileShare*held(join.Right)) {
			return
		}
		if join.Kind == plan.LeftJoin && join.Strictness == plan.Any && isUnique(join.Right, join.RightKeys) {
			join.Strictness = plan.All
		}
		unread := !slices.ContainsFunc(join.Right.Outputs(), func(c plan.Column) bool { return needed.has(c.ID) })
		join.BuildLeft = join.Strictness == plan.All ||
			join.Kind == plan.LeftJoin && len(join.LeftKeys) > 0 && (join.Strictness == plan.Anti || join.Strictness == plan.Semi && unread)
	})
	return nil
}

// heldSize is about what holding rows of some width takes, as a number of rows that have only a key.
func heldSize(rows, width float64) float64 {
	const keyBytes = 24 // with its place in the table
	return rows * (1 + width/keyBytes)
}

// widthOf guesses the bytes that some outputs of n take in a row.
func widthOf(n plan.Node, counts func(plan.ID) bool) (bytes float64) {
	const codeBytes, raggedBytes = 4, 40
	for _, c := range n.Outputs() {
		switch {
		case !counts(c.ID):
		case c.Type.Plain() != c.Type:
			bytes += codeBytes
		default:
			bytes += float64(cmp.Or(c.Type.NotNull().Bytes(), raggedBytes))
		}
	}
	return bytes
}

// isUnique reports whether no two rows of n can agree on all of some columns.
func isUnique(n plan.Node, ids []plan.ID) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return isUnique(n.Input, ids)
	case *plan.Project:
		var copied []plan.ID
		for _, a := range n.Assignments {
			if ref, ok := a.Expr.(*plan.Ref); ok && slices.Contains(ids, a.ID) {
				copied = append(copied, ref.ID)
			}
		}
		return isUnique(n.Input, copied)
	case *plan.Aggregate:
		return !slices.ContainsFunc(n.Keys, func(key plan.Column) bool { return !slices.Contains(ids, key.ID) })
	}
	return false
}

// narrowJoinInputs drops the keys of earlier joins, and the like, before a join would hold or repeat them.
func narrowJoinInputs(q *plan.Query) error {
	if !hasJoin(q) {
		return nil
	}
	eachJoin(q, func(join *plan.Join, needed idSet) {
		needed = slices.Clone(needed)
		needed.addReads(join)
		for _, side := range join.Inputs() {
			outputs := (*side).Outputs()
			kept := slices.DeleteFunc(slices.Clone(outputs), func(c plan.Column) bool { return !needed.has(c.ID) })
			if len(kept) < len(outputs) {
				*side = mergeProjections(q, passing(*side, kept))
			}
		}
	})
	return nil
}
