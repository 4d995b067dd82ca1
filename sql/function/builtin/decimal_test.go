package builtin

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/engine/wide"
	"searchd/sql/function"
)

func randomDecimal(r *rand.Rand) (function.Arg, *big.Rat) {
	t := types.DecimalOfWidth(4<<r.IntN(4), r.IntN(5))
	size := wide.Int{r.Uint64(), r.Uint64(), r.Uint64(), r.Uint64()}
	size.Mod(&size, wide.Pow10(r.IntN(t.Precision+1)))
	exact, negative := new(big.Rat).SetFrac(size.ToBig(), wide.Pow10(t.Scale).ToBig()), r.IntN(2) == 0
	if negative {
		exact.Neg(exact)
	}
	return function.Arg{Type: t, Const: wide.Store([]wide.Int{negatedIf(negative, size)}, t)}, exact
}

func TestDecimalsAreExactOrRefused(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	oracles := map[string]func(z, x, y *big.Rat) *big.Rat{
		"plus": (*big.Rat).Add, "minus": (*big.Rat).Sub, "multiply": (*big.Rat).Mul, "divide": (*big.Rat).Quo,
		"less": func(z, x, y *big.Rat) *big.Rat { return z.SetInt64(int64(flag(x.Cmp(y) < 0))) },
	}
	for range 5000 {
		a, x := randomDecimal(r)
		b, y := randomDecimal(r)
		for name, oracle := range oracles {
			if y.Sign() == 0 {
				continue
			}
			f, _ := Registry().Lookup(name)
			args := []function.Arg{{Type: a.Type}, {Type: b.Type}}
			bound, _ := f.Resolve(args)
			unit := new(big.Rat).SetInt(wide.Pow10(bound.Type.Scale).ToBig())
			scaled := new(big.Rat).Mul(oracle(new(big.Rat), x, y), unit)
			units := new(big.Int).Quo(scaled.Num(), scaled.Denom())
			got, err := call(f, args, []column.Column{a.Const, b.Const}, 1)
			if err != nil {
				if units.BitLen() < 8*bound.Type.Bytes() && bound.Type.Bytes() < 32 {
					t.Fatalf("%s(%s, %s): %v", name, x, y, err)
				}
			} else if value, _ := new(big.Rat).SetString(got[0]); value.Mul(value, unit).Cmp(new(big.Rat).SetInt(units)) != 0 {
				t.Fatalf("%s(%s, %s) = %s, want %s units of %s", name, x, y, got[0], units, bound.Type)
			}
		}
	}
}

func TestDivisionByConstant(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		divisor, x := max(r.Uint64()>>r.IntN(64), 1), r.Uint64()>>r.IntN(64)
		values := []uint64{x, x - x%divisor, 0, 1<<64 - 1}
		quotients, rests := column.Values[uint64](divideByConstant(nil, values, divisor, false)), column.Values[uint64](divideByConstant(nil, values, divisor, true))
		for i, x := range values {
			if quotients[i] != x/divisor || rests[i] != x%divisor {
				t.Fatalf("%d / %d = %d, rest %d", x, divisor, quotients[i], rests[i])
			}
		}
	}
}

func BenchmarkDecimals(b *testing.B) {
	const rows = 1 << 16
	prices, t := eachRow(rows, func(int) int64 { return rand.Int64N(1e7) }), types.DecimalOfWidth(8, 2)
	for _, name := range []string{"plus", "multiply", "divide", "less"} {
		b.Run(name, func(b *testing.B) {
			f, _ := Registry().Lookup(name)
			bound, _ := f.Resolve([]function.Arg{{Type: t}, {Type: t}})
			for b.Loop() {
				if _, err := bound.Eval([]column.Column{prices, column.Constant(column.VectorOf[int64](105), rows)}, rows); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
