package shards

import (
	"fmt"
	"slices"
	"strings"

	"searchd/sql/plan"
)

// Push hands the shards the filters, aggregations and limits that stand right over them.
// Filters and limits must have been moved down, and projections merged.
func Push(q *plan.Query) error {
	totals := plan.AnyNode(q.Root, func(n plan.Node) bool { _, ok := n.(*plan.Totals); return ok })
	return pusher{q, totals}.visit(&q.Root)
}

type pusher struct {
	query     *plan.Query
	hasTotals bool // which need their Aggregate as it is
}

func (p pusher) visit(place *plan.Node) (err error) {
	for _, input := range (*place).Inputs() {
		if err := p.visit(input); err != nil {
			return err
		}
	}
	switch n := (*place).(type) {
	case *plan.Filter:
		*place, err = p.filter(n)
	case *plan.Aggregate:
		if r, ok := p.rowsOf(n.Input); ok && !p.hasTotals {
			*place = r.aggregate(n)
		}
	case *plan.Sort:
		if r, ok := p.rowsOf(n.Input); ok && n.Top > 0 {
			r.top(n)
		}
	case *plan.LimitBy:
		if r, ok := p.rowsOf(n.Input); ok && n.Count < plan.NoLimit-n.Offset {
			if keys, ok := r.printAll(n.Keys); ok && len(keys) > 0 {
				r.closing = fmt.Sprintf(" LIMIT %d BY %s", n.Offset+n.Count, strings.Join(keys, ", "))
			}
		}
	case *plan.Limit:
		if r, ok := p.rowsOf(n.Input); ok && n.Ties == nil && n.Count < plan.NoLimit-n.Offset {
			r.closing = fmt.Sprint(" LIMIT ", n.Offset+n.Count)
		}
	}
	return err
}

func (p pusher) filter(n *plan.Filter) (_ plan.Node, err error) {
	leaf, ok := LeafOf(p.query, n.Input)
	if !ok || leaf.closing != "" {
		return n, nil
	}
	var held []plan.Expr
	for _, condition := range plan.Conjuncts(n.Condition) {
		// One that can fail never overtakes another, which may be its guard.
		if text, ok := leaf.print(condition); ok && (held == nil || !plan.CanFail(condition)) {
			leaf.where = append(leaf.where, text)
		} else {
			held = append(held, condition)
		}
	}
	if held == nil {
		return n.Input, nil
	}
	n.Condition, err = plan.And(held)
	return n, err
}

// rows are those of a leaf that can take another clause, perhaps after a projection.
type rows struct {
	Leaf
	project *plan.Project // or nil
}

func (p pusher) rowsOf(n plan.Node) (rows, bool) {
	project, _ := n.(*plan.Project)
	if project != nil {
		if n = project.Input; slices.ContainsFunc(project.Assignments, func(a plan.Assignment) bool { return plan.IsVolatile(a.Expr) }) {
			return rows{}, false
		}
	}
	leaf, ok := LeafOf(p.query, n)
	return rows{leaf, project}, ok && leaf.closing == ""
}

// definition returns the place of the expression that gives a column, over those of the leaf.
func (r rows) definition(id plan.ID) *plan.Expr {
	if r.project != nil {
		return &r.project.Assignments[plan.Position(r.project.Outputs(), id)].Expr
	}
	var ref plan.Expr = &plan.Ref{Column: r.node.Columns[plan.Position(r.node.Outputs(), id)].Column}
	return &ref
}

func (r rows) printAll(ids []plan.ID) (texts []string, _ bool) {
	for _, id := range ids {
		text, ok := r.print(*r.definition(id))
		if !ok {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

// top has each shard send its own first rows, with their keys, so that a search moves no vectors.
func (r rows) top(n *plan.Sort) {
	ids := make([]plan.ID, len(n.Keys))
	for i, key := range n.Keys {
		ids[i] = key.ID
	}
	keys, ok := r.printAll(ids)
	if !ok {
		return
	}
	for i, key := range n.Keys {
		if key.Descending {
			keys[i] += " DESC"
		}
		if key.NullsFirst {
			keys[i] += " NULLS FIRST"
		}
		e := r.definition(key.ID)
		*e = r.Compute(*e)
	}
	if r.closing = fmt.Sprintf(" ORDER BY %s LIMIT %d", strings.Join(keys, ", "), n.Top); n.WithTies {
		r.closing += " WITH TIES"
	}
}
