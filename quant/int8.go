package quant

import (
	"math"
	"sort"
	"sync"

	"searchd/internal/bf16"
	"searchd/qbit"
)

// Int8Quantizer is ClickHouse's fixed quantizer of standard normal values to 256 levels.
type Int8Quantizer struct {
	Levels qbit.Levels
	codes  [1 << 16]int8
}

// Int8 returns the quantizer, which is computed on first use.
var Int8 = sync.OnceValue(func() *Int8Quantizer {
	q, levels := &Int8Quantizer{}, lloydMaxLevels()
	for i, level := range levels {
		q.Levels[byte(i-128)] = bf16.From(float32(level))
	}
	for bits := range q.codes {
		x := float64(bf16.Value(bits).Float32())
		// The levels are symmetric. Working on magnitudes sends -0 to -1, and NaN stays at 0.
		code := sort.Search(127, func(i int) bool { return (levels[128+i]+levels[129+i])/2 >= math.Abs(x) })
		switch {
		case math.IsNaN(x):
		case math.Signbit(x):
			q.codes[bits] = int8(-1 - code)
		default:
			q.codes[bits] = int8(code)
		}
	}
	return q
})

// Quantize sets each code to that of the level nearest to its value.
func (q *Int8Quantizer) Quantize(codes []int8, values []bf16.Value) {
	for i, value := range values {
		codes[i] = q.codes[value]
	}
}

// Dequantize sets each value to the level of its code.
func (q *Int8Quantizer) Dequantize(values []bf16.Value, codes []int8) {
	for i, code := range codes {
		values[i] = q.Levels[byte(code)]
	}
}

// lloydMaxLevels moves each level to the mean of the values nearest to it. ClickHouse stopped well
// short of convergence, so the number of rounds is part of the format.
func lloydMaxLevels() (levels [256]float64) {
	const rounds = 300
	for i := range levels {
		levels[i] = normalQuantile((float64(i) + 0.5) / 256)
	}
	density := func(x float64) float64 { return math.Exp(-x*x/2) / math.Sqrt(2*math.Pi) }
	for range rounds {
		low := math.Inf(-1)
		for i := range levels {
			high := math.Inf(1)
			if i+1 < len(levels) {
				high = (levels[i] + levels[i+1]) / 2
			}
			levels[i] = (density(low) - density(high)) / ((math.Erf(high/math.Sqrt2) - math.Erf(low/math.Sqrt2)) / 2)
			low = high
		}
	}
	return levels
}

func normalQuantile(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }
