package builtin

import (
	"cmp"
	"math"
	"math/bits"
	"sort"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func roundingFunctions() []definition {
	const parameters = "(x Numeric[, digits Integer])"
	return []definition{
		define("round"+parameters, rounding{math.RoundToEven, func(half int, _, _ bool) bool { return half >= 0 }}.bind,
			"The nearest number with that many decimal digits. A tie goes to even for floats, and away from zero for the rest.").
			example("round(2.5), round(3.14159, 2), round(25, -1)", "2\t3.14\t30").anyCase(),
		define("roundBankers"+parameters, rounding{math.RoundToEven, func(half int, odd, _ bool) bool { return half > 0 || half == 0 && odd }}.bind,
			"As round, but a tie always goes to even.").example("roundBankers(25, -1)", "20"),
		define("floor"+parameters, rounding{math.Floor, func(_ int, _, negative bool) bool { return negative }}.bind,
			"x rounded down.").example("floor(-1.5)", "-2").anyCase(),
		define("ceil"+parameters, rounding{math.Ceil, func(_ int, _, negative bool) bool { return !negative }}.bind,
			"x rounded up.").example("ceil(1.234, 2)", "1.24").alias("ceiling").anyCase(),
		define("trunc"+parameters, rounding{math.Trunc, func(int, bool, bool) bool { return false }}.bind,
			"x rounded towards zero.").example("trunc(-1.5)", "-1").alias("truncate").anyCase(),
		define("roundDown(x Numeric, bounds const Array)", bindRoundDown, "The greatest bound that is not above x, or else the least.").
			example("roundDown(37, [0, 10, 50])", "10"),
		define("roundAge(x Number)", roundTo(types.UInt8, []uint16{0, 1, 18, 25, 35, 45, 55}, 17), "An age as one of 0, 17, 18, 25, 35, 45 and 55.").
			example("roundAge(30)", "25"),
		define("roundDuration(x Number)", roundTo(types.UInt16, []uint16{0, 1, 10, 30, 60, 120, 180, 240, 300, 600, 1200, 1800, 3600, 7200, 18000, 36000}, 1),
			"Seconds rounded down to a common duration.").example("roundDuration(100)", "60"),
		define("roundToExp2(x Number)", bindRoundToExp2, "The greatest power of two that is not above x; 0 for an integer below 1.").
			example("roundToExp2(100)", "64"),
	}
}

// rounding is a direction of rounding.
type rounding struct {
	whole func(float64) float64
	// away says whether an integer between two multiples moves away from zero. Half compares its distance
	// from the inner one with half a step, and odd is about that multiple.
	away func(half int, odd, negative bool) bool
}

func (r rounding) bind(args []function.Arg) (*types.Type, function.Eval, error) {
	t := args[0].Type
	if t.IsNumber() {
		t = types.Of(t.Layout())
	}
	return t, func(in []column.Column, rows int) (column.Column, error) {
		digits := numbers[int64]{values: []int64{0}}
		if len(in) == 2 {
			digits = countsOf(in[1], args[1].Type)
		}
		switch scale := int64(t.Scale); {
		case t.Kind == types.KindFloat64:
			return roundFloats(r.whole, numbersOf[float64](in[0]), digits, rows), nil
		case t.IsFloat():
			return convert.Wrap(roundFloats(r.whole, numbersOf[float32](in[0]), digits, rows), t), nil
		case t.Width() == 0:
			x := widesOf(in[0], t)
			return eachWide(t, rows, func(z *wide.Int, row int) { *z = r.wide(*x.at(row), x.negative(row), scale-digits.at(row)) }), nil
		default:
			x, mask := numbersOf[uint64](in[0]), signMask(t.Underlying())
			return convert.Wrap(eachRow(rows, func(row int) uint64 { return r.integer(x.at(row), mask, scale-digits.at(row)) }), t), nil
		}
	}, nil
}

func (r rounding) wide(x wide.Int, negative bool, zeros int64) wide.Int {
	switch {
	case zeros <= 0:
		return x
	case zeros > types.MaxPrecision:
		return wide.Int{}
	}
	var steps, rest wide.Int
	size, unit := negatedIf(negative, x), wide.Pow10(int(zeros))
	steps.DivMod(&size, unit, &rest)
	if !rest.IsZero() && r.away(rest.Lsh(&rest, 1).Cmp(unit), steps[0]&1 != 0, negative) {
		steps.AddUint64(&steps, 1)
	}
	return negatedIf(negative, *steps.Mul(&steps, unit))
}

func bindRoundDown(args []function.Arg) (*types.Type, function.Eval, error) {
	elem, elems := args[1].Type.Elem, arraysOf(args[1].Const).elems
	if !elem.IsNumeric() || elems.Len() == 0 {
		return nil, nil, errcode.IllegalTypeOfArgument.Errorf("the bounds must be one or more numbers")
	}
	t, err := types.Common(args[0].Type, elem)
	if err != nil {
		return nil, nil, err
	}
	unsorted, err := convert.Column(elems, elem, t)
	if err != nil {
		return nil, nil, err
	}
	bounds := unsorted.Take(column.SortedRows([]column.Column{unsorted}, []column.SortKey{{}}, unsorted.Len()))
	return castingFirst(t, returns(t, func(in []column.Column, rows int) (column.Column, error) {
		compare := column.Compare(bounds, in[0], column.SortKey{})
		return column.Pick(bounds, eachRow(rows, func(row int) uint32 {
			return uint32(max(sort.Search(bounds.Len(), func(i int) bool { return compare(i, row) > 0 }), 1) - 1)
		}).Values), nil
	}))(args)
}

// roundTo rounds down to one of the bounds, and gives a value of its own for the second.
func roundTo(t *types.Type, bounds []uint16, second uint16) function.Bind {
	return returns(t, func(in []column.Column, rows int) (column.Column, error) {
		x := numbersOf[float64](in[0])
		return convert.Wrap(eachRow(rows, func(row int) uint16 {
			i := max(sort.Search(len(bounds), func(i int) bool { return float64(bounds[i]) > x.at(row) }), 1) - 1
			if i == 1 {
				return second
			}
			return bounds[i]
		}), t), nil
	})
}

func bindRoundToExp2(args []function.Arg) (*types.Type, function.Eval, error) {
	t := types.Of(args[0].Type.Layout())
	return t, func(in []column.Column, rows int) (column.Column, error) {
		if t.IsFloat() {
			return convert.Wrap(mapFloats(in[0], func(x float64) float64 { return math.Float64frombits(math.Float64bits(x) >> 52 << 52) }), t), nil
		}
		x, mask := numbersOf[uint64](in[0]), signMask(t)
		return convert.Wrap(eachRow(rows, func(row int) uint64 {
			return uint64(flag(x.at(row) != 0 && x.at(row)&mask == 0)) << (bits.Len64(x.at(row)|1) - 1)
		}), t), nil
	}, nil
}

func roundFloats[T float32 | float64](whole func(float64) float64, values numbers[T], digits numbers[int64], rows int) column.Column {
	const mostDigits = 19 // as in ClickHouse, whose scale is a 64-bit integer
	rounded, n, scale := make([]T, rows), int64(0), T(1)
	for row := range rounded {
		if digits.at(row) != n {
			n = digits.at(row)
			clamped := int(min(max(n, -mostDigits), mostDigits))
			scale = T(math.Pow10(max(clamped, -clamped)))
		}
		x := values.at(row)
		if scaled := float64(x * scale); n < 0 {
			x = T(whole(float64(x/scale))) * scale
		} else if math.Abs(scaled) <= math.MaxFloat64 {
			x = T(whole(scaled)) / scale
		}
		rounded[row] = x
	}
	return column.VectorOf(rounded...)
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
	steps, rest := size/unit, size%unit
	if size -= rest; rest != 0 && r.away(cmp.Compare(rest, unit-rest), steps&1 != 0, sign != 0) {
		size += unit
	}
	return size ^ sign - sign
}
