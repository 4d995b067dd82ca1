package lanes

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func randoms[T Integer](r *rand.Rand, n int) []T {
	values, shift := make([]T, n), r.IntN(64)
	for i := range values {
		values[i] = T(int64(r.Uint64()) >> shift)
	}
	return values
}

func converted[To, From Integer](values []From) []To {
	dst := make([]To, len(values))
	Convert(dst, values)
	return dst
}

// answers runs every function on the random input that a seed gives.
func answers[T Integer](seed uint64) map[string]any {
	r := rand.New(rand.NewPCG(seed, 0))
	n := 1 + r.IntN(700)
	a, b := randoms[T](r, n), randoms[T](r, n)
	all := map[string]any{}
	fill := func(name string, n int, f func(dst []T)) {
		dst := make([]T, n+run) // a kernel must leave the end alone
		f(dst[:n:n])
		all[name] = dst
	}
	fill("Scale", n, func(dst []T) { Scale(dst, a, b[0], a[0]) })
	fill("ScaleAdd", n, func(dst []T) { ScaleAdd(dst, a, b[0], b) })
	fill("Multiply", n, func(dst []T) { Multiply(dst, a, b) })
	all["Convert"] = []any{converted[uint8](a), converted[int16](a), converted[uint32](a), converted[int64](a)}
	least, greatest := Bounds(a)
	all["Bounds"] = []T{least, greatest}

	flags, set, count := make([]uint8, n), make([]uint64, (n+63)/64), 0
	Within(flags, a, min(a[0], a[n/2]), max(a[0], a[n/2]), uint8(seed%2))
	NonZero(set, flags)
	for _, flag := range flags {
		count += int(flag)
	}
	all["Within"], all["NonZero"] = flags, set
	fill("Compress", count, func(dst []T) { Compress(dst, a, set) })

	found := make([]uint8, n)
	Members(found, a, randoms[uint64](r, 2), T(r.IntN(100)-50), r.Uint64N(128))
	all["Members"] = found

	p := Packing{r.Uint64(), uint64(r.Int64N(2*MaxSlope) - MaxSlope), min(r.UintN(MaxPackedBits+1), uint(8*sizeOf[T]()))}
	fill("Unpack", n, func(dst []T) { Unpack(dst, randoms[uint8](r, 8*n+Slack+1), p, r.IntN(20)) })

	words, totals, groups := converted[uint64](a), make([]Total, 1+r.IntN(10)), make([]uint32, n)
	for i := range groups {
		groups[i] = r.Uint32N(uint32(len(totals)))
	}
	SumGroups(totals, words, groups)
	all["Sum"], all["SumGroups"], all["Mix"] = Sum(words), totals, words
	LookUp(groups, randoms[uint32](r, len(totals)+r.IntN(40)))
	floats := make([]float64, n)
	for i := range floats {
		floats[i] = r.NormFloat64()
	}
	divisor, multiples := 1+r.Uint64()>>(1+r.IntN(63)), make([]uint64, n)
	for i := range multiples {
		multiples[i] = max(r.Uint64N(1<<50)/divisor*divisor, 1) - r.Uint64N(2)
	}
	Quotients(multiples, multiples, divisor)
	all["Quotients"] = multiples
	text := make([]byte, 3*n)
	for i := range text {
		text[i] = byte(r.IntN(3))
	}
	all["Search"] = new(Search).Index(text, text[len(text)-min(1+r.IntN(12), len(text)):])
	all["LookUp"], all["Floats"] = groups, floats
	Floats(Operator(seed%4), floats, floats, []float64{3})
	Floats(Operator(seed/4%4), floats, []float64{7}, floats)
	combined, counts, digits := converted[uint64](b), make([]uint8, n), make([]byte, 2*n)
	Bitwise(BitOperator(seed%5), combined, combined, words)
	Bitwise(BitOperator(seed/5%5), combined, combined, []uint64{seed % 70})
	OnesCount(counts, words)
	Hex(digits, converted[uint8](a))
	all["Bitwise"], all["OnesCount"], all["Hex"] = combined, counts, digits
	Mix(words, converted[uint64](b))
	return all
}

func TestKernelsAgreeWithPlainLoops(t *testing.T) {
	fast := kernels
	defer func() { kernels = fast }()
	for kind, answer := range []func(uint64) map[string]any{
		answers[uint8], answers[uint16], answers[uint32], answers[uint64], answers[int8], answers[int16], answers[int32], answers[int64],
	} {
		for seed := range uint64(200) {
			kernels = kernelSet{}
			wanted := answer(seed)
			for i, set := range supported {
				kernels = set
				for name, got := range answer(seed) {
					if !reflect.DeepEqual(got, wanted[name]) {
						t.Fatalf("%s of type %d with seed %d and kernel set %d = %v, want %v", name, kind, seed, i, got, wanted[name])
					}
				}
			}
		}
	}
}
