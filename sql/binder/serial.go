package binder

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/function"
	"searchd/sql/plan"
)

// SerialFunction numbers rows from a counter that the data folder keeps.
const SerialFunction = "generateSerialID"

// Serials hands out the values of counters, as an engine.DB does.
type Serials interface {
	TakeSerials(series string, start uint64, n int) (first uint64, err error)
}

// serialID binds generateSerialID(series[, start]).
func (s *scope) serialID(c *ast.Call) (plan.Expr, error) {
	if len(c.Args) == 0 || len(c.Args) > 2 {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("%s takes the name of a series, and may take its first value", c.Name)
	}
	name, err := s.constant(c.Args[0], "the name of a series")
	if err != nil {
		return nil, err
	}
	if name.Type.Kind != types.KindString {
		return nil, errcode.IllegalTypeOfArgument.Errorf("the name of a series must be a String, not %s", name.Type)
	}
	var start uint64
	if len(c.Args) == 2 {
		if start, err = s.rowCount(c.Args[1], "the first value of a series"); err != nil {
			return nil, err
		}
	}
	series, serials := string(column.Flatten(name.Value).(*column.Strings).At(0)), s.env.Serials
	number := func(_ []column.Column, rows int) (column.Column, error) {
		if serials == nil {
			return nil, errcode.Readonly.Errorf("%s changes a counter, which is not allowed in readonly mode or in this expression", SerialFunction)
		}
		first, err := serials.TakeSerials(series, start, rows)
		ids := make([]uint64, rows)
		for i := range ids {
			ids[i] = first + uint64(i)
		}
		return column.VectorOf(ids...), err
	}
	return s.resolve(&function.Scalar{
		Name: SerialFunction, MinArgs: 1, MaxArgs: 1, Volatile: true,
		Bind: func([]function.Arg) (*types.Type, function.Eval, error) { return types.UInt64, number, nil },
	}, []plan.Expr{name})
}
