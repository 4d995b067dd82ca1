package binder

import (
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// union binds a query that is nested in s, with columns made by q. The result's node is a Project
// that yields its columns in order, which the optimizer relies on at the root and in a Union.
func (s *scope) union(query *ast.Query, q *plan.Query) (relation, error) {
	defer s.ascend()
	if err := s.descend(); err != nil {
		return relation{}, err
	}
	branches := make([]*plan.Project, len(query.Selects))
	for i, sel := range query.Selects {
		inner, err := s.enter(sel, q)
		if err == nil && i > 0 {
			err = inner.declareWith(inner.notHidden(query.Selects[0].With))
		}
		if err == nil {
			branches[i], err = inner.selectQuery(sel)
		}
		if err != nil {
			return relation{}, err
		}
	}
	result := branches[0]
	if len(branches) > 1 {
		var err error
		if result, err = unite(branches, q); err != nil {
			return relation{}, err
		}
	}
	columns := sourceColumns(result.Outputs(), qualifier{})
	for i, a := range result.Assignments {
		if c, ok := a.Expr.(*plan.Const); ok {
			columns[i].expr = &plan.Const{Type: c.Type, Value: c.Value} // each column is its own expression
		}
	}
	return relation{result, columns}, nil
}

// enter returns the scope of a SELECT nested in s, with its settings and its WITH.
func (s *scope) enter(sel *ast.Select, q *plan.Query) (*scope, error) {
	if s.selects++; s.selects > maxSelects {
		return nil, errcode.LimitExceeded.Errorf("the query has more than %d SELECTs once its WITH queries are expanded", maxSelects)
	}
	inner := s.child(q)
	if err := inner.applySettings(sel.Settings); err != nil {
		return nil, err
	}
	if err := inner.declareWith(sel.With); err != nil {
		return nil, err
	}
	return inner, inner.declareSelectAliases(sel)
}

// notHidden returns the declarations whose names s has not taken.
func (s *scope) notHidden(list []ast.With) (visible []ast.With) {
	for _, with := range list {
		if with.Query != nil && s.withQuery(with.Name) == nil || with.Query == nil && s.top.aliases[with.Name] == nil {
			visible = append(visible, with)
		}
	}
	return visible
}

// unite casts the branches to their common types. The names are the first branch's.
func unite(branches []*plan.Project, q *plan.Query) (*plan.Project, error) {
	node := &plan.Union{}
	for _, branch := range branches {
		if got, want := len(branch.Assignments), len(branches[0].Assignments); got != want {
			return nil, errcode.TypeMismatch.Errorf("the SELECTs of a UNION ALL have %d and %d columns", want, got)
		}
		node.Branches = append(node.Branches, branch)
	}
	result := &plan.Project{Input: node}
	for i, first := range branches[0].Assignments {
		each := make([]*types.Type, len(branches))
		for j, branch := range branches {
			each[j] = branch.Assignments[i].Type
		}
		common, err := types.Common(each...)
		if err != nil {
			return nil, errcode.Of(err).Errorf("column %d of UNION ALL: %w", i+1, err)
		}
		for _, branch := range branches {
			a := &branch.Assignments[i]
			if a.Expr, err = plan.Cast(a.Expr, common); err != nil {
				return nil, err
			}
			a.Type = common
		}
		c := q.NewColumn(first.Name, common)
		node.Columns, result.Assignments = append(node.Columns, c), append(result.Assignments, plan.Pass(c))
	}
	return result, nil
}
