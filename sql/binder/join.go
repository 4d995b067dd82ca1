package binder

import (
	"cmp"
	"slices"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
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
	join := &plan.Join{Left: left.node}
	if j.Kind == ast.LeftJoin {
		join.Kind = plan.LeftJoin
		if right, err = s.optional(right); err != nil {
			return relation{}, err
		}
	}
	join.Right, s.columns = right.node, slices.Concat(left.columns, right.columns)
	if err := checkSides(left, right); err != nil {
		return relation{}, err
	}
	conditions, err := s.joinConditions(j, len(left.columns))
	if err != nil {
		return relation{}, err
	}
	if j.Kind == ast.InnerJoin {
		s.noteEqualColumns(conditions)
	}
	return relation{join, s.columns}, join.AddConditions(s.query, conditions)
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
func (s *scope) optional(side relation) (relation, error) {
	project := &plan.Project{Input: side.node}
	for i, c := range side.columns {
		if t := c.expr.ResultType(); s.settings.JoinUseNulls && t.Kind != types.KindTuple && t.NotNull().CanBeNullable() {
			var err error
			if c.expr, err = s.cast(c.expr, types.Nullable(t)); err != nil {
				return relation{}, err
			}
		}
		side.columns[i].expr = &plan.Ref{Column: project.Yield(s.query, c.name, c.expr)}
	}
	return relation{project, side.columns}, nil
}

// joinConditions binds ON or USING. The first split of the scope's columns are the left side's.
func (s *scope) joinConditions(j *ast.Join, split int) ([]plan.Expr, error) {
	if j.On != nil {
		on, err := s.condition(j.On, "ON")
		return plan.Conjuncts(on), err
	}
	var conditions []plan.Expr
	var merged []sourceColumn
	for _, name := range j.Using {
		left, err := mergeColumn(s.columns[:split], name, "left")
		if err != nil {
			return nil, err
		}
		right, err := mergeColumn(s.columns[split:], name, "right")
		if err != nil {
			return nil, err
		}
		equal, err := s.apply("equals", left, right)
		if err == nil {
			left, err = s.usingColumn(left, right, j.Kind)
		}
		if err != nil {
			return nil, err
		}
		conditions, merged = append(conditions, equal), append(merged, sourceColumn{name: name, source: &qualifier{}, expr: left})
	}
	s.columns = append(merged, s.columns...)
	return conditions, nil
}

// usingColumn returns the one column that USING makes of two: the left one, in a type that holds both.
func (s *scope) usingColumn(left, right plan.Expr, kind ast.JoinKind) (plan.Expr, error) {
	other := right.ResultType()
	if kind == ast.LeftJoin && s.settings.JoinUseNulls {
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
