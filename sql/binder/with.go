package binder

import (
	"slices"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// maxWidenings bounds how often the types of a recursive query grow to hold what its step yields.
const maxWidenings = 10

// withQuery is a table declared by WITH.
type withQuery struct {
	ast.With
	recursive bool
	busy      bool       // being bound: its own name then means the table that it hides
	rounds    *recursion // while its step is being bound
}

// recursion is a recursive query whose step is being bound.
type recursion struct {
	node  *plan.Recursive
	query *plan.Query
	used  bool
}

// withTable binds a use of a WITH query that s declared, with columns made by q.
func (s *scope) withTable(with *withQuery, q *plan.Query) (relation, error) {
	if with.rounds != nil {
		return with.rounds.lastRound(with, q)
	}
	columns := s.columns // which a WITH query cannot see
	with.busy, s.columns = true, nil
	defer func() { with.busy, with.rounds, s.columns = false, nil, columns }()
	if with.recursive && len(with.Query.Selects) > 1 {
		if result, recursive, err := s.recursive(with, q); recursive || err != nil {
			return result, err
		}
		with.busy, with.rounds = true, nil
	}
	return s.renamedQuery(with.Query, with.Columns, q)
}

// renamedQuery binds a query, and gives its columns new names if there are any.
func (s *scope) renamedQuery(query *ast.Query, names []string, q *plan.Query) (relation, error) {
	result, err := s.union(query, q)
	if err == nil && names != nil && len(names) != len(result.columns) {
		return relation{}, errcode.BadArguments.Errorf("%d names are given to the %d columns of a subquery", len(names), len(result.columns))
	}
	for i := 0; i < len(names) && err == nil; i++ {
		result.columns[i].name = names[i]
	}
	return result, err
}

func (r *recursion) lastRound(with *withQuery, q *plan.Query) (relation, error) {
	if with.Query.Operators != nil {
		return relation{}, errcode.NotImplemented.Errorf("the parts of the recursive query %s must be joined by UNION ALL", with.Name)
	}
	if r.used = true; q != r.query {
		return relation{}, errcode.NotImplemented.Errorf("the recursive query %s may read itself only in FROM, not in a subquery that gives a value or a set", with.Name)
	}
	last := &plan.LastRound{Of: r.node}
	for _, c := range r.node.Columns {
		last.Columns = append(last.Columns, q.NewColumn(c.Name, c.Type))
	}
	return relationOf(last), nil
}

// recursive binds a query of WITH RECURSIVE, and reports whether it does read itself.
func (s *scope) recursive(with *withQuery, q *plan.Query) (_ relation, recursive bool, _ error) {
	first, rest := with.Query.Selects[0], with.Query.Selects[1:]
	start, err := s.renamedQuery(ast.NewQuery(first), with.Columns, q)
	if err != nil {
		return relation{}, false, err
	}
	node := &plan.Recursive{Start: start.node, MaxRounds: s.settings.MaxRecursionDepth}
	for _, c := range start.columns {
		node.Columns = append(node.Columns, q.NewColumn(c.name, c.expr.ResultType()))
	}
	with.busy, with.rounds = false, &recursion{node: node, query: q}
	for range maxWidenings {
		branches, err := s.branches(rest, first, q)
		if err != nil || !with.rounds.used {
			return relation{}, false, err
		}
		step, err := unite(branches, q)
		if err != nil {
			return relation{}, true, err
		}
		if err := align([]*plan.Project{start.node.(*plan.Project), step}); err != nil {
			return relation{}, true, err
		}
		widened := step.Outputs()
		if slices.EqualFunc(widened, node.Columns, func(a, b plan.Column) bool { return a.Type.Equal(b.Type) }) {
			node.Step = step
			return relationOf(node), true, nil
		}
		for i, c := range widened {
			node.Columns[i].Type = c.Type
		}
	}
	return relation{}, true, errcode.TypeMismatch.Errorf("the types of the recursive query %s keep growing; cast them in its first SELECT", with.Name)
}
