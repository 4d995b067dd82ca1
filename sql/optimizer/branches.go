package optimizer

import (
	"slices"

	"searchd/sql/plan"
)

// topOfEachBranch has each table of a Union yield only its own first rows of ORDER BY f(...) LIMIT k,
// which a search can then find.
func topOfEachBranch(q *plan.Query, n plan.Node) plan.Node {
	_, sort := smallTop(n)
	if sort == nil || sort.WithTies {
		return n
	}
	project, ok := sort.Input.(*plan.Project)
	if !ok || hasVolatile(project) {
		return n
	}
	union, ok := project.Input.(*plan.Union)
	if !ok {
		return n
	}
	for i, branch := range union.Branches {
		rename, own := intoBranch(union, branch), &plan.Project{Input: branch}
		for _, a := range project.Assignments {
			own.Assignments = append(own.Assignments, plan.Assignment{Column: q.NewColumn(a.Name, a.Type), Expr: rename.Apply(a.Expr)})
		}
		columns, keys := own.Outputs(), slices.Clone(sort.Keys)
		for k := range keys {
			keys[k].ID = columns[plan.Position(project.Outputs(), keys[k].ID)].ID
		}
		top := &plan.Sort{Unary: plan.Unary{Input: mergeProjections(q, own)}, Keys: keys, Top: sort.Top}
		union.Branches[i] = passing(&plan.Limit{Unary: plan.Unary{Input: top}, Count: sort.Top}, columns)
	}
	union.Columns, sort.Input = project.Outputs(), union
	return n
}
