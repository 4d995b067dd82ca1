package builtin

import (
	"fmt"
	"time"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

// target chooses the type that a conversion function gives, from its arguments.
type target func(args []function.Arg) (*types.Type, error)

func conversionFunctions() []definition {
	list := []definition{
		define("CAST(x, type const String)", bindCast, "x as another type. Integers wrap, and fractions are cut off.").
			example("CAST([1.9, -1] AS Array(Int8))", "[1,-1]").alias("_CAST").anyCase().exactTypes().canFail(),
		define("toString(x[, zone const String])", bindToString, "The text of x, for a time in the given zone.").
			example("toString([1, 2])", "[1,2]"),
		define("toFixedString(s String, length const Integer)", bindConversion(fixedStringTarget), "s padded with zeros. A longer one is an error.").
			example("hex(toFixedString('a', 2))", "6100").canFail(),
		define("toBool(x)", bindConversion(fixedTarget(types.Bool)), "x as true or false.").
			example("toBool(2)", "true").canFail(),
		define("toLowCardinality(x)", bindToLowCardinality, "x with LowCardinality in its type.").
			example("toTypeName(toLowCardinality('a'))", "LowCardinality(String)").handlesNulls(),
	}
	for kind := types.KindUInt8; kind <= types.KindFloat64; kind++ {
		list = append(list, conversions(types.Of(kind).String(), "", fixedTarget(types.Of(kind)), "", "42", "0")...)
	}
	const zone = "[, zone const String]"
	list = append(list, conversions("Date", zone, fixedTarget(types.Date), "", "2024-02-29", "1970-01-01")...)
	list = append(list, conversions("DateTime", zone, dateTimeTarget, "", "2024-02-29 10:30:00", "1970-01-01 00:00:00")...)
	return append(list, conversions("DateTime64", ", digits const Integer"+zone, dateTime64Target, ", 1", "2024-02-29 10:30:00.5", "1970-01-01 00:00:00.0")...)
}

// conversions declares toT, toTOrNull and toTOrZero. The last three arguments are for the examples.
func conversions(name, parameters string, to target, arguments, sample, zero string) []definition {
	return []definition{
		define(fmt.Sprintf("to%s(x%s)", name, parameters), bindConversion(to), "x as "+name+", as CAST gives it.").
			example(fmt.Sprintf("to%s('%s'%s)", name, sample, arguments), sample).handlesNulls().canFail(),
		define(fmt.Sprintf("to%sOrNull(s String%s)", name, parameters), bindLenient(to, true), "The "+name+" that s spells, or NULL.").
			example(fmt.Sprintf("to%sOrNull('x'%s)", name, arguments), `\N`),
		define(fmt.Sprintf("to%sOrZero(s String%s)", name, parameters), bindLenient(to, false), "The "+name+" that s spells, or zero.").
			example(fmt.Sprintf("to%sOrZero('x'%s)", name, arguments), zero),
	}
}

func fixedTarget(t *types.Type) target {
	return func([]function.Arg) (*types.Type, error) { return t, nil }
}

func fixedStringTarget(args []function.Arg) (*types.Type, error) {
	return types.CheckedFixedString(constantInt(args[1]))
}

func dateTimeTarget(args []function.Arg) (*types.Type, error) {
	zone, err := zoneOf(args, 1)
	return &types.Type{Kind: types.KindDateTime, Zone: zone}, err
}

func dateTime64Target(args []function.Arg) (*types.Type, error) {
	zone, err := zoneOf(args, 2)
	if err != nil {
		return nil, err
	}
	return types.DateTime64(constantInt(args[1]), zone)
}

// zoneOf returns the zone that args[i] names or, without it, that of the first argument.
func zoneOf(args []function.Arg, i int) (*time.Location, error) {
	switch {
	case i < len(args):
		return types.LoadZone(constantString(args[i]))
	case len(args) == 0:
		return nil, nil
	}
	return args[0].Type.NotNull().Zone, nil
}

// inZone returns the type of the first argument, in the zone that the second may name.
func inZone(args []function.Arg) (*types.Type, error) {
	zone, err := zoneOf(args, 1)
	t := *args[0].Type.NotNull()
	if t.Kind == types.KindDateTime || t.Kind == types.KindDateTime64 {
		t.Zone = zone
	}
	if args[0].Type.IsNullable() {
		return types.Nullable(&t), err
	}
	return &t, err
}

func bindCastTo(from, to *types.Type) (*types.Type, function.Eval, error) {
	cast, err := function.Cast(from, to)
	if err != nil {
		return nil, nil, err
	}
	return to, cast.Eval, nil
}

func bindCast(args []function.Arg) (*types.Type, function.Eval, error) {
	to, err := types.Parse(constantString(args[1]))
	if err != nil {
		return nil, nil, err
	}
	return bindCastTo(args[0].Type, to)
}

func bindConversion(target target) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from := args[0].Type
		to, err := target(args)
		if err == nil && to.Kind == types.KindDate && len(args) == 2 {
			if from.NotNull().IsNumber() {
				return composed(func(x []term) term { return apply("toDate", apply("toDateTime", x...)) })(args)
			}
			from, err = inZone(args)
		}
		switch {
		case err != nil:
			return nil, nil, err
		case from.NotNull().Kind == types.KindNothing:
			to = from
		case from.IsNullable():
			to = types.Nullable(to)
		}
		return bindCastTo(from, to)
	}
}

func bindLenient(target target, orNull bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		to, err := target(args)
		if err != nil {
			return nil, nil, err
		}
		parse, err := convert.NewOrNull(args[0].Type, to)
		if orNull {
			to = types.Nullable(to)
		}
		return to, func(in []column.Column, _ int) (column.Column, error) {
			parsed, err := parse(in[0])
			if !orNull {
				parsed, _ = column.SplitNulls(parsed) // the parser leaves zeros under its NULLs
			}
			return parsed, err
		}, err
	}
}

func bindToString(args []function.Arg) (*types.Type, function.Eval, error) {
	from, err := inZone(args)
	if err != nil {
		return nil, nil, err
	}
	return bindCastTo(from, types.String)
}

func bindToLowCardinality(args []function.Arg) (*types.Type, function.Eval, error) {
	if !args[0].Type.CanBeLowCardinality() {
		return refuse(args)
	}
	return types.LowCardinality(args[0].Type), firstArgument, nil
}

func firstArgument(in []column.Column, _ int) (column.Column, error) { return in[0], nil }
