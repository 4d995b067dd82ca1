package optimizer

import (
	"searchd/engine/column"
	"searchd/sql/plan"
)

// countFromMetadata answers count() of a whole table from the number of live rows in its parts.
func countFromMetadata(_ *plan.Query, n plan.Node) plan.Node {
	aggregate, ok := n.(*plan.Aggregate)
	if !ok || len(aggregate.Keys) > 0 {
		return n
	}
	input := aggregate.Input
	if project, ok := input.(*plan.Project); ok {
		input = project.Input
	}
	scan, ok := input.(*plan.Scan)
	if !ok || scan.Filter != nil {
		return n
	}
	block := column.Block{Rows: 1}
	for _, call := range aggregate.Calls {
		if call.Function.Name != "count" || len(call.Args) > 0 {
			return n
		}
		block.Columns = append(block.Columns, column.VectorOf(uint64(scan.Table.Rows())))
	}
	columns := aggregate.Outputs()
	for i := range columns {
		columns[i].Name = "count()"
	}
	return plan.NewSource("row count of "+scan.Table.Name.String(), columns, block)
}
