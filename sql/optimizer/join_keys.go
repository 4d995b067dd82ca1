package optimizer

import (
	"slices"

	"searchd/sql/eval"
	"searchd/sql/plan"
)

// acrossKeys returns e over the keys of one side of a join in place of the other's, or nil if e reads more than keys.
func acrossKeys(join *plan.Join, e plan.Expr, toLeft bool) plan.Expr {
	from, to, outputs := join.LeftKeys, join.RightKeys, join.Right.Outputs()
	if toLeft {
		from, to, outputs = to, from, join.Left.Outputs()
	}
	others, complete := map[plan.ID]plan.Expr{}, true
	plan.EachRef(e, func(r *plan.Ref) {
		i := slices.Index(from, r.ID)
		if complete = complete && i >= 0; complete {
			other := outputs[plan.Position(outputs, to[i])]
			// Equal types may still differ in their time zones.
			others[r.ID], complete = &plan.Ref{Column: other}, other.Type.String() == r.Type.String()
		}
	})
	if !complete || len(others) == 0 {
		return nil
	}
	return (&plan.Substitution{Replace: func(e plan.Expr) plan.Expr {
		if ref, ok := e.(*plan.Ref); ok {
			return others[ref.ID]
		}
		return nil
	}}).Apply(e)
}

// withMirrored adds to the conditions of one side of a join what those on the other's keys demand of its own.
func withMirrored(join *plan.Join, own, others []plan.Expr, left bool) []plan.Expr {
	for _, e := range others {
		if mirrored := acrossKeys(join, e, left); mirrored != nil && join.DropsUnmatched(left) && isPortable(e) && !hasSame(own, mirrored) {
			own = append(slices.Clip(own), mirrored)
		}
	}
	return own
}

// isPortable reports whether e depends on values alone, and is cheap. A text search belongs to its column's index.
func isPortable(e plan.Expr) bool {
	const largeSet = 1000
	return !plan.Contains(e, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		if !ok {
			return false
		}
		f := call.Function
		return f.Detail != nil || f.Set != nil && f.Set.Values.Len() > largeSet
	})
}

// overOwnKeys rewrites conditions on the keys of a semi join's partner as conditions on the rows that it keeps.
func overOwnKeys(join *plan.Join, conditions []plan.Expr) []plan.Expr {
	if join.Strictness != plan.Semi {
		return conditions
	}
	conditions = slices.Clone(conditions)
	for i, e := range conditions {
		if own := acrossKeys(join, e, join.Kind == plan.LeftJoin); own != nil && isPortable(e) {
			conditions[i] = own
		}
	}
	return conditions
}

// tightenByPresence makes a semi or an anti join of a left one whose rows are kept only with, or only
// without, a partner. That is how EXISTS arrives. It returns the other conditions.
func tightenByPresence(join *plan.Join, conditions []plan.Expr) []plan.Expr {
	right, ok := join.Right.(*plan.Project)
	if !ok || join.Kind != plan.LeftJoin || join.Strictness != plan.Any {
		return conditions
	}
	for i, e := range conditions {
		strictness := plan.Semi
		if call, ok := e.(*plan.Call); ok && call.Function.Name == "not" {
			e, strictness = call.Args[0], plan.Anti
		}
		ref, ok := e.(*plan.Ref)
		if ok && ref.Type.IsInteger() && slices.ContainsFunc(right.Assignments, func(a plan.Assignment) bool {
			c, constant := a.Expr.(*plan.Const)
			return a.ID == ref.ID && constant && eval.Truth(c.Value)[0] != 0
		}) {
			join.Strictness = strictness
			return slices.Delete(slices.Clone(conditions), i, i+1)
		}
	}
	return conditions
}
