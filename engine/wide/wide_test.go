package wide

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"searchd/engine/column"
	"searchd/engine/types"
)

func signedBig(x Int) *big.Int {
	if x.Sign() < 0 {
		return new(big.Int).Neg(new(Int).Neg(&x).ToBig())
	}
	return x.ToBig()
}

func drawInt(t *rapid.T) (x Int) {
	for i := range x {
		x[i] = rapid.Uint64().Draw(t, "word")
	}
	if x.Rsh(&x, rapid.UintRange(1, 256).Draw(t, "shift")); rapid.Bool().Draw(t, "negative") {
		x.Neg(&x)
	}
	return x
}

func TestWhatFitsIsStoredInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := types.AnyInteger(rapid.Bool().Draw(t, "signed"), 1<<rapid.IntRange(0, 5).Draw(t, "width"))
		values := []Int{drawInt(t), drawInt(t)}
		stored := Store(values, kind)
		fits := true
		for i, back := range Load(stored, kind) {
			survives := back == values[i] && (kind.IsSigned() || back.Sign() >= 0)
			if Fits(&values[i], true, kind) != survives {
				t.Fatalf("%v in %s reads back as %v", signedBig(values[i]), kind, signedBig(back))
			}
			fits = fits && survives
		}
		if order := column.Compare(stored, stored, column.SortKey{})(0, 1); fits && order != signedBig(values[0]).Cmp(signedBig(values[1])) {
			t.Fatalf("%v sorts as %d in %s", values, order, kind)
		}
	})
}

func TestRescaleAgreesWithBigIntegers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, from, to := drawInt(t), rapid.IntRange(0, 76).Draw(t, "from"), rapid.IntRange(0, 76).Draw(t, "to")
		want := signedBig(x)
		want.Quo(want.Mul(want, Pow10(to).ToBig()), Pow10(from).ToBig())
		if ok := Rescale(&x, from, to); ok != (want.BitLen() < 256) || ok && signedBig(x).Cmp(want) != 0 {
			t.Fatalf("got %v, %v, want %v", signedBig(x), ok, want)
		}
	})
}
