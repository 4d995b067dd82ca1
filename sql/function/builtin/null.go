package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/types"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

func nullFunctions() []definition {
	return []definition{
		define("isNull(x)", bindIsNull(0), "Whether x is NULL.").
			example("isNull(NULL)", "1").exactTypes().anyCase(),
		define("isNotNull(x)", bindIsNull(1), "Whether x is not NULL.").
			example("isNotNull(0)", "1").exactTypes(),
		define("isZeroOrNull(x Numeric)", composed(func(x []term) term {
			return apply("ifNull", apply("equals", x[0], intTerm(0)), intTerm(1).as(types.UInt8))
		}),
			"Whether x is 0 or NULL.").example("isZeroOrNull(NULL), isZeroOrNull(2)", "1\t0").handlesNulls(),
		define("isNullable(x)", describing(func(x function.Arg) bool { return x.Type.IsNullable() }), "Whether the type of x has room for NULL.").
			example("isNullable(toNullable(1))", "1").exactTypes(),
		define("coalesce(x, ...)", composed(coalesce), "The first argument that is not NULL.").
			example("coalesce(NULL, 2, 3)", "2").handlesNulls().anyCase(),
		define("ifNull(x, otherwise)", composed(coalesce), "x, unless it is NULL.").
			example("ifNull(NULL, 'none')", "none").handlesNulls().anyCase(),
		define("firstNonDefault(x, ...)", composed(firstNonDefault), "The first argument that is not the default of its type, which for a Nullable is NULL.").
			example("firstNonDefault(0, NULL, 3)", "3").handlesNulls(),
		define("nullIf(x, y)", composed(nullIf), "NULL if x equals y, else x.").
			example("nullIf(1, 1), nullIf(1, 2)", "\\N\t1").handlesNulls().anyCase(),
		define("assumeNotNull(x)", bindAssumeNotNull, "x without Nullable in its type. A NULL becomes an arbitrary value.").
			example("toTypeName(assumeNotNull(toNullable(1)))", "UInt8").handlesNulls(),
		define("toNullable(x)", bindToNullable, "x with Nullable in its type.").
			example("toTypeName(toNullable(1))", "Nullable(UInt8)").handlesNulls(),
	}
}

func bindIsNull(flip uint8) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		return types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
			_, nulls := column.SplitNulls(in[0])
			if args[0].Type.IsDynamic() {
				nulls = dynamic.Nulls(in[0])
			}
			if nulls == nil {
				return column.Constant(column.VectorOf(flip), rows), nil
			}
			arena := column.ArenaOf(in...)
			flags := column.Make[uint8](arena, rows)
			lanes.Within(flags, nulls, 0, 0, flip)
			return column.VectorIn(arena, flags), nil
		}, nil
	}
}

func coalesce(x []term) term {
	last := x[len(x)-1]
	var args []term
	for _, arg := range x[:len(x)-1] {
		if !arg.Type.IsNullable() && !arg.Type.IsDynamic() {
			last = arg
			break
		}
		if arg.Type.NotNull().Kind != types.KindNothing {
			args = append(args, apply("isNotNull", arg), apply("assumeNotNull", arg))
		}
	}
	if args == nil {
		return last
	}
	return apply("multiIf", slices.Concat(args, []term{last})...)
}

func firstNonDefault(x []term) term {
	result := x[len(x)-1]
	for _, arg := range slices.Backward(x[:len(x)-1]) {
		result = apply("if", apply("isDistinctFrom", arg, apply("defaultValueOfArgumentType", arg)), arg, result)
	}
	return result
}

func nullIf(x []term) term {
	return apply("if", apply("equals", x...), constant(types.Null, column.Defaults(types.Null, 1)), x[0])
}

func bindAssumeNotNull(args []function.Arg) (*types.Type, function.Eval, error) {
	if args[0].Type.NotNull().Kind == types.KindNothing {
		return refuse(args)
	}
	return args[0].Type.NotNull(), func(in []column.Column, _ int) (column.Column, error) {
		values, _ := column.SplitNulls(in[0])
		return values, nil
	}, nil
}

func bindToNullable(args []function.Arg) (*types.Type, function.Eval, error) {
	if args[0].Type.IsDynamic() {
		return keepsType(firstArgument)(args)
	}
	if !args[0].Type.NotNull().CanBeNullable() {
		return refuse(args)
	}
	return bindCastTo(args[0].Type, types.Nullable(args[0].Type))
}
