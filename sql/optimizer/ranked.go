package optimizer

import (
	"slices"

	"searchd/engine/types"
	"searchd/sql/nearest"
	"searchd/sql/plan"
	"searchd/sql/textsearch"
)

// maxRanked is the largest LIMIT that is searched for; beyond it, sorting every row does as well.
const maxRanked = 1 << 20

// searchRanked finds the first rows of ORDER BY f(column, constant) LIMIT k by a search of the table's
// parts, and fetches other columns for those rows alone.
func searchRanked(q *plan.Query, n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	if !ok || limit.Count == 0 || limit.Count > maxRanked || limit.Offset > maxRanked {
		return n
	}
	place, k := &limit.Input, int(limit.Offset+limit.Count)
	by, thinned := limit.Input.(*plan.LimitBy)
	if thinned {
		place = &by.Input
	}
	sort, ok := (*place).(*plan.Sort)
	if !ok || sort.Keys[0].NullsFirst || thinned && limit.Ties != nil {
		return n
	}
	project, ranked := rankedBy(q, sort)
	if ranked == nil {
		return n
	}
	ranked.K, ranked.KeepTies = k, len(sort.Keys) > 1 || limit.Ties != nil
	if thinned {
		ranked.K *= 2
		limit.Input = &plan.Widening{Unary: plan.Unary{Input: by}, Ranked: ranked, Enough: k, By: by, Keys: storedKeys(by, project, ranked.Scan)}
	}
	if project.Input = fetchAround(project, ranked); !thinned {
		project.Input = liftBounds(project.Input, ranked)
	}
	if sort.Ranked = ranked; len(sort.Keys) == 1 {
		*place = project // the rows come in order
	}
	return n
}

// storedKeys returns the columns of a scan that are the keys of a LIMIT BY, or nil if any key is computed.
func storedKeys(by *plan.LimitBy, project *plan.Project, scan *plan.Scan) (keys []plan.StoredColumn) {
	for _, key := range by.Keys {
		a := assignmentOf(project, key)
		source, ok := scan.Stored(a.Expr)
		if !ok {
			return nil
		}
		keys = append(keys, plan.StoredColumn{Column: a.Column, Source: source})
	}
	return keys
}

func assignmentOf(project *plan.Project, id plan.ID) plan.Assignment {
	return project.Assignments[slices.IndexFunc(project.Assignments, func(a plan.Assignment) bool { return a.ID == id })]
}

// rankedBy returns the search for a Sort's first key, and the projection that computes the keys.
func rankedBy(q *plan.Query, sort *plan.Sort) (*plan.Project, *plan.Ranked) {
	project, ok := sort.Input.(*plan.Project)
	if !ok || hasVolatile(project) {
		return nil, nil
	}
	scan, ok := project.Input.(*plan.Scan)
	if !ok || scan.Address != nil {
		return nil, nil // a step in between could drop rows; a filter inside the scan cannot
	}
	key := sort.Keys[0]
	call, ok := assignmentOf(project, key.ID).Expr.(*plan.Call)
	if !ok {
		return nil, nil
	}
	return project, newRanked(q, scan, call, key.Descending)
}

// newRanked returns the search of a scan for its first rows by a call, or nil.
func newRanked(q *plan.Query, scan *plan.Scan, call *plan.Call, descending bool) *plan.Ranked {
	for _, rankerOf := range rankers {
		if ranker := rankerOf(scan, call, descending); ranker != nil {
			return &plan.Ranked{
				Scan: scan, Call: call, Ranker: ranker, Descending: descending,
				Address: q.NewColumn("_address", types.UInt64), Value: q.NewColumn(call.Function.Name, call.ResultType()),
			}
		}
	}
	return nil
}

// rankers each return nil for a call that is not theirs, or that is sorted worst first.
var rankers = []func(scan *plan.Scan, call *plan.Call, descending bool) plan.Ranker{nearest.Ranker, textsearch.Ranker}

// valueOf replaces the call that is ranked by with its value.
func valueOf(ranked *plan.Ranked) *plan.Substitution {
	value := &plan.Ref{Column: ranked.Value}
	return &plan.Substitution{Replace: func(e plan.Expr) plan.Expr {
		if e == plan.Expr(ranked.Call) {
			return value
		}
		return nil
	}}
}

// fetchAround returns a new input for project: the ranked rows, with the columns that it still reads.
func fetchAround(project *plan.Project, ranked *plan.Ranked) plan.Node {
	reuse := valueOf(ranked)
	for i, a := range project.Assignments {
		project.Assignments[i].Expr = reuse.Apply(a.Expr)
	}
	var read idSet
	read.addReads(project)
	fetched := keepStored(ranked.Scan.Columns, read)
	if ranked.Scan.Columns = nil; len(fetched) == 0 {
		return ranked
	}
	return &plan.Fetch{Input: ranked, Table: ranked.Scan.Table, Address: ranked.Address.ID, Columns: fetched}
}

// liftBounds moves conditions such as distance < 0.5 from before the search to after it. The rows that
// pass them come first, so the result is the same, and the distance is not computed for every row.
func liftBounds(input plan.Node, ranked *plan.Ranked) plan.Node {
	scan := ranked.Scan
	var rest []plan.Expr
	for _, condition := range plan.Conjuncts(scan.Filter) {
		if keepsFirst(condition, ranked) {
			input = &plan.Filter{Unary: plan.Unary{Input: input}, Condition: valueOf(ranked).Apply(condition)}
		} else {
			rest = append(rest, condition)
		}
	}
	if _, lifted := input.(*plan.Filter); lifted {
		_ = scan.SetFilter(rest) // if it fails, they are merely checked twice
	}
	return input
}

func keepsFirst(condition plan.Expr, ranked *plan.Ranked) bool {
	call, ok := condition.(*plan.Call)
	if !ok {
		return false
	}
	var smaller, larger plan.Expr
	switch call.Function.Name {
	case "less", "lessOrEquals":
		smaller, larger = call.Args[0], call.Args[1]
	case "greater", "greaterOrEquals":
		larger, smaller = call.Args[0], call.Args[1]
	}
	if ranked.Descending {
		smaller, larger = larger, smaller
	}
	_, constant := larger.(*plan.Const)
	return constant && smaller == plan.Expr(ranked.Call)
}

// useTextIndexes runs after searchRanked, which may take over a text condition, and leaves unread the texts that it makes needless.
func useTextIndexes(q *plan.Query) error {
	if changed, err := textsearch.UseIndexes(q); !changed {
		return err
	}
	return removeUnusedColumns(q)
}
