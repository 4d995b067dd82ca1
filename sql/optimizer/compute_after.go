package optimizer

import "searchd/sql/plan"

// computeAfterSorting computes what is not a sort key only for the rows that a Limit keeps.
func computeAfterSorting(q *plan.Query, n plan.Node) plan.Node {
	limit, sort := smallTop(n)
	if limit == nil {
		return n
	}
	project, ok := sort.Input.(*plan.Project)
	if !ok || hasVolatile(project) {
		return n
	}
	var keys idSet
	keys.addReads(sort)
	before, later := &plan.Project{Input: project.Input}, false
	for _, a := range project.Assignments {
		if keys.has(a.ID) {
			before.Assignments = append(before.Assignments, a)
		} else if !a.Passes() {
			later = true
		}
	}
	if !later {
		return n
	}
	computed := before.Assignments
	reuse := plan.Substitution{Replace: func(e plan.Expr) plan.Expr {
		for _, key := range computed {
			if _, constant := e.(*plan.Const); key.Expr == e && !constant {
				return &plan.Ref{Column: key.Column}
			}
		}
		return nil
	}}
	for i, a := range project.Assignments {
		if keys.has(a.ID) {
			project.Assignments[i] = plan.Pass(a.Column)
			continue
		}
		project.Assignments[i].Expr = reuse.Apply(a.Expr)
		plan.EachRef(project.Assignments[i].Expr, func(r *plan.Ref) { before.Yield(q, "", r) })
	}
	sort.Input, project.Input = before, limit
	return project
}
