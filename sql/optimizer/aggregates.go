package optimizer

import (
	"slices"

	"searchd/engine/types"
	"searchd/sql/aggregate"
	"searchd/sql/plan"
)

// computedBy returns the projection below an aggregation, and one to put above it that passes all its outputs.
func computedBy(n plan.Node) (a *plan.Aggregate, below, above *plan.Project) {
	a, ok := n.(*plan.Aggregate)
	if !ok {
		return nil, nil, nil
	}
	if below, ok = a.Input.(*plan.Project); !ok {
		return nil, nil, nil
	}
	above = &plan.Project{Input: a}
	for _, c := range a.Outputs() {
		above.Assignments = append(above.Assignments, plan.Pass(c))
	}
	return a, below, above
}

func exprOf(p *plan.Project, id plan.ID) plan.Expr {
	return p.Assignments[plan.Position(p.Outputs(), id)].Expr
}

// sumBeforeShifting turns sum(x + c) into sum(x) + c * count(), so that many such sums share their work.
// That is exact for integers, which a sum and a shift widen or wrap alike.
func sumBeforeShifting(q *plan.Query, n plan.Node) plan.Node {
	a, below, above := computedBy(n)
	if a == nil || q.HasTotals {
		return n
	}
	calls, changed := a.Calls, false
	called := func(name string, args ...plan.Column) plan.Expr {
		var ids []plan.ID
		var argTypes []*types.Type
		for _, arg := range args {
			ids, argTypes = append(ids, arg.ID), append(argTypes, arg.Type)
		}
		i := slices.IndexFunc(a.Calls, func(c plan.AggregateCall) bool {
			return c.Function.Name == name && !c.Function.Distinct && slices.Equal(c.Args, ids)
		})
		if i < 0 {
			f, _ := aggregate.Lookup(name)
			bound, _ := f.Resolve(nil, argTypes, false) // both take any integer
			i, a.Calls = len(a.Calls), append(a.Calls, plan.AggregateCall{Column: q.NewColumn(name, bound.Type), Function: bound, Args: ids})
		}
		return &plan.Ref{Column: a.Calls[i].Column}
	}
	for i, call := range calls {
		if call.Function.Name != "sum" || call.Function.Distinct {
			continue
		}
		shift, ok := exprOf(below, call.Args[0]).(*plan.Call)
		if !ok || shift.Function.Name != "plus" && shift.Function.Name != "minus" {
			continue
		}
		x, isColumn := shift.Args[0].(*plan.Ref)
		c, isConstant := shift.Args[1].(*plan.Const)
		if !isColumn || !isConstant || !x.Type.IsInteger() || !c.Type.IsInteger() {
			continue
		}
		total, err := plan.Apply("multiply", c, called("count"))
		if err == nil {
			total, err = plan.Apply(shift.Function.Name, called("sum", below.Yield(q, x.Name, x)), total)
		}
		if changed = true; err == nil && total.ResultType().Equal(call.Type) {
			above.Assignments[len(a.Keys)+i].Expr = total
		}
	}
	if !changed {
		return n
	}
	return above
}

// groupByFewerKeys computes a key that is a function of the others once for each group.
func groupByFewerKeys(q *plan.Query, n plan.Node) plan.Node {
	a, below, above := computedBy(n)
	if a == nil || q.HasTotals {
		return n
	}
	isKey := func(ref *plan.Ref) bool {
		return slices.ContainsFunc(a.Keys, func(key plan.Column) bool {
			passed, ok := exprOf(below, key.ID).(*plan.Ref)
			return ok && passed.ID == key.ID && key.ID == ref.ID
		})
	}
	needsRows := func(e plan.Expr) bool {
		ref, ok := e.(*plan.Ref)
		return ok && !isKey(ref)
	}
	var keys []plan.Column
	for i, key := range a.Keys {
		e, isCall := exprOf(below, key.ID).(*plan.Call)
		if isCall && !plan.IsVolatile(e) && !plan.Contains(e, needsRows) {
			above.Assignments[i] = plan.Assignment{Column: key, Expr: e}
		} else {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 || len(keys) == len(a.Keys) {
		return n
	}
	a.Keys = keys
	return above
}
