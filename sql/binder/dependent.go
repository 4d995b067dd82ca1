package binder

import (
	"slices"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// domain binds a correlated subquery that is more than a join on its WHERE. The subquery is computed once,
// for all the distinct values that it reads of the outer SELECT: those are joined to its rows as columns,
// which every step then keeps apart. The outer rows find their answers by these columns.
type domain struct {
	outer   *scope
	values  []plan.Expr // of the outer SELECT
	columns []*plan.Ref // that stand for them
}

// lookup resolves a name in the outer SELECT.
func (d *domain) lookup(parts []string) (plan.Expr, error) {
	e, err := d.outer.lookup(parts)
	if e == nil || err != nil || isConst(e) {
		return e, err
	}
	i := slices.Index(d.values, e)
	if i < 0 {
		i, d.values = len(d.values), append(d.values, e)
		d.columns = append(d.columns, &plan.Ref{Column: d.outer.query.NewColumn(parts[len(parts)-1], e.ResultType())})
	}
	return d.columns[i], nil
}

func notCorrelatable(what string) error {
	return errcode.NotImplemented.Errorf("a correlated subquery is not supported %s", what)
}

// dependentSubquery returns the value of q, or as a set, whether it holds member.
func (s *scope) dependentSubquery(q *ast.Query, as role, member plan.Expr) (plan.Expr, error) {
	if s.selected == nil || s.selected.GroupingSets != nil || s.selected.Totals {
		return nil, notCorrelatable("here, unless equalities alone tie it to the outer query")
	}
	d, inner := &domain{outer: s}, s.child(s.query)
	inner.domain = d
	result, err := inner.union(q, s.query)
	if err != nil {
		return nil, err
	}
	value, width := plan.Expr(number(types.UInt8, uint8(1))), len(result.columns)
	if err := d.spread(&result.node); err != nil {
		return nil, err
	}
	outputs := sourceColumns(result.node.Outputs(), qualifier{})
	if as == asScalar {
		if value, result.node, err = d.onlyRow(inner, result.node, outputs[:width]); err != nil {
			return nil, err
		}
	}
	right := &plan.Project{Input: result.node}
	if as == asScalar {
		right = extend(result.node)
	} else {
		value = &plan.Ref{Column: right.Yield(s.query, "exists", value)}
	}
	links := make([]plan.Expr, len(d.values))
	for i, c := range d.columns {
		if links[i], err = plan.Apply("isNotDistinctFrom", d.values[i], &plan.Ref{Column: right.Yield(s.query, "", c)}); err != nil {
			return nil, err
		}
	}
	if as == asSet {
		equalities, err := s.equalTo(member, right, outputs[:width])
		if err != nil {
			return nil, err
		}
		links = append(links, equalities...)
	}
	return s.joinLater(right, links, value)
}

// equalTo has right yield some columns, and returns the conditions that they are the fields of member, or member itself.
func (s *scope) equalTo(member plan.Expr, right *plan.Project, columns []sourceColumn) (links []plan.Expr, err error) {
	if t := member.ResultType().NotNull(); len(columns) > 1 && (t.Kind != types.KindTuple || len(t.Fields) != len(columns)) {
		return nil, errcode.NumberOfColumnsDoesntMatch.Errorf("the subquery on the right of IN has %d columns, and the left side is %s", len(columns), t)
	}
	equals := "equals"
	if s.settings.TransformNullIn {
		equals = "isNotDistinctFrom"
	}
	links = make([]plan.Expr, len(columns))
	for i, c := range columns {
		field := member
		if len(columns) > 1 {
			if field, err = s.apply("tupleElement", member, s.literal(ast.NewUint(uint64(i+1)))); err != nil {
				return nil, err
			}
		}
		if links[i], err = plan.Apply(equals, field, &plan.Ref{Column: right.Yield(s.query, "", c.expr)}); err != nil {
			return nil, err
		}
	}
	return links, nil
}

// inDependent is IN of a correlated subquery.
func (s *scope) inDependent(left plan.Expr, q *ast.Query, negate bool) (plan.Expr, error) {
	sig := signature{form: subqueryForm, text: ast.Format(q), frame: &s.top, operands: []plan.Expr{left}}
	found, err := s.once(sig, func() (plan.Expr, error) { return s.dependentSubquery(q, asSet, left) })
	if err != nil {
		return nil, err
	}
	if s.settings.TransformNullIn {
		left = found // which is never NULL
	}
	return s.anyOf(left, []plan.Expr{found}, negate)
}

// onlyRow leaves a row for each value of the domain, and returns what the subquery is in a row of the join.
func (d *domain) onlyRow(s *scope, rows plan.Node, columns []sourceColumn) (value plan.Expr, _ plan.Node, err error) {
	var items []item
	for _, c := range columns {
		items = append(items, item{expr: c.expr})
	}
	c := &correlation{scope: s}
	if value, err = c.result(items, false); err != nil {
		return nil, nil, err
	}
	var g grouping
	for _, key := range d.columns {
		g.add([]plan.Expr{key})
	}
	node, err := s.group(rows, g, []*plan.Expr{&value})
	return value, node, err
}

// isRead reports whether a step at or under n reads the domain.
func (d *domain) isRead(n plan.Node) bool {
	reads := func(e plan.Expr) (found bool) {
		plan.EachRef(e, func(r *plan.Ref) {
			found = found || slices.ContainsFunc(d.columns, func(c *plan.Ref) bool { return c.ID == r.ID })
		})
		return found
	}
	return plan.AnyNode(n, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.Filter:
			return reads(n.Condition)
		case *plan.Join:
			return reads(n.Condition)
		case *plan.Project:
			return slices.ContainsFunc(n.Assignments, func(a plan.Assignment) bool { return reads(a.Expr) })
		}
		return false
	})
}

