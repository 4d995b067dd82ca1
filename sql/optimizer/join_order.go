package optimizer

import (
	"slices"

	"searchd/sql/plan"
)

// maxReordered is the most tables whose order is changed.
const maxReordered = 16

// reorderCommaJoin makes each table of FROM a, b, c follow one that an equality ties it to, so that
// no pairs are made blindly. Otherwise the written order stays.
func reorderCommaJoin(top *plan.Join, conjuncts []plan.Expr) {
	var places []*plan.Node
	for join := top; isCross(join); {
		places = append(places, &join.Right)
		if below, ok := join.Left.(*plan.Join); ok && isCross(below) {
			join = below
			continue
		}
		places = append(places, &join.Left)
		break
	}
	if len(places) < 3 || len(places) > maxReordered {
		return
	}
	slices.Reverse(places)
	var joined []plan.Column
	for i, place := range places {
		tied := i + slices.IndexFunc(places[i:], func(table *plan.Node) bool { return ties(conjuncts, joined, (*table).Outputs()) })
		for ; tied > i; tied-- {
			*places[tied], *places[tied-1] = *places[tied-1], *places[tied]
		}
		joined = append(joined, (*place).Outputs()...)
	}
}

func isCross(j *plan.Join) bool {
	return j.Kind == plan.InnerJoin && j.Strictness == plan.All && len(j.LeftKeys) == 0 && j.Condition == nil
}

// ties reports whether one of conjuncts is an equality between two sets of columns.
func ties(conjuncts []plan.Expr, left, right []plan.Column) bool {
	reads := func(e plan.Expr, columns []plan.Column) bool {
		return plan.ReadsOnly(e, columns) && !plan.ReadsOnly(e, nil)
	}
	return slices.ContainsFunc(conjuncts, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && call.Function.Name == "equals" &&
			(reads(call.Args[0], left) && reads(call.Args[1], right) || reads(call.Args[1], left) && reads(call.Args[0], right))
	})
}
