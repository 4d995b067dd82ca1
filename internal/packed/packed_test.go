package packed

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func pack(values []uint32, width int) []byte {
	return append(Append(nil, values, width), slices.Repeat([]byte{0xa5}, Slack)...)
}

func randomValues(random *rand.Rand, n, width int) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = uint32(random.Uint64N(1 << width))
	}
	return values
}

func TestRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for width := range 33 {
		for n := range BlockSize + 2 {
			values := randomValues(random, n, width)
			data, got := pack(values, width), make([]uint32, n, n+n%2*group)
			if len(data) != Size(n, width)+Slack || Width(values) > width {
				t.Fatalf("%d values of %d bits take %d bytes", n, width, len(data)-Slack)
			}
			for _, unpack := range []func([]uint32, []byte, int){Unpack, unpackGeneric} {
				clear(got)
				if unpack(got, data, width); !slices.Equal(got, values) {
					t.Fatalf("width %d: unpacked %v, want %v", width, got, values)
				}
			}
			sum := uint32(7)
			for i, v := range values {
				sum += v + 1
				values[i] = sum
			}
			for _, sums := range []func([]uint32, []byte, int, uint32){Sums, sumsGeneric} {
				clear(got)
				if sums(got, data, width, 7); !slices.Equal(got, values) {
					t.Fatalf("width %d: summed %v, want %v", width, got, values)
				}
			}
		}
	}
}

func TestContains(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		width := 1 + random.IntN(32)
		values := slices.Compact(slices.Sorted(slices.Values(randomValues(random, 2+random.IntN(1+random.IntN(40)), width))))
		data, from := pack(values, width), random.IntN(len(values))
		run := values[from : from+1+random.IntN(len(values)-from)]
		near := values[random.IntN(len(values))]
		for _, value := range []uint32{near, near + 1, near - 1, near + 1<<width, 0, Absent} {
			if got := Contains(data, from*width, width, len(run), value); got != slices.Contains(run, value) {
				t.Fatalf("Contains(%v, %d) at width %d = %v", run, value, width, got)
			}
		}
	}
}

func TestLocate(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	rising := func(n int) []uint32 { return slices.Sorted(slices.Values(randomValues(random, n, 10))) }
	for range 2000 {
		held, rows := slices.Compact(rising(1+random.IntN(200))), rising(1+random.IntN(100))
		held = held[:min(len(held), BlockSize)]
		block, last := Block(slices.Repeat([]uint32{NoRow}, BlockSize)), held[len(held)-1]
		copy(block[:], held)
		var want []uint32
		for i, row := range rows {
			if at := slices.Index(held, row); at >= 0 {
				want = append(want, uint32(256+at))
			} else if i == 0 || row <= last {
				want = append(want, Absent)
			}
		}
		for _, locate := range []func(*Block, uint32, uint32, []uint32, []uint32) int{Locate, locateGeneric} {
			got := make([]uint32, len(rows))
			if got = got[:locate(&block, 256, last, rows, got)]; !slices.Equal(got, want) {
				t.Fatalf("%v in %v: got %v, want %v", rows, held, got, want)
			}
		}
	}
}

func TestBelow(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 200 {
		y, x := Block(randomValues(random, BlockSize, 6)), Block(randomValues(random, BlockSize, 3))
		var want [2]uint64
		for i := range y {
			if 2*y[i]+6 <= 15*x[i] {
				want[i/64] |= 1 << (i % 64)
			}
		}
		if got, twin := Below(&y, &x, 7.5, -3), belowGeneric(&y, &x, 7.5, -3); got != want || twin != want {
			t.Fatalf("got %x and %x, want %x", got, twin, want)
		}
	}
}

func BenchmarkSums(b *testing.B) {
	data := pack(randomValues(rand.New(rand.NewPCG(5, 5)), BlockSize, 9), 9)
	var block Block
	for b.Loop() {
		Sums(block[:], data, 9, 0)
	}
}
