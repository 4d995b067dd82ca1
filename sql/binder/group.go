package binder

import (
	"slices"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/aggregate"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// aggregateCall is an aggregate whose arguments are not yet columns.
type aggregateCall struct {
	result   *plan.Ref
	function *aggregate.Bound
	args     []plan.Expr
}

func (s *scope) aggregateCall(f *aggregate.Function, c *ast.Call) (plan.Expr, error) {
	list := c.Args
	if len(list) > 0 && (f.Name == "count" || f.Name == "countIf") {
		if _, star := list[0].(*ast.Star); star && !c.Distinct {
			list = list[1:]
		}
	}
	args, err := s.args(list)
	if err != nil {
		return nil, err
	}
	argTypes := make([]*types.Type, len(args))
	for i, arg := range args {
		if err := s.refuseAggregates(arg, "another aggregate function"); err != nil {
			return nil, err
		}
		if s.readsParameter(arg) {
			return nil, errcode.IllegalAggregation.Errorf("the aggregate function %s cannot read a lambda's parameter", c.Name)
		}
		argTypes[i] = arg.ResultType()
	}
	params, err := s.args(c.Params)
	if err != nil {
		return nil, err
	}
	if !allConst(params) {
		return nil, errcode.BadArguments.Errorf("the parameters of the aggregate function %s must be constants", c.Name)
	}
	bound, err := f.Resolve(plan.Args(params), argTypes, c.Distinct)
	if err != nil {
		return nil, err
	}
	sig := signature{form: aggregateForm, text: bound.Name, bits: uint64(len(params)) << 1, operands: append(params, args...)}
	if c.Distinct {
		sig.bits |= 1
	}
	return s.once(sig, func() (plan.Expr, error) {
		result := &plan.Ref{Column: s.query.NewColumn("", bound.Type)}
		if s.aggregateOf == nil {
			s.aggregateOf = map[plan.Expr]*aggregate.Bound{}
		}
		s.aggregates, s.aggregateOf[result] = append(s.aggregates, aggregateCall{result, bound, args}), bound
		return result, nil
	})
}

// findAggregate returns an aggregate function that e holds, or nil.
func (s *scope) findAggregate(e plan.Expr) (found *aggregate.Bound) {
	if len(s.aggregates) > 0 {
		plan.Contains(e, func(e plan.Expr) bool {
			found = s.aggregateOf[e]
			return found != nil
		})
	}
	return found
}

func (s *scope) refuseAggregates(e plan.Expr, place string) error {
	if f := s.findAggregate(e); f != nil {
		return errcode.IllegalAggregation.Errorf("the aggregate function %s cannot be used in %s", f.Name, place)
	}
	return nil
}

// rowExpr binds an expression that is computed for each row, before any aggregation.
func (s *scope) rowExpr(e ast.Expr, place string) (plan.Expr, error) {
	bound, err := s.expr(e)
	if err != nil {
		return nil, err
	}
	return bound, s.refuseAggregates(bound, place)
}

func (s *scope) groupKeys(sel *ast.Select, items []item) ([]plan.Expr, error) {
	keys, err := s.keys(sel.GroupBy, items, "GROUP BY")
	if err != nil {
		return nil, err
	}
	if sel.GroupByAll {
		for _, item := range items {
			keys = s.appendUnaggregated(keys, item.expr)
		}
	}
	for _, key := range keys {
		if err := s.refuseAggregates(key, "GROUP BY"); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// appendUnaggregated adds the largest parts of e that hold no aggregate and are not constants.
func (s *scope) appendUnaggregated(keys []plan.Expr, e plan.Expr) []plan.Expr {
	if s.findAggregate(e) == nil {
		if isConst(e) {
			return keys
		}
		return append(keys, e)
	}
	if call, ok := e.(*plan.Call); ok {
		for _, arg := range call.Args {
			keys = s.appendUnaggregated(keys, arg)
		}
	}
	return keys
}

// group aggregates input, and rewrites the expressions that come after to read the result.
func (s *scope) group(input plan.Node, keys []plan.Expr, after []*plan.Expr) (plan.Node, error) {
	project := &plan.Project{Input: input}
	node := &plan.Aggregate{Input: project}
	keyRefs := make(map[plan.Expr]plan.Expr, len(keys))
	for _, key := range keys {
		c := project.Yield(s.query, "", key)
		if plan.Position(node.Keys, c.ID) < 0 {
			node.Keys = append(node.Keys, c)
		}
		if !isConst(key) {
			keyRefs[key] = &plan.Ref{Column: c}
		}
	}
	for _, call := range s.aggregates {
		args := make([]plan.ID, len(call.args))
		for i, arg := range call.args {
			args[i] = project.Yield(s.query, "", arg).ID
		}
		node.Calls = append(node.Calls, plan.AggregateCall{Column: call.result.Column, Function: call.function, Args: args})
	}
	grouped := plan.Substitution{Replace: func(e plan.Expr) plan.Expr { return keyRefs[e] }}
	var err error
	for _, e := range after {
		*e = grouped.Apply(*e)
		plan.EachRef(*e, func(r *plan.Ref) {
			if err == nil && s.aggregateOf[r] == nil && !slices.Contains(node.Keys, r.Column) {
				err = errcode.NotAnAggregate.Errorf("the column %s is neither in GROUP BY nor inside an aggregate function", r.Name)
			}
		})
	}
	return node, err
}
