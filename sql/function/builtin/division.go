package builtin

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

func divisionFunctions() []definition {
	const pair = "(a Numeric, b Numeric)"
	return []definition{
		define("intDivOrZero"+pair, guarded("intDiv", orZero), "intDiv, or 0 where that is an error.").example("intDivOrZero(7, 0)", "0"),
		define("intDivOrNull"+pair, guarded("intDiv", orNull), "intDiv, or NULL where that is an error.").example("intDivOrNull(7, 0)", `\N`),
		define("moduloOrZero"+pair, guarded("modulo", orZero), "a % b, or 0 if b is 0.").example("moduloOrZero(7, 0)", "0"),
		define("moduloOrNull"+pair, guarded("modulo", orNull), "a % b, or NULL if b is 0.").example("moduloOrNull(7, 0)", `\N`).alias("modOrNull").anyCase(),
		define("divideOrNull"+pair, guarded("divide", orNull), "a / b, or NULL if b is 0.").example("divideOrNull(7, 0)", `\N`),
		define("positiveModulo"+pair, composed(positiveModulo), "The remainder of a / b that is not negative.").
			example("positiveModulo(-7, 3)", "2").alias("positive_modulo", "pmod").anyCase().canFail(),
		define("positiveModuloOrNull"+pair, guarded("positiveModulo", orNull), "positiveModulo, or NULL if b is 0.").
			example("positiveModuloOrNull(7, 0)", `\N`).alias("positive_modulo_or_null", "pmodOrNull").anyCase(),
		define("gcd(a Integer, b Integer)", bindDivisors(greatestDivisor), "The greatest common divisor. Zero is an error.").example("gcd(12, 18)", "6").canFail(),
		define("lcm(a Integer, b Integer)", bindDivisors(func(a, b uint64) uint64 { return a / greatestDivisor(a, b) * b }), "The least common multiple. Zero is an error.").
			example("lcm(4, 6)", "12").canFail(),
	}
}

// guarded is a division that is computed only where it is defined.
func guarded(name string, failure onFailure) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t, quotient, err := composed(func(x []term) term { return apply(name, x...) })(args)
		if err != nil {
			return nil, nil, err
		}
		_, undefined, err := composed(func(x []term) term {
			zero := apply("equals", x[1], intTerm(0))
			if a := x[0].Type; (name == "intDiv" || name != "divide" && failure == orNull) && a.IsInteger() && a.IsSigned() {
				return apply("or", zero, apply("and", apply("equals", x[0], intTerm(-1<<(8*a.Width()-1))), apply("equals", x[1], intTerm(-1))))
			}
			return zero
		})(args)
		return failure.resultType(t), func(in []column.Column, rows int) (column.Column, error) {
			flags, err := undefined(in, rows)
			if err != nil {
				return nil, err
			}
			failed := column.Values[uint8](column.Flatten(flags))
			defined := column.RowsWith(failed, 0)
			values, err := quotient(column.Block{Columns: in, Rows: rows}.Take(defined).Columns, len(defined))
			if err != nil {
				return nil, err
			}
			return failure.result(column.Spread(values, t, defined, rows), failed), nil
		}, err
	}
}

func positiveModulo(x []term) term {
	rest := apply("modulo", x...)
	if rest.err != nil {
		return rest
	}
	t := rest.Type
	if t.IsInteger() || t.IsWideInteger() {
		t = types.AnyInteger(false, x[1].Type.Bytes())
	}
	return apply("if", apply("less", rest, intTerm(0)), apply("plus", rest, apply("abs", x[1])).as(t), rest.as(t))
}

func greatestDivisor(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func bindDivisors(f func(a, b uint64) uint64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t, aMask, bMask := multiply.resultType(args[0].Type, args[1].Type), signMask(args[0].Type), signMask(args[1].Type)
		return t, func(in []column.Column, rows int) (column.Column, error) {
			a, b, out := numbersOf[uint64](in[0]), numbersOf[uint64](in[1]), make([]uint64, rows)
			for row := range out {
				x, _ := magnitude(a.at(row), aMask)
				y, _ := magnitude(b.at(row), bMask)
				if x == 0 || y == 0 {
					return nil, errcode.IllegalDivision.Errorf("division by zero")
				}
				out[row] = f(x, y)
			}
			return convert.Wrap(column.VectorOf(out...), t), nil
		}, nil
	}
}

// divideByConstant divides unsigned integers.
func divideByConstant(arena *column.Arena, values []uint64, divisor uint64, remainder bool) *column.Vector[uint64] {
	out := column.Make[uint64](arena, len(values))
	if lanes.Quotients(out, values, divisor); remainder {
		lanes.ScaleAdd(out, out, -divisor, values)
	}
	return column.VectorIn(arena, out)
}
