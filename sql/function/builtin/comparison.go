package builtin

import (
	"cmp"
	"math"
	"strings"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// relation is the set of outcomes for which a comparison holds.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	unordered // one side is NaN

	unequal = less | greater | unordered
)

func comparisonFunctions() []definition {
	return []definition{
		define("equals(a, b)", equal.bind, "a = b. Numbers of any types compare exactly; a constant string is read as the other side's type.").
			example("toDate('2024-01-31') = '2024-01-31', [1, 2] = [1, 2.5]", "1\t0"),
		define("notEquals(a, b)", unequal.bind, "a != b.").example("nan != nan", "1"),
		define("less(a, b)", less.bind, "a < b. Arrays and tuples compare element by element.").example("-1 < toUInt64(1)", "1"),
		define("greater(a, b)", greater.bind, "a > b.").example("(1, 'b') > (1, 'a')", "1"),
		define("lessOrEquals(a, b)", (less|equal).bind, "a <= b.").example("'a' <= 'ab'", "1"),
		define("greaterOrEquals(a, b)", (greater|equal).bind, "a >= b.").example("1 >= 1.5", "0"),
		define("isNotDistinctFrom(a, b)", composed(notDistinct), "a = b, where NULL equals NULL and nothing else.").
			example("isNotDistinctFrom(NULL, NULL), isNotDistinctFrom(1, NULL)", "1\t0").handlesNulls(),
		define("isDistinctFrom(a, b)", composed(func(x []term) term { return apply("not", notDistinct(x)) }), "The opposite of isNotDistinctFrom.").
			example("isDistinctFrom(1, NULL)", "1").handlesNulls(),
	}
}

func notDistinct(x []term) term {
	return apply("ifNull", apply("equals", x...), apply("and", apply("isNull", x[0]), apply("isNull", x[1])))
}

// holds takes the result of a three-way comparison: -1, 0 or 1.
func (r relation) holds(order int) uint8 { return uint8(r) >> (order + 1) & 1 }

// mirror returns the relation with its sides swapped.
func (r relation) mirror() relation { return r&^(less|greater) | r&less<<2 | r&greater>>2 }

func (r relation) bind(args []function.Arg) (*types.Type, function.Eval, error) {
	a, b := args[0], args[1]
	if a.Const != nil && b.Const == nil || a.Const != nil && a.Type.IsString() && !b.Type.IsString() {
		return r.bindMirrored(args)
	}
	switch {
	case a.Type.Contains(types.KindQBit) && r != equal && r != unequal, a.Type.Unit != b.Type.Unit && a.Type.Unit != "" && b.Type.Unit != "":
		return refuse(args)
	case a.Type.IsString() && b.Type.IsString():
		return types.UInt8, r.strings(!a.Type.Equal(b.Type)), nil
	case b.Type.IsString() && b.Const != nil:
		return r.bindParsed(a, b)
	case a.Type.Kind == types.KindTuple && b.Type.Kind == types.KindTuple && len(a.Type.Fields) == len(b.Type.Fields):
		return composed(r.tuples)(args)
	case a.Type.IsNumber() && b.Type.IsNumber():
		return r.bindNumbers(a, b)
	case a.Type.IsNumeric() && b.Type.IsNumeric():
		return r.bindLongNumbers(args)
	case comparedAs(a.Type, b.Type) != nil:
		return composed(func(x []term) term { return r.apply(x[0].as(comparedAs(a.Type, b.Type)), x[1]) })(args)
	case comparedAs(b.Type, a.Type) != nil:
		return composed(func(x []term) term { return r.apply(x[0], x[1].as(comparedAs(b.Type, a.Type))) })(args)
	}
	t, eval, err := inCommonType(func(*types.Type) (*types.Type, function.Eval) { return types.UInt8, r.sameType })(args)
	if err != nil {
		return refuse(args)
	}
	return t, eval, nil
}

// comparedAs returns the type that t takes beside another of a different sort, or nil.
func comparedAs(t, other *types.Type) *types.Type {
	switch {
	case t.IsEnum() && other.IsString():
		return types.String
	case t.IsTimeOfDay() && other.IsNumeric():
		return t.Seconds()
	case t.Kind == types.KindDateTime64 && other.IsNumeric():
		return types.Float64
	case (t.IsEnum() || t.Kind == types.KindIPv4 || t.Kind == types.KindDateTime) && other.IsNumeric():
		return t.Underlying()
	}
	return nil
}

// bindLongNumbers compares where a side is a Decimal or a wide integer.
func (r relation) bindLongNumbers(args []function.Arg) (*types.Type, function.Eval, error) {
	switch a, b := args[0].Type, args[1].Type; {
	case a.IsDecimal() && a.Width() > 0 && args[0].Const == nil && isModestFloat(args[1], a):
		return r.bindDecimalToFloat(a, convert.Numbers[float64](args[1].Const)[0])
	case a.IsFloat() || b.IsFloat():
		return asFloats(r.bind)(args)
	case a.Width() > 0 && a.Scale == b.Scale && a.Layout() == b.Layout():
		return types.UInt8, r.sameType, nil
	case args[1].Const != nil && a.IsDecimal() && a.Width() > 0: // convert the constant and not the column
		if value, misfits, err := convert.Fit(args[1].Const, b, a); err == nil && misfits[0] == 0 {
			return r.bindWith(args[0], function.Arg{Type: a, Const: value})
		}
	}
	return types.UInt8, r.exactNumbers(args[0].Type, args[1].Type), nil
}

