package simd

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"searchd/internal/bf16"
	"searchd/internal/blob"
)

// eachSet runs a test once for every kernel set that this CPU has, with the same random numbers.
func eachSet(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	defer func(best kernels) { active = best }(active)
	for _, active = range append(accelerated(), portable) {
		t.Run(active.name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func generate[T any](n int, next func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = next()
	}
	return values
}

func randomBytes(random *rand.Rand, n int) []byte {
	return generate(n, func() byte { return byte(random.Uint32()) })
}

func normals(random *rand.Rand, n int) []float32 {
	return generate(n, func() float32 { return float32(random.NormFloat64()) })
}

func halves(random *rand.Rand, n int) []half {
	return generate(n, func() half { return bf16.From(float32(random.NormFloat64())) })
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

// tile packs rows of elements, and returns each plane.
func tile(elements []byte, rows, size int) [][]byte {
	dims := len(elements) / rows / size
	pitch := Tiles(rows) * Lines(dims) * LineBytes
	packed := make([]byte, 8*size*pitch)
	for row := range rows {
		Pack(packed[row/TileRows*Lines(dims)*LineBytes+row%TileRows*4:], pitch, elements[row*dims*size:][:dims*size], size)
	}
	return slices.Collect(slices.Chunk(packed, pitch))
}

func TestRowSums(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, dims := range []int{0, 1, 31, 32, 33, 64, 100, 384} {
			query := generate(dims, random.NormFloat64)
			checkRowSums(t, halves(random, 5*dims), query)
			checkRowSums(t, normals(random, 5*dims), query)
			checkRowSums(t, generate(5*dims, random.NormFloat64), query)
		}
	})
}

func checkRowSums[T Float](t *testing.T, rows []T, query []float64) {
	pairs, squares := slices.Repeat([]float64{7}, 10), slices.Repeat([]float64{7}, 5)
	DotsAndNorms(pairs, rows, query, ScanAhead)
	SquaredDistances(squares, rows, query, -ScanAhead)
	for row := range 5 {
		var dot, norm, square float64
		for j, q := range query {
			x := Widen(rows[row*len(query)+j])
			dot, norm, square = dot+x*q, norm+x*x, square+(x-q)*(x-q)
		}
		near(t, "dot", pairs[2*row], dot, 1e-10)
		near(t, "norm", pairs[2*row+1], norm, 1e-10)
		near(t, "squared distance", squares[row], square, 1e-10)
	}
}

func TestPackPlacesEveryBitAndUnpackUndoesIt(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, size := range []int{1, 2, 4, 8} {
			for _, dims := range []int{1, 32, 75} {
				const rows = 19
				elements := randomBytes(random, rows*dims*size)
				planes := tile(elements, rows, size)
				for row := range rows {
					offset := row/TileRows*Lines(dims)*LineBytes + row%TileRows*4
					for dim := range dims {
						for p, plane := range planes {
							bit := 8*size - 1 - p
							if plane[offset+dim/32*LineBytes+dim%32/8]>>(dim%8)&1 != elements[(row*dims+dim)*size+bit/8]>>(bit%8)&1 {
								t.Fatalf("size %d: plane %d of row %d, dimension %d is wrong", size, p, row, dim)
							}
						}
					}
					got := make([]byte, Lines(dims)*LineDims*size)
					Unpack(got, planes, offset)
					if want := elements[row*dims*size:][:dims*size]; !bytes.HasPrefix(got, want) {
						t.Fatalf("size %d: row %d = %x, want %x", size, row, got, want)
					}
				}
			}
		}
	})
}

func TestScanPlanes(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		const rows, dims = 48, 96
		for _, bits := range []int{4, 8, 16} {
			values := halves(random, rows*dims)
			planes, table := tile(blob.Cast[byte](values), rows, 2), (*CodeTable)(nil)
			if bits < 16 {
				levels, codes := halves(random, 1<<bits), randomBytes(random, rows*dims)
				for i, code := range codes {
					values[i] = levels[code>>(8-bits)]
				}
				planes, table = tile(codes, rows, 1)[:bits], NewCodeTable(levels)
			}
			query := halves(random, dims)
			dots, norms := slices.Repeat([]float32{3}, rows), slices.Repeat([]float32{5}, rows)
			ScanPlanes(dots, norms, planes, NewScanQuery(query), table)
			for row := range rows {
				dot, norm := 3.0, 5.0
				for j, q := range query {
					x := Widen(values[row*dims+j])
					dot, norm = dot+x*Widen(q), norm+x*x
				}
				near(t, fmt.Sprint("dot at ", bits, " bits"), float64(dots[row]), dot, 1e-3)
				near(t, fmt.Sprint("norm at ", bits, " bits"), float64(norms[row]), norm, 1e-3)
			}
		}
	})
}

func TestPlaneQuery(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, dims := range []int{32, 384, 4128} {
			const rows = 32
			codes, query := randomBytes(random, rows*dims), normals(random, dims)
			if dims > 4000 { // the largest sums there are
				query = slices.Repeat([]float32{1}, dims)
				copy(codes, bytes.Repeat([]byte{0xFF}, 2*dims))
			}
			plane := tile(codes, rows, 1)[0]
			var q PlaneQuery
			q.Reset(query)
			sums, twin := slices.Repeat([]float32{4}, rows), slices.Repeat([]float32{4}, rows)
			q.AddSums(sums, plane, 2)
			sumNibbleLookupsGeneric(twin, plane, Lines(dims)*LineBytes, q.tables, 2)
			for row, sum := range sums {
				var dot float64
				for j, x := range query {
					dot += float64(x) * float64(codes[row*dims+j]>>7)
				}
				near(t, "sum", float64(sum), float64(twin[row]), 0)
				near(t, "dot", q.Step*float64(sum-4)/2+q.Base, dot, q.Error)
			}
		}
	})
}

