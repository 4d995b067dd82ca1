package textindex

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/packed"
)

// encoder writes posting lists, one after another.
type encoder struct {
	lengths *lengths
	out     io.Writer // if nil, everything stays in buffer
	buffer  []byte
	flushed int

	start, count int // of the current list
	rows, extras packed.Block
	positions    []uint32
	lasts        []uint32
	offsets      []uint32
	costs        []float32
	members      bitmap.Bitmap // of the blocks written, and empty between lists
	touched      []uint32      // its rows, while they are few
}

func (e *encoder) offset() int { return e.flushed + len(e.buffer) }

// drain passes the buffer on if it holds more than keep bytes. Errors are left to the writer to remember.
func (e *encoder) drain(keep int) {
	if e.out != nil && len(e.buffer) > keep {
		_, _ = e.out.Write(e.buffer)
		e.flushed, e.buffer = e.offset(), e.buffer[:0]
	}
}

// add appends a row to the current list. Its positions, if kept, are already in e.positions.
func (e *encoder) add(row, frequency uint32) {
	at := uint(e.count) % blockRows
	e.rows[at], e.extras[at] = row, frequency-1
	if e.count++; at == blockRows-1 {
		e.writeBlock(blockRows)
	}
}

func (e *encoder) writeBlock(n int) {
	rows, extras := e.rows[:n], e.extras[:n]
	previous := ^uint32(0)
	if len(e.lasts) > 0 {
		previous = e.lasts[len(e.lasts)-1]
	}
	if e.count >= blockRows {
		e.describeBlock(rows, extras)
	}
	for i, row := range rows {
		rows[i], previous = row-previous-1, row
	}
	extraBits, rowBits, positionBits := packed.Width(extras), packed.Width(rows), max(packed.Width(e.positions), 1)
	e.buffer = append(e.buffer, byte(extraBits), byte(rowBits), byte(positionBits))
	e.buffer = packed.Append(e.buffer, extras, extraBits)
	e.buffer = packed.Append(e.buffer, rows, rowBits)
	e.buffer = packed.Append(e.buffer, e.positions, positionBits)
	e.positions = e.positions[:0]
	e.drain(1 << 16)
}

func (e *encoder) describeBlock(rows, extras []uint32) {
	if e.members == nil {
		e.members = bitmap.New(e.lengths.rows)
	}
	// Only a list's first rows need remembering: past them it is dense, and the whole bitmap is cleared.
	if !isDense(e.count, e.lengths.rows) {
		e.touched = append(e.touched, rows...)
	}
	cost := math.Inf(1)
	var lengths packed.Block
	for i, length := range e.lengths.of(rows, lengths[:]) {
		e.members.Add(rows[i])
		if damping, frequency := e.lengths.norm.Damping(length), float64(extras[i])+1; damping < cost*frequency {
			cost = damping / frequency
		}
	}
	e.lasts = append(e.lasts, rows[len(rows)-1])
	e.offsets = append(e.offsets, uint32(e.offset()-e.start))
	e.costs = append(e.costs, math.Nextafter32(float32(cost), 0))
}

// finish ends the current list, and returns its number of rows and its bytes.
func (e *encoder) finish() (count, size int) {
	if n := e.count % blockRows; n > 0 {
		e.writeBlock(n)
	}
	if isDense(e.count, e.lengths.rows) {
		e.buffer = append(e.buffer, blob.Cast[byte](e.members)...)
		rank := 0
		for _, word := range e.members {
			e.buffer = binary.LittleEndian.AppendUint32(e.buffer, uint32(rank))
			rank += bits.OnesCount64(word)
		}
		clear(e.members)
	}
	for _, row := range e.touched {
		e.members[row/64] = 0
	}
	if e.count > blockRows {
		e.buffer = append(e.buffer, blob.Cast[byte](e.lasts)...)
		e.buffer = append(e.buffer, blob.Cast[byte](e.offsets)...)
		e.buffer = append(e.buffer, blob.Cast[byte](e.costs)...)
	}
	count, size = e.count, e.offset()-e.start
	e.start, e.count = e.offset(), 0
	e.lasts, e.offsets, e.costs, e.touched = e.lasts[:0], e.offsets[:0], e.costs[:0], e.touched[:0]
	return count, size
}
