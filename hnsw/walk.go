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

func newEntry(distance float32, row uint32) entry {
	order := math.Float32bits(distance)
	order ^= uint32(int32(order)>>31) | 1<<31
	return entry(order)<<32 | entry(row)
}

func (e entry) row() uint32 { return uint32(e) }

func (e entry) distance() float32 {
	order := uint32(e >> 32)
	return math.Float32frombits(order ^ (^uint32(int32(order)>>31) | 1<<31))
}

// goal says when a walk may stop: once it has followed the links of every row within a share of slack
// beyond the k-th nearest that is allowed. A query whose neighbours stand out so stops early, and one
// that has many near misses looks further.
type goal struct {
	k       int
	slack   float32
	allowed bitmap.Bitmap // nil allows all
}

func reach(distance, slack float32) float32 {
	if distance < 0 {
		return distance * (1 - slack)
	}
	return distance * (1 + slack)
}

var infinity = float32(math.Inf(1))

// walker is a best-first search, for one goroutine.
type walker struct {
	goal
	ranker   *quant.Ranker
	layer    *layer
	nearest  []float32 // the distances of the nearest allowed rows, ascending; at least k, if need be infinite
	kth      float32   // the k-th of them
	horizon  float32   // the end of its reach
	expanded []entry

	// The rows whose links are yet to be followed are in no order: most are never wanted, and finding
	// the nearest again with SIMD costs less than keeping them sorted.
	frontier  []uint32
	distances []float32
	best      int // the place of the nearest

	seen  bitmap.Bitmap
	trail []uint32 // the rows in seen
	found []uint32

	ranks, nearer [simd.RankRows]float32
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
	w.goal, w.ranker, w.kth, w.horizon, w.best = g, ranker, infinity, infinity, 0
	w.trail, w.nearest, w.expanded, w.frontier, w.distances = w.trail[:0], w.nearest[:0], w.expanded[:0], w.frontier[:0], w.distances[:0]
	for len(w.nearest) < g.k || len(w.nearest)%simd.SortedLanes != 0 {
		w.nearest = append(w.nearest, infinity)
	}
}

// ranked returns the number of rows seen so far, which is what a walk costs.
func (w *walker) ranked() int { return len(w.trail) }

// next returns the distance of the nearest row that has yet to be expanded.
func (w *walker) next() float32 {
	if len(w.frontier) == 0 {
		return infinity
	}
	return w.distances[w.best]
}

// descend goes down through all layers but the last, each as far as its nearest row.
func (w *walker) descend(layers []layer) {
	w.layer = &layers[0]
	w.admit(w.unseen(layers[0].rows), nil)
	// Each layer holds all the rows of those above, so what has been ranked stays in the frontier.
	for i := 1; i < len(layers)-1; i++ {
		w.layer = &layers[i]
		for last := infinity; w.next() < last; {
			last = w.next()
			w.step()
		}
		for _, e := range w.expanded {
			w.frontier, w.distances = append(w.frontier, e.row()), append(w.distances, e.distance())
		}
		w.expanded = w.expanded[:0]
		w.findBest()
	}
	w.layer = &layers[len(layers)-1]
}

// finish walks until the goal is met, or reports that this would rank more than budget rows.
//
// Waiting for memory is most of a step. So the records of one row's links are asked for, and while they
// come, those of the row before are ranked. That costs a few steps which a strict order would not take.
func (w *walker) finish(budget int) bool {
	var waiting []uint32
	for w.ranked() <= budget {
		var asked []uint32
		if w.next() < w.horizon {
			asked = w.expand()
		} else if len(waiting) == 0 {
			w.takeTies()
			return true
		}
		w.admit(waiting, asked)
		waiting = asked
	}
	return false
}

// takeTies counts the rows at the very horizon as expanded. With no slack, or at distance zero, the k-th is among them.
func (w *walker) takeTies() {
	if w.next() > w.horizon {
		return
	}
	for place, d := range w.distances {
		if d <= w.horizon {
			w.expanded = append(w.expanded, newEntry(d, w.frontier[place]))
		}
	}
}

// step follows the links of the nearest row that has yet to be expanded.
func (w *walker) step() {
	rows := w.expand()
	w.admit(rows, w.ranker.Prefetch(rows))
}

