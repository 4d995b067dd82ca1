package optimizer

import (
	"fmt"
	"slices"

	"searchd/sql/plan"
)

// eachProbedScan calls visit for each scan whose rows matter only if key, an expression over its
// columns, is among the values that one of a join's keys has on the built side.
func eachProbedScan(join *plan.Join, visit func(place int, scan *plan.Scan, key plan.Expr)) {
	probing, keys := join.Left, join.LeftKeys
	if join.BuildsLeft() {
		probing, keys = join.Right, join.RightKeys
	}
	if !join.DropsUnmatched(!join.BuildsLeft()) {
		return
	}
	outputs := probing.Outputs()
	for place, id := range keys {
		if !slices.Contains(join.NullSafe, place) {
			traceKey(probing, &plan.Ref{Column: outputs[plan.Position(outputs, id)]}, func(scan *plan.Scan, key plan.Expr) { visit(place, scan, key) })
		}
	}
}

// traceKey follows an expression over the outputs of n down to the scans that a condition on it could filter.
func traceKey(n plan.Node, key plan.Expr, visit func(*plan.Scan, plan.Expr)) {
	const largestKey = 8 // expressions; it is computed twice
	if budget := largestKey; key == nil || exceeds(key, &budget) || plan.CanFail(key) || plan.IsVolatile(key) || plan.ReadsOnly(key, nil) {
		return
	}
	switch n := n.(type) {
	case *plan.Scan:
		if plan.ReadsOnly(key, n.Outputs()[:len(n.Columns)]) {
			visit(n, key)
		}
	case *plan.Filter:
		if !plan.IsVolatile(n.Condition) {
			traceKey(n.Input, key, visit)
		}
	case *plan.Project:
		if !hasVolatile(n) {
			traceKey(n.Input, inlining(n).Apply(key), visit)
		}
	case *plan.Aggregate:
		if plan.ReadsOnly(key, n.Keys) {
			traceKey(n.Input, key, visit)
		}
	case *plan.Union:
		for _, branch := range n.Branches {
			traceKey(branch, intoBranch(n, branch).Apply(key), visit)
		}
	case *plan.Join:
		sides := n.Inputs()
		for i, side := range sides {
			if left := i == 0; passesFilters(n, left) && plan.ReadsOnly(key, (*side).Outputs()) {
				traceKey(*side, key, visit)
				traceKey(*sides[1-i], acrossKeys(n, key, !left), visit)
			}
		}
	}
}

// pruneByBuiltKeys lets the scans under a join skip the granules that have none of its built keys.
func pruneByBuiltKeys(_ *plan.Query, n plan.Node) plan.Node {
	if join, ok := n.(*plan.Join); ok {
		eachProbedScan(join, func(place int, scan *plan.Scan, key plan.Expr) {
			t := key.ResultType().NotNull()
			if stored, ok := scan.Stored(key); ok && stored.Derived == nil && !t.IsFloat() && (t.Bytes() > 0 || t.IsString()) {
				join.Prunes = append(join.Prunes, plan.KeyPruning{Key: place, Scan: scan, Column: stored})
			}
		})
	}
	return n
}

// addRuntimeFilters has the scans under a join drop the rows that lack its built keys, before they read other columns.
func addRuntimeFilters(q *plan.Query) (err error) {
	count := 0
	plan.AnyNode(q.Root, func(n plan.Node) bool {
		if join, ok := n.(*plan.Join); ok && isLarge(join) {
			eachProbedScan(join, func(place int, scan *plan.Scan, key plan.Expr) {
				count++
				f := &plan.RuntimeFilter{Name: fmt.Sprint("runtimeFilter", count), Key: place, Scan: scan}
				if err == nil {
					join.Filters, err = append(join.Filters, f), addCondition(scan, f.Test(key))
				}
			})
		}
		return err != nil
	})
	return err
}

// addCondition adds one over the columns that a scan yields to its filter.
func addCondition(scan *plan.Scan, condition plan.Expr) (err error) {
	var read idSet
	read.addRefs(condition)
	for _, c := range scan.Columns {
		if read.has(c.ID) && !slices.ContainsFunc(scan.FilterColumns, func(f plan.StoredColumn) bool { return f.ID == c.ID }) {
			scan.FilterColumns = append(scan.FilterColumns, c)
		}
	}
	scan.Filter, err = plan.And(append(plan.Conjuncts(scan.Filter), condition))
	return err
}
