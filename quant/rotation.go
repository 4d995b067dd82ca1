package quant

import (
	"math"
	"math/bits"

	"github.com/viterin/vek/vek32"

	"searchd/internal/simd"
)

// rotation spreads any vector evenly over its dimensions, of which there may be any multiple of 32.
//
// Each round flips seeded signs and mixes the longest power-of-two run, at alternating ends. If that
// leaves some dimensions out, it then mixes the two halves. The seeds are part of the format.
type rotation struct {
	run   int
	signs [4][]float32 // with each round's scale
}

func newRotation(dims int) *rotation {
	r := &rotation{run: 1 << (bits.Len(uint(dims)) - 1)}
	scale := float32(1)
	if r.run < dims {
		scale = 1 / math.Sqrt2
	}
	for round := range r.signs {
		r.signs[round] = randomSigns(dims, uint64(round+1)<<32, scale)
		vek32.MulNumber_Inplace(r.mixed(r.signs[round], round), float32(1/math.Sqrt(float64(r.run))))
	}
	return r
}

func (r *rotation) mixed(x []float32, round int) []float32 { return x[round%2*(len(x)-r.run):][:r.run] }

func (r *rotation) apply(x []float32) {
	for round, signs := range r.signs {
		vek32.Mul_Inplace(x, signs)
		simd.Hadamard(r.mixed(x, round))
		if r.run < len(x) {
			low, high := x[:len(x)/2], x[len(x)/2:]
			vek32.Add_Inplace(low, high)
			vek32.MulNumber_Inplace(high, -2)
			vek32.Add_Inplace(high, low)
		}
	}
}