// expand takes that row from the frontier, and returns its unseen links.
func (w *walker) expand() []uint32 {
	row, last := w.frontier[w.best], len(w.frontier)-1
	w.expanded = append(w.expanded, newEntry(w.distances[w.best], row))
	w.frontier[w.best], w.distances[w.best] = w.frontier[last], w.distances[last]
	w.frontier, w.distances = w.frontier[:last], w.distances[:last]
	w.findBest()
	return w.unseen(w.layer.linksOf(row))
}

func (w *walker) findBest() {
	if w.best = 0; len(w.frontier) > 0 {
		w.best = simd.Least(w.distances)
		w.prefetchLinks(w.frontier[w.best])
	}
}

func (w *walker) prefetchLinks(row uint32) {
	if w.layer.rows == nil { // the layers above stay in the cache
		simd.Prefetch(blob.Cast[byte](w.layer.linksOf(row)))
	}
}

// unseen marks rows as seen, and returns those that were not.
func (w *walker) unseen(rows []uint32) []uint32 {
	start := len(w.trail)
	w.trail = slices.Grow(w.trail, len(rows))
	w.trail = w.trail[:start+mark(w.trail[start:start+len(rows)], w.seen, rows)]
	return w.trail[start:]
}

// mark has no branch on a bit, which would be a coin toss. Inlined, it runs out of registers.
//
//go:noinline
func mark(fresh []uint32, seen bitmap.Bitmap, rows []uint32) (n int) {
	for _, row := range rows {
		word := seen[row/64]
		fresh[n] = row
		n += int(^word >> (row % 64) & 1)
		seen[row/64] = word | 1<<(row%64)
	}
	return n
}

// admit ranks rows, and adds those within the horizon to the frontier. It asks for the records of ahead.
func (w *walker) admit(rows, ahead []uint32) {
	for ; len(rows) > simd.RankRows; rows = rows[simd.RankRows:] {
		w.admit(rows[:simd.RankRows], nil)
	}
	near := w.ranker.Rank(&w.ranks, rows, ahead, w.horizon)
	if near == 0 {
		return
	}
	best, least, counted := w.best, w.next(), 0
	for ; near != 0; near &= near - 1 {
		i := bits.TrailingZeros64(near)
		row, d := rows[i], w.ranks[i]
		if d < least {
			least, best = d, len(w.frontier)
		}
		w.frontier, w.distances = append(w.frontier, row), append(w.distances, d)
		if w.nearer[counted] = d; w.allowed == nil || w.allowed.Has(row) {
			counted++
		}
	}
	w.best = best
	w.prefetchLinks(w.frontier[best])
	simd.KeepLeast(w.nearest, w.nearer[:counted])
	w.kth = w.nearest[w.k-1]
	w.horizon = reach(w.kth, w.slack)
}

// meetsAllowed takes a few steps, and reports whether the allowed rows there are at least half as dense as
// their share of all. It so spares a long walk whose end passedOver would refuse.
func (w *walker) meetsAllowed(share float64) bool {
	const expected = 24 // allowed rows, which is enough to tell half as many from chance
	start, sampled := w.ranked(), max(int(expected/share), 200)
	for w.ranked() < start+sampled && w.next() < w.horizon {
		w.step()
	}
	met := 0
	for _, row := range w.trail[start:] {
		if w.allowed.Has(row) {
			met++
		}
	}
	return float64(met) >= share*float64(w.ranked()-start)/2
}

// passedOver returns how many rows that are not allowed lie nearer than the k-th that is.
func (w *walker) passedOver() (n int) {
	for _, e := range w.expanded {
		if w.allowed != nil && e.distance() < w.kth && !w.allowed.Has(e.row()) {
			n++
		}
	}
	return n
}

// candidates returns the allowed rows within the horizon, the k nearest first.
func (w *walker) candidates() []uint32 {
	w.found = w.found[:0]
	nearest := 0
	for _, e := range w.expanded {
		if d := e.distance(); d <= w.horizon && (w.allowed == nil || w.allowed.Has(e.row())) {
			if w.found = append(w.found, e.row()); d <= w.kth {
				w.found[nearest], w.found[len(w.found)-1] = e.row(), w.found[nearest]
				nearest++
			}
		}
	}
	return w.found
}

func (w *walker) release() {
	w.ranker, w.layer, w.allowed = nil, nil, nil
	walkers.Put(w)
}
