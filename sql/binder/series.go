package binder

import (
	"math"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// counts returns the values of the arguments of a table function that takes whole numbers.
func (s *scope) counts(function string, args []ast.Expr, least, most int) (counts []uint64, err error) {
	if len(args) < least || len(args) > most {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("the table function %s takes %d to %d arguments, not %d", function, least, most, len(args))
	}
	counts = make([]uint64, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		counts[i], err = s.rowCount(args[i], "an argument of "+function)
	}
	return counts, err
}

// numbersFunction is numbers([[start,] length[, step]]).
func (s *scope) numbersFunction(args []ast.Expr) (relation, error) {
	n, err := s.counts("numbers", args, 0, 3)
	switch {
	case err != nil:
		return relation{}, err
	case len(n) == 0:
		return s.progression("number", 0, math.MaxUint64, 1)
	case len(n) == 1:
		return s.progression("number", 0, n[0], 1)
	}
	return s.progression("number", n[0], n[1], append(n, 1)[2])
}

// series is generate_series(first, last[, step]).
func (s *scope) series(args []ast.Expr) (relation, error) {
	n, err := s.counts("generate_series", args, 2, 3)
	if err != nil {
		return relation{}, err
	}
	var length uint64
	if n[1] >= n[0] {
		length = min(n[1]-n[0], math.MaxUint64-1) + 1
	}
	return s.progression("generate_series", n[0], length, append(n, 1)[2])
}

// progression yields every step-th of length numbers from start.
func (s *scope) progression(name string, start, length, step uint64) (relation, error) {
	node := &plan.Numbers{Column: s.query.NewColumn(name, types.UInt64), Start: start, Count: length}
	if step == 0 {
		return relation{}, errcode.BadArguments.Errorf("the step of a series must be positive")
	}
	if step == 1 {
		return relationOf(node), nil
	}
	node.Start, node.Count = 0, length/step+min(length%step, 1)
	e, err := s.apply("multiply", &plan.Ref{Column: node.Column}, number(types.UInt64, step))
	if err == nil {
		e, err = s.apply("plus", e, number(types.UInt64, start))
	}
	if err != nil {
		return relation{}, err
	}
	project := &plan.Project{Input: node}
	project.Yield(s.query, name, e)
	return relationOf(project), nil
}

func (s *scope) zeros(args []ast.Expr) (relation, error) {
	n, err := s.counts("zeros", args, 0, 1)
	if err != nil {
		return relation{}, err
	}
	project := &plan.Project{Input: &plan.Numbers{Column: s.query.NewColumn("number", types.UInt64), Count: append(n, math.MaxUint64)[0]}}
	project.Yield(s.query, "zero", number(types.UInt8, uint8(0)))
	return relationOf(project), nil
}
