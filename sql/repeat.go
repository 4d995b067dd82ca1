package sql

import (
	"slices"

	"searchd/sql/ast"
	"searchd/sql/nearest"
	"searchd/sql/plan"
)

// Repeat spares a series of nearest-neighbour queries their planning and filtering, which can take longer than the search.
// The queries must read one Snapshot, and differ only in the vector, which each writes once. The zero value starts a series.
type Repeat struct {
	// Vector is that of the next query.
	Vector []float64

	plan   *plan.Query
	ranked *plan.Ranked // nil unless the plan can be used again
}

func (p *Repeat) planFor(r *run, query *ast.Query) (_ *plan.Query, err error) {
	if p == nil {
		return r.planResult(query)
	}
	if p.ranked != nil && p.ranked.Ranker.(*nearest.Search).Ranking.Aim(p.Vector) {
		p.ranked.Hits = nil
		return p.plan, nil
	}
	if p.plan, err = r.planResult(query); err != nil {
		p.ranked = nil
		return nil, err
	}
	p.ranked = plainSearch(p.plan.Root)
	return p.plan, nil
}

// plainSearch returns the search under n, if its vector matters to no other step and its filter always keeps the same rows.
func plainSearch(n plan.Node) *plan.Ranked {
	switch n := n.(type) {
	case *plan.Project:
		if slices.ContainsFunc(n.Assignments, func(a plan.Assignment) bool { _, plain := a.Expr.(*plan.Ref); return !plain }) {
			return nil
		}
		return plainSearch(n.Input)
	case *plan.Limit, *plan.Sort, *plan.Fetch:
		return plainSearch(*n.Inputs()[0])
	case *plan.Ranked:
		search, ok := n.Ranker.(*nearest.Search)
		if ok && !plan.IsVolatile(n.Scan.Filter) && !plan.Contains(n.Scan.Filter, func(e plan.Expr) bool { return e == n.Call.Args[1-search.Ranking.Arg] }) {
			return n
		}
	}
	return nil
}
