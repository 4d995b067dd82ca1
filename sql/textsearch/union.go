package textsearch

import (
	"slices"

	"searchd/sql/plan"
)

// searchEachBranch moves the searches of a union's text, as of a Merge table, into its branches. Each then
// has the meaning, the statistics and the speed that its own table's index gives it.
func searchEachBranch(q *plan.Query, n plan.Node) {
	if inputs := n.Inputs(); len(inputs) == 1 && leadsToUnion(*inputs[0]) {
		moved := map[plan.Expr]plan.Expr{}
		move := plan.Substitution{Replace: func(e plan.Expr) plan.Expr {
			if !isSearch(e) || !plan.ReadsOnly(e, (*inputs[0]).Outputs()) || isShown(e.(*plan.Call)) {
				return nil
			}
			if moved[e] == nil {
				moved[e] = computeInUnion(q, *inputs[0], e)
			}
			return moved[e]
		}}
		eachExpr(n, func(e *plan.Expr) { *e = move.Apply(*e) })
	}
	for _, input := range n.Inputs() {
		searchEachBranch(q, *input)
	}
}

// isShown reports whether a search makes text, which is better left until few rows remain.
func isShown(call *plan.Call) bool { return !call.ResultType().NotNull().IsNumber() }

func leadsToUnion(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return leadsToUnion(n.Input)
	case *plan.Project:
		return leadsToUnion(n.Input)
	}
	_, ok := n.(*plan.Union)
	return ok
}

// computeInUnion makes n, which leads to a union, yield e. It returns that column, or nil if e must stay.
func computeInUnion(q *plan.Query, n plan.Node, e plan.Expr) plan.Expr {
	if plan.IsVolatile(e) || !isSmall(e) {
		return nil
	}
	switch n := n.(type) {
	case *plan.Filter:
		return computeInUnion(q, n.Input, e)
	case *plan.Project:
		result := computeInUnion(q, n.Input, written(e, n.Outputs(), n))
		if result != nil {
			n.Yield(q, "", result)
		}
		return result
	}
	union := n.(*plan.Union)
	results := make([]plan.Expr, len(union.Branches))
	for i, branch := range union.Branches {
		results[i] = written(e, union.Columns, branch.(*plan.Project))
	}
	if slices.ContainsFunc(results, plan.IsVolatile) {
		return nil
	}
	for i, branch := range union.Branches {
		project := branch.(*plan.Project)
		project.Assignments = append(project.Assignments, plan.Assignment{Column: q.NewColumn("", e.ResultType()), Expr: results[i]})
	}
	result := q.NewColumn("text search", e.ResultType())
	union.Columns = append(union.Columns, result)
	return &plan.Ref{Column: result}
}

// written returns e, which reads columns that pair up with the outputs of a Project, over that one's input.
func written(e plan.Expr, columns []plan.Column, project *plan.Project) plan.Expr {
	inline := plan.Substitution{Replace: func(e plan.Expr) plan.Expr {
		if ref, ok := e.(*plan.Ref); ok && plan.Position(columns, ref.ID) >= 0 {
			return project.Assignments[plan.Position(columns, ref.ID)].Expr
		}
		return nil
	}}
	return inline.Apply(e)
}
