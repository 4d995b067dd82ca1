// Package topk is the one search behind every way of storing vectors.
//
// A Source reads something cheaper than the vectors, and offers the rows that may score within the
// k-th best so far. The promising ones get their true score at once, which tightens that limit for all
// parts and threads. The others wait, and by the end most of them are out of reach.
package topk

import (
	"context"
	"math"

	"searchd/internal/bitmap"
	"searchd/internal/parallel"
)

// Candidate is a row that may be among the best. NaN in either score means that nothing is known.
type Candidate struct {
	Row      uint32
	Estimate float64
	Least    float64
}

// Scorer finds true scores for one query in one part. It is safe for concurrent use.
type Scorer interface {
	// Score gives each of the rows to w.Add.
	Score(w *Worker, rows []uint32) error
}

// Source is a Scorer that can also search its part.
type Source interface {
	Scorer
	// Sift gives w.Offer or w.Add each of the rows from..to-1 that w allows, unless it must score above
	// w.Limit. from is a multiple of 64, and there are at most MaxSpan rows.
	Sift(w *Worker, from, to int) error
}

// Walker is a Source that has a way to search all its rows without scanning them.
type Walker interface {
	Source
	// Walk is Sift for the whole part. If it declines, having offered nothing, the part is scanned.
	Walk(w *Worker) (done bool, err error)
}

// Part is a run of rows to search.
type Part struct {
	Source   Source
	Rows     int
	Allowed  bitmap.Bitmap // nil allows every row
	RowBytes int           // what sifting one row reads
	Walked   bool          // set by Search
}

// Options says what to search for.
type Options struct {
	K        int  // at least 1
	KeepTies bool // also return the rows that tie with the k-th
	Threads  int
}

// Stats counts what a search read.
type Stats struct {
	Rows, Bytes int
	Rescored    int // rows whose true score was computed after an estimate
}

func (s *Stats) add(more Stats) {
	*s = Stats{s.Rows + more.Rows, s.Bytes + more.Bytes, s.Rescored + more.Rescored}
}

const (
	// MaxSpan is the most rows that are sifted in one call.
	MaxSpan = 2048
	// taskBytes is large enough for a thread to be worth waking, and small enough to share out evenly.
	taskBytes = 768 << 10
)

type task struct{ part, from, to int }

// Search returns the best rows of all parts, in order of score and then of place. NaN comes last.
func Search(ctx context.Context, parts []Part, o Options) ([]Hit, Stats, error) {
	s := &search{ctx: ctx, parts: parts, best: best{k: o.K, keepTies: o.KeepTies, heap: make([]Hit, 0, min(o.K, 128))}}
	s.best.limit.Store(math.Float64bits(math.Inf(1)))
	s.workers = make([]*Worker, max(o.Threads, 1))
	defer s.releaseWorkers()

	scanned, err := s.walk()
	if err == nil {
		err = s.scan(scanned)
	}
	var stats Stats
	for _, w := range s.workers {
		if w != nil && err == nil {
			err = w.settle()
			stats.add(w.Stats)
		}
	}
	return s.best.sorted(), stats, err
}

type search struct {
	ctx     context.Context
	parts   []Part
	best    best
	workers []*Worker
}

// walk runs the Walkers, and returns the parts that are left to scan.
func (s *search) walk() (scanned []int, err error) {
	var walkers []int
	for i, part := range s.parts {
		if _, ok := part.Source.(Walker); ok {
			walkers = append(walkers, i)
		}
	}
	const walksPerThread = 3 // one walk takes about as long as waking a thread
	err = parallel.For(s.ctx, min(len(s.workers), 1+len(walkers)/walksPerThread), len(walkers), func(worker, i int) (err error) {
		part := &s.parts[walkers[i]]
		part.Walked, err = part.Source.(Walker).Walk(s.worker(worker, walkers[i]))
		return err
	})
	for i, part := range s.parts {
		if !part.Walked && part.Source != nil {
			scanned = append(scanned, i)
		}
	}
	return scanned, err
}

func (s *search) scan(parts []int) error {
	var tasks []task
	total := 0
	for _, i := range parts {
		part := s.parts[i]
		total += part.Rows * part.RowBytes
		span := (taskBytes/max(part.RowBytes, 16)/MaxSpan + 1) * MaxSpan
		for from := 0; from < part.Rows; from += span {
			tasks = append(tasks, task{i, from, min(from+span, part.Rows)})
		}
	}
	return parallel.For(s.ctx, min(len(s.workers), 1+total/(2*taskBytes)), len(tasks), func(worker, i int) error {
		return s.worker(worker, tasks[i].part).scan(tasks[i].from, tasks[i].to)
	})
}

func (s *search) worker(number, part int) *Worker {
	if s.workers[number] == nil {
		s.workers[number] = newWorker(s)
	}
	s.workers[number].part = int32(part)
	return s.workers[number]
}

func (s *search) releaseWorkers() {
	for _, w := range s.workers {
		if w != nil {
			w.release()
		}
	}
}
