package optimizer

import (
	"slices"

	"searchd/sql/plan"
)

// searchBeforeJoins searches a table as if it were not joined, where many of its rows will find a partner.
// The few that it finds can then be the built side, and spare the reading of the other tables.
func searchBeforeJoins(q *plan.Query, n plan.Node) plan.Node { return searchUnderJoins(q, n, true) }

// searchWithJoinFilters searches the other joined tables, with their runtime filters as the search's filter.
func searchWithJoinFilters(q *plan.Query, n plan.Node) plan.Node {
	return searchUnderJoins(q, n, false)
}

// leastJoinedShare is the share of a table's rows that must find a partner for its search to go unfiltered.
const leastJoinedShare = 0.2

// searchUnderJoins finds the first rows of a join, ordered by f(column, constant) of one of its tables,
// by a search of that table, which widens until enough of its rows have come through.
func searchUnderJoins(q *plan.Query, n plan.Node, unfiltered bool) plan.Node {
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
	enough := int(limit.Offset + limit.Count)
	ranked.K, ranked.KeepTies = enough, len(sort.Keys) > 1 || limit.Ties != nil
	if unfiltered {
		e := newEstimator(q)
		share := e.rows(sort.Input) / e.rows(scan)
		if share < leastJoinedShare || e.rows(sort.Input) >= unknownRows {
			return n
		}
		if share < 1 { // with room to spare, since a second round would cost more
			ranked.K = int(2 * float64(enough) / share)
		}
	}
	*place, scan.Columns = &plan.Fetch{Input: ranked, Table: scan.Table, Address: ranked.Address.ID, Columns: scan.Columns}, nil
	for _, join := range joins {
		for _, f := range join.Filters {
			f.Steady = f.Steady || f.Scan == scan
		}
	}
	sort.Input = &plan.Widening{Unary: plan.Unary{Input: sort.Input}, Ranked: ranked, Enough: enough}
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
