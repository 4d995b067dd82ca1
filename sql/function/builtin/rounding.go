package builtin

import (
	"math"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

func roundingFunctions() []definition {
	const parameters = "(x Number[, digits Integer])"
	return []definition{
		define("round"+parameters, rounding{math.RoundToEven, func(rest, unit uint64, _ bool) bool { return rest >= unit-rest }}.bind,
			"The nearest number with that many decimal digits. A tie goes to even for floats, away from zero for integers.").
			example("round(2.5), round(3.14159, 2), round(25, -1)", "2\t3.14\t30").anyCase(),
		define("floor"+parameters, rounding{math.Floor, func(rest, _ uint64, negative bool) bool { return rest > 0 && negative }}.bind,
			"x rounded down.").example("floor(-1.5)", "-2").anyCase(),
		define("ceil"+parameters, rounding{math.Ceil, func(rest, _ uint64, negative bool) bool { return rest > 0 && !negative }}.bind,
			"x rounded up.").example("ceil(1.234, 2)", "1.24").alias("ceiling").anyCase(),
		define("trunc"+parameters, rounding{math.Trunc, func(_, _ uint64, _ bool) bool { return false }}.bind,
			"x rounded towards zero.").example("trunc(-1.5)", "-1").alias("truncate").anyCase(),
	}
}

// rounding is a direction of rounding.
type rounding struct {
	whole func(float64) float64
	// away says whether an integer that is rest past a multiple of unit moves away from zero.
	away func(rest, unit uint64, negative bool) bool
}

func (r rounding) bind(args []function.Arg) (*types.Type, function.Eval, error) {
	t := types.Of(args[0].Type.Layout())
	return t, func(in []column.Column, rows int) (column.Column, error) {
		digits := numbers[int64]{values: []int64{0}}
		if len(in) == 2 {
			digits = countsOf(in[1], args[1].Type)
		}
		switch {
		case t.Kind == types.KindFloat64:
			return roundFloats(r.whole, numbersOf[float64](in[0]), digits, rows), nil
		case t.IsFloat():
			return convert.Wrap(roundFloats(r.whole, numbersOf[float32](in[0]), digits, rows), t), nil
		}
		x, mask := numbersOf[uint64](in[0]), signMask(t)
		return convert.Wrap(eachRow(rows, func(row int) uint64 { return r.integer(x.at(row), mask, -digits.at(row)) }), t), nil
	}, nil
}

func roundFloats[T float32 | float64](whole func(float64) float64, values numbers[T], digits numbers[int64], rows int) column.Column {
	return eachRow(rows, func(row int) T {
		const mostDigits = 19 // as in ClickHouse, whose scale is a 64-bit integer
		x, n := values.at(row), int(min(max(digits.at(row), -mostDigits), mostDigits))
		scale := T(math.Pow10(max(n, -n)))
		if n < 0 {
			return T(whole(float64(x/scale))) * scale
		}
		if scaled := float64(x * scale); !math.IsInf(scaled, 0) {
			return T(whole(scaled)) / scale
		}
		return x
	})
}

func (r rounding) integer(x, mask uint64, zeros int64) uint64 {
	switch {
	case zeros <= 0:
		return x
	case zeros > 19:
		return 0
	}
	size, sign := magnitude(x, mask)
	unit := uint64(math.Pow10(int(zeros)))
	rest := size % unit
	if size -= rest; r.away(rest, unit, sign != 0) {
		size += unit
	}
	return size ^ sign - sign
}
