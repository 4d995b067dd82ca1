package binder

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// clauses are the expressions of a SELECT that come after aggregation.
type clauses struct {
	items   []item
	having  plan.Expr
	qualify plan.Expr
	orderBy []plan.Expr
	orders  []column.SortKey
	limitBy []plan.Expr
}

func (c *clauses) places() (places []*plan.Expr) {
	for i := range c.items {
		places = append(places, &c.items[i].expr)
	}
	for _, list := range [][]plan.Expr{c.orderBy, c.limitBy} {
		for i := range list {
			places = append(places, &list[i])
		}
	}
	if c.having != nil {
		places = append(places, &c.having)
	}
	if c.qualify != nil {
		places = append(places, &c.qualify)
	}
	return places
}

func (s *scope) declareSelectAliases(sel *ast.Select) (err error) {
	declare := func(exprs ...ast.Expr) {
		for _, e := range exprs {
			if err == nil && e != nil {
				err = s.declareAliases(e)
			}
		}
	}
	declare(sel.Columns...)
	declare(sel.Prewhere, sel.Where, sel.Having, sel.Qualify, sel.Limit, sel.Offset)
	declare(sel.GroupBy...)
	for _, set := range sel.GroupingSets {
		declare(set...)
	}
	for _, named := range sel.Windows {
		declare(named.Window.Exprs()...)
	}
	for _, order := range sel.OrderBy {
		declare(order.Expr)
	}
	if sel.LimitBy != nil {
		declare(sel.LimitBy.By...)
	}
	for source := sel.From; ; {
		switch j := source.(type) {
		case *ast.Join:
			declare(j.On)
			source = j.Left
		case *ast.ArrayJoin:
			source = j.Left
		default:
			return err
		}
	}
}

func (s *scope) selectQuery(sel *ast.Select) (*plan.Project, error) {
	source, err := s.from(sel.From)
	if err != nil {
		return nil, err
	}
	s.columns = source.columns
	node, err := s.filter(source.node, sel.Prewhere, "PREWHERE")
	if err == nil {
		node, err = s.filter(node, sel.Where, "WHERE")
	}
	if err != nil {
		return nil, err
	}
	c, err := s.clauses(sel)
	if err != nil {
		return nil, err
	}
	if node, err = s.aggregation(node, sel, &c); err == nil {
		node, err = s.afterAggregation(node, c.qualify)
	}
	if err != nil {
		return nil, err
	}
	if sel.Distinct || len(c.orderBy) > 0 || sel.LimitBy != nil {
		node, err = s.arrange(node, sel, &c)
	} else {
		node, err = s.limit(node, sel, nil)
	}
	result := &plan.Project{Input: node, Assignments: make([]plan.Assignment, len(c.items))}
	for i, item := range c.items {
		result.Assignments[i] = plan.Assignment{Column: s.query.NewColumn(item.name, item.expr.ResultType()), Expr: item.expr}
	}
	return result, err
}

// aggregation applies GROUP BY, HAVING and WITH TOTALS.
func (s *scope) aggregation(input plan.Node, sel *ast.Select, c *clauses) (plan.Node, error) {
	g, err := s.grouping(sel, c.items)
	if err != nil {
		return nil, err
	}
	if len(g.keys)+len(g.sets)+len(s.aggregateOf) == 0 {
		if sel.Totals {
			return nil, errcode.NotImplemented.Errorf("WITH TOTALS needs GROUP BY or an aggregate")
		}
		return s.keep(input, c.having)
	}
	rewritten := *c // a copy, so that a SELECT without groups keeps its clauses off the heap
	node, err := s.group(input, g, rewritten.places())
	if *c = rewritten; err != nil {
		return nil, err
	}
	if sel.Totals {
		return plan.WithTotals(s.query, node, c.having), s.refuseDeferred(c.having, "the HAVING of a query WITH TOTALS")
	}
	return s.keep(node, c.having)
}

// afterAggregation computes the windows, applies QUALIFY, and places the steps that only the result needs.
func (s *scope) afterAggregation(node plan.Node, qualify plan.Expr) (_ plan.Node, err error) {
	for _, step := range s.windows {
		if len(step.calls) > 0 && err == nil {
			node, err = s.placeEach(node, []*deferred{&step.deferred})
		}
	}
	if err == nil {
		node, err = s.keep(node, qualify)
	}
	if err != nil {
		return nil, err
	}
	return s.placeEach(node, s.deferred)
}

