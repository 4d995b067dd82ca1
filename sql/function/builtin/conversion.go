package builtin

import (
	"fmt"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

// target chooses the type that a conversion function gives, from its arguments.
type target func(args []function.Arg) (*types.Type, error)

func conversionFunctions() []definition {
	list := []definition{
		define("CAST(x, type const String)", BindCast(convert.New), "x as another type. Integers wrap, and fractions are cut off.").
			example("CAST([1.9, -1] AS Array(Int8))", "[1,-1]").alias("_CAST").anyCase().exactTypes().canFail(),
		define("toString(x[, zone const String])", bindToString, "The text of x, for a time in the given zone.").
			example("toString([1, 2])", "[1,2]").takesDynamic(),
		define("toFixedString(s String, length const Integer)", bindConversion(fixedStringTarget), "s padded with zeros. A longer one is an error.").
			example("hex(toFixedString('a', 2))", "6100").canFail(),
		define("toBool(x)", bindConversion(fixedTarget(types.Bool)), "x as true or false.").
			example("toBool(2)", "true").takesDynamic().canFail(),
		define("toDateTime32(x[, zone const String])", bindConversion(zonedTarget(1)), "toDateTime.").
			example("toDateTime32(0)", "1970-01-01 00:00:00").handlesNulls().canFail(),
		define("DATE(x)", bindConversion(fixedTarget(types.Date)), "toDate.").example("date('2024-02-29')", "2024-02-29").anyCase().handlesNulls().canFail(),
		define("toLowCardinality(x)", bindToLowCardinality, "x with LowCardinality in its type.").
			example("toTypeName(toLowCardinality('a'))", "LowCardinality(String)").handlesNulls(),
	}
	for _, t := range numberTypes() {
		list = append(list, conversions(t.String(), "", fixedTarget(t), "", "42", "0")...)
	}
	for width := 4; width <= 32; width *= 2 {
		list = append(list, conversions(fmt.Sprint("Decimal", 8*width), ", scale const Integer", decimalTarget(width), ", 2", "1.25", "0")...)
	}
	const zone, day, midnight = "[, zone const String]", "2024-02-29", "1970-01-01 00:00:00"
	return slices.Concat(list,
		conversions("Date", zone, fixedTarget(types.Date), "", day, "1970-01-01"),
		conversions("Date32", zone, fixedTarget(types.Date32), "", day, "1900-01-01"),
		conversions("DateTime", "[, digitsOrZone, zone const String]", dateTimeTarget, "", day+" 10:30:00", midnight),
		conversions("DateTime64", "[, digits const Integer, zone const String]", preciseTarget(1), ", 1", day+" 10:30:00.5", midnight+".0"),
		conversions("UUID", "", fixedTarget(types.UUID), "", sampleUUID, "00000000-0000-0000-0000-000000000000"),
		conversions("IPv4", "", fixedTarget(types.IPv4), "", "192.0.2.1", "0.0.0.0"),
		conversions("IPv6", "", fixedTarget(types.IPv6), "", "2001:db8::1", "::"))
}

const sampleUUID = "0f8fad5b-d9cb-469f-a165-70867728950e"

// numberTypes lists the integers and floats.
func numberTypes() []*types.Type {
	list := []*types.Type{types.UInt128, types.UInt256, types.Int128, types.Int256}
	for kind := types.KindUInt8; kind <= types.KindFloat64; kind++ {
		list = append(list, types.Of(kind))
	}
	return list
}

// conversions declares toT, toTOrNull, toTOrZero and toTOrDefault. The last three arguments are for the examples.
func conversions(name, parameters string, to target, arguments, sample, zero string) []definition {
	required, optional, _ := strings.Cut(strings.TrimSuffix(parameters, "]"), "[")
	optional = strings.ReplaceAll(optional, " const String", "") // the default may come in place of the zone
	return []definition{
		define(fmt.Sprintf("to%s(x%s)", name, parameters), bindConversion(to), "x as "+name+", as CAST gives it.").
			example(fmt.Sprintf("to%s('%s'%s)", name, sample, arguments), sample).handlesNulls().canFail(),
		define(fmt.Sprintf("to%sOrNull(s%s)", name, parameters), bindLenient(to, orNull), "The "+name+" that s spells, or NULL.").
			example(fmt.Sprintf("to%sOrNull('x'%s)", name, arguments), `\N`),
		define(fmt.Sprintf("to%sOrZero(s%s)", name, parameters), bindLenient(to, orZero), "The "+name+" that s spells, or zero.").
			example(fmt.Sprintf("to%sOrZero('x'%s)", name, arguments), zero),
		define(fmt.Sprintf("to%sOrDefault(x%s[%s, otherwise])", name, required, optional), bindOrDefault(to, 1+strings.Count(required, ",")),
			"x as "+name+", or a default if that cannot hold it.").example(fmt.Sprintf("to%[1]sOrDefault('x'%[2]s, to%[1]s('%[3]s'%[2]s))", name, arguments, sample), sample).handlesNulls(),
	}
}

func fixedTarget(t *types.Type) target {
	return func([]function.Arg) (*types.Type, error) { return t, nil }
}

func fixedStringTarget(args []function.Arg) (*types.Type, error) {
	return types.CheckedFixedString(constantInt(args[1]))
}

// dateTimeTarget is a DateTime64 if it is given digits.
func dateTimeTarget(args []function.Arg) (*types.Type, error) {
	switch {
	case len(args) < 2 || args[1].Const == nil || !args[1].Type.IsInteger():
		return zonedTarget(1)(args)
	case constantInt(args[1]) == 0:
		return zonedTarget(2)(args)
	}
	return preciseTarget(1)(args)
}

func decimalTarget(width int) target {
	return func(args []function.Arg) (*types.Type, error) {
		return types.Decimal(types.DecimalPrecision(width), constantInt(args[1]))
	}
}

// zonedTarget is a DateTime in the zone that args[i] may name.
func zonedTarget(i int) target {
	return func(args []function.Arg) (*types.Type, error) {
		zone, err := zoneOf(args, i)
		return dateTimeIn(zone), err
	}
}

// preciseTarget is a DateTime64 whose digits and zone may follow from args[i] on.
func preciseTarget(i int) target {
	return func(args []function.Arg) (*types.Type, error) {
		zone, err := zoneOf(args, i+1)
		if err != nil {
			return nil, err
		}
		return types.DateTime64(optionalInt(args, i, 3), zone)
	}
}

func bindCastTo(from, to *types.Type) (*types.Type, function.Eval, error) {
	cast, err := function.Cast(from, to)
	if err != nil {
		return nil, nil, err
	}
	return to, cast.Eval, nil
}

// BindCast is CAST by the conversions that plan makes.
func BindCast(plan func(from, to *types.Type) (convert.Func, error)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if err := (parameter{"type", "String", true}).check(args[1]); err != nil {
			return nil, nil, err
		}
		to, err := namedTarget(1)(args)
		if err != nil {
			return nil, nil, err
		}
		cast, err := plan(args[0].Type, to)
		return to, func(in []column.Column, _ int) (column.Column, error) { return cast(in[0]) }, err
	}
}

