package binder

import (
	"slices"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// fill binds WITH FILL and INTERPOLATE. keys are the columns of ORDER BY, and items read the input.
func (s *scope) fill(input plan.Node, sel *ast.Select, items []item, keys []plan.ID) (_ plan.Node, err error) {
	node := &plan.Fill{Unary: plan.Unary{Input: input}}
	bound := func(e ast.Expr) (c *plan.Const) {
		if e != nil && err == nil {
			c, err = s.constant(e, "a bound or step of WITH FILL")
		}
		return c
	}
	for i, order := range sel.OrderBy {
		key := plan.FillKey{SortKey: plan.SortKey{ID: keys[i], SortKey: direction(order)}}
		if f := order.Fill; f != nil {
			key.Filled, key.From, key.To, key.Step, key.Staleness = true, bound(f.From), bound(f.To), bound(f.Step), bound(f.Staleness)
		}
		if slices.Index(keys, key.ID) == i {
			node.Keys = append(node.Keys, key)
		} else if key.Filled {
			return nil, errcode.InvalidWithFillExpression.Errorf("a key WITH FILL may stand only once in ORDER BY")
		}
	}
	if !slices.ContainsFunc(node.Keys, func(key plan.FillKey) bool { return key.Filled }) {
		return nil, errcode.SyntaxError.Errorf("INTERPOLATE needs a key WITH FILL")
	}
	if sel.Interpolate != nil && err == nil {
		node.Interpolate, err = s.interpolate(sel.Interpolate.Columns, items, keys)
	}
	return node, err
}

func (s *scope) interpolate(list []ast.Interpolated, items []item, keys []plan.ID) (assignments []plan.Assignment, _ error) {
	previous := &frame{outer: s.frame, values: map[string]plan.Expr{}}
	var selected []plan.Column
	for _, item := range items {
		previous.values[item.name] = item.expr
		if ref, ok := item.expr.(*plan.Ref); ok && plan.Position(selected, ref.ID) < 0 {
			if selected = append(selected, ref.Column); list == nil && !slices.Contains(keys, ref.ID) {
				assignments = append(assignments, plan.Pass(ref.Column))
			}
		}
	}
	for _, c := range list {
		target, ok := previous.values[c.Name].(*plan.Ref)
		if !ok || slices.Contains(keys, target.ID) {
			return nil, errcode.InvalidWithFillExpression.Errorf("INTERPOLATE takes selected columns that are not keys of ORDER BY, which %s is not", c.Name)
		}
		a := plan.Pass(target.Column)
		if c.Expr != nil {
			e, err := s.body(&ast.Lambda{Body: c.Expr}, previous)
			if err == nil {
				a.Expr, err = s.cast(e, target.Type)
			}
			if err != nil {
				return nil, err
			}
		}
		if assignments = append(assignments, a); !plan.ReadsOnly(a.Expr, selected) {
			return nil, errcode.UnknownIdentifier.Errorf("the INTERPOLATE of %s may read only selected columns", c.Name)
		}
	}
	return assignments, nil
}

func isFilled(order ast.Order) bool { return order.Fill != nil }
