package quant

import (
	"math"
	"math/bits"

	"searchd/internal/errcode"
	"searchd/internal/simd"
)

// Hadamard is ClickHouse's randomHadamardTransform for one length: seeded signs, a small orthogonal
// mix within each block of neighbours, and a Walsh-Hadamard transform across the blocks.
type Hadamard[T float32 | float64] struct {
	signs []T   // with the final scale
	mix   [][]T // a square of the block's size
	size  int   // after padding
	keep  int
}

const maxOddFactor = 63

// NewHadamard returns the transform of vectors of that length to keep coordinates; 0 keeps them all.
func NewHadamard[T float32 | float64](length int, seed uint64, keep int) (*Hadamard[T], error) {
	h := &Hadamard[T]{size: length, keep: keep, mix: [][]T{{1}}}
	switch odd := length >> bits.TrailingZeros(uint(length)); {
	case odd == 1:
	case (odd == 3 || odd == 5) && length%4 == 0:
		h.mix = square[T](4*odd, paley)
	case odd <= maxOddFactor && (keep == 0 || keep >= length):
		h.mix = square[T](odd, hartley)
	case keep != 0:
		h.size = 1 << bits.Len(uint(length))
	default:
		return nil, errcode.BadArguments.Errorf(
			"a vector of %d elements has the odd factor %d, above %d: pad it, or give the number of coordinates to keep", length, odd, maxOddFactor)
	}
	if keep == 0 {
		h.keep = h.size
	}
	if h.keep > h.size {
		return nil, errcode.ArgumentOutOfBound.Errorf("cannot keep %d coordinates of %d", h.keep, h.size)
	}
	h.signs = randomSigns(length, seed, T(1/math.Sqrt(float64(h.keep))))
	return h, nil
}

// randomSigns returns size or -size for each top bit of the SplitMix64 sequence.
func randomSigns[T float32 | float64](n int, state uint64, size T) []T {
	signs := make([]T, n)
	for i := range signs {
		state += 0x9E3779B97F4A7C15
		z := (state ^ state>>30) * 0xBF58476D1CE4E5B9
		z = (z ^ z>>27) * 0x94D049BB133111EB
		if signs[i] = size; z>>63 != 0 {
			signs[i] = -size
		}
	}
	return signs
}

func square[T float32 | float64](size int, entry func(size, row, column int) float64) [][]T {
	rows := make([][]T, size)
	for r := range rows {
		for c := range size {
			rows[r] = append(rows[r], T(entry(size, r, c)))
		}
	}
	return rows
}

func hartley(size, row, column int) float64 {
	sin, cos := math.Sincos(2 * math.Pi * float64(row*column%size) / float64(size))
	return cos + sin
}

func paley(size, row, column int) float64 {
	if row == 0 {
		return 1
	}
	prime := size - 1
	for root := range prime {
		if column != 0 && root*root%prime == (row-column+prime)%prime {
			return 1
		}
	}
	return -1
}

// Room returns how many numbers Append needs to work in.
func (h *Hadamard[T]) Room() int { return h.size + len(h.mix) }

// Append appends the transform of x to dst.
func (h *Hadamard[T]) Append(dst, x, room []T) []T {
	// The elements that share a place in their blocks are gathered, so that each transform is contiguous.
	places, blocks := len(h.mix), h.size/len(h.mix)
	gathered, block := room[:h.size], room[h.size:][:places]
	clear(gathered)
	for place := range places {
		run := gathered[place*blocks:][:blocks]
		for b, j := 0, place; j < len(x); b, j = b+1, j+places {
			run[b] = x[j] * h.signs[j]
		}
		simd.Hadamard(run)
	}
	if places == 1 {
		return append(dst, gathered[:h.keep]...)
	}
	for b := 0; b*places < h.keep; b++ {
		for place := range block {
			block[place] = gathered[place*blocks+b]
		}
		for _, weights := range h.mix[:min(places, h.keep-b*places)] {
			var sum T
			for place, weight := range weights[:len(block)] {
				sum += weight * block[place]
			}
			dst = append(dst, sum)
		}
	}
	return dst
}
