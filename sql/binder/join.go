package binder

import (
	"cmp"
	"slices"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
	"searchd/sql/window"
)

const maxJoins = 200 // in one FROM

func (s *scope) join(j *ast.Join) (relation, error) {
	if s.joins++; s.joins > maxJoins {
		return relation{}, errcode.LimitExceeded.Errorf("a FROM may have at most %d joins", maxJoins)
	}
	left, err := s.from(j.Left)
	if err != nil {
		return relation{}, err
	}
	s.columns = nil // the right side cannot see the left
	right, err := s.from(j.Right)
	if err != nil {
		return relation{}, err
	}
	join, err := s.joinOf(j)
	if err == nil {
		err = checkSides(left, right)
	}
	if join.Kind.KeepsRight() && err == nil {
		left, err = s.optional(left)
	}
	if join.Kind.KeepsLeft() && err == nil {
		right, err = s.optional(right)
	}
	if err != nil {
		return relation{}, err
	}
	join.Left, join.Right, s.columns = left.node, right.node, slices.Concat(left.columns, right.columns)
	s.forgetAliases()
	conditions, err := s.joinConditions(j, join, len(left.columns))
	if err != nil {
		return relation{}, err
	}
	if join.Kind == plan.InnerJoin {
		s.noteEqualColumns(conditions)
	}
	return relation{join, s.columns}, join.AddConditions(s.query, conditions)
}

var (
	joinKinds    = map[ast.JoinKind]plan.JoinKind{ast.LeftJoin: plan.LeftJoin, ast.RightJoin: plan.RightJoin, ast.FullJoin: plan.FullJoin}
	strictnesses = map[ast.Strictness]plan.Strictness{ast.AnyMatch: plan.Any, ast.Semi: plan.Semi, ast.Anti: plan.Anti, ast.AsOf: plan.Asof}
)

// joinOf returns a join of the kind and strictness of j.
func (s *scope) joinOf(j *ast.Join) (*plan.Join, error) {
	strictness := j.Strictness
	if strictness == "" && j.Kind != ast.CrossJoin && j.Kind != ast.PasteJoin {
		strictness = ast.Strictness(s.settings.JoinDefaultStrictness)
	}
	join := &plan.Join{Kind: joinKinds[j.Kind], Strictness: strictnesses[strictness]}
	if join.Kind == plan.FullJoin && join.Strictness != plan.All || join.Kind == plan.RightJoin && join.Strictness == plan.Asof {
		return join, errcode.NotImplemented.Errorf("%s %s JOIN is not supported", strictness, j.Kind)
	}
	return join, nil
}

// noteEqualColumns records that in a.id = b.id either side will do for the name id.
func (s *scope) noteEqualColumns(conditions []plan.Expr) {
	place := func(e plan.Expr) int {
		return slices.IndexFunc(s.columns, func(c sourceColumn) bool { return c.expr == e })
	}
	for _, condition := range conditions {
		if call, ok := condition.(*plan.Call); ok && call.Function.Name == "equals" {
			if i, k := place(call.Args[0]), place(call.Args[1]); i >= 0 && k >= 0 {
				earlier := s.columns[min(i, k)]
				s.columns[max(i, k)].equal = cmp.Or(earlier.equal, earlier.expr)
			}
		}
	}
}

func checkSides(left, right relation) error {
	if len(left.columns)+len(right.columns) > maxColumns {
		return errcode.LimitExceeded.Errorf("a FROM may have at most %d columns", maxColumns)
	}
	alias := right.columns[0].source.alias
	if alias != "" && slices.ContainsFunc(left.columns, func(c sourceColumn) bool { return c.source.alias == alias }) {
		return errcode.MultipleExpressionsForAlias.Errorf("the alias %s names two tables", alias)
	}
	return nil
}

// optional prepares the side of a join whose rows may be missing. Its constants are then constants no more.
func (s *scope) optional(side relation) (_ relation, err error) {
	project, became := &plan.Project{Input: side.node}, map[plan.Expr]plan.Expr{}
	for i, c := range side.columns {
		e := c.expr
		if s.settings.JoinUseNulls {
			if e, err = s.nullable(e); err != nil {
				return relation{}, err
			}
		}
		became[c.expr] = &plan.Ref{Column: project.Yield(s.query, c.name, e)}
		side.columns[i].expr, side.columns[i].equal = became[c.expr], became[c.equal]
	}
	return relation{project, side.columns}, nil
}