// spread makes a step yield the columns of the domain too, and its rows for each of their values.
func (d *domain) spread(place *plan.Node) error {
	if !d.isRead(*place) {
		values, err := d.distinct()
		*place = &plan.Join{Left: *place, Right: values}
		return err
	}
	var ids []plan.ID
	for _, c := range d.columns {
		ids = append(ids, c.ID)
	}
	switch n := (*place).(type) {
	case *plan.Filter, *plan.Sort, *plan.ArrayJoin:
	case *plan.Project:
		d.pass(n)
	case *plan.LimitBy:
		n.Keys = append(n.Keys, ids...)
	case *plan.Window:
		n.Partition = append(n.Partition, ids...)
	case *plan.Limit:
		if n.Ties != nil {
			return notCorrelatable("with WITH TIES")
		}
		*place = &plan.LimitBy{Unary: n.Unary, Keys: ids, Offset: n.Offset, Count: n.Count}
	case *plan.Aggregate:
		for _, c := range d.columns {
			if plan.Position(n.Keys, c.ID) < 0 {
				n.Keys = append(n.Keys, c.Column)
			}
		}
	case *plan.Join:
		if n.Kind.KeepsRight() || n.Kind == plan.InnerJoin && n.Strictness == plan.Any || d.isRead(n.Right) {
			return notCorrelatable("where it reads the outer query on the right side of a join")
		}
	case *plan.Union:
		return d.spreadUnion(n)
	default:
		return notCorrelatable("with subtotals, INTERSECT, EXCEPT, WITH FILL, recursion or a negative LIMIT")
	}
	return d.spread((*place).Inputs()[0])
}

func (d *domain) pass(p *plan.Project) {
	for _, c := range d.columns {
		p.Yield(d.outer.query, "", c)
	}
}

func (d *domain) spreadUnion(u *plan.Union) error {
	for i, branch := range u.Branches {
		ordered := extend(branch)
		for _, c := range d.columns {
			ordered.Assignments = append(ordered.Assignments, plan.Assignment{Column: d.outer.query.NewColumn(c.Name, c.Type), Expr: c})
		}
		if err := d.spread(&ordered.Input); err != nil {
			return err
		}
		u.Branches[i] = ordered
	}
	for _, c := range d.columns {
		u.Columns = append(u.Columns, c.Column)
	}
	return nil
}

// distinct reads the outer SELECT's tables again, for the values of the domain.
func (d *domain) distinct() (plan.Node, error) {
	source, err := d.outer.rowsAgain()
	if err != nil {
		return nil, err
	}
	again := plan.Substitution{Replace: func(e plan.Expr) plan.Expr {
		if i := slices.IndexFunc(d.outer.columns, func(c sourceColumn) bool { return c.expr == e }); i >= 0 {
			return source.columns[i].expr
		}
		return nil
	}}
	project := &plan.Project{Input: source.node}
	for i, c := range d.columns {
		value := again.Apply(d.values[i])
		if !plan.ReadsOnly(value, source.node.Outputs()) {
			return nil, notCorrelatable("where it reads an aggregate, a window or the result of another one")
		}
		project.Assignments = append(project.Assignments, plan.Assignment{Column: c.Column, Expr: value})
	}
	if !plan.IsRepeatable(project) {
		return nil, notCorrelatable("over rows that are random or can be read only once")
	}
	return &plan.Aggregate{Input: project, Keys: project.Outputs()}, nil
}

// rowsAgain binds FROM a second time, with those conditions of WHERE that can be tested by themselves.
func (s *scope) rowsAgain() (relation, error) {
	twin, err := s.parent.enter(s.selected, s.query)
	if err != nil {
		return relation{}, err
	}
	twin.tables, twin.selected = s.tables, nil // so that it gets no domain in turn
	source, err := twin.from(s.selected.From)
	if err != nil || len(source.columns) != len(s.columns) {
		return relation{}, notCorrelatable("in FROM")
	}
	twin.columns = source.columns
	for pending := []ast.Expr{s.selected.Prewhere, s.selected.Where}; len(pending) > 0; pending = pending[1:] {
		if and, ok := pending[0].(*ast.Call); ok && and.Name == "and" {
			pending = append(pending, and.Args...)
		} else if pending[0] != nil {
			test, err := twin.condition(pending[0], "WHERE")
			if err == nil && plan.ReadsOnly(test, source.node.Outputs()) && !plan.CanFail(test) && !plan.IsVolatile(test) {
				source.node = &plan.Filter{Unary: plan.Unary{Input: source.node}, Condition: test}
			}
		}
	}
	return source, nil
}
