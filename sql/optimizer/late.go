package optimizer

import (
	"slices"

	"searchd/engine/types"
	"searchd/sql/plan"
)

// readLate sorts rows by their keys and addresses alone, and fetches other columns for the winners.
func readLate(q *plan.Query, n plan.Node) plan.Node {
	limit, sort := smallTop(n)
	if limit == nil {
		return n
	}
	project, ok := sort.Input.(*plan.Project)
	if !ok {
		project = passing(sort.Input, sort.Input.Outputs())
	}
	scan, ok := project.Input.(*plan.Scan)
	if !ok || scan.Address != nil || sort.Top >= uint64(scan.Table.Rows()) {
		return n
	}
	var keys idSet
	keys.addReads(sort)
	fetch := &plan.Fetch{Input: limit, Table: scan.Table}
	project.Assignments = slices.DeleteFunc(project.Assignments, func(a plan.Assignment) bool {
		late := a.Passes() && !keys.has(a.ID)
		if late {
			i := slices.IndexFunc(scan.Columns, func(c plan.StoredColumn) bool { return c.ID == a.ID })
			fetch.Columns = append(fetch.Columns, scan.Columns[i])
		}
		return late
	})
	if len(fetch.Columns) == 0 {
		return n
	}
	var early idSet
	early.addReads(project)
	address := q.NewColumn("_address", types.UInt64)
	scan.Columns, scan.Address, fetch.Address = keepStored(scan.Columns, early), &address, address.ID
	project.Assignments, sort.Input = append(project.Assignments, plan.Pass(address)), project
	return fetch
}
