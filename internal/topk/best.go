package topk

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// Hit is a row with its true score.
type Hit struct {
	Part  int32
	Row   uint32
	Score float64
}

// compareScores puts NaN last.
func compareScores(a, b float64) int { return cmp.Compare(-b, -a) }

// before is Compare(a, b) < 0, and small enough to be inlined.
func before(a, b Hit) bool { return a.Score < b.Score || !(a.Score > b.Score) && Compare(a, b) < 0 }

// Compare orders hits as Search does.
func Compare(a, b Hit) int {
	if order := compareScores(a.Score, b.Score); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.Row, b.Row))
}

// best keeps the k best hits of all workers.
type best struct {
	k        int
	keepTies bool
	limit    atomic.Uint64 // the bits of the k-th score; infinity until there is one

	mu   sync.Mutex
	heap []Hit // the worst first
	ties []Hit // others with the worst one's score
}

func (b *best) currentLimit() float64 { return math.Float64frombits(b.limit.Load()) }

func (b *best) add(hit Hit) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.heap) < b.k {
		b.push(hit)
	} else {
		if before(hit, b.heap[0]) {
			hit = b.replaceWorst(hit)
		}
		worst := b.heap[0].Score
		if len(b.ties) > 0 && compareScores(b.ties[0].Score, worst) != 0 {
			b.ties = b.ties[:0]
		}
		if b.keepTies && compareScores(hit.Score, worst) == 0 {
			b.ties = append(b.ties, hit)
		}
	}
	if worst := b.heap[0].Score; len(b.heap) == b.k && !math.IsNaN(worst) {
		b.limit.Store(math.Float64bits(worst))
	}
}

func (b *best) push(hit Hit) {
	b.heap = append(b.heap, hit)
	for i := len(b.heap) - 1; i > 0 && before(b.heap[(i-1)/2], hit); i = (i - 1) / 2 {
		b.heap[i], b.heap[(i-1)/2] = b.heap[(i-1)/2], hit
	}
}

func (b *best) replaceWorst(hit Hit) (worst Hit) {
	worst = b.heap[0]
	i := 0
	for child := 1; child < len(b.heap); i, child = child, 2*child+1 {
		if child+1 < len(b.heap) && before(b.heap[child], b.heap[child+1]) {
			child++
		}
		if !before(hit, b.heap[child]) {
			break
		}
		b.heap[i] = b.heap[child]
	}
	b.heap[i] = hit
	return worst
}

func (b *best) sorted() []Hit {
	hits := append(b.heap, b.ties...)
	slices.SortFunc(hits, Compare)
	return hits
}
