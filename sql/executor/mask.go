package executor

import (
	"encoding/binary"
	"math/bits"
	"sync/atomic"

	"searchd/internal/bitmap"
)

// packTruth returns a bit for each of up to 64 bytes, set where the byte is not 0.
func packTruth(truth []uint8) (word uint64) {
	const low, high, gather = 0x7f7f7f7f7f7f7f7f, 0x8080808080808080, 0x0002040810204081
	at := 0
	for ; at+8 <= len(truth); at += 8 {
		x := binary.LittleEndian.Uint64(truth[at:])
		word |= ((x&low + low | x) & high) * gather >> 56 << (at % 64)
	}
	for ; at < len(truth); at++ {
		word |= uint64(min(truth[at], 1)) << at
	}
	return word
}

// toBitmap returns the set of rows whose byte is not 0.
func toBitmap(truth []uint8) bitmap.Bitmap {
	set := bitmap.New(len(truth))
	for w := range set {
		set[w] = packTruth(truth[64*w : min(64*w+64, len(truth))])
	}
	return set
}

// trueRows returns the rows whose byte is not 0.
func trueRows(truth []uint8) []uint32 { return rowsOf(toBitmap(truth)) }

func rowsOf(set bitmap.Bitmap) []uint32 {
	rows, at := make([]uint32, set.Count()), 0
	for w, word := range set {
		for ; word != 0; word &= word - 1 {
			rows[at] = uint32(64*w + bits.TrailingZeros64(word))
			at++
		}
	}
	return rows
}

// removeShifted takes out of set each row r for which other has from+r.
func removeShifted(set, other bitmap.Bitmap, from int) {
	other, shift := other[from/64:], from%64
	for w := range set {
		set[w] &^= other[w] >> shift
		if w+1 < len(other) {
			set[w] &^= other[w+1] << (64 - shift)
		}
	}
}

// addShifted adds from+r to set for each row r of other. Goroutines may add to one set at once.
func addShifted(set, other bitmap.Bitmap, from int) {
	set, shift := set[from/64:], from%64
	for w, word := range other {
		if low := word << shift; low != 0 {
			atomic.OrUint64(&set[w], low)
		}
		if high := word >> (64 - shift); high != 0 {
			atomic.OrUint64(&set[w+1], high)
		}
	}
}
