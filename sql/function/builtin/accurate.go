package builtin

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

func accurateFunctions() []definition {
	return []definition{
		define("accurateCast(x, type const String)", bindAccurate(convert.NewExact, false), "CAST, but a value that the type cannot hold is an error.").
			example("accurateCast(255, 'UInt8')", "255").handlesNulls().canFail(),
		define("accurateCastOrNull(x, type const String)", bindAccurate(convert.NewAccurate, true), "CAST, or NULL for a value that the type cannot hold.").
			example("accurateCastOrNull(256, 'UInt8')", `\N`).handlesNulls(),
		define("accurateCastOrDefault(x, type const String[, otherwise])", bindOrDefault(namedTarget(1), 2), "CAST, or a default for a value that the type cannot hold.").
			example("accurateCastOrDefault(256, 'UInt8', 7)", "7").handlesNulls(),
		define("defaultValueOfTypeName(type const String)", bindDefault(namedTarget(0)), "The default value of a type.").
			example("defaultValueOfTypeName('Array(UInt8)')", "[]").exactTypes(),
		define("defaultValueOfArgumentType(x)", bindDefault(func(args []function.Arg) (*types.Type, error) { return args[0].Type, nil }), "The default value of the type of x.").
			example("defaultValueOfArgumentType(5)", "0").exactTypes(),
	}
}

func namedTarget(i int) target {
	return func(args []function.Arg) (*types.Type, error) { return types.Parse(constantString(args[i])) }
}

func bindAccurate(plan func(from, to *types.Type) (convert.Func, error), nullable bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		to, eval, err := BindCast(plan)(args)
		if nullable && err == nil {
			to = types.Nullable(to)
		}
		return to, eval, err
	}
}

// bindOrDefault takes the last argument for the default if it follows the required ones and, for a time, is one.
func bindOrDefault(target target, required int) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		last := len(args) - 1
		to, err := target(args[:required])
		if err != nil {
			return nil, nil, err
		}
		t := args[last].Type.NotNull()
		given := last >= required && (!hasClock(to) && to.Kind != types.KindTime64 || t.IsTemporal() || t.IsTimeOfDay())
		if to, err = target(args[:len(args)-int(flag(given))]); err != nil {
			return nil, nil, err
		}
		return composed(func(x []term) term {
			otherwise := constant(to, column.Defaults(to, 1))
			if given {
				otherwise = x[last].as(to)
			}
			return apply("coalesce", apply("accurateCastOrNull", x[0], stringTerm(to.String())), otherwise).as(to)
		})(args)
	}
}

func bindDefault(target target) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t, err := target(args)
		if err != nil {
			return nil, nil, err
		}
		return t, function.Always(column.Defaults(t, 1)), nil
	}
}
