package builtin

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestShortEditDistanceAgreesWithTheTable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	text := func(n int) []byte {
		s := make([]byte, n)
		for i := range s {
			s[i] = 'a' + byte(r.IntN(3))
		}
		return s
	}
	var places [256]uint64
	for range 3000 {
		a, b := text(1+r.IntN(64)), text(r.IntN(100))
		want, _ := editDistance(new([]int), a, b, false)
		if got := shortEditDistance(&places, a, b); got != want {
			t.Fatalf("%s and %s are %d apart, want %d", a, b, got, want)
		}
	}
}

func TestFixedDigitsRoundAsExactArithmeticDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		x, digits := math.Ldexp(float64(r.Int64N(1<<r.IntN(54))+1), r.IntN(70)-65)*float64(1-2*r.IntN(2)), r.IntN(5)
		if got, want := string(appendFixed(nil, x, digits)), new(big.Rat).SetFloat64(x).FloatString(digits); got != want {
			t.Fatalf("%v with %d digits is %s, want %s", x, digits, got, want)
		}
	}
}
