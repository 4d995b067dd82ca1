package optimizer

import "searchd/sql/plan"

// pushLimit moves a Limit below projections, and tells a Sort that it then meets how many rows are needed.
func pushLimit(q *plan.Query, n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	if !ok {
		return n
	}
	switch input := limit.Input.(type) {
	case *plan.Project:
		if limit.Ties == nil && !hasVolatile(input) {
			limit.Input = input.Input
			input.Input = pushLimit(q, limit)
			return input
		}
	case *plan.Sort:
		if limit.Count < plan.NoLimit-limit.Offset {
			input.Top, input.WithTies = limit.Offset+limit.Count, limit.Ties != nil
		}
	}
	return n
}

// maxLateRows is the most rows for which work is put off until after the Sort, which must then hold
// that work's inputs or leave them to be read row by row.
const maxLateRows = 1 << 16

// smallTop returns n as a Limit that keeps few rows of a Sort, or nil.
func smallTop(n plan.Node) (*plan.Limit, *plan.Sort) {
	if limit, ok := n.(*plan.Limit); ok {
		if sort, ok := limit.Input.(*plan.Sort); ok && sort.Top > 0 && sort.Top <= maxLateRows {
			return limit, sort
		}
	}
	return nil, nil
}
