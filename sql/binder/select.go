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
	declare(sel.Prewhere, sel.Where, sel.Having, sel.Limit, sel.Offset)
	declare(sel.GroupBy...)
	for _, order := range sel.OrderBy {
		declare(order.Expr)
	}
	if sel.LimitBy != nil {
		declare(sel.LimitBy.By...)
	}
	for j, ok := sel.From.(*ast.Join); ok; j, ok = j.Left.(*ast.Join) {
		declare(j.On)
	}
	return err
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
	keys, err := s.groupKeys(sel, c.items)
	if err == nil && len(keys)+len(s.aggregates) > 0 {
		node, err = s.group(node, keys, c.places())
	}
	if err != nil {
		return nil, err
	}
	if c.having != nil {
		node = &plan.Filter{Unary: plan.Unary{Input: node}, Condition: c.having}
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

func (s *scope) filter(input plan.Node, e ast.Expr, clause string) (plan.Node, error) {
	if e == nil {
		return input, nil
	}
	condition, err := s.condition(e, clause)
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
	if sel.Having != nil {
		if c.having, err = s.expr(sel.Having); err == nil {
			err = checkCondition(c.having, "HAVING")
		}
	}
	if err == nil && sel.LimitBy != nil {
		c.limitBy, err = s.keys(sel.LimitBy.By, c.items, "LIMIT BY")
	}
	if err == nil {
		err = s.orderBy(sel, &c)
	}
	return c, err
}

func (s *scope) orderBy(sel *ast.Select, c *clauses) error {
	add := func(key plan.Expr, order ast.Order) {
		c.orderBy = append(c.orderBy, key)
		c.orders = append(c.orders, column.SortKey{Descending: order.Desc, NullsFirst: order.NullsFirst})
	}
	if sel.OrderByAll != nil {
		for _, item := range c.items {
			add(item.expr, *sel.OrderByAll)
		}
	}
	for _, order := range sel.OrderBy {
		key, err := s.key(order.Expr, c.items, "ORDER BY")
		if err != nil {
			return err
		}
		add(key, order)
	}
	if slices.ContainsFunc(c.orderBy, func(key plan.Expr) bool { return key.ResultType().Contains(types.KindQBit) }) {
		return errcode.IllegalColumn.Errorf("a QBit has no order; sort by a distance to it")
	}
	return nil
}

func (s *scope) keys(list []ast.Expr, items []item, clause string) ([]plan.Expr, error) {
	keys := make([]plan.Expr, len(list))
	for i, e := range list {
		var err error
		if keys[i], err = s.key(e, items, clause); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// key binds an expression, or a position in the select list: from 1, or from -1 at its end.
func (s *scope) key(e ast.Expr, items []item, clause string) (plan.Expr, error) {
	l, ok := e.(*ast.Literal)
	if !ok || l.Kind != ast.UintLiteral && l.Kind != ast.IntLiteral {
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
