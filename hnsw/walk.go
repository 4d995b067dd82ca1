package hnsw

import (
	"math"
	"math/bits"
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
	order := math.Float32bits(distance)
	order ^= uint32(int32(order)>>31) | 1<<31
	return entry(order)<<32 | entry(row)<<1
}

func (e entry) row() uint32 { return uint32(e) >> 1 }

func (e entry) distance() float32 {
	order := uint32(e >> 32)
	return math.Float32frombits(order ^ (^uint32(int32(order)>>31) | 1<<31))
}

// goal says when a walk may stop: once it has followed the links of the nearest width rows, and of every
// row within a share of slack beyond the k-th nearest that is allowed. A query whose neighbours stand
// out so stops early, and one that has many near misses looks further.
type goal struct {
	width, k int
	slack    float32
	allowed  bitmap.Bitmap // nil allows all
}

func reach(distance, slack float32) float32 { return distance + slack*max(distance, -distance) }

// walker is a best-first search, for one goroutine.
type walker struct {
	goal
	ranker  *quant.Ranker
	layer   *layer
	beam    []entry // the rows seen that the goal may need, ascending
	next    int     // no entry before this is left to expand
	nearest []entry // the k nearest allowed rows, ascending
	horizon entry   // the end of their reach

	seen      bitmap.Bitmap
	trail     []uint32 // the rows in seen
	distances []float32
	found     []uint32
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

// prepare forgets the last walk.
func (w *walker) prepare(rows int, ranker *quant.Ranker, g goal) {
	for _, row := range w.trail {
		w.seen[row/64] = 0
	}
	if len(w.seen)*64 < rows {
		w.seen = bitmap.New(rows)
	}
	w.goal, w.ranker, w.horizon = g, ranker, math.MaxUint64
	w.trail, w.beam, w.nearest = w.trail[:0], w.beam[:0], w.nearest[:0]
}

// ranked returns the number of rows seen so far, which is what a walk costs.
func (w *walker) ranked() int { return len(w.trail) }

// descend goes down through all layers but the last, each as far as its nearest row.
func (w *walker) descend(layers []layer) {
	w.layer = &layers[0]
	w.admit(w.unseen(layers[0].rows))
	// Each layer holds all the rows of those above, so what has been ranked stays in the beam.
	for i := 1; i < len(layers); i++ {
		for j := range w.beam {
			w.beam[j] &^= expanded
		}
		w.layer, w.next = &layers[i], 0
		for i+1 < len(layers) && w.next == 0 {
			w.step()
		}
	}
}

// finish walks until the goal is met, or reports that this would rank more than budget rows.
//
// Waiting for memory is most of a step. So the records of one row's links are asked for, and while they
// come, those of the row before are ranked. That costs a few steps which a strict order would not take.
func (w *walker) finish(budget int) bool {
	var waiting []uint32
	for w.next < len(w.beam) || len(waiting) > 0 {
		if w.ranked() > budget {
			return false
		}
		var asked []uint32
		if w.next < len(w.beam) {
			asked = w.expand()
			w.ranker.Prefetch(asked)
		}
		w.admit(waiting)
		waiting = asked
	}
	return true
}

// step follows the links of the nearest row that has yet to be expanded.
func (w *walker) step() { w.admit(w.expand()) }

// expand returns the unseen links of that row.
func (w *walker) expand() []uint32 {
	row := w.beam[w.next].row()
	for w.beam[w.next] |= expanded; w.next < len(w.beam) && w.beam[w.next]&expanded != 0; {
		w.next++
	}
	return w.unseen(w.layer.linksOf(row))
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

// admit ranks rows, and puts those that the goal may need into the beam.
func (w *walker) admit(rows []uint32) {
	w.distances = slices.Grow(w.distances[:0], len(rows))[:len(rows)]
	w.ranker.Rank(w.distances, rows)
	for i, row := range rows {
		e := newEntry(w.distances[i], row)
		if e > w.horizon && len(w.beam) >= w.width && e > w.beam[w.width-1] {
			continue
		}
		var place int
		w.beam, place = insert(w.beam, e)
		w.next = min(w.next, place)
		if (len(w.nearest) < w.k || e < w.nearest[w.k-1]) && (w.allowed == nil || w.allowed.Has(row)) {
			if w.nearest, _ = insert(w.nearest[:min(len(w.nearest), w.k-1)], e); len(w.nearest) == w.k {
				w.horizon = newEntry(reach(w.nearest[w.k-1].distance(), w.slack), math.MaxInt32) | expanded
			}
		}
		if w.layer.rows == nil {
			simd.Prefetch(blob.Cast[byte](w.layer.linksOf(row)))
		}
	}
	end := len(w.beam)
	for end > w.width && w.beam[end-1] > w.horizon {
		end--
	}
	w.beam, w.next = w.beam[:end], min(w.next, end)
}

// insert puts e into its place among ascending entries. The search has no branch to mispredict.
func insert(entries []entry, e entry) (_ []entry, place int) {
	entries = append(entries, math.MaxUint64)
	for n := len(entries); n > 1; n -= n / 2 {
		_, below := bits.Sub64(uint64(entries[place+n/2-1]), uint64(e), 0)
		place += n / 2 & -int(below)
	}
	copy(entries[place+1:], entries[place:])
	entries[place] = e
	return entries, place
}

func (w *walker) release() {
	w.ranker, w.layer, w.allowed = nil, nil, nil
	walkers.Put(w)
}
