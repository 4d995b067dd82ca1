package binder

import (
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
	branches, err := s.branches(query.Selects, query.Selects[0], q)
	if err != nil {
		return relation{}, err
	}
	result := branches[0]
	if len(branches) > 1 {
		last := s.child(q) // the SETTINGS at the end of a query also give its operators their modes
		if err = last.applySettings(query.Selects[len(branches)-1].Settings); err == nil {
			result, err = last.combine(query, branches, q)
		}
		if err != nil {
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

// branches binds the SELECTs of a query, all of which see the WITH of its first.
func (s *scope) branches(selects []*ast.Select, first *ast.Select, q *plan.Query) ([]*plan.Project, error) {
	branches := make([]*plan.Project, len(selects))
	for i, sel := range selects {
		inner, err := s.enter(sel, q)
		if err == nil && sel != first {
			err = inner.declareWith(inner.notHidden(first.With), first.Recursive)
		}
		if err == nil {
			branches[i], err = inner.selectQuery(sel)
		}
		if err != nil {
			return nil, err
		}
	}
	return branches, nil
}

// enter returns the scope of a SELECT nested in s, with its settings and its WITH.
func (s *scope) enter(sel *ast.Select, q *plan.Query) (*scope, error) {
	if s.selects++; s.selects > maxSelects {
		return nil, errcode.LimitExceeded.Errorf("the query has more than %d SELECTs once its WITH queries are expanded", maxSelects)
	}
	inner := s.child(q)
	inner.selected, inner.namedWindows = sel, sel.Windows
	if err := inner.applySettings(sel.Settings); err != nil {
		return nil, err
	}
	if err := inner.declareWith(sel.With, sel.Recursive); err != nil {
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
