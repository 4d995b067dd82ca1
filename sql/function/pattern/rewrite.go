package pattern

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// Piece is a part of a Rewriter's result: some text, and then a group of the match.
type Piece struct {
	Text  []byte
	Group int // or NoGroup, or Rest
}

// The groups of a Piece that are none of the expression's.
const (
	NoGroup = -1
	Rest    = -2 // what follows the match; the whole of a text that does not match
)

const (
	batchRows = 256
	// wordPair is how many bytes are tested or copied at once, and so may be touched past the end of a text.
	wordPair = 16

	lowBits, highBits = 0x0101010101010101, 0x8080808080808080
)

// Rewriter puts together pieces of each of many texts. It takes a batch of them through one move of the
// program at a time, testing words where a search of one text would branch on each byte.
type Rewriter struct {
	regexp  *Regexp
	moves   []move
	classes []wordClass // by move
	pieces  []Piece
	slots   int
}

// Rewriter returns nil unless r is anchored and goes back only to leave out an optional literal.
// A text that does not match yields only its Rest.
func (r *Regexp) Rewriter(pieces []Piece) *Rewriter {
	if r.program == nil || !r.program.anchored {
		return nil
	}
	w := &Rewriter{regexp: r, moves: straighten(r.program.first, true), pieces: pieces, slots: len(r.NewMatch())}
	if w.moves == nil {
		return nil
	}
	for _, m := range w.moves {
		w.classes = append(w.classes, newWordClass(m.run))
	}
	return w
}

// wordClass tests eight bytes at once.
type wordClass struct {
	ranges [][2]uint64 // what sets the high bit of an ASCII byte that reaches a range, and of one that is past it
	wide   uint64      // the high bits, if bytes beyond ASCII belong
}

func newWordClass(belongs *[256]bool) (c wordClass) {
	for b := 0; belongs != nil && b < utf8.RuneSelf; b++ {
		if from := b; belongs[b] {
			for b < utf8.RuneSelf && belongs[b] {
				b++
			}
			c.ranges = append(c.ranges, [2]uint64{uint64(utf8.RuneSelf-from) * lowBits, uint64(utf8.RuneSelf-b) * lowBits})
		}
	}
	if belongs != nil && belongs[utf8.RuneSelf] {
		c.wide = highBits
	}
	return c
}

// batch is the state of some rows. Positions count from the start of the data.
type batch struct {
	data    []byte
	starts  []int // and the end of the last row
	at      [batchRows]int
	failed  [batchRows]uint64 // not 0 if the row does not match
	guessed [batchRows]uint64 // not 0 if the row took an optional literal
	slots   [][batchRows]int

	lengths [batchRows]int
	inside  [batchRows][2]uint64 // the high bits of the next bytes that are in some range
}

// Rewrite returns the results for all rows, where row i is data[offsets[i]:offsets[i+1]].
func (w *Rewriter) Rewrite(data []byte, offsets []int) (out []byte, outOffsets []int) {
	b, all := &batch{slots: make([][batchRows]int, w.slots)}, len(offsets)-1
	outOffsets = make([]int, len(offsets))
	for row := 0; row < all; row += batchRows {
		b.data, b.starts = data, offsets[row:min(row+batchRows, all)+1]
		if base, end := b.starts[0], b.starts[len(b.starts)-1]; end+wordPair > len(data) {
			b.data, b.starts = append(slices.Clip(data[base:end]), make([]byte, wordPair)...), slices.Clone(b.starts)
			for i := range b.starts {
				b.starts[i] -= base
			}
		}
		w.match(b)
		out = w.emit(b, out, outOffsets[row:][:len(b.starts)], (all-row)/batchRows)
	}
	return out, outOffsets
}

func (w *Rewriter) match(b *batch) {
	ends := b.starts[1:]
	at, failed := b.at[:len(ends)], b.failed[:len(ends)]
	copy(at, b.starts)
	clear(failed)
	clear(b.guessed[:])
	for i, m := range w.moves {
		for literal := range slices.Chunk(m.literal, 8) {
			b.passLiteral(literal, m.optional)
		}
		b.slots[m.before] = b.at
		if m.run != nil {
			b.passRun(&m, w.classes[i])
		}
		b.slots[m.after] = b.at
		for row := 0; m.atEnd && row < len(ends); row++ {
			failed[row] |= uint64(ends[row] - at[row])
		}
	}
	copy(b.slots[0][:], b.starts)
	b.slots[1] = b.at
	w.retry(b)
}

// retry searches each row that failed after a guess.
func (w *Rewriter) retry(b *batch) {
	if !slices.ContainsFunc(w.moves, func(m move) bool { return m.optional }) {
		return
	}
	m := w.regexp.NewMatch()
	for row, end := range b.starts[1:] {
		if start := b.starts[row]; min(b.failed[row], b.guessed[row]) != 0 && w.regexp.Find(b.data[start:end], 0, m) {
			for slot, at := range m {
				b.slots[slot][row] = start + at
			}
			b.at[row], b.failed[row] = start+m[1], 0
		}
	}
}

