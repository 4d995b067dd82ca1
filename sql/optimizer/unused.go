package optimizer

import (
	"slices"

	"searchd/sql/plan"
)

// removeUnusedColumns stops each step from reading or computing what no later step needs.
func removeUnusedColumns(q *plan.Query) error {
	var needed idSet
	for _, c := range q.Root.Outputs() {
		needed.add(c.ID)
	}
	keepNeeded(&q.Root, needed)
	return nil
}

// keepNeeded may add to needed.
func keepNeeded(place *plan.Node, needed idSet) {
	switch n := (*place).(type) {
	case *plan.Scan:
		n.Columns = keepStored(n.Columns, needed)
	case *plan.External:
		n.Columns = keepStored(n.Columns, needed)
	case *plan.Fetch:
		if n.Columns = keepStored(n.Columns, needed); len(n.Columns) == 0 {
			*place = n.Input
			keepNeeded(place, needed)
			return
		}
	case *plan.Project:
		n.Assignments = slices.DeleteFunc(n.Assignments, func(a plan.Assignment) bool { return !needed.has(a.ID) })
		needed = nil
	case *plan.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, func(call plan.AggregateCall) bool { return !needed.has(call.ID) })
		needed = nil
	case *plan.Window:
		n.Calls = slices.DeleteFunc(n.Calls, func(call plan.WindowCall) bool { return !needed.has(call.ID) })
	case *plan.Union:
		keepNeededOfUnion(n, needed)
		return
	}
	needed.addReads(*place)
	for _, input := range (*place).Inputs() {
		keepNeeded(input, needed)
	}
}

func keepStored(columns []plan.StoredColumn, needed idSet) []plan.StoredColumn {
	return slices.DeleteFunc(columns, func(c plan.StoredColumn) bool { return !needed.has(c.ID) })
}

func keepNeededOfUnion(union *plan.Union, needed idSet) {
	for i, branch := range union.Branches {
		var own idSet
		for k, c := range branch.Outputs() {
			if needed.has(union.Columns[k].ID) {
				own.add(c.ID)
			}
		}
		keepNeeded(&union.Branches[i], own)
	}
	union.Columns = slices.DeleteFunc(union.Columns, func(c plan.Column) bool { return !needed.has(c.ID) })
}
