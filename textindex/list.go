package textindex

import (
	"math/bits"
	"slices"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/packed"
)

// list reads one posting list. Its methods take batches of rising rows, in any order of batches.
// A posting's place is its number in the list.
type list struct {
	data        []byte // from the list's start to the end of the file
	count       int
	partRows    int
	lasts       []uint32
	offsets     []uint32
	costs       []float32
	members     bitmap.Bitmap // nil unless the list is dense
	ranks       []uint32
	onlyLast    [1]uint32 // the tables of a list of one block
	onlyOffset  [1]uint32
	onlyCost    [1]float32
	phraseShift uint32 // the list's place in a phrase

	block int // the one in rows
	rows  packed.Block

	positionsOf  int                   // the block that the next fields describe
	ends         [1 + blockRows]uint32 // the number of positions before each posting
	positionsAt  int                   // in bits
	positionBits int
}

var noRows = [blockRows]uint32(slices.Repeat([]uint32{packed.NoRow}, blockRows))

func (l *list) open(body []byte, e entry, partRows int) {
	check(e.count > 0 && e.count <= partRows)
	l.data, l.count, l.partRows = body[e.start:], e.count, partRows
	l.members, l.block, l.positionsOf = nil, -1, -1
	if e.count <= blockRows {
		l.lasts, l.offsets, l.costs = l.onlyLast[:], l.onlyOffset[:], l.onlyCost[:]
		l.onlyLast[0] = l.decode(0)[e.count-1]
		return
	}
	rest, blocks := body[e.start:e.end], blocksOf(e.count, blockRows)
	take := func(size int) (tail []byte) {
		rest, tail = rest[:len(rest)-size], rest[len(rest)-size:]
		return tail
	}
	l.costs, l.offsets, l.lasts = blob.Cast[float32](take(4*blocks)), blob.Cast[uint32](take(4*blocks)), blob.Cast[uint32](take(4*blocks))
	if words := blocksOf(partRows, 64); isDense(e.count, partRows) {
		l.ranks, l.members = blob.Cast[uint32](take(4*words)), blob.Cast[uint64](take(8*words))
	}
}

func (l *list) size(block int) int { return min(l.count-block*blockRows, blockRows) }

// decode returns a block's rows, which last until another is decoded.
func (l *list) decode(block int) []uint32 {
	rows := l.rows[:l.size(block)]
	if block == l.block {
		return rows
	}
	previous := ^uint32(0)
	if block > 0 {
		previous = l.lasts[block-1]
	}
	data := l.data[l.offsets[block]:]
	width := int(data[1])
	packed.Sums(rows, data[blockHead+packed.Size(len(rows), int(data[0])):], width, previous)
	last := rows[len(rows)-1]
	check(rows[0] <= last && int(last) < l.partRows && (width < 24 || slices.IsSorted(rows))) // narrower gaps cannot wrap around
	if len(rows) < blockRows {
		copy(l.rows[len(rows):], noRows[:])
	}
	l.block = block
	return rows
}

// extras returns a block's frequencies, less one.
func (l *list) extras(block int, dst *packed.Block) []uint32 {
	data, extras := l.data[l.offsets[block]:], dst[:l.size(block)]
	packed.Unpack(extras, data[blockHead:], int(data[0]))
	return extras
}

// seek returns the first block that ends at or after row, galloping from the last one decoded.
func (l *list) seek(row uint32) int {
	lasts, at := l.lasts, max(l.block, 0)
	for step := 1; at > 0 && lasts[at-1] >= row; step *= 2 {
		at = max(at-step, 0)
	}
	step := 1
	for ; at+step <= len(lasts) && lasts[at+step-1] < row; step *= 2 {
		at += step
	}
	for step /= 2; step > 0; step /= 2 {
		at += step & -one(lasts[min(at+step, len(lasts))-1] < row)
	}
	return min(at, len(lasts))
}

// find gives each row its place, or packed.Absent.
func (l *list) find(rows, places []uint32) {
	places = places[:len(rows)]
	if members, ranks := l.members, l.ranks; members != nil {
		for i, row := range rows {
			upTo := members[row/64] << (63 - row%64)
			places[i] = (ranks[row/64] + uint32(bits.OnesCount64(upTo)) - 1) | ^uint32(int64(upTo)>>63)
		}
		return
	}
	for len(rows) > 0 {
		block := l.seek(rows[0])
		if block == len(l.lasts) {
			break
		}
		l.decode(block)
		n := packed.Locate(&l.rows, uint32(block*blockRows), l.lasts[block], rows, places)
		rows, places = rows[n:], places[n:]
	}
	for i := range places {
		places[i] = packed.Absent
	}
}

// keep filters, in place, at most a block of rows down to those in the list.
func (l *list) keep(rows []uint32, places *packed.Block) []uint32 {
	if l.members != nil {
		return keepMembers(rows, l.members)
	}
	l.find(rows, places[:])
	n := 0
	for i, place := range places[:len(rows)] {
		rows[n] = rows[i]
		n += one(place != packed.Absent)
	}
	return rows[:n]
}

// keepMembers filters rows in place. A nil set holds every row.
func keepMembers(rows []uint32, set bitmap.Bitmap) []uint32 {
	if set == nil {
		return rows
	}
	n := 0
	for _, row := range rows {
		rows[n] = row
		n += int(set[row/64] >> (row % 64) & 1)
	}
	return rows[:n]
}

// frequencies gives each of at most a block of rows its number of occurrences, which may be 0.
func (l *list) frequencies(rows, dst []uint32) {
	l.find(rows, dst)
	var present [2 * blockRows]uint8
	n := uint8(0)
	for i, place := range dst[:len(rows)] {
		present[n] = uint8(i)
		n += uint8(one(place != packed.Absent))
		dst[i] = place + 1 // which makes Absent 0
	}
	data, offsets := l.data, l.offsets
	for _, i := range present[:n] {
		place := dst[i] - 1
		at := int(offsets[place/blockRows])
		width := int(data[at])
		dst[i] = packed.Get(data, (at+blockHead)*8+int(place%blockRows)*width, width) + 1
	}
}

func (l *list) locatePositions(block int) {
	at, n := int(l.offsets[block]), l.size(block)
	data := l.data[at:]
	packed.Sums(l.ends[1:1+n], data[blockHead:], int(data[0]), 0)
	l.positionsOf, l.positionBits = block, int(data[2])
	l.positionsAt = 8 * (at + blockHead + packed.Size(n, int(data[0])) + packed.Size(n, int(data[1])))
}

// positions returns the bit at which a posting's positions start, and their number.
func (l *list) positions(place uint32) (bit, n int) {
	if block := int(place / blockRows); block != l.positionsOf {
		l.locatePositions(block)
	}
	before := l.ends[place%blockRows]
	return l.positionsAt + int(before)*l.positionBits, int(l.ends[place%blockRows+1] - before)
}

func (l *list) appendPositions(dst []uint32, place uint32) []uint32 {
	bit, n := l.positions(place)
	check(l.positionBits > 0) // so that a damaged n runs off the end
	for i := range n {
		dst = append(dst, packed.Get(l.data, bit+i*l.positionBits, l.positionBits))
	}
	return dst
}
