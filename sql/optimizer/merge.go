package optimizer

import "searchd/sql/plan"

// maxInlined bounds the size, written out in full, of expressions that a rule builds by inlining.
// Without it, each level of SELECT a + a AS a FROM (...) would double the work of every later rule.
const maxInlined = 10_000

// mergeProjections computes a Project of a Project as one.
func mergeProjections(_ *plan.Query, n plan.Node) plan.Node {
	outer, ok := n.(*plan.Project)
	if !ok {
		return n
	}
	inner, ok := outer.Input.(*plan.Project)
	if !ok || hasVolatile(inner) {
		return n
	}
	inline, budget := inlining(inner), maxInlined
	merged := make([]plan.Assignment, len(outer.Assignments))
	for i, a := range outer.Assignments {
		if merged[i] = (plan.Assignment{Column: a.Column, Expr: inline.Apply(a.Expr)}); exceeds(merged[i].Expr, &budget) {
			return n
		}
	}
	outer.Input, outer.Assignments = inner.Input, merged
	return outer
}

// inlining rewrites expressions over p's outputs to read its input.
func inlining(p *plan.Project) *plan.Substitution {
	return &plan.Substitution{Replace: func(e plan.Expr) plan.Expr {
		if ref, ok := e.(*plan.Ref); ok {
			for i := range p.Assignments {
				if a := &p.Assignments[i]; a.ID == ref.ID && !a.Passes() {
					return a.Expr
				}
			}
		}
		return nil
	}}
}

// exceeds takes the size of e from budget, and reports whether that ran out.
func exceeds(e plan.Expr, budget *int) bool {
	return plan.Contains(e, func(plan.Expr) bool {
		*budget--
		return *budget < 0
	})
}

func hasVolatile(p *plan.Project) bool {
	for _, a := range p.Assignments {
		if plan.IsVolatile(a.Expr) {
			return true
		}
	}
	return false
}