func (b *batch) passLiteral(literal []byte, optional bool) {
	var padded [8]byte
	copy(padded[:], literal)
	wanted, mask, data := binary.LittleEndian.Uint64(padded[:]), ^uint64(0)>>(64-8*len(literal)), b.data
	for row, end := range b.starts[1:] {
		at := b.at[row]
		to := min(at+len(literal), end)
		differs := (binary.LittleEndian.Uint64(data[at:])^wanted)&mask | uint64(at+len(literal)-to)
		if optional {
			taken := 1 - min(differs, 1)
			b.guessed[row] |= taken
			b.at[row] = at + int(taken)*len(literal)
		} else {
			b.failed[row] |= differs
			b.at[row] = to
		}
	}
}

func (b *batch) passRun(m *move, c wordClass) {
	ends := b.starts[1:]
	at, failed, lengths := b.at[:len(ends)], b.failed[:len(ends)], b.lengths[:len(ends)]
	if m.rest {
		for row := range lengths {
			lengths[row] = math.MaxInt
		}
	} else {
		b.measure(c, m.run)
	}
	least, most := m.least, m.most
	for row, end := range ends {
		length := min(lengths[row], most, end-at[row])
		at[row] += length
		failed[row] |= uint64(length-least) >> 63
	}
}

// measure finds how many bytes of a class lie ahead of each row. It may count some past the row's end.
func (b *batch) measure(c wordClass, belongs *[256]bool) {
	data, ends := b.data, b.starts[1:]
	at, lengths, inside := b.at[:len(ends)], b.lengths[:len(ends)], b.inside[:len(ends)]
	clear(inside)
	var first [2]uint64 // most classes are one range, which needs no pass of its own
	for i, r := range c.ranges {
		if i == 0 {
			first = r
			continue
		}
		for row, from := range at {
			pair := data[from : from+wordPair]
			inside[row][0] |= inRange(binary.LittleEndian.Uint64(pair), r)
			inside[row][1] |= inRange(binary.LittleEndian.Uint64(pair[8:]), r)
		}
	}
	for row, from := range at {
		pair := data[from : from+wordPair]
		word, next := binary.LittleEndian.Uint64(pair), binary.LittleEndian.Uint64(pair[8:])
		low, high := inside[row][0]|inRange(word, first), inside[row][1]|inRange(next, first)
		length := bits.TrailingZeros64(highBits&^(low&^word|word&c.wide)) >> 3
		length += length >> 3 * (bits.TrailingZeros64(highBits&^(high&^next|next&c.wide)) >> 3)
		for length >= wordPair && from+length < ends[row] && belongs[data[from+length]] {
			length++
		}
		lengths[row] = length
	}
}

// inRange sets the high bit of each byte whose other bits are in a wordClass's range.
func inRange(word uint64, r [2]uint64) uint64 {
	word &^= highBits
	return (word + r[0]) &^ (word + r[1])
}

// spans returns where a group lies in each row.
func (b *batch) spans(group int) (from, to []int) {
	switch group {
	case NoGroup:
		return b.starts, b.starts
	case Rest:
		return b.at[:], b.starts[1:]
	}
	return b.slots[2*group][:], b.slots[2*group+1][:]
}

// emit appends the batch's results, and fills in offsets after the first. More batches like it are to come.
func (w *Rewriter) emit(b *batch, out []byte, offsets []int, more int) []byte {
	rows := len(offsets) - 1
	for row, failed := range b.failed[:rows] {
		if failed != 0 {
			b.at[row] = b.starts[row]
		}
	}
	type source struct {
		Piece
		from, to []int
	}
	sources, room := make([]source, len(w.pieces)), wordPair
	for i, piece := range w.pieces {
		from, to := b.spans(piece.Group)
		sources[i], room = source{piece, from, to}, room+rows*len(piece.Text)
		for row := range rows {
			room += to[row] - from[row]
		}
	}
	n, data := len(out), b.data
	if n+room > cap(out) {
		out = slices.Grow(out, room+min(room, batchRows*batchRows)*more)
	}
	out = out[:n+room]
	for row, failed := range b.failed[:rows] {
		for i := range sources {
			s := &sources[i]
			if failed != 0 && s.Group != Rest {
				continue
			}
			if len(s.Text) > 0 {
				n += copy(out[n:], s.Text)
			}
			from, length := s.from[row], s.to[row]-s.from[row]
			if length <= wordPair {
				*(*[wordPair]byte)(out[n:]) = [wordPair]byte(data[from:])
			} else {
				copy(out[n:], data[from:from+length])
			}
			n += length
		}
		offsets[row+1] = n
	}
	return out[:n]
}
