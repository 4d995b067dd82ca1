// Package bitmap is a dense set of the row numbers of one part.
package bitmap

import "math/bits"

// Bitmap holds row r in bit r%64 of word r/64. Bits past the part's last row are zero.
type Bitmap []uint64

// New returns an empty set with room for rows.
func New(rows int) Bitmap { return make(Bitmap, (rows+63)/64) }

// Full returns the set of all rows.
func Full(rows int) Bitmap {
	b := New(rows)
	b.Invert(rows)
	return b
}

// Has reports whether row is in the set.
func (b Bitmap) Has(row uint32) bool { return b[row/64]>>(row%64)&1 != 0 }

// Add puts row in the set.
func (b Bitmap) Add(row uint32) { b[row/64] |= 1 << (row % 64) }

// Remove takes row out of the set.
func (b Bitmap) Remove(row uint32) { b[row/64] &^= 1 << (row % 64) }

// Subtract removes the rows of other, which may be nil.
func (b Bitmap) Subtract(other Bitmap) {
	for w, word := range other {
		b[w] &^= word
	}
}

// Invert makes b the set of the other rows of a part of that many.
func (b Bitmap) Invert(rows int) {
	for w := range b {
		b[w] = ^b[w]
	}
	if rows%64 != 0 {
		b[rows/64] &= wordMask(rows/64, 0, rows)
	}
}

// Count returns the number of rows in the set.
func (b Bitmap) Count() int { return b.CountRange(0, len(b)*64) }

// CountRange returns how many of the rows from..to-1 are in the set.
func (b Bitmap) CountRange(from, to int) (n int) {
	if from >= to {
		return 0
	}
	first, last := from/64, (to-1)/64
	for _, word := range b[first : last+1] {
		n += bits.OnesCount64(word)
	}
	return n - bits.OnesCount64(b[first]&^wordMask(first, from, last*64+64)) - bits.OnesCount64(b[last]&^wordMask(last, first*64, to))
}

// AppendRows appends, in order, those of the rows from..to-1 that are in the set.
func (b Bitmap) AppendRows(rows []uint32, from, to int) []uint32 {
	for w := from / 64; w*64 < to; w++ {
		for word := b[w] & wordMask(w, from, to); word != 0; word &= word - 1 {
			rows = append(rows, uint32(w*64+bits.TrailingZeros64(word)))
		}
	}
	return rows
}

// wordMask selects the bits of word w that lie in from..to-1.
func wordMask(w, from, to int) uint64 {
	const all = ^uint64(0)
	return (all << max(from-w*64, 0)) & (all >> max((w+1)*64-to, 0))
}
