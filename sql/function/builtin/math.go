package builtin

import (
	"math"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

func mathFunctions() []definition {
	return []definition{
		define("pi()", float64Constant(math.Pi), "The number π.").example("pi()", "3.141592653589793").anyCase(),
		define("e()", float64Constant(math.E), "The base of natural logarithms.").example("e()", "2.718281828459045"),
		define("sqrt(x Number)", unary(math.Sqrt), "The square root.").example("sqrt(2.25)", "1.5").anyCase(),
		define("cbrt(x Number)", unary(math.Cbrt), "The cube root.").example("cbrt(-8)", "-2"),
		define("exp(x Number)", unary(math.Exp), "e to the power x.").example("exp(0)", "1").anyCase(),
		define("exp2(x Number)", unary(math.Exp2), "2 to the power x.").example("exp2(10)", "1024"),
		define("exp10(x Number)", unary(exp10), "10 to the power x.").example("exp10(3)", "1000"),
		define("log(x Number)", unary(math.Log), "The natural logarithm.").example("log(1)", "0").alias("ln").anyCase(),
		define("log2(x Number)", unary(math.Log2), "The logarithm to base 2.").example("log2(8)", "3").anyCase(),
		define("log10(x Number)", unary(log10), "The logarithm to base 10.").example("log10(1000)", "3").anyCase(),
		define("log1p(x Number)", unary(math.Log1p), "log(1 + x), precise near zero.").example("log1p(1e-20)", "1e-20"),
		define("pow(x Number, y Number)", binary(math.Pow), "x to the power y.").example("pow(2, 10)", "1024").alias("power").anyCase(),
		define("hypot(x Number, y Number)", binary(math.Hypot), "sqrt(x*x + y*y).").example("hypot(3, 4)", "5").anyCase(),
		define("sin(x Number)", unary(math.Sin), "The sine of x radians.").example("sin(pi() / 2)", "1").anyCase(),
		define("cos(x Number)", unary(math.Cos), "The cosine of x radians.").example("cos(pi())", "-1").anyCase(),
		define("tan(x Number)", unary(math.Tan), "The tangent of x radians.").example("round(tan(1), 4)", "1.5574").anyCase(),
		define("asin(x Number)", unary(math.Asin), "The inverse sine, in radians.").example("asin(1) / pi()", "0.5").anyCase(),
		define("acos(x Number)", unary(math.Acos), "The inverse cosine, in radians.").example("acos(-1) / pi()", "1").anyCase(),
		define("atan(x Number)", unary(math.Atan), "The inverse tangent, in radians.").example("atan(1) / pi()", "0.25").anyCase(),
		define("atan2(y Number, x Number)", binary(math.Atan2), "The angle of the point (x, y).").example("atan2(1, 0) / pi()", "0.5").anyCase(),
		define("sinh(x Number)", unary(math.Sinh), "The hyperbolic sine.").example("round(sinh(1), 4)", "1.1752"),
		define("cosh(x Number)", unary(math.Cosh), "The hyperbolic cosine.").example("cosh(0)", "1"),
		define("tanh(x Number)", unary(math.Tanh), "The hyperbolic tangent.").example("round(tanh(1), 4)", "0.7616").anyCase(),
		define("erf(x Number)", unary(math.Erf), "The error function.").example("round(erf(1), 4)", "0.8427"),
		define("sigmoid(x Number)", unary(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }), "1 / (1 + exp(-x)).").
			example("sigmoid(0)", "0.5"),
		define("degrees(x Number)", unary(func(x float64) float64 { return x * (180 / math.Pi) }), "Radians as degrees.").
			example("degrees(pi())", "180").anyCase(),
		define("radians(x Number)", unary(func(x float64) float64 { return x * (math.Pi / 180) }), "Degrees as radians.").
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

func unary(f func(float64) float64) function.Bind {
	return returns(types.Float64, func(in []column.Column, _ int) (column.Column, error) { return mapFloats(in[0], f), nil })
}

func binary(f func(x, y float64) float64) function.Bind {
	return returns(types.Float64, func(in []column.Column, rows int) (column.Column, error) {
		x, y := numbersOf[float64](in[0]), numbersOf[float64](in[1])
		return eachRow(rows, func(row int) float64 { return f(x.at(row), y.at(row)) }), nil
	})
}

func floatTest(holds func(float64) bool) function.Bind {
	return returns(types.UInt8, func(in []column.Column, rows int) (column.Column, error) {
		x := numbersOf[float64](in[0])
		return eachRow(rows, func(row int) uint8 { return flag(holds(x.at(row))) }), nil
	})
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