func bindConversion(target target) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from := args[0].Type
		to, err := target(args)
		if err == nil && to.IsDate() && len(args) == 2 {
			if from.NotNull().IsNumber() {
				return composed(func(x []term) term { return apply("toDateTime", x...).as(nullableLike(from, to)) })(args)
			}
			from, err = inZone(args, 1)
		}
		switch {
		case err != nil:
			return nil, nil, err
		case from.NotNull().Kind == types.KindNothing:
			to = from
		}
		return bindCastTo(from, nullableLike(from, to))
	}
}

// nullableLike returns t, with room for NULL if model has it.
func nullableLike(model, t *types.Type) *types.Type {
	if model.IsNullable() {
		return types.Nullable(t)
	}
	return t
}

func bindLenient(target target, failure onFailure) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		to, err := target(args)
		if err != nil {
			return nil, nil, err
		}
		plan := convert.NewOrNull
		switch from := args[0].Type; {
		case to.Kind == types.KindDate32 && failure == orZero: // which ClickHouse takes to mean the least
			return composed(func(x []term) term {
				return apply("ifNull", apply("toDate32OrNull", x...), constant(to, column.VectorOf[int32](types.FirstDate32)))
			})(args)
		case from.IsInteger() && to.IsTemporal():
			plan = convert.NewAccurate
		case !from.IsString():
			return refuse(args)
		}
		parse, err := plan(args[0].Type, to)
		return failure.resultType(to), func(in []column.Column, _ int) (column.Column, error) {
			parsed, err := parse(in[0])
			if failure == orZero {
				parsed, _ = column.SplitNulls(parsed) // the parser leaves zeros under its NULLs
			}
			return parsed, err
		}, err
	}
}

func bindToString(args []function.Arg) (*types.Type, function.Eval, error) {
	from, err := inZone(args, 1)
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
