package binder

import (
	"cmp"
	"errors"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// role is what a subquery in an expression stands for.
type role uint8

const (
	asScalar role = iota // its one row
	asExists             // whether it has a row
	asSet                // the array of its rows
)

type subqueryUse struct {
	query *ast.Query
	role  role
}

// standalone binds a query that runs by itself.
func (s *scope) standalone(q *ast.Query) (*plan.Query, error) {
	bound := &plan.Query{}
	result, err := s.union(q, bound)
	if err != nil {
		return nil, err
	}
	bound.Root, bound.Header = result.node, make([]types.Field, len(result.columns))
	for i, c := range result.columns {
		bound.Header[i] = types.Field{Name: c.name, Type: c.expr.ResultType()}
	}
	return bound, nil
}

// subquery returns the value of q. It runs once, however many scopes inherit it from a WITH.
func (s *scope) subquery(q *ast.Query, as role) (plan.Expr, error) {
	if s.env.Subquery == nil {
		return nil, errcode.NotImplemented.Errorf("a subquery is not supported in this expression")
	}
	outer := cmp.Or(s.home, s)
	sig := signature{form: subqueryForm, text: ast.Format(q), bits: uint64(as), frame: &outer.top}
	return s.once(sig, func() (plan.Expr, error) {
		if c, ok := s.subqueries[subqueryUse{q, as}]; ok {
			return c, nil
		}
		c, err := outer.run(q, as)
		if errors.Is(err, errCorrelated) && as != asSet && outer == s {
			if e, err := s.correlatedSubquery(q, as); !errors.Is(err, errcode.NotImplemented) {
				return e, err
			}
			return s.dependentSubquery(q, as, nil)
		}
		if err != nil {
			return nil, err
		}
		if s.subqueries == nil {
			s.subqueries = map[subqueryUse]*plan.Const{}
		}
		s.subqueries[subqueryUse{q, as}] = c
		return c, nil
	})
}

func (s *scope) run(q *ast.Query, as role) (*plan.Const, error) {
	bound, err := s.standalone(q)
	if err != nil {
		return nil, err
	}
	if as != asSet {
		keepFirstRows(bound, as)
	}
	block, err := s.env.Subquery(bound)
	if err != nil {
		return nil, err
	}
	if as == asExists {
		return number(types.UInt8, uint8(block.Rows)), nil
	}
	t, rows := asOneColumn(bound.Header, block)
	if as == asSet {
		return arrayOf(t, rows), nil
	}
	return scalar(t, rows)
}

// keepFirstRows stops q once it is known whether it has no row, one, or more.
func keepFirstRows(q *plan.Query, as role) {
	limit := &plan.Limit{Unary: plan.Unary{Input: q.Root}, Count: 2}
	project := &plan.Project{Input: limit}
	for _, c := range q.Root.Outputs() {
		project.Assignments = append(project.Assignments, plan.Pass(c))
	}
	if q.Root = project; as == asExists {
		limit.Count, project.Assignments, q.Header = 1, nil, nil
	}
}

// asOneColumn makes a tuple of several columns.
func asOneColumn(header []types.Field, block column.Block) (*types.Type, column.Flat) {
	fields, values := make([]types.Field, len(header)), make([]column.Flat, len(header))
	distinct := map[string]bool{}
	for i, field := range header {
		fields[i], values[i], distinct[field.Name] = field, column.New(field.Type), true
		if block.Rows > 0 {
			values[i] = column.Flatten(block.Columns[i])
		}
	}
	if len(header) == 1 {
		return header[0].Type, values[0]
	}
	if len(distinct) < len(fields) {
		for i := range fields {
			fields[i].Name = ""
		}
	}
	return types.Tuple(fields...), &column.Tuple{Fields: values}
}

func scalar(t *types.Type, rows column.Flat) (*plan.Const, error) {
	switch {
	case rows.Len() > 1:
		return nil, severalRows()
	case rows.Len() == 0 && t.Kind == types.KindTuple:
		return null(types.Null), nil
	case rows.Len() == 0 && !t.NotNull().CanBeNullable():
		return nil, errcode.IncorrectResultOfScalarSubquery.Errorf("a subquery used as a value returned no row, and %s cannot be NULL", t)
	case rows.Len() == 0:
		return null(types.Nullable(t)), nil
	case t.Kind == types.KindTuple || t.Kind == types.KindLowCardinality || t.IsNullable() || !t.CanBeNullable():
		return &plan.Const{Type: t, Value: rows}, nil
	}
	return &plan.Const{Type: types.Nullable(t), Value: &column.Nullable{Nulls: []uint8{0}, Values: rows}}, nil
}

func severalRows() error {
	return errcode.IncorrectResultOfScalarSubquery.Errorf("a subquery used as a value returned more than one row")
}
