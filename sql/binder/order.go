package binder

import (
	"slices"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// arrange computes the select list and applies DISTINCT, ORDER BY, LIMIT BY and LIMIT to it. It leaves
// the items reading the result.
func (s *scope) arrange(input plan.Node, sel *ast.Select, c *clauses) (plan.Node, error) {
	project := &plan.Project{Input: input, Assignments: make([]plan.Assignment, 0, len(c.items)+len(c.orderBy))}
	var node plan.Node = project
	var distinct []plan.ID
	for i, item := range c.items {
		if isConst(item.expr) && !sel.Distinct {
			continue
		}
		column := project.Yield(s.query, item.name, item.expr)
		if c.items[i].expr = (&plan.Ref{Column: column}); sel.Distinct {
			distinct = append(distinct, column.ID)
		}
	}
	if sel.Distinct {
		node = &plan.LimitBy{Unary: plan.Unary{Input: node}, Keys: distinct, Count: 1}
	}
	var keys []plan.SortKey
	for i, key := range c.orderBy {
		id := project.Yield(s.query, "", key).ID
		if !slices.ContainsFunc(keys, func(k plan.SortKey) bool { return k.ID == id }) {
			keys = append(keys, plan.SortKey{ID: id, SortKey: c.orders[i]})
		}
	}
	if len(keys) > 0 {
		node = &plan.Sort{Unary: plan.Unary{Input: node}, Keys: keys}
	}
	if sel.LimitBy != nil {
		by := &plan.LimitBy{Unary: plan.Unary{Input: node}}
		for _, key := range c.limitBy {
			by.Keys = append(by.Keys, project.Yield(s.query, "", key).ID)
		}
		var err error
		if by.Offset, by.Count, err = s.window(sel.LimitBy.Offset, sel.LimitBy.Limit); err != nil {
			return nil, err
		}
		node = by
	}
	return s.limit(node, sel, keys)
}

func (s *scope) limit(input plan.Node, sel *ast.Select, order []plan.SortKey) (_ plan.Node, err error) {
	if sel.Limit == nil && sel.Offset == nil {
		return input, nil
	}
	limit := &plan.Limit{Unary: plan.Unary{Input: input}}
	if sel.WithTies {
		if limit.Ties = order; len(order) == 0 {
			return nil, errcode.BadArguments.Errorf("LIMIT WITH TIES needs an ORDER BY")
		}
	}
	limit.Offset, limit.Count, err = s.window(sel.Offset, sel.Limit)
	return limit, err
}

// window returns the values of OFFSET and LIMIT, either of which may be nil.
func (s *scope) window(offset, limit ast.Expr) (skip, count uint64, err error) {
	if count = plan.NoLimit; limit != nil {
		count, err = s.rowCount(limit, "LIMIT")
	}
	if offset != nil && err == nil {
		skip, err = s.rowCount(offset, "OFFSET")
	}
	return skip, count, err
}