func (s *scope) filter(input plan.Node, e ast.Expr, clause string) (plan.Node, error) {
	if e == nil {
		return input, nil
	}
	condition, err := s.condition(e, clause)
	if err != nil {
		return nil, err
	}
	return s.keep(input, condition)
}

// keep returns the rows of input that pass a condition, which may be nil.
func (s *scope) keep(input plan.Node, condition plan.Expr) (plan.Node, error) {
	if condition == nil {
		return input, nil
	}
	input, err := s.provide(input, condition)
	return &plan.Filter{Unary: plan.Unary{Input: input}, Condition: condition}, err
}

func (s *scope) condition(e ast.Expr, clause string) (plan.Expr, error) {
	bound, err := s.rowExpr(e, clause)
	if err != nil {
		return nil, err
	}
	return bound, checkCondition(bound, clause)
}

func checkCondition(e plan.Expr, clause string) error {
	if t := e.ResultType().NotNull(); !t.IsNumber() && t.Kind != types.KindNothing {
		return errcode.IllegalTypeOfArgument.Errorf("the condition of %s must be a number or Bool, not %s", clause, e.ResultType())
	}
	return nil
}

func (s *scope) clauses(sel *ast.Select) (c clauses, err error) {
	if c.items, err = s.selectList(sel.Columns); err != nil {
		return c, err
	}
	if c.having, err = s.lateCondition(sel.Having, "HAVING"); err == nil {
		err = s.refuseWindows(c.having, "HAVING")
	}
	if err == nil {
		c.qualify, err = s.lateCondition(sel.Qualify, "QUALIFY")
	}
	if err == nil && sel.LimitBy != nil {
		if c.limitBy, err = s.keys(sel.LimitBy.By, c.items, "LIMIT BY"); sel.LimitBy.By == nil {
			c.limitBy = s.unaggregated(c.items)
		}
	}
	if err == nil {
		err = s.orderBy(sel, &c)
	}
	return c, err
}

// lateCondition binds a condition that may read aggregates, and may be nil.
func (s *scope) lateCondition(e ast.Expr, clause string) (plan.Expr, error) {
	if e == nil {
		return nil, nil
	}
	bound, err := s.expr(e)
	if err != nil {
		return nil, err
	}
	return bound, checkCondition(bound, clause)
}

func (s *scope) orderBy(sel *ast.Select, c *clauses) error {
	add := func(key plan.Expr, order ast.Order) {
		c.orderBy = append(c.orderBy, key)
		c.orders = append(c.orders, direction(order))
	}
	if sel.OrderByAll != nil {
		for _, item := range c.items {
			add(item.expr, *sel.OrderByAll)
		}
	}
	for _, order := range sel.OrderBy {
		if star, ok := order.Expr.(*ast.Star); ok && !slices.ContainsFunc(sel.OrderBy, isFilled) {
			items, err := s.star(star)
			if err != nil {
				return err
			}
			for _, item := range items {
				add(item.expr, order)
			}
			continue
		}
		key, err := s.key(order.Expr, c.items, "ORDER BY")
		if err != nil {
			return err
		}
		add(key, order)
	}
	return checkSortable(c.orderBy)
}

func (s *scope) keys(list []ast.Expr, items []item, clause string) ([]plan.Expr, error) {
	var keys []plan.Expr
	for _, e := range list {
		spread, ok, err := s.several(e)
		if keys = append(keys, exprsOf(spread)...); !ok {
			var key plan.Expr
			key, err = s.key(e, items, clause)
			keys = append(keys, key)
		}
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// key binds an expression, or a position in the select list: from 1, or from -1 at its end.
func (s *scope) key(e ast.Expr, items []item, clause string) (plan.Expr, error) {
	l, ok := e.(*ast.Literal)
	if !ok || l.Kind != ast.UintLiteral && l.Kind != ast.IntLiteral || !s.settings.PositionalArguments {
		return s.expr(e)
	}
	position := l.Uint
	if l.Kind == ast.IntLiteral {
		position = uint64(int64(len(items)) + 1 + l.Int)
	}
	if position == 0 || position > uint64(len(items)) {
		return nil, errcode.BadArguments.Errorf("%s %s is not a position in the select list, which has %d columns", clause, ast.Format(l), len(items))
	}
	return items[position-1].expr, s.countUses(items[position-1].expr, 1)
}
