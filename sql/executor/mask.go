package executor

import (
	"sync/atomic"

	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/internal/lanes"
)

// toBitmap returns the set of rows whose byte is not 0.
func toBitmap(truth []uint8) bitmap.Bitmap {
	set := bitmap.New(len(truth))
	lanes.NonZero(set, truth)
	return set
}

// trueRows returns the rows whose byte is not 0.
func trueRows(truth []uint8) []uint32 { return rowsOf(toBitmap(truth)) }

func rowsOf(set bitmap.Bitmap) []uint32 { return column.RowsOf(nil, set) }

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

// addShifted adds from+r to set for each row r of other. Goroutines may fill ranges of one empty set at once.
func addShifted(set, other bitmap.Bitmap, from int) {
	set, shift := set[from/64:], from%64
	if last := len(other) - 1; shift == 0 && last > 0 { // no other task has rows in these words
		copy(set, other[:last])
		set, other = set[last:], other[last:]
	}
	for w, word := range other {
		if low := word << shift; low != 0 {
			atomic.OrUint64(&set[w], low)
		}
		if high := word >> (64 - shift); high != 0 {
			atomic.OrUint64(&set[w+1], high)
		}
	}
}
