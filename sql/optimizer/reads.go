package optimizer

import "searchd/sql/plan"

// eachRead reports what a step itself reads of its inputs: expressions, and columns named by ID.
// A step of an unknown kind reads everything.
func eachRead(n plan.Node, expr func(plan.Expr), column func(plan.ID)) {
	columns := func(ids []plan.ID) {
		for _, id := range ids {
			column(id)
		}
	}
	sortKeys := func(keys []plan.SortKey) {
		for _, key := range keys {
			column(key.ID)
		}
	}
	derived := func(list []plan.Derived) {
		for _, c := range list {
			column(c.From)
		}
	}
	switch n := n.(type) {
	case *plan.KeySlices, *plan.Tail:
	case *plan.ArrayJoin:
		derived(n.Elements)
	case *plan.GroupingSets:
		derived(n.Keys)
	case *plan.Totals:
		for _, key := range n.Of.Keys {
			column(key.ID)
		}
	case *plan.Window:
		columns(n.Partition)
		sortKeys(n.Order)
		for _, call := range n.Calls {
			columns(call.Args)
		}
	case *plan.Project:
		for _, a := range n.Assignments {
			expr(a.Expr)
		}
	case *plan.Filter:
		expr(n.Condition)
	case *plan.Sort:
		sortKeys(n.Keys)
	case *plan.Limit:
		sortKeys(n.Ties)
	case *plan.LimitBy:
		columns(n.Keys)
	case *plan.Fetch:
		column(n.Address)
	case *plan.Join:
		for _, keys := range append([]plan.JoinKeys{n.JoinKeys}, n.Alternatives...) {
			columns(keys.LeftKeys)
			columns(keys.RightKeys)
		}
		if n.Closest != nil {
			columns([]plan.ID{n.Closest.Left, n.Closest.Right})
		}
		if n.Condition != nil {
			expr(n.Condition)
		}
	case *plan.Aggregate:
		for _, key := range n.Keys {
			column(key.ID)
		}
		for _, call := range n.Calls {
			columns(call.Args)
		}
	default:
		for _, input := range n.Inputs() {
			for _, c := range (*input).Outputs() {
				column(c.ID)
			}
		}
	}
}