func TestByteLookups(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, count := range []int{1, 7, 600} {
			const rows = 2 * ByteTileRows
			codes, tables, sums := randomBytes(random, rows*count), randomBytes(random, 256*count), slices.Repeat([]float32{1}, rows)
			AddByteLookups(sums, codes, tables)
			for row, sum := range sums {
				want := 1.0
				for s := range count {
					want += float64(tables[256*s+int(codes[BytePlace(row, count)+s*LineBytes])])
				}
				near(t, "sum", float64(sum), want, 0)
			}
		}
	})
}

func TestRecordDots(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for _, count := range []int{0, 1, 32, 33, 100} {
			const pitch = 208
			records := randomBytes(random, 50*pitch)
			rows := generate(count, func() uint32 { return random.Uint32N(50) })
			query := blob.Cast[int8](randomBytes(random, 384))
			nibbles, wholes := make([]float32, count), make([]float32, count)
			NibbleDots(nibbles, records, pitch, rows, rows[count/2:], query)
			ByteDots(wholes, records, pitch, rows, slices.Repeat(rows, 2), query[:192])
			for i, row := range rows {
				var nibble, whole int
				for j, b := range records[row*pitch:][:192] {
					nibble += int(b%16)*int(query[j]) + int(b/16)*int(query[192+j])
					whole += int(b) * int(query[j])
				}
				near(t, "nibble dot", float64(nibbles[i]), float64(nibble), 0)
				near(t, "byte dot", float64(wholes[i]), float64(whole), 0)
			}
		}
	})
}

func TestRanking(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		const stored, pitch = 50, 208
		records, query := randomBytes(random, stored*pitch), blob.Cast[int8](randomBytes(random, 384))
		for row := range stored {
			*FactorsBefore(records, (row+1)*pitch) = Factors{random.Float32(), 0, random.Float32(), random.Float32()}
		}
		FactorsBefore(records, pitch).Norm = float32(math.NaN())
		r := NewRanking(records, stored, pitch, query)
		r.Step, r.Base, r.Along, r.Offset, r.PerDot, r.PerDotAndNorm, r.PerSquaredNorm = 1e-4, 0.2, 0.3, 0.4, -0.5, -2, 0.7
		for count := range RankRows + 1 {
			rows, got := generate(count, func() uint32 { return random.Uint32N(stored + 2) }), new([RankRows]float32)
			below := r.Rank(got, rows, rows[count/2:], 0.1)
			for i, row := range rows {
				sum, row := make([]float32, 1), min(row, stored-1)
				nibbleDotsGeneric(sum, records, pitch, []uint32{row}, nil, query)
				f := FactorsBefore(records, int(row+1)*pitch)
				if dot := 0.3*f.Along + f.Scale*(1e-4*sum[0]+0.2); row > 0 {
					near(t, "distance", float64(got[i]), float64(0.4-0.5*dot+f.Norm*(-2*dot+0.7*f.Norm)), 1e-5)
				}
				if row > 0 && got[i] < 0.1 {
					below ^= 1 << i
				}
			}
			if below != 0 {
				t.Fatalf("of %d rows, %b are on the wrong side of the cutoff", count, below)
			}
		}
	})
}

func TestLeast(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for count := 1; count < 100; count++ {
			values := generate(count, func() float32 { return float32(random.IntN(40) - 20) })
			if got, want := Least(values), slices.Index(values, slices.Min(values)); got != want {
				t.Fatalf("the least of %v is at %d, not %d", values, want, got)
			}
			sorted := slices.Repeat([]float32{float32(math.Inf(1))}, SortedLanes*(1+count%3))
			want := slices.Sorted(slices.Values(append(values, sorted...)))[:len(sorted)]
			if KeepLeast(sorted, values); !slices.Equal(sorted, want) {
				t.Fatalf("kept %v, want %v", sorted, want)
			}
		}
	})
}

func TestSieve(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		// Small whole numbers and powers of two make every step exact, fused or not.
		whole := func() float32 { return float32(random.IntN(9) - 4) }
		odd := []float32{0, 0.5, 1, 2, 4, 1, 2, float32(math.NaN()), float32(math.Inf(1))}
		for range 200 {
			rows := Estimates{
				generate(48, whole), generate(48, whole), generate(48, whole), generate(48, whole),
				generate(48, func() float32 { return odd[random.IntN(len(odd))] }),
			}
			sieve := Sieve{whole(), whole(), whole(), whole(), whole(), whole(), 20 + whole(), float32(random.IntN(2)), whole()}
			got, want := make([]uint16, 3), make([]uint16, 3)
			sieve.Sift(got, &rows)
			siftGeneric(want, &rows, &sieve)
			if !slices.Equal(got, want) {
				t.Fatalf("%+v keeps %x, want %x", sieve, got, want)
			}
		}
	})
}

func TestHadamard(t *testing.T) {
	eachSet(t, func(t *testing.T, random *rand.Rand) {
		for n := 1; n <= 512; n *= 2 {
			x := normals(random, n)
			got := slices.Clone(x)
			Prefetch(blob.Cast[byte](got))
			Hadamard(got)
			for i := range got {
				var want float64
				for j := range x {
					sign := 1.0
					for common := i & j; common != 0; common &= common - 1 {
						sign = -sign
					}
					want += sign * float64(x[j])
				}
				near(t, fmt.Sprint("output ", i, " of ", n), float64(got[i]), want, 1e-3)
			}
		}
	})
}
