package optimizer

import (
	"slices"

	"searchd/sql/plan"
)

// searchThroughJoins finds the first rows of a join, ordered by f(column, constant) of one of its
// tables, by a search of that table. The runtime filters of the joins become the search's filter, and
// the search widens until enough of its rows have come through.
func searchThroughJoins(q *plan.Query, n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	if !ok || limit.Count == 0 || limit.Count > maxRanked || limit.Offset > maxRanked {
		return n
	}
	sort, ok := limit.Input.(*plan.Sort)
	if !ok || sort.Keys[0].NullsFirst || sort.Ranked != nil {
		return n
	}
	outputs, key := sort.Input.Outputs(), sort.Keys[0]
	place, call, joins := scanUnderJoins(&sort.Input, &plan.Ref{Column: outputs[plan.Position(outputs, key.ID)]})
	if len(joins) == 0 || !plan.IsRepeatable(sort.Input) || plan.HasTotals(sort.Input) {
		return n
	}
	scan := (*place).(*plan.Scan)
	ranked := newRanked(q, scan, call, key.Descending)
	if ranked == nil {
		return n
	}
	ranked.K, ranked.KeepTies = int(limit.Offset+limit.Count), len(sort.Keys) > 1 || limit.Ties != nil
	*place, scan.Columns = &plan.Fetch{Input: ranked, Table: scan.Table, Address: ranked.Address.ID, Columns: scan.Columns}, nil
	for _, join := range joins {
		for _, f := range join.Filters {
			f.Steady = f.Steady || f.Scan == scan
		}
	}
	sort.Input = &plan.Widening{Unary: plan.Unary{Input: sort.Input}, Ranked: ranked, Enough: ranked.K}
	return n
}

// scanUnderJoins returns the scan over whose columns value is a call, and the joins on the way, if every
// row at place comes from one row of that scan whatever its other rows are.
func scanUnderJoins(place *plan.Node, value plan.Expr) (*plan.Node, *plan.Call, []*plan.Join) {
	var joins []*plan.Join
	for budget := maxInlined; !exceeds(value, &budget); {
		switch n := (*place).(type) {
		case *plan.Scan:
			if call, ok := value.(*plan.Call); ok && n.Address == nil {
				return place, call, joins
			}
			return nil, nil, nil
		case *plan.Project:
			place, value = &n.Input, inlining(n).Apply(value)
		case *plan.Filter:
			place = &n.Input
		case *plan.Join:
			side := slices.IndexFunc(n.Inputs(), func(side *plan.Node) bool { return plan.ReadsOnly(value, (*side).Outputs()) })
			if side < 0 || !passesFilters(n, side == 0) {
				return nil, nil, nil
			}
			place, joins = n.Inputs()[side], append(joins, n)
		default:
			return nil, nil, nil
		}
	}
	return nil, nil, nil
}