// bindMirrored swaps the sides, so that only the right one need be thought of as a constant.
func (r relation) bindMirrored(args []function.Arg) (*types.Type, function.Eval, error) {
	t, eval, err := r.mirror().bind([]function.Arg{args[1], args[0]})
	return t, func(in []column.Column, rows int) (column.Column, error) {
		return eval([]column.Column{in[1], in[0]}, rows)
	}, err
}

// bindWith compares a to the given constant, whatever the second argument holds.
func (r relation) bindWith(a, b function.Arg) (*types.Type, function.Eval, error) {
	t, eval, err := r.bind([]function.Arg{a, b})
	return t, func(in []column.Column, rows int) (column.Column, error) {
		return eval([]column.Column{in[0], column.Constant(b.Const, rows)}, rows)
	}, err
}

func (r relation) bindParsed(a, b function.Arg) (*types.Type, function.Eval, error) {
	candidates := []*types.Type{a.Type}
	switch {
	case a.Type.IsInteger():
		candidates = append(candidates, types.Int64, types.UInt64)
	case a.Type.IsDecimal(): // keep the digits that a lacks
		_, fraction, _ := strings.Cut(constantString(b), ".")
		candidates[0] = types.DecimalOfWidth(32, min(max(a.Type.Scale, len(fraction)), types.MaxPrecision))
	}
	for _, t := range candidates {
		switch value, misfits, err := convert.Fit(b.Const, b.Type, t); {
		case err != nil:
		case misfits[0] == 0 || !t.IsEnum():
			return r.bindWith(a, function.Arg{Type: t, Const: value})
		case r == equal || r == unequal: // a name that the Enum lacks
			return types.UInt8, function.Always(column.VectorOf(flag(r == unequal))), nil
		}
	}
	return nil, nil, errcode.TypeMismatch.Errorf("cannot read %.100q as %s", constantString(b), a.Type)
}

func (r relation) bindNumbers(a, b function.Arg) (*types.Type, function.Eval, error) {
	if b.Const != nil && a.Type.Layout() != b.Type.Layout() { // convert the constant and not the column
		if value, misfits, err := convert.Fit(b.Const, b.Type, a.Type); err == nil && misfits[0] == 0 {
			return r.bindWith(a, function.Arg{Type: a.Type, Const: value})
		}
	}
	common, err := types.Common(types.Of(a.Type.Layout()), types.Of(b.Type.Layout()))
	if err != nil {
		return types.UInt8, r.wideNumbers(a.Type, b.Type), nil
	}
	if common.Kind == types.KindBFloat16 {
		common = types.Float32
	}
	eval, err := casting([]function.Arg{a, b}, func(int) *types.Type { return common }, r.sameType)
	return types.UInt8, eval, err
}

// wideNumbers compares a 64-bit integer with a number that no type can hold beside it. Rounding to
// Float64 keeps the order, and where it makes a tie both are whole and close, so their bits decide.
func (r relation) wideNumbers(left, right *types.Type) function.Eval {
	return func(in []column.Column, rows int) (column.Column, error) {
		a, b, aBits, bBits := numbersOf[float64](in[0]), numbersOf[float64](in[1]), numbersOf[uint64](in[0]), numbersOf[uint64](in[1])
		return eachRow(rows, func(row int) uint8 {
			switch x, y := a.at(row), b.at(row); {
			case math.IsNaN(x) || math.IsNaN(y):
				return flag(r&unordered != 0)
			case x != y:
				return r.holds(cmp.Compare(x, y))
			case x == 1<<64 && left.IsFloat() != right.IsFloat():
				return r.holds(int(flag(left.IsFloat())) - int(flag(right.IsFloat())))
			}
			return r.holds(cmp.Compare(int64(aBits.at(row)-bBits.at(row)), 0))
		}), nil
	}
}

func (r relation) apply(a, b term) term {
	names := [...]string{less: "less", equal: "equals", greater: "greater", unequal: "notEquals", less | equal: "lessOrEquals", greater | equal: "greaterOrEquals"}
	return apply(names[r], a, b)
}

// tuples compares element by element, so that NULL, NaN and mixed types act as they do alone.
func (r relation) tuples(x []term) term {
	a, b := x[0].fields(), x[1].fields()
	last := len(a) - 1
	result := r.apply(a[last], b[last])
	for i := last - 1; i >= 0; i-- {
		switch r {
		case equal:
			result = apply("and", r.apply(a[i], b[i]), result)
		case unequal:
			result = apply("or", r.apply(a[i], b[i]), result)
		default:
			result = apply("or", (r&^equal).apply(a[i], b[i]), apply("and", equal.apply(a[i], b[i]), result))
		}
	}
	return result
}
