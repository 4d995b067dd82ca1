package textindex

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// Hit is a matching row.
type Hit struct {
	Part  int32
	Row   uint32
	Score float64
}

// Top gathers the k best hits of any number of parts. It is safe for concurrent use, and what one
// part has found spares the others work.
type Top struct {
	k        int
	keepTies bool
	floor    atomic.Uint64 // the bits of a score that k hits have reached

	mu     sync.Mutex
	hits   []Hit
	sorted int // the length of hits when it was last trimmed
}

// NewTop returns an empty Top. Equal scores are ranked by part and then row; with keepTies, all
// hits that equal the k-th are kept.
func NewTop(k int, keepTies bool) *Top {
	t := &Top{k: k, keepTies: keepTies}
	if k <= 0 {
		t.floor.Store(math.Float64bits(math.Inf(1)))
	}
	return t
}

// Floor returns a score below which no hit is wanted.
func (t *Top) Floor() float64 { return math.Float64frombits(t.floor.Load()) }

// Add offers hits.
func (t *Top) Add(hits ...Hit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	floor := t.Floor()
	for _, hit := range hits {
		if hit.Score < floor {
			continue
		}
		if t.hits = append(t.hits, hit); len(t.hits) >= t.k && len(t.hits) > t.sorted+t.sorted/2 {
			t.trim()
			floor = t.Floor()
		}
	}
}

func (t *Top) trim() {
	slices.SortFunc(t.hits, func(a, b Hit) int {
		if a.Score != b.Score {
			return 2*one(a.Score < b.Score) - 1
		}
		return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.Row, b.Row))
	})
	if t.k <= 0 || len(t.hits) < t.k {
		return
	}
	n, floor := t.k, t.hits[t.k-1].Score
	for t.keepTies && n < len(t.hits) && t.hits[n].Score == floor {
		n++
	}
	t.hits, t.sorted = t.hits[:n], n
	t.floor.Store(math.Float64bits(floor))
}

// Hits returns the best hits, the best first, once all have been offered.
func (t *Top) Hits() []Hit {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.trim()
	return t.hits
}
