package builtin

import (
	"math"
	"math/bits"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func mathFunctions() []definition {
	return []definition{
		define("pi()", float64Constant(math.Pi), "The number π.").example("pi()", "3.141592653589793").anyCase(),
		define("e()", float64Constant(math.E), "The base of natural logarithms.").example("e()", "2.718281828459045"),
		define("sqrt(x Numeric)", ofFloat(math.Sqrt), "The square root.").example("sqrt(2.25)", "1.5").anyCase(),
		define("cbrt(x Numeric)", ofFloat(math.Cbrt), "The cube root.").example("cbrt(-8)", "-2"),
		define("exp(x Numeric)", ofFloat(math.Exp), "e to the power x.").example("exp(0)", "1").anyCase(),
		define("exp2(x Numeric)", ofFloat(math.Exp2), "2 to the power x.").example("exp2(10)", "1024"),
		define("exp10(x Numeric)", ofFloat(exp10), "10 to the power x.").example("exp10(3)", "1000"),
		define("log(x Numeric)", ofFloat(math.Log), "The natural logarithm.").example("log(1)", "0").alias("ln").anyCase(),
		define("log2(x Numeric)", ofFloat(math.Log2), "The logarithm to base 2.").example("log2(8)", "3").anyCase(),
		define("log10(x Numeric)", ofFloat(log10), "The logarithm to base 10.").example("log10(1000)", "3").anyCase(),
		define("log1p(x Numeric)", ofFloat(math.Log1p), "log(1 + x), precise near zero.").example("log1p(1e-20)", "1e-20"),
		define("pow(x Numeric, y Numeric)", ofTwoFloats(math.Pow), "x to the power y.").example("pow(2, 10)", "1024").alias("power").anyCase(),
		define("hypot(x Numeric, y Numeric)", ofTwoFloats(math.Hypot), "sqrt(x*x + y*y).").example("hypot(3, 4)", "5").anyCase(),
		define("sin(x Numeric)", ofFloat(math.Sin), "The sine of x radians.").example("sin(pi() / 2)", "1").anyCase(),
		define("cos(x Numeric)", ofFloat(math.Cos), "The cosine of x radians.").example("cos(pi())", "-1").anyCase(),
		define("tan(x Numeric)", ofFloat(math.Tan), "The tangent of x radians.").example("round(tan(1), 4)", "1.5574").anyCase(),
		define("asin(x Numeric)", ofFloat(math.Asin), "The inverse sine, in radians.").example("asin(1) / pi()", "0.5").anyCase(),
		define("acos(x Numeric)", ofFloat(math.Acos), "The inverse cosine, in radians.").example("acos(-1) / pi()", "1").anyCase(),
		define("atan(x Numeric)", ofFloat(math.Atan), "The inverse tangent, in radians.").example("atan(1) / pi()", "0.25").anyCase(),
		define("atan2(y Numeric, x Numeric)", ofTwoFloats(math.Atan2), "The angle of the point (x, y).").example("atan2(1, 0) / pi()", "0.5").anyCase(),
		define("sinh(x Numeric)", ofFloat(math.Sinh), "The hyperbolic sine.").example("round(sinh(1), 4)", "1.1752"),
		define("cosh(x Numeric)", ofFloat(math.Cosh), "The hyperbolic cosine.").example("cosh(0)", "1"),
		define("tanh(x Numeric)", ofFloat(math.Tanh), "The hyperbolic tangent.").example("round(tanh(1), 4)", "0.7616").anyCase(),
		define("erf(x Numeric)", ofFloat(math.Erf), "The error function.").example("round(erf(1), 4)", "0.8427"),
		define("erfc(x Numeric)", ofFloat(math.Erfc), "1 - erf(x), precise for large x.").example("erfc(0)", "1"),
		define("asinh(x Numeric)", ofFloat(math.Asinh), "The inverse hyperbolic sine.").example("round(asinh(1), 4)", "0.8814"),
		define("acosh(x Numeric)", ofFloat(math.Acosh), "The inverse hyperbolic cosine.").example("acosh(1)", "0"),
		define("atanh(x Numeric)", ofFloat(math.Atanh), "The inverse hyperbolic tangent.").example("round(atanh(0.5), 4)", "0.5493"),
		define("tgamma(x Numeric)", ofFloat(math.Gamma), "The gamma function.").example("tgamma(5)", "24"),
		define("lgamma(x Numeric)", ofFloat(func(x float64) float64 { y, _ := math.Lgamma(x); return y }), "log(abs(tgamma(x))).").example("lgamma(1)", "0"),
		define("sqr(x Numeric)", composed(func(x []term) term { return apply("multiply", x[0], x[0]) }), "x * x.").example("sqr(20)", "400"),
		define("min2(x Numeric, y Numeric)", ofTwoFloats(math.Min), "The smaller, as a Float64.").example("min2(1, 2)", "1").anyCase(),
		define("max2(x Numeric, y Numeric)", ofTwoFloats(math.Max), "The larger, as a Float64.").example("max2(1, 2)", "2").anyCase(),
		define("intExp2(n Number)", bindProducts(func(uint64) uint64 { return 2 }, true), "2 to the power n, as a UInt64 that stops at its ends.").example("intExp2(10)", "1024"),
		define("intExp10(n Number)", bindProducts(func(uint64) uint64 { return 10 }, true), "10 to the power n, as a UInt64 that stops at its ends.").example("intExp10(3)", "1000"),
		define("factorial(n Integer)", bindProducts(func(i uint64) uint64 { return i }, false), "n!, for n up to 20.").example("factorial(5)", "120").anyCase().canFail(),
		define("widthBucket(x Numeric, low Numeric, high Numeric, count Integer)", asFloats(bindWidthBucket), "Which of count equal buckets holds x, from 1; 0 or count + 1 outside them.").
			example("widthBucket(35, 0, 100, 10)", "4").alias("width_bucket").anyCase().canFail(),
		define("sigmoid(x Numeric)", ofFloat(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }), "1 / (1 + exp(-x)).").
			example("sigmoid(0)", "0.5"),
		define("degrees(x Numeric)", ofFloat(func(x float64) float64 { return x * (180 / math.Pi) }), "Radians as degrees.").
			example("degrees(pi())", "180").anyCase(),
		define("radians(x Numeric)", ofFloat(func(x float64) float64 { return x * (math.Pi / 180) }), "Degrees as radians.").
			example("radians(180) / pi()", "1").anyCase(),
		define("isNaN(x Number)", floatTest(math.IsNaN), "Whether x is NaN.").example("isNaN(0 / 0)", "1"),
		define("isInfinite(x Number)", floatTest(func(x float64) bool { return math.IsInf(x, 0) }), "Whether x is an infinity.").
			example("isInfinite(1 / 0)", "1"),
		define("isFinite(x Number)", floatTest(func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }), "Whether x is neither NaN nor an infinity.").
			example("isFinite(nan)", "0"),
	}
}

