package binder

import (
	"context"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/aggregate"
	"searchd/sql/ast"
	"searchd/sql/function"
	"searchd/sql/function/builtin"
	"searchd/sql/plan"
	"searchd/sql/udf"
	"searchd/sql/window"
)

// Defined finds what users have defined.
type Defined interface {
	// UserFunction returns nil if there is none of the name.
	UserFunction(name string) (*UserFunction, error)
	Dictionary(engine.Name) (*Dictionary, error)
}

// UserFunction is a lambda, or a program and the context of its calls.
type UserFunction struct {
	Lambda  *ast.Lambda
	Runner  *udf.Runner
	Context context.Context
}

// IsBuiltInFunction reports whether a name is taken.
func IsBuiltInFunction(name string) bool {
	_, isScalar := builtin.Registry().Lookup(name)
	_, isAggregate := aggregate.Lookup(name)
	_, isWindow := window.Lookup(name)
	_, isForm := function.NewRegistry(Forms()).Lookup(name)
	_, isLookup := lookupKind(name)
	return isScalar || isAggregate || isWindow || isForm || isLookup || name == "arrayMap" || name == "exists"
}

// CheckLambda refuses what could never be called.
func CheckLambda(name string, lambda *ast.Lambda) (err error) {
	if len(slices.Compact(slices.Sorted(slices.Values(lambda.Params)))) < len(lambda.Params) {
		return errcode.BadArguments.Errorf("function %s has two parameters of one name", name)
	}
	ast.Walk(lambda.Body, func(e ast.Expr) bool {
		if call, ok := e.(*ast.Call); ok && call.Name == name {
			err = errcode.BadArguments.Errorf("function %s cannot call itself", name)
		}
		return err == nil
	})
	return err
}

func (s *scope) isUserFunction(name string) bool {
	if s.env.Outside == nil {
		return false
	}
	f, _ := s.env.Outside.UserFunction(name)
	return f != nil
}

// definedCall binds a call of a user's function, or a lookup in a dictionary.
func (s *scope) definedCall(c *ast.Call) (plan.Expr, error) {
	if s.env.Outside == nil {
		return nil, errcode.UnknownFunction.Errorf("%w; user-defined functions and dictionaries cannot be used in a table's definition", unknownFunction(c.Name))
	}
	if kind, ok := lookupKind(c.Name); ok {
		return s.dictionaryCall(c, kind)
	}
	f, err := s.env.Outside.UserFunction(c.Name)
	if err != nil {
		return nil, err
	} else if f == nil {
		return nil, unknownFunction(c.Name)
	}
	args, err := s.args(c.Args)
	if err != nil {
		return nil, err
	}
	if f.Lambda != nil {
		return s.callLambda(f.Lambda, args)
	}
	declared := f.Runner.Arguments
	for i := range min(len(args), len(declared)) {
		to := declared[i].Type
		if args[i].ResultType().Plain().IsNullable() && to.CanBeNullable() {
			to = types.Nullable(to)
		}
		if args[i], err = s.cast(args[i], to); err != nil {
			return nil, err
		}
	}
	return s.resolve(f.scalar(c.Name), args)
}

func (f *UserFunction) scalar(name string) *function.Scalar {
	declared := f.Runner.Arguments
	bind := func(args []function.Arg) (*types.Type, function.Eval, error) {
		result := f.Runner.Returns
		var guarded []int // the arguments whose NULLs the program cannot take
		for i, arg := range args {
			if arg.Type.IsNullable() && !declared[i].Type.Plain().IsNullable() {
				guarded = append(guarded, i)
			}
		}
		if guarded != nil && result.CanBeNullable() {
			result = types.Nullable(result)
		}
		return result, func(args []column.Column, rows int) (column.Column, error) {
			values, err := f.callWithoutNulls(column.Block{Columns: slices.Clone(args), Rows: rows}, guarded, result)
			if err != nil {
				return nil, errcode.Of(err).Errorf("function %s: %w", name, err)
			}
			return values, nil
		}, nil
	}
	return &function.Scalar{
		Name: name, MinArgs: len(declared), MaxArgs: len(declared), Bind: bind,
		HandlesNulls: true, TakesDynamic: true, CanFail: true, Volatile: !f.Runner.Deterministic,
	}
}

// callWithoutNulls keeps from the program the rows where a guarded argument is NULL, which get the default of result.
func (f *UserFunction) callWithoutNulls(args column.Block, guarded []int, result *types.Type) (column.Column, error) {
	if guarded == nil {
		return f.Runner.Call(f.Context, args)
	}
	var nulls []uint8
	for _, i := range guarded {
		values, own := column.SplitNulls(column.Flatten(args.Columns[i]))
		args.Columns[i], nulls = values, column.EitherNull(nulls, own)
	}
	rows := column.RowsWith(nulls, 0)
	if len(rows) == 0 {
		return column.Defaults(result, args.Rows), nil
	}
	values, err := f.Runner.Call(f.Context, args.Take(rows))
	if err != nil {
		return nil, err
	}
	if result.IsNullable() && !f.Runner.Returns.IsNullable() {
		values = column.WithNulls(values, make([]uint8, len(rows)))
	}
	return column.Spread(values, result, rows, args.Rows), nil
}
