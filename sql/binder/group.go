package binder

import (
	"slices"
	"strings"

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

func aggregateName(c *ast.Call) string {
	if c.RespectNulls {
		return c.Name + "_respect_nulls"
	}
	return c.Name
}

// resolveAggregate binds the parameters and arguments of an aggregate, and the function for them.
func (s *scope) resolveAggregate(f *aggregate.Function, c *ast.Call) (bound *aggregate.Bound, params, args []plan.Expr, err error) {
	list := c.Args
	if len(list) > 0 && strings.HasPrefix(f.Name, "count") && ast.IsPlainStar(list[0]) && !c.Distinct && f.Name != "countDistinct" {
		list = list[1:]
	}
	if args, err = s.args(list); err == nil {
		params, err = s.args(c.Params)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	if !allConst(params) {
		return nil, nil, nil, errcode.BadArguments.Errorf("the parameters of the aggregate function %s must be constants", c.Name)
	}
	distinct := c.Distinct
	if name := s.settings.CountDistinct; name != "uniqExact" && (f.Name == "count" && distinct || f.Name == "countDistinct") {
		f, _ = aggregate.Lookup(name)
		distinct = false
	}
	if s.settings.AggregatesNullForEmpty && !f.NeverNull && !strings.HasSuffix(f.Name, "OrNull") {
		if orNull, ok := aggregate.Lookup(f.Name + "OrNull"); ok {
			f = orNull
		}
	}
	bound, err = f.Resolve(plan.Args(params), typesOf(args), distinct)
	return bound, params, args, err
}

func (s *scope) aggregateCall(f *aggregate.Function, c *ast.Call) (plan.Expr, error) {
	bound, params, args, err := s.resolveAggregate(f, c)
	if err != nil {
		return nil, err
	}
	for _, arg := range args {
		if err := s.refuseAggregates(arg, "another aggregate function"); err != nil {
			return nil, err
		}
		if s.readsParameter(arg) {
			return nil, errcode.IllegalAggregation.Errorf("the aggregate function %s cannot read a lambda's parameter", c.Name)
		}
	}
	sig := signature{form: aggregateForm, text: bound.Name, bits: uint64(len(params)) << 1, operands: append(params, args...)}
	if c.Distinct {
		sig.bits |= 1
	}
	return s.once(sig, func() (plan.Expr, error) {
		call := s.newAggregate(bound, args)
		s.aggregates = append(s.aggregates, call)
		return call.result, nil
	})
}

func (s *scope) newAggregate(f *aggregate.Bound, args []plan.Expr) aggregateCall {
	result := &plan.Ref{Column: s.query.NewColumn("", f.Type)}
	if s.aggregateOf == nil {
		s.aggregateOf = map[plan.Expr]*aggregate.Bound{}
	}
	s.aggregateOf[result] = f
	return aggregateCall{result, f, args}
}

// findAggregate returns the name of an aggregate function that e depends on, or "".
func (s *scope) findAggregate(e plan.Expr) (name string) {
	if len(s.aggregateOf) > 0 {
		plan.Contains(e, func(e plan.Expr) bool {
			if f := s.aggregateOf[e]; f != nil {
				name = f.Name
			} else if ref, ok := e.(*plan.Ref); ok && s.deferredOf[ref.ID] != nil {
				name = s.deferredOf[ref.ID].aggregate
			}
			return name != ""
		})
	}
	return name
}

func (s *scope) refuseAggregates(e plan.Expr, place string) error {
	if name := s.findAggregate(e); name != "" {
		return errcode.IllegalAggregation.Errorf("the aggregate function %s cannot be used in %s", name, place)
	}
	return s.refuseWindows(e, place)
}

func (s *scope) refuseWindows(e plan.Expr, place string) error {
	if name := s.findWindow(e); name != "" {
		return errcode.IllegalAggregation.Errorf("the window function %s cannot be used in %s", name, place)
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

// unaggregated returns the keys that ALL stands for in GROUP BY and LIMIT BY.
func (s *scope) unaggregated(items []item) (keys []plan.Expr) {
	for _, item := range items {
		keys = s.appendUnaggregated(keys, item.expr)
	}
	return keys
}

// appendUnaggregated adds the largest parts of e that hold no aggregate and are not constants.
func (s *scope) appendUnaggregated(keys []plan.Expr, e plan.Expr) []plan.Expr {
	if s.findAggregate(e) == "" && s.findWindow(e) == "" {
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
func (s *scope) group(input plan.Node, g grouping, after []*plan.Expr) (_ *plan.Aggregate, err error) {
	before := slices.Clone(g.keys)
	for _, call := range s.aggregates {
		before = append(before, call.args...)
	}
	project := &plan.Project{}
	if project.Input, err = s.provide(input, before...); err != nil {
		return nil, err
	}
	node := &plan.Aggregate{Input: project}
	r := &regrouper{scope: s, results: make(map[plan.Expr]plan.Expr, len(g.keys))}
	if err := r.setKeys(node, project, g); err != nil {
		return nil, err
	}
	for _, call := range s.aggregates {
		node.Calls = append(node.Calls, plan.AggregateCall{Column: call.result.Column, Function: call.function, Args: s.yieldEach(project, call.args)})
	}
	r.Replace = r.replace
	ungrouped := slices.DeleteFunc(slices.Clone(project.Input.Outputs()), func(c plan.Column) bool { return plan.Position(node.Keys, c.ID) >= 0 })
	for _, e := range after {
		r.rewrite(e, ungrouped)
	}
	for _, d := range s.deferred {
		for i := 0; i < len(d.inputs) && !d.placed; i++ {
			was := d.inputs[i].ResultType()
			if r.rewrite(&d.inputs[i], ungrouped); i >= d.anyType && !was.Equal(d.inputs[i].ResultType()) {
				return nil, errcode.NotImplemented.Errorf("%s of a key that group_by_use_nulls makes Nullable is not supported; use a subquery", d.what)
			}
		}
	}
	return node, r.err
}

// setKeys gives node its keys, and notes what stands for them and for each call of grouping.
func (r *regrouper) setKeys(node *plan.Aggregate, project *plan.Project, g grouping) (err error) {
	var set plan.Expr
	if g.sets != nil {
		if set, err = r.bySets(node, project, g); err != nil {
			return err
		}
	}
	for i, key := range g.keys {
		var c plan.Column
		if set != nil {
			c = node.Keys[i]
		} else if c = project.Yield(r.query, "", key); plan.Position(node.Keys, c.ID) < 0 {
			node.Keys = append(node.Keys, c)
		}
		// A literal is shared by all that spell it, but a constant column of FROM is rolled up like any other.
		if !isConst(key) || set != nil && !r.isLiteral(key) {
			r.results[key] = &plan.Ref{Column: c}
		}
	}
	for _, call := range r.groupingCalls {
		if r.results[call.result], err = r.omittedKeys(call.args, g, set); err != nil {
			return err
		}
	}
	return nil
}

func (r *regrouper) rewrite(e *plan.Expr, ungrouped []plan.Column) {
	*e = r.Apply(*e)
	plan.EachRef(*e, func(ref *plan.Ref) {
		if r.err == nil && plan.Position(ungrouped, ref.ID) >= 0 {
			r.err = errcode.NotAnAggregate.Errorf("the column %s is neither in GROUP BY nor inside an aggregate function", ref.Name)
		}
	})
}
