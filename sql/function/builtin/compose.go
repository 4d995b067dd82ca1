package builtin

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

// term is an expression over the arguments of a function. The first error in building it is kept
// and passed up, so that a formula reads as one.
type term struct {
	function.Arg
	eval function.Eval
	err  error
}

// composed is the Bind of a function that is a formula of others.
func composed(formula func(args []term) term) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		terms := make([]term, len(args))
		for i, arg := range args {
			terms[i] = term{Arg: arg, eval: func(in []column.Column, _ int) (column.Column, error) { return in[i], nil }}
		}
		result := formula(terms)
		return result.Type, result.eval, result.err
	}
}

func constant(t *types.Type, value column.Column) term {
	return term{Arg: function.Arg{Type: t, Const: column.Flatten(value)}, eval: function.Always(value)}
}

// apply calls a function by name.
func apply(name string, operands ...term) term {
	args := make([]function.Arg, len(operands))
	for i, operand := range operands {
		if operand.err != nil {
			return operand
		}
		args[i] = operand.Arg
	}
	f, _ := Registry().Lookup(name)
	bound, err := f.Resolve(args)
	if err != nil {
		return term{err: err}
	}
	return term{Arg: function.Arg{Type: bound.Type}, eval: func(in []column.Column, rows int) (_ column.Column, err error) {
		values := make([]column.Column, len(operands))
		for i, operand := range operands {
			if values[i], err = operand.eval(in, rows); err != nil {
				return nil, err
			}
		}
		return bound.Eval(values, rows)
	}}
}

// fields returns the elements of a tuple.
func (t term) fields() []term {
	fields := make([]term, len(t.Type.Fields))
	for i := range fields {
		fields[i] = apply("tupleElement", t, constant(types.UInt32, column.VectorOf(uint32(i+1))))
		if t.Const != nil {
			fields[i].Const = t.Const.(*column.Tuple).Fields[i]
		}
	}
	return fields
}

func stringTerm(s string) term { return constant(types.String, column.StringsOf(s)) }
func intTerm(n int64) term     { return constant(types.Int64, column.VectorOf(n)) }

// as casts t.
func (t term) as(to *types.Type) term {
	if t.err == nil && t.Type.Equal(to) {
		return t
	}
	return apply("CAST", t, stringTerm(to.String()))
}

// fold applies a function of two arguments from left to right.
func fold(name string, operands []term) term {
	result := operands[0]
	for _, operand := range operands[1:] {
		result = apply(name, result, operand)
	}
	return result
}
