package topk

import (
	"context"
	"slices"
	"sync"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
)

// Worker is one thread of a search, as a Source sees it.
type Worker struct {
	Stats
	// Candidates is room for a Source to gather its offer in.
	Candidates []Candidate

	search  *search
	part    int32
	sifted  int
	batch   []uint32
	waiting []waitingRow
}

type waitingRow struct {
	part  int32
	row   uint32
	least float64
}

const (
	firstSpan  = 64      // spans start small, since nothing can be dropped until there is a limit
	batchRows  = 8       // scored together, so that their cache misses overlap
	maxWaiting = 1 << 14 // bounds memory where estimates rule out little
)

var workers = sync.Pool{New: func() any { return new(Worker) }}

func newWorker(s *search) *Worker {
	w := workers.Get().(*Worker)
	w.search = s
	return w
}

func (w *Worker) release() {
	*w = Worker{Candidates: w.Candidates, batch: w.batch[:0], waiting: w.waiting[:0]}
	workers.Put(w)
}

// K returns the number of rows wanted.
func (w *Worker) K() int { return w.search.best.k }

// Limit returns the score that a row must not exceed to matter.
func (w *Worker) Limit() float64 { return w.search.best.currentLimit() }

// Allowed returns the rows of the part that may be returned, or nil if all may.
func (w *Worker) Allowed() bitmap.Bitmap { return w.search.parts[w.part].Allowed }

// CountAllowed returns how many of the rows from..to-1 may be returned.
func (w *Worker) CountAllowed(from, to int) int {
	if allowed := w.Allowed(); allowed != nil {
		return allowed.CountRange(from, to)
	}
	return to - from
}

// AppendAllowed appends those of the rows from..to-1 that may be returned.
func (w *Worker) AppendAllowed(rows []uint32, from, to int) []uint32 {
	if allowed := w.Allowed(); allowed != nil {
		return allowed.AppendRows(rows, from, to)
	}
	for row := from; row < to; row++ {
		rows = append(rows, uint32(row))
	}
	return rows
}

// Restrict clears the bits of kept, one per row starting at from, but for the allowed rows before to.
func (w *Worker) Restrict(kept []uint16, from, to int) {
	if allowed := w.Allowed(); allowed != nil {
		for i, mask := range blob.Cast[uint16](allowed)[from/16:][:len(kept)] {
			kept[i] &= mask
		}
	}
	kept[len(kept)-1] &= 0xFFFF >> (16*len(kept) - (to - from))
}

// Add takes a row's true score.
func (w *Worker) Add(row uint32, score float64) {
	if limit := w.Limit(); !exceeds(score, limit) {
		w.search.best.add(Hit{w.part, row, score})
	}
}

// exceeds is false for NaN, so that a row of which nothing is known is kept.
func exceeds(score, limit float64) bool { return score > limit }

// Offer takes rows that may be among the best.
func (w *Worker) Offer(candidates []Candidate) error {
	for _, c := range candidates {
		switch limit := w.Limit(); {
		case exceeds(c.Least, limit):
		case exceeds(c.Estimate, limit):
			w.waiting = append(w.waiting, waitingRow{w.part, c.Row, c.Least})
		default:
			if err := w.enqueue(c.Row); err != nil {
				return err
			}
		}
	}
	if err := w.flush(); err != nil || len(w.waiting) < maxWaiting {
		return err
	}
	return w.settle()
}

func (w *Worker) enqueue(row uint32) error {
	if w.batch = append(w.batch, row); len(w.batch) < max(batchRows, w.K()-w.Rescored) { // the first k are all needed
		return nil
	}
	return w.flush()
}

func (w *Worker) flush() error {
	rows := w.batch
	if w.batch = rows[:0]; len(rows) == 0 {
		return nil
	}
	w.Rescored += len(rows)
	return w.search.parts[w.part].Source.Score(w, rows)
}

// settle scores the waiting rows that are still within reach.
func (w *Worker) settle() error {
	defer func(current int32) { w.part, w.waiting = current, w.waiting[:0] }(w.part)
	limit := w.Limit()
	for _, waiting := range slices.DeleteFunc(w.waiting, func(r waitingRow) bool { return exceeds(r.least, limit) }) {
		if waiting.part != w.part {
			if err := w.flush(); err != nil {
				return err
			}
			w.part = waiting.part
		}
		if !exceeds(waiting.least, w.Limit()) {
			if err := w.enqueue(waiting.row); err != nil {
				return err
			}
		}
	}
	return w.flush()
}

func (w *Worker) scan(from, to int) error {
	source := w.search.parts[w.part].Source
	for from < to {
		end := min(from+max(firstSpan, w.sifted&^(firstSpan-1)), (from/MaxSpan+1)*MaxSpan, to)
		if allowed := w.CountAllowed(from, end); allowed > 0 {
			if err := source.Sift(w, from, end); err != nil {
				return err
			}
			w.sifted += allowed
			w.Rows += allowed
		}
		from = end
	}
	return context.Cause(w.search.ctx)
}
