package binder

import (
	"strings"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// combine applies the set operators of a query to its branches: INTERSECT first, then the others from the left.
func (s *scope) combine(query *ast.Query, branches []*plan.Project, q *plan.Query) (_ *plan.Project, err error) {
	terms, operators := []*plan.Project{branches[0]}, []ast.SetOperator(nil)
	for i, branch := range branches[1:] {
		op, err := s.withMode(query.Operator(i))
		if last := &terms[len(terms)-1]; op == ast.IntersectAll || op == ast.IntersectDistinct {
			*last, err = intersect(*last, branch, op, q)
		} else {
			terms, operators = append(terms, branch), append(operators, op)
		}
		if err != nil {
			return nil, err
		}
	}
	united := []*plan.Project{terms[0]} // by UNION ALL
	for i, op := range operators {
		var result *plan.Project
		switch op {
		case ast.UnionAll:
			united = append(united, terms[i+1])
			continue
		case ast.UnionDistinct:
			if result, err = unite(append(united, terms[i+1]), q); err == nil {
				result = distinctRows(result, q)
			}
		default:
			if result, err = unite(united, q); err == nil {
				result, err = intersect(result, terms[i+1], op, q)
			}
		}
		if err != nil {
			return nil, err
		}
		united = []*plan.Project{result}
	}
	return unite(united, q)
}

// withMode adds ALL or DISTINCT to an operator that has neither.
func (s *scope) withMode(op ast.SetOperator) (ast.SetOperator, error) {
	var mode string
	switch op {
	case ast.Union:
		mode = s.settings.UnionDefaultMode
	case ast.Intersect:
		mode = s.settings.IntersectDefaultMode
	case ast.Except:
		mode = s.settings.ExceptDefaultMode
	default:
		return op, nil
	}
	if mode == "" {
		return "", errcode.ExpectedAllOrDistinct.Errorf("write %s ALL or %[1]s DISTINCT, or set %s_default_mode", op, strings.ToLower(string(op)))
	}
	return op + " " + ast.SetOperator(mode), nil
}

func intersect(left, right *plan.Project, op ast.SetOperator, q *plan.Query) (*plan.Project, error) {
	if err := align([]*plan.Project{left, right}); err != nil {
		return nil, err
	}
	if op == ast.IntersectDistinct || op == ast.ExceptDistinct {
		left = distinctRows(left, q)
	}
	return resultOf(&plan.Intersect{Left: left, Right: right, Except: op == ast.ExceptAll || op == ast.ExceptDistinct}, q), nil
}

func distinctRows(input *plan.Project, q *plan.Query) *plan.Project {
	node := &plan.LimitBy{Unary: plan.Unary{Input: input}, Count: 1}
	for _, a := range input.Assignments {
		node.Keys = append(node.Keys, a.ID)
	}
	return resultOf(node, q)
}

// resultOf yields the columns of node as new ones, whose types align is free to change.
func resultOf(node plan.Node, q *plan.Query) *plan.Project {
	result := extend(node)
	for i, a := range result.Assignments {
		result.Assignments[i].Column = q.NewColumn(a.Name, a.Type)
	}
	return result
}

// unite yields the rows of every branch, under the names of the first.
func unite(branches []*plan.Project, q *plan.Query) (*plan.Project, error) {
	if len(branches) == 1 {
		return branches[0], nil
	}
	if err := align(branches); err != nil {
		return nil, err
	}
	node := &plan.Union{}
	for _, branch := range branches {
		node.Branches = append(node.Branches, branch)
	}
	for _, a := range branches[0].Assignments {
		node.Columns = append(node.Columns, q.NewColumn(a.Name, a.Type))
	}
	return resultOf(node, q), nil
}

// align casts the columns of branches to their common types.
func align(branches []*plan.Project) error {
	for _, branch := range branches {
		if got, want := len(branch.Assignments), len(branches[0].Assignments); got != want {
			return errcode.UnionAllResultStructuresMismatch.Errorf("the SELECTs of a set operation have %d and %d columns", want, got)
		}
	}
	each := make([]*types.Type, len(branches))
	for i := range branches[0].Assignments {
		for j, branch := range branches {
			each[j] = branch.Assignments[i].Type
		}
		common, err := types.CommonOrVariant(each...)
		if err != nil {
			return errcode.Of(err).Errorf("column %d of a set operation: %w", i+1, err)
		}
		for _, branch := range branches {
			a := &branch.Assignments[i]
			if a.Expr, err = plan.Cast(a.Expr, common); err != nil {
				return err
			}
			a.Type = common
		}
	}
	return nil
}
