package binder

import (
	"errors"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/aggregate"
	"searchd/sql/ast"
	"searchd/sql/function"
	"searchd/sql/plan"
)

var errCorrelated = errors.New("a correlated subquery may read the query around it only in EXISTS, in IN or as a value")

func correlated(name string) error {
	return errcode.NotImplemented.Errorf("%s belongs to an outer query: %w", name, errCorrelated)
}

// correlation binds a subquery that reads the columns of the SELECT around it. It becomes a left join,
// whose conditions are the parts of its WHERE that do so. What it refuses is left to a domain.
type correlation struct {
	*scope
	outer map[plan.ID]bool // the columns of that SELECT that it has read
	node  plan.Node
	links []plan.Expr
}

// lookupOuter resolves a name in the SELECT around a correlated subquery, and no further out.
func (c *correlation) lookupOuter(parts []string) (plan.Expr, error) {
	parent := c.parent
	own := parent.correlation
	parent.correlation = nil
	e, err := parent.lookup(parts)
	parent.correlation = own
	plan.EachRef(e, func(r *plan.Ref) { c.outer[r.ID] = true })
	return e, err
}

// reads reports whether e reads columns of the outer SELECT, and whether it reads others.
func (c *correlation) reads(e plan.Expr) (outer, inner bool) {
	plan.EachRef(e, func(r *plan.Ref) { outer, inner = outer || c.outer[r.ID], inner || !c.outer[r.ID] })
	return outer, inner
}

func (c *correlation) readsOuter(e plan.Expr) bool {
	outer, _ := c.reads(e)
	return outer
}

func (s *scope) correlatedSubquery(q *ast.Query, as role) (plan.Expr, error) {
	sel := q.Selects[0]
	if len(q.Selects) > 1 || sel.GroupBy != nil || sel.GroupByAll || sel.GroupingSets != nil || sel.Totals ||
		sel.Having != nil || sel.Qualify != nil || sel.LimitBy != nil || sel.Offset != nil || sel.WithTies {
		return nil, errcode.NotImplemented.Errorf("a correlated subquery with a set operation, GROUP BY, HAVING, QUALIFY, LIMIT BY, OFFSET or WITH TIES is not supported")
	}
	inner, err := s.enter(sel, s.query)
	if err != nil {
		return nil, err
	}
	inner.domain = nil // a name of an outer SELECT must first be sought in s
	c := &correlation{scope: inner, outer: map[plan.ID]bool{}}
	list, err := c.bind(sel)
	if err != nil {
		return nil, err
	}
	_, count, err := c.cuts(nil, sel.Limit)
	limit := count.rows
	var value plan.Expr
	switch {
	case err != nil:
	case count.fromEnd:
		err = notCorrelatable("with a negative LIMIT")
	case as == asExists && (limit == 0 || len(c.aggregates) > 0):
		return number(types.UInt8, uint8(min(limit, 1))), nil
	case as == asExists:
		project := extend(c.node)
		c.node, value = project, &plan.Ref{Column: project.Yield(s.query, "exists", number(types.UInt8, uint8(1)))}
	default:
		value, err = c.value(list, sel.Distinct, limit)
	}
	if err != nil {
		return nil, err
	}
	return s.joinLater(c.node, c.links, value)
}

// bind sets node to the rows that pass the subquery's own conditions, and links to the other conditions.
func (c *correlation) bind(sel *ast.Select) (list clauses, _ error) {
	source, err := c.from(sel.From)
	if err != nil {
		return list, err
	}
	c.columns, c.correlation = source.columns, c
	var own []plan.Expr
	for _, e := range []ast.Expr{sel.Prewhere, sel.Where} {
		if e != nil {
			condition, err := c.condition(e, "WHERE")
			if err != nil {
				return list, err
			}
			own = append(own, plan.Conjuncts(condition)...)
		}
	}
	c.links = slices.DeleteFunc(slices.Clone(own), func(e plan.Expr) bool { return !c.readsOuter(e) })
	if list, err = c.clauses(sel); err != nil {
		return list, err
	}
	for _, d := range c.deferred {
		if d.window != "" || d.aggregate != "" || slices.ContainsFunc(d.inputs, c.readsOuter) {
			return list, errcode.NotImplemented.Errorf("%s is not supported here in a correlated subquery", d.what)
		}
	}
	if c.node, err = c.placeEach(source.node, c.deferred); err != nil {
		return list, err
	}
	condition, err := plan.And(slices.DeleteFunc(own, c.readsOuter))
	if condition != nil {
		c.node = &plan.Filter{Unary: plan.Unary{Input: c.node}, Condition: condition}
	}
	return list, err
}

// linkKeys returns the subquery's side of each link, all of which must be equalities if they read it.
func (c *correlation) linkKeys() (keys []plan.Expr, _ error) {
	for _, link := range c.links {
		if _, inner := c.reads(link); !inner {
			continue
		}
		call, ok := link.(*plan.Call)
		if ok = ok && (call.Function.Name == "equals" || call.Function.Name == "isNotDistinctFrom"); ok {
			key, other := call.Args[0], call.Args[1]
			if c.readsOuter(key) {
				key, other = other, key
			}
			_, mixed := c.reads(other)
			keys, ok = append(keys, key), !mixed && !c.readsOuter(key)
		}
		if !ok {
			return nil, errcode.NotImplemented.Errorf("a correlated subquery used as a value may be tied to the outer query only by equalities")
		}
	}
	return keys, nil
}

