package binder

import (
	"cmp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

func direction(order ast.Order) column.SortKey {
	return column.SortKey{Descending: order.Desc, NullsFirst: order.NullsFirst}
}

func checkSortable(keys []plan.Expr) error {
	if slices.ContainsFunc(keys, func(key plan.Expr) bool { return key.ResultType().Contains(types.KindQBit) }) {
		return errcode.IllegalColumn.Errorf("a QBit has no order; sort by a distance to it")
	}
	for _, key := range keys {
		if err := key.ResultType().CheckComparable("ORDER BY"); err != nil {
			return err
		}
	}
	return nil
}

// arrange computes the select list and applies DISTINCT, ORDER BY, LIMIT BY, WITH FILL and LIMIT to it.
// It leaves the items reading the result.
func (s *scope) arrange(input plan.Node, sel *ast.Select, c *clauses) (_ plan.Node, err error) {
	project := &plan.Project{Input: input, Assignments: make([]plan.Assignment, 0, len(c.items)+len(c.orderBy))}
	var node plan.Node = project
	var distinct []plan.ID
	filled := slices.ContainsFunc(sel.OrderBy, isFilled)
	for i, item := range c.items {
		if isConst(item.expr) && !sel.Distinct && !filled {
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
	node, keys := s.sort(node, project, c)
	if sel.LimitBy != nil {
		if node, err = s.limitBy(node, sel.LimitBy, s.yieldEach(project, c.limitBy), keys); err != nil {
			return nil, err
		}
	}
	if filled || sel.Interpolate != nil {
		if node, err = s.fill(node, sel, c.items, s.yieldEach(project, c.orderBy)); err != nil {
			return nil, err
		}
	}
	return s.limit(node, sel, keys)
}

// limitBy is limit within each value of some keys, for input that is sorted by order.
func (s *scope) limitBy(input plan.Node, by *ast.LimitBy, keys []plan.ID, order []plan.SortKey) (plan.Node, error) {
	skip, count, err := s.cuts(by.Offset, by.Limit)
	keep := func(skip uint64, c cut) {
		input = fromEitherEnd(c.fromEnd, input, order, func(input plan.Node) plan.Node {
			return &plan.LimitBy{Unary: plan.Unary{Input: input}, Keys: keys, Offset: skip, Count: c.rows}
		})
	}
	if skip.rows > 0 && skip.fromEnd != count.fromEnd {
		keep(skip.rows, cut{plan.NoLimit, skip.fromEnd})
		skip.rows = 0
	}
	keep(skip.rows, count)
	return input, err
}

// fromEitherEnd adds a step that counts from the first row, or has it count from the last by turning the order round.
func fromEitherEnd(fromEnd bool, input plan.Node, order []plan.SortKey, step func(plan.Node) plan.Node) plan.Node {
	if !fromEnd || len(order) == 0 { // without an order, any rows may be the last
		return step(input)
	}
	reversed := slices.Clone(order)
	for i, key := range order {
		reversed[i].Descending, reversed[i].NullsFirst = !key.Descending, !key.NullsFirst
	}
	return &plan.Sort{Unary: plan.Unary{Input: step(&plan.Sort{Unary: plan.Unary{Input: input}, Keys: reversed})}, Keys: order}
}

// cuts returns the values of an OFFSET and a LIMIT, either of which may be nil.
func (s *scope) cuts(offset, limit ast.Expr) (skip, count cut, err error) {
	if offset != nil {
		skip, err = s.cut(offset, "OFFSET")
	}
	if count = (cut{plan.NoLimit, skip.fromEnd}); limit != nil && err == nil {
		count, err = s.cut(limit, "LIMIT")
	}
	return skip, count, err
}

// sort orders input by keys that project, which lies at or under it, is made to yield.
func (s *scope) sort(input plan.Node, project *plan.Project, c *clauses) (_ plan.Node, keys []plan.SortKey) {
	for i, key := range c.orderBy {
		id := project.Yield(s.query, "", key).ID
		if !slices.ContainsFunc(keys, func(k plan.SortKey) bool { return k.ID == id }) {
			keys = append(keys, plan.SortKey{ID: id, SortKey: c.orders[i]})
		}
	}
	if len(keys) == 0 {
		return input, nil
	}
	return &plan.Sort{Unary: plan.Unary{Input: input}, Keys: keys}, keys
}

// limit applies OFFSET and LIMIT, each of which counts from the end if it is negative.
func (s *scope) limit(input plan.Node, sel *ast.Select, order []plan.SortKey) (plan.Node, error) {
	if sel.Limit == nil && sel.Offset == nil {
		return input, nil
	}
	skip, count, err := s.cuts(sel.Offset, sel.Limit)
	switch {
	case err != nil:
		return nil, err
	case !sel.WithTies:
		order = nil
	case len(order) == 0:
		return nil, errcode.BadArguments.Errorf("LIMIT WITH TIES needs an ORDER BY")
	}
	if skip.rows > 0 && skip.fromEnd != count.fromEnd {
		input, skip.rows = cut{plan.NoLimit, skip.fromEnd}.after(skip.rows, input, nil), 0
	}
	return count.after(skip.rows, input, order), nil
}

// cut is a number of rows at one end.
type cut struct {
	rows    uint64
	fromEnd bool
}

// after keeps the rows of c that are left once skip rows are dropped at the same end.
func (c cut) after(skip uint64, input plan.Node, ties []plan.SortKey) plan.Node {
	if c.fromEnd && ties == nil {
		return &plan.Tail{Unary: plan.Unary{Input: input}, Offset: skip, Count: c.rows}
	}
	return fromEitherEnd(c.fromEnd, input, ties, func(input plan.Node) plan.Node {
		limit := &plan.Limit{Unary: plan.Unary{Input: input}, Offset: skip, Count: c.rows, Ties: ties}
		if c.fromEnd {
			limit.Ties = input.(*plan.Sort).Keys
		}
		return limit
	})
}

func (s *scope) cut(e ast.Expr, what string) (cut, error) {
	if l, ok := e.(*ast.Literal); ok && l.Kind == ast.UintLiteral {
		return cut{rows: l.Uint}, nil
	}
	c, err := s.constant(e, what)
	if err != nil {
		return cut{}, err
	}
	fromEnd := numberOf(c) < 0
	if n := numberOf(c); 0 < n && n < 1 {
		return cut{}, errcode.NotImplemented.Errorf("a fraction of the rows as %s is not supported", what)
	}
	if fromEnd {
		e = ast.NewCall("abs", e)
	}
	rows, err := s.rowCount(e, what)
	return cut{rows, fromEnd}, err
}

// LimitResult applies the settings limit and offset, which govern the outermost query alone.
func LimitResult(q *plan.Query, offset, limit uint64) {
	if limit > 0 || offset > 0 {
		q.Root = extend(cut{rows: cmp.Or(limit, plan.NoLimit)}.after(offset, q.Root, nil))
	}
}