// nullable lets e be NULL, if its type can.
func (s *scope) nullable(e plan.Expr) (plan.Expr, error) {
	if t := e.ResultType(); t.Kind != types.KindTuple && t.NotNull().CanBeNullable() {
		return s.cast(e, types.Nullable(t))
	}
	return e, nil
}

// joinConditions binds what pairs the rows of j. The first split of the scope's columns are the left side's.
func (s *scope) joinConditions(j *ast.Join, join *plan.Join, split int) ([]plan.Expr, error) {
	switch {
	case j.On != nil:
		on, err := s.condition(j.On, "ON")
		if err == nil {
			err = s.refuseDeferred(on, "ON")
		}
		return plan.Conjuncts(on), err
	case j.Kind == ast.PasteJoin:
		return s.byPosition(join)
	case j.Natural:
		return s.using(sharedNames(s.columns[:split], s.columns[split:]), join, split)
	}
	return s.using(j.Using, join, split)
}

// byPosition numbers the rows of each side, and returns the condition that the numbers are equal.
func (s *scope) byPosition(join *plan.Join) ([]plan.Expr, error) {
	f, _ := window.Lookup("row_number")
	bound, err := f.Resolve(nil)
	if err != nil {
		return nil, err
	}
	var positions []plan.Expr
	for _, side := range join.Inputs() {
		call := plan.WindowCall{Column: s.query.NewColumn("position", bound.Type), Function: bound, Frame: window.DefaultFrame()}
		*side = &plan.Window{Unary: plan.Unary{Input: *side}, Calls: []plan.WindowCall{call}}
		positions = append(positions, &plan.Ref{Column: call.Column})
	}
	equal, err := s.apply("equals", positions...)
	return []plan.Expr{equal}, err
}

func sharedNames(left, right []sourceColumn) (names []string) {
	for _, c := range left {
		shown := func(other sourceColumn) bool { return other.name == c.name && !other.hidden && !other.merged }
		if shown(c) && slices.ContainsFunc(right, shown) && !slices.Contains(names, c.name) {
			names = append(names, c.name)
		}
	}
	return names
}

// using pairs the columns of each name, and merges them into one. The last is the inequality of an ASOF join.
func (s *scope) using(names []string, join *plan.Join, split int) (conditions []plan.Expr, _ error) {
	var hasLeft plan.Expr
	if join.Kind == plan.FullJoin {
		project := extend(join.Left)
		join.Left, hasLeft = project, &plan.Ref{Column: project.Yield(s.query, "has left", number(types.UInt8, uint8(1)))}
	}
	var merged []sourceColumn
	for i, name := range names {
		left, err := mergeColumn(s.columns[:split], name, "left")
		if err != nil {
			return nil, err
		}
		right, err := mergeColumn(s.columns[split:], name, "right")
		if err != nil {
			return nil, err
		}
		comparison := "equals"
		if join.Strictness == plan.Asof && i == len(names)-1 {
			comparison = "greaterOrEquals"
		}
		condition, err := s.apply(comparison, left, right)
		if err == nil {
			left, err = s.usingColumn(left, right, hasLeft, join.Kind)
		}
		if err != nil {
			return nil, err
		}
		conditions, merged = append(conditions, condition), append(merged, sourceColumn{name: name, source: &qualifier{}, expr: left})
	}
	s.columns = append(merged, s.columns...)
	s.forgetAliases()
	return conditions, nil
}

// usingColumn returns the one column that USING makes of two: that of the side that is there, in a type that holds both.
func (s *scope) usingColumn(left, right, hasLeft plan.Expr, kind plan.JoinKind) (plan.Expr, error) {
	switch kind {
	case plan.FullJoin:
		return s.apply("if", hasLeft, left, right)
	case plan.RightJoin:
		left, right = right, left
	}
	other := right.ResultType()
	if kind != plan.InnerJoin && s.settings.JoinUseNulls {
		other = other.NotNull()
	}
	if common, err := types.Common(left.ResultType(), other); err == nil {
		return s.cast(left, common)
	}
	return left, nil // integers that no type holds both of
}

func mergeColumn(columns []sourceColumn, name, side string) (plan.Expr, error) {
	i := slices.IndexFunc(columns, func(c sourceColumn) bool { return c.name == name && !c.merged })
	if i < 0 {
		return nil, errcode.UnknownIdentifier.Errorf("the %s side of the join has no column %s for USING", side, name)
	}
	columns[i].merged = true
	return columns[i].expr, nil
}
