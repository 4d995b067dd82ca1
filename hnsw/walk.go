package hnsw

import (
	"math"
	"slices"
	"sync"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/simd"
	"searchd/quant"
)

// entry is a row and its distance, packed so that entries order as integers do.
type entry uint64

const expanded entry = 1 // the row's links have been followed

func newEntry(distance float32, row uint32) entry {
	bits := math.Float32bits(distance)
	bits ^= uint32(int32(bits)>>31) | 1<<31
	return entry(bits)<<32 | entry(row)<<1
}

func (e entry) row() uint32 { return uint32(e) >> 1 }

func (e entry) distance() float32 {
	bits := uint32(e >> 32)
	return math.Float32frombits(bits ^ (^uint32(int32(bits)>>31) | 1<<31))
}

// walker is a best-first search, for one goroutine.
type walker struct {
	ranker *quant.Ranker
	layer  *layer
	beam   []entry // the nearest rows seen, ascending
	room   int     // the most that the beam holds
	next   int     // no entry before this is left to expand

	seen      bitmap.Bitmap
	trail     []uint32 // the rows in seen
	distances []float32
	ranked    int
	found     []uint32
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

// prepare forgets the last walk.
func (w *walker) prepare(rows int) {
	for _, row := range w.trail {
		w.seen[row/64] = 0
	}
	if len(w.seen)*64 < rows {
		w.seen = bitmap.New(rows)
	}
	w.trail, w.beam, w.ranked = w.trail[:0], w.beam[:0], 0
}

// descend goes down through all layers but the last, ready to walk that one with a beam of up to room.
func (w *walker) descend(ranker *quant.Ranker, layers []layer, room int) {
	w.ranker, w.room, w.layer = ranker, room, &layers[0]
	w.admit(w.unseen(layers[0].rows))
	// Each layer holds all the rows of those above, so what has been ranked stays in the beam.
	for i := 1; i < len(layers); i++ {
		for j := range w.beam {
			w.beam[j] &^= expanded
		}
		w.layer, w.next = &layers[i], 0
		if i+1 < len(layers) {
			w.widen(1)
		}
	}
}

// widen walks on until the links of the nearest width rows have all been followed.
func (w *walker) widen(width int) {
	for {
		for w.next < len(w.beam) && w.beam[w.next]&expanded != 0 {
			w.next++
		}
		if w.next >= min(width, len(w.beam)) {
			return
		}
		w.beam[w.next] |= expanded
		w.admit(w.unseen(w.layer.linksOf(w.beam[w.next].row())))
	}
}

// unseen marks rows as seen, and returns those that were not. It does so without a branch, which would be a coin toss.
func (w *walker) unseen(rows []uint32) []uint32 {
	start, seen := len(w.trail), w.seen
	w.trail = slices.Grow(w.trail, len(rows))
	fresh, n := w.trail[start:start+len(rows)], 0
	for _, row := range rows {
		word := seen[row/64]
		fresh[n] = row
		n += int(^word >> (row % 64) & 1)
		seen[row/64] = word | 1<<(row%64)
	}
	w.trail = w.trail[:start+n]
	return fresh[:n]
}

// admit ranks rows, and puts those that are near enough into the beam.
func (w *walker) admit(rows []uint32) {
	w.ranked += len(rows)
	w.distances = slices.Grow(w.distances[:0], len(rows))[:len(rows)]
	w.ranker.Rank(w.distances, rows)
	for i, row := range rows {
		e := newEntry(w.distances[i], row)
		if len(w.beam) < w.room {
			w.beam = append(w.beam, e)
		} else if e >= w.beam[len(w.beam)-1] {
			continue
		}
		place, _ := slices.BinarySearch(w.beam[:len(w.beam)-1], e)
		copy(w.beam[place+1:], w.beam[place:])
		w.beam[place], w.next = e, min(w.next, place)
		if w.layer.rows == nil {
			simd.Prefetch(blob.Cast[byte](w.layer.linksOf(row)))
		}
	}
}

func (w *walker) release() {
	w.ranker, w.layer = nil, nil
	walkers.Put(w)
}
