package binder

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/aggregate"
	"searchd/sql/ast"
	"searchd/sql/function"
	"searchd/sql/function/builtin"
	"searchd/sql/plan"
)

const maxCubeKeys = 12

// grouping is what GROUP BY asks for.
type grouping struct {
	keys        []plan.Expr // all different
	sets        [][]int     // places in keys; nil for a plain GROUP BY
	evenIfEmpty bool
}

func (s *scope) grouping(sel *ast.Select, items []item) (g grouping, _ error) {
	keys, err := s.keys(sel.GroupBy, items, "GROUP BY")
	if err != nil {
		return g, err
	}
	if sel.GroupByAll {
		keys = s.unaggregated(items)
	}
	if sel.Subtotals != "" && len(s.aggregates) > 0 && len(s.groupingCalls) == 0 { // as in ClickHouse, a literal gets no subtotals
		keys = slices.DeleteFunc(keys, s.isLiteral)
	}
	if g.sets, err = subtotals(sel.Subtotals, g.add(keys)); err != nil {
		return g, err
	}
	if g.evenIfEmpty = sel.GroupingSets != nil; g.evenIfEmpty && sel.Subtotals != "" {
		return g, errcode.NotImplemented.Errorf("GROUPING SETS cannot be combined with %s", sel.Subtotals)
	}
	for _, set := range sel.GroupingSets {
		if keys, err = s.keys(set, items, "GROUP BY"); err != nil {
			return g, err
		}
		g.sets = append(g.sets, g.add(keys))
	}
	for _, key := range g.keys {
		if err := s.refuseAggregates(key, "GROUP BY"); err != nil {
			return g, err
		}
	}
	return g, nil
}

// add returns the places of keys, adding those that are new.
func (g *grouping) add(keys []plan.Expr) (places []int) {
	for _, key := range keys {
		i := slices.Index(g.keys, key)
		if i < 0 {
			i, g.keys = len(g.keys), append(g.keys, key)
		}
		if !slices.Contains(places, i) {
			places = append(places, i)
		}
	}
	return places
}

func subtotals(kind ast.Subtotals, keys []int) (sets [][]int, _ error) {
	switch n := len(keys); {
	case kind == ast.Rollup:
		for ; n >= 0; n-- {
			sets = append(sets, keys[:n])
		}
	case kind == ast.Cube && n > maxCubeKeys:
		return nil, errcode.LimitExceeded.Errorf("CUBE takes at most %d keys", maxCubeKeys)
	case kind == ast.Cube:
		for omitted := range 1 << n {
			sets = append(sets, slices.DeleteFunc(slices.Clone(keys), func(i int) bool { return omitted>>(n-1-i)&1 == 1 }))
		}
	}
	return sets, nil
}

// groupingCall binds grouping(keys...) to a placeholder, since the sets are not known yet.
func (s *scope) groupingCall(c *ast.Call) (plan.Expr, error) {
	args, err := s.args(c.Args)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 || len(args) > 64 {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function grouping takes 1 to 64 arguments, not %d", len(args))
	}
	return s.once(signature{form: aggregateForm, text: "grouping", operands: args}, func() (plan.Expr, error) {
		call := s.newAggregate(&aggregate.Bound{Name: "grouping", Type: types.UInt64}, args)
		s.groupingCalls = append(s.groupingCalls, call)
		return call.result, nil
	})
}

// bySets makes node, whose input is project, group by each set. It returns the column that numbers them.
func (s *scope) bySets(node *plan.Aggregate, project *plan.Project, g grouping) (plan.Expr, error) {
	sets := &plan.GroupingSets{Unary: plan.Unary{Input: project}, Sets: g.sets, Set: s.query.NewColumn("set", types.UInt64), EvenIfEmpty: g.evenIfEmpty}
	for _, key := range g.keys {
		if s.settings.GroupByUseNulls {
			var err error
			if key, err = s.nullable(key); err != nil {
				return nil, err
			}
		}
		from := project.Yield(s.query, "", key)
		c := s.query.NewColumn(from.Name, from.Type)
		sets.Keys, node.Keys = append(sets.Keys, plan.Derived{Column: c, From: from.ID}), append(node.Keys, c)
	}
	node.Input, node.Keys = sets, append(node.Keys, sets.Set)
	return &plan.Ref{Column: sets.Set}, nil
}

// omittedKeys computes grouping(args...): a bit for each key that the row's set leaves out.
func (s *scope) omittedKeys(args []plan.Expr, g grouping, set plan.Expr) (plan.Expr, error) {
	masks := make([]uint64, len(g.sets))
	for _, arg := range args {
		key := slices.Index(g.keys, arg)
		if key < 0 {
			return nil, errcode.BadArguments.Errorf("each argument of grouping must be a key of GROUP BY")
		}
		for i := range masks {
			if masks[i] <<= 1; !slices.Contains(g.sets[i], key) {
				masks[i] |= 1
			}
		}
	}
	if set == nil {
		return number(types.UInt64, uint64(0)), nil
	}
	position, err := s.apply("plus", set, s.literal(ast.NewUint(1)))
	if err != nil {
		return nil, err
	}
	return s.apply("arrayElement", arrayOf(types.UInt64, column.VectorOf(masks...)), position)
}

// regrouper rewrites expressions to read the result of an aggregation.
type regrouper struct {
	*scope
	plan.Substitution
	results map[plan.Expr]plan.Expr
	err     error
}

// replace also resolves calls afresh where group_by_use_nulls has made a key Nullable.
func (r *regrouper) replace(e plan.Expr) plan.Expr {
	call, ok := e.(*plan.Call)
	if result := r.results[e]; result != nil || !ok || !r.settings.GroupByUseNulls || r.err != nil {
		return result
	}
	args := make([]plan.Expr, len(call.Args))
	for i, arg := range call.Args {
		args[i] = r.Apply(arg)
	}
	f, known := builtin.Registry().Lookup(call.Function.Name)
	var err error
	switch set := call.Function.Set; {
	case slices.EqualFunc(typesOf(args), typesOf(call.Args), (*types.Type).Equal):
		return &plan.Call{Function: call.Function, Args: args}
	case set != nil:
		var in *function.Bound
		in, err = function.In(args[0].ResultType(), set.Type, set.Values, call.Function.Name != "in")
		e = &plan.Call{Function: in, Args: args}
	case known && len(args) >= f.MinArgs:
		e, err = r.resolve(f, args)
	default: // a cast that the binder added
		e, err = r.cast(args[0], types.Nullable(call.ResultType().NotNull()))
	}
	if err != nil {
		r.err = err
		return call
	}
	r.results[call] = e
	return e
}

// isLiteral reports whether e is a constant other than a column of FROM.
func (s *scope) isLiteral(e plan.Expr) bool {
	return isConst(e) && !slices.ContainsFunc(s.columns, func(c sourceColumn) bool { return c.expr == e })
}
