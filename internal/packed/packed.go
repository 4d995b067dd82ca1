// Package packed holds the hot loops of posting lists: runs of integers of a fixed number of bits,
// and blocks of rising rows.
//
// Value i of a run of width w starts at bit i*w, counting from the lowest bit of the first byte. A
// run is read a word or a register at a time, so Slack readable bytes must follow it. Bytes that
// end too soon cause an index panic, never a read outside them.
package packed

//go:generate go run -C ../simd/generate ./packed -out ../../packed/kernels_amd64.s -stubs ../../packed/kernels_amd64.go -pkg packed

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	// BlockSize is the number of values in a Block.
	BlockSize = 128
	// Slack is the number of bytes past a run that may be read.
	Slack = 64
	// Absent is the place of a row that a block lacks.
	Absent = math.MaxUint32
	// NoRow is above every row, and fills a block that has too few.
	NoRow = math.MaxInt32

	group = 8 // values that fill a register, and a whole number of bytes
)

// Block is the unit of decoding.
type Block = [BlockSize]uint32

// Width returns the bits that the largest of the values needs.
func Width(values []uint32) int {
	var all uint32
	for _, v := range values {
		all |= v
	}
	return bits.Len32(all)
}

// Size returns the bytes that n values take.
func Size(n, width int) int { return (n*width + 7) >> 3 }

// Append packs values, which must fit the width.
func Append(dst []byte, values []uint32, width int) []byte {
	if width == 0 {
		return dst
	}
	var pending uint64
	filled := 0
	for _, v := range values {
		pending |= uint64(v) << (filled & 63)
		if filled += width; filled >= 32 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(pending))
			pending, filled = pending>>32, filled-32
		}
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(pending))[:len(dst)+Size(filled, 1)]
}

// word returns at least 57 bits.
func word(data []byte, bit int) uint64 {
	at := bit >> 3
	return binary.LittleEndian.Uint64(data[at:at+8:at+8]) >> (bit & 7)
}

// Get returns the value that starts at a bit.
func Get(data []byte, bit, width int) uint32 {
	return uint32(word(data, bit) & (1<<(width&63) - 1))
}

// lowBits has, for each width, the lowest bit of each value in a word.
var lowBits = func() (low [64]uint64) {
	for width := 1; width < len(low); width++ {
		for bit := 0; bit < 64; bit += width {
			low[width] |= 1 << bit
		}
	}
	return low
}()

// Contains reports whether value is among the n rising values that start at a bit.
func Contains(data []byte, bit, width, n int, value uint32) bool {
	for n*width > 57 && n > 1 {
		half := n / 2
		if Get(data, bit+half*width, width) <= value {
			bit, n = bit+half*width, n-half
		} else {
			n = half
		}
	}
	// Taking one from each difference borrows only where it is zero.
	low := lowBits[width&63]
	differences := word(data, bit) ^ low*uint64(value)
	zeros := (differences - low) &^ differences & (low << ((width - 1) & 63)) & (1<<(n*width&63) - 1)
	return zeros>>(min(uint64(value)>>(width&63), 1)*63) != 0
}

func unpackGeneric(dst []uint32, data []byte, width int) {
	for i := range dst {
		dst[i] = Get(data, i*width, width)
	}
}

func sumsGeneric(dst []uint32, data []byte, width int, base uint32) {
	for i := range dst {
		base += Get(data, i*width, width) + 1
		dst[i] = base
	}
}

func locateGeneric(block *Block, first, last uint32, rows, places []uint32) int {
	for i, row := range rows {
		if i > 0 && row > last {
			return i
		}
		at := uint32(0)
		for step := uint32(BlockSize / 2); step > 0; step /= 2 {
			at += step & uint32(int32(block[(at+step-1)%BlockSize]-row)>>31)
		}
		place := first + at
		if block[at%BlockSize] != row {
			place = Absent
		}
		places[i] = place
	}
	return len(rows)
}

func belowGeneric(y, x *Block, slope, start float32) (mask [2]uint64) {
	for i := range y {
		var bit uint64
		if float32(int32(y[i])) <= float32(float32(int32(x[i]))*slope)+start {
			bit = 1
		}
		mask[i/64] |= bit << (i % 64)
	}
	return mask
}

// Below sets bit i where y[i] <= x[i]*slope + start, in float32. The values count as signed.
func Below(y, x *Block, slope, start float32) [2]uint64 { return below(y, x, slope, start) }

// Unpack fills dst with the values of a run. It may overwrite dst's capacity up to a multiple of 8.
func Unpack(dst []uint32, data []byte, width int) { unpack(dst, data, width) }

// Sums is Unpack for gaps: each result is the one before, or base, plus the value plus one.
func Sums(dst []uint32, data []byte, width int, base uint32) { sums(dst, data, width, base) }

// Locate looks rising rows up in a block, whose last row is last. It gives each its place, counted
// from first, or Absent. It handles the first row and all up to last, and returns their number.
func Locate(block *Block, first, last uint32, rows, places []uint32) int {
	_ = places[len(rows)-1]
	return locate(block, first, last, rows, places)
}