func float64Constant(x float64) function.Bind {
	return returns(types.Float64, function.Always(column.VectorOf(x)))
}

func mapFloats(c column.Column, f func(float64) float64) *column.Vector[float64] {
	x := convert.Numbers[float64](c)
	return eachRow(len(x), func(row int) float64 { return f(x[row]) })
}

func ofFloat(f func(float64) float64) function.Bind {
	return asFloats(returns(types.Float64, func(in []column.Column, _ int) (column.Column, error) { return mapFloats(in[0], f), nil }))
}

func ofTwoFloats(f func(x, y float64) float64) function.Bind {
	return asFloats(returns(types.Float64, func(in []column.Column, rows int) (column.Column, error) {
		x, y := numbersOf[float64](in[0]), numbersOf[float64](in[1])
		return eachRow(rows, func(row int) float64 { return f(x.at(row), y.at(row)) }), nil
	}))
}

func floatTest(holds func(float64) bool) function.Bind {
	return returns(types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
		x := numbersOf[float64](in[0])
		return eachRow(rows, func(row int) uint8 { return flag(holds(x.at(row))) }), nil
	})
}

// bindProducts multiplies the factors from 1 to n. Powers are 0 for a negative n, and never fail.
func bindProducts(factor func(i uint64) uint64, powers bool) function.Bind {
	products := []uint64{1}
	for {
		overflow, next := bits.Mul64(products[len(products)-1], factor(uint64(len(products))))
		if overflow != 0 {
			break
		}
		products = append(products, next)
	}
	return returns(types.UInt64, func(in []column.Column, rows int) (_ column.Column, err error) {
		counts := numbersOf[float64](in[0])
		return eachRow(rows, func(row int) uint64 {
			switch n := counts.at(row); {
			case n <= -1:
				return uint64(flag(!powers))
			case n < float64(len(products)):
				return products[int(n)]
			case !powers:
				err = errcode.BadArguments.Errorf("the factorial of %v does not fit in UInt64", n)
			}
			return math.MaxUint64
		}), err
	})
}

func bindWidthBucket(args []function.Arg) (*types.Type, function.Eval, error) {
	t := types.Integer(false, 2*args[3].Type.Width())
	return t, func(in []column.Column, rows int) (column.Column, error) {
		xs, lows, highs, counts := numbersOf[float64](in[0]), numbersOf[float64](in[1]), numbersOf[float64](in[2]), numbersOf[float64](in[3])
		buckets := make([]float64, rows)
		for row := range buckets {
			x, low, high, count := xs.at(row), lows.at(row), highs.at(row), counts.at(row)
			switch {
			case count < 1 || math.IsNaN(x) || math.IsNaN(high-low) || math.IsInf(high-low, 0):
				return nil, errcode.BadArguments.Errorf("takes a number, finite bounds and a positive count")
			case x < low || low >= high:
			case x >= high:
				buckets[row] = count + 1
			default:
				buckets[row] = count*((x-low)/(high-low)) + 1
			}
		}
		return convert.Wrap(column.VectorOf(buckets...), t), nil
	}, nil
}

// exp10 and log10 are exact at powers of ten, which Go's own miss by a last digit.
func exp10(x float64) float64 {
	if x == math.Trunc(x) && math.Abs(x) < 400 {
		return math.Pow10(int(x))
	}
	return math.Pow(10, x)
}

func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); exp10(whole) == x {
		return whole
	}
	return y
}