// value groups the subquery by its keys, and returns its result in a row of the join: NULL without a partner.
func (c *correlation) value(list clauses, distinct bool, limit uint64) (plan.Expr, error) {
	keys, err := c.linkKeys()
	if err != nil {
		return nil, err
	}
	aggregated := len(c.aggregates) > 0
	if distinct && !aggregated || limit == 0 || slices.ContainsFunc(list.orderBy, c.readsOuter) {
		return nil, errcode.NotImplemented.Errorf("DISTINCT, LIMIT 0 and ordering by outer columns are not supported in a correlated subquery used as a value")
	}
	if !aggregated {
		c.keepFirst(keys, list, limit)
	}
	value, err := c.result(list.items, aggregated)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(c.aggregates, func(a aggregateCall) bool { return slices.ContainsFunc(a.args, c.readsOuter) }) {
		return nil, errcode.NotImplemented.Errorf("an aggregate in a correlated subquery cannot read outer columns")
	}
	var g grouping
	g.add(keys)
	places := []*plan.Expr{&value}
	for i := range c.links {
		places = append(places, &c.links[i])
	}
	c.node, err = c.group(c.node, g, places)
	return value, err
}

// result returns the select list as one value of a group, which unless aggregated may have only one row.
func (c *correlation) result(items []item, aggregated bool) (value plan.Expr, err error) {
	if value = items[0].expr; len(items) > 1 {
		if value, err = c.apply("tuple", exprsOf(items)...); err != nil {
			return nil, err
		}
	}
	found, err := c.aggregateOver("count")
	if !aggregated && err == nil {
		found = &plan.Call{Function: atMostOne(), Args: []plan.Expr{found}}
		value, err = c.ofOnlyRow(value)
	}
	switch {
	case err != nil:
		return nil, err
	case value.ResultType().NotNull().CanBeNullable():
		return c.apply("if", found, value, c.literal(ast.NewNull()))
	}
	return c.apply("if", found, value, null(value.ResultType()))
}

// ofOnlyRow rewrites e, which may also read outer columns, to read the one row of each group.
func (c *correlation) ofOnlyRow(e plan.Expr) (_ plan.Expr, err error) {
	only := map[plan.Expr]plan.Expr{}
	plan.EachRef(e, func(r *plan.Ref) {
		if !c.outer[r.ID] && only[r] == nil && err == nil {
			if only[r], err = c.aggregateOver("any", r); err == nil {
				only[r], err = c.cast(only[r], r.Type)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	substitution := plan.Substitution{Replace: func(e plan.Expr) plan.Expr { return only[e] }}
	return substitution.Apply(e), nil
}

// keepFirst applies ORDER BY and LIMIT within each value of the keys.
func (c *correlation) keepFirst(keys []plan.Expr, list clauses, limit uint64) {
	if limit != plan.NoLimit {
		project := extend(c.node)
		sorted, _ := c.sort(project, project, &list)
		c.node = &plan.LimitBy{Unary: plan.Unary{Input: sorted}, Keys: c.yieldEach(project, keys), Count: limit}
	}
}

func (s *scope) aggregateOver(name string, args ...plan.Expr) (plan.Expr, error) {
	f, _ := aggregate.Lookup(name)
	bound, err := f.Resolve(nil, typesOf(args), false)
	if err != nil {
		return nil, err
	}
	call := s.newAggregate(bound, args)
	s.aggregates = append(s.aggregates, call)
	return call.result, nil
}

// atMostOne passes a count of rows through, unless it is more than one.
func atMostOne() *function.Bound {
	return &function.Bound{Name: "atMostOne", Type: types.UInt64, CanFail: true, Eval: func(args []column.Column, _ int) (column.Column, error) {
		if slices.ContainsFunc(column.Values[uint64](column.Flatten(args[0])), func(n uint64) bool { return n > 1 }) {
			return nil, severalRows()
		}
		return args[0], nil
	}}
}

// joinLater returns value as it will be once each row has been joined to its first partner in right.
func (s *scope) joinLater(right plan.Node, links []plan.Expr, value plan.Expr) (plan.Expr, error) {
	result := s.query.NewColumn("(subquery)", value.ResultType())
	d := &deferred{what: "a correlated subquery", results: []plan.Column{result}, inputs: append(links, value), anyType: len(links)}
	d.place = func(input plan.Node) (plan.Node, error) {
		project := extend(input)
		join := &plan.Join{Left: input, Right: right, Kind: plan.LeftJoin, Strictness: plan.Any}
		project.Input, project.Assignments = join, append(project.Assignments, plan.Assignment{Column: result, Expr: d.inputs[len(links)]})
		return project, join.AddConditions(s.query, d.inputs[:len(links)])
	}
	return &plan.Ref{Column: result}, s.postpone(d)
}
