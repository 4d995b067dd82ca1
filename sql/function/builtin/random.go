package builtin

import (
	"math"
	"math/rand/v2"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
	"searchd/sql/function"
)

func randomFunctions() []definition {
	return []definition{
		define("rand([ignored])", randomIntegers[uint32](types.UInt32), "A random UInt32 for each row. Calls with different arguments are independent.").
			example("rand() % 10 < 10", "1").alias("rand32").anyCase().volatile().exactTypes(),
		define("rand64([ignored])", randomIntegers[uint64](types.UInt64), "A random UInt64 for each row.").
			example("rand64(1) = rand64(2)", "0").volatile().exactTypes(),
		define("randCanonical([ignored])", random(types.Float64, rand.Float64), "A random Float64 from 0 up to 1 for each row.").
			example("randCanonical() < 1", "1").volatile().exactTypes(),
		define("randConstant([ignored])", bindRandConstant, "One random UInt32 for all rows.").example("randConstant() % 10 < 10", "1").exactTypes(),
		define("randUniform(low const Number, high const Number[, ignored])", distribution(types.Float64, func(low, high float64) (float64, bool) {
			return low + (high-low)*rand.Float64(), low <= high
		}), "A Float64 between two bounds for each row.").example("floor(randUniform(5, 6))", "5").volatile().exactTypes(),
		define("randNormal(mean const Number, deviation const Number[, ignored])", distribution(types.Float64, normal), "A normally distributed Float64 for each row.").
			example("round(randNormal(5, 0.001))", "5").volatile().exactTypes(),
		define("randLogNormal(mean const Number, deviation const Number[, ignored])", distribution(types.Float64, func(mean, deviation float64) (float64, bool) {
			x, valid := normal(mean, deviation)
			return math.Exp(x), valid
		}), "exp(randNormal(mean, deviation)).").example("round(randLogNormal(0, 0.001))", "1").volatile().exactTypes(),
		define("randExponential(rate const Number[, ignored])", distribution(types.Float64, func(rate, _ float64) (float64, bool) { return rand.ExpFloat64() / rate, rate > 0 }),
			"An exponentially distributed Float64 for each row.").example("randExponential(2) > 0", "1").volatile().exactTypes(),
		define("randBernoulli(p const Number[, ignored])", distribution(types.UInt8, func(p, _ float64) (float64, bool) { return float64(flag(rand.Float64() < p)), 0 <= p && p <= 1 }),
			"1 with probability p, else 0.").example("randBernoulli(1)", "1").volatile().exactTypes(),
		define("randomString(length Integer[, ignored])", randomTexts(0, 256), "Random bytes for each row.").example("length(randomString(3))", "3").volatile().canFail(),
		define("randomPrintableASCII(length Integer[, ignored])", randomTexts(' ', 95), "Random printable characters for each row.").
			example("length(randomPrintableASCII(3))", "3").volatile().canFail(),
		define("randomFixedString(length const Integer)", composed(func(x []term) term { return apply("toFixedString", apply("randomString", x[0]), x[0]) }),
			"Random bytes for each row, as a FixedString.").example("length(randomFixedString(3))", "3").volatile(),
	}
}

func random[T column.Number](t *types.Type, next func() T) function.Bind {
	return returns(t, func(_ []column.Column, rows int) (column.Column, error) {
		return eachRow(rows, func(int) T { return next() }), nil
	})
}

// randomIntegers scrambles a counter that starts anywhere, as SplitMix does.
func randomIntegers[T uint32 | uint64](t *types.Type) function.Bind {
	return returns(t, func(_ []column.Column, rows int) (column.Column, error) {
		values, words, next, step := make([]T, rows), make([]uint64, min(rows, len(noWords))), rand.Uint64(), rand.Uint64()|1
		for run := range slices.Chunk(values, len(noWords)) {
			words = words[:len(run)]
			for i := range words {
				words[i], next = next, next+step
			}
			lanes.Mix(words, noWords[:len(run)])
			lanes.Convert(run, words)
		}
		return column.VectorOf(values...), nil
	})
}

var noWords [1024]uint64

func bindRandConstant([]function.Arg) (*types.Type, function.Eval, error) {
	return types.UInt32, function.Always(column.VectorOf(rand.Uint32())), nil
}

func normal(mean, deviation float64) (float64, bool) {
	return mean + deviation*rand.NormFloat64(), deviation >= 0
}

// distribution takes a function that draws one value, and says whether its parameters are valid.
func distribution(t *types.Type, draw func(a, b float64) (x float64, valid bool)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		var p [2]float64
		for i, arg := range args[:min(len(args), len(p))] {
			if arg.Const != nil && arg.Type.Plain().IsNumber() {
				p[i] = numbersOf[float64](arg.Const).at(0)
			}
		}
		if _, valid := draw(p[0], p[1]); !valid {
			return nil, nil, errcode.BadArguments.Errorf("there is no such distribution with these parameters")
		}
		return t, func(_ []column.Column, rows int) (column.Column, error) {
			return convert.Wrap(eachRow(rows, func(int) float64 { x, _ := draw(p[0], p[1]); return x }), t), nil
		}, nil
	}
}

// randomTexts draws bytes among count from first on.
func randomTexts(first byte, count uint32) function.Bind {
	return returns(types.String, func(in []column.Column, rows int) (column.Column, error) {
		lengths, total := numbersOf[uint64](in[0]), 0.0
		for row := range rows {
			total += float64(lengths.at(row))
		}
		if err := checkStringSize(total); err != nil {
			return nil, err
		}
		return eachText(rows, func(dst []byte, row int) []byte {
			for range lengths.at(row) {
				dst = append(dst, first+byte(rand.Uint32N(count)))
			}
			return dst
		}), nil
	})
}
