package qbit

import (
	"math"
	"slices"
	"sync"

	"github.com/viterin/vek/vek32"

	"searchd/internal/distance"
	"searchd/internal/simd"
	"searchd/internal/topk"
)

// Source returns the search of this part.
func (r *Reader) Source(q *Query) topk.Source { return &source{r, q} }

type source struct {
	*Reader
	query *Query
}

type scratch struct {
	distance.Scratch
	planes   [16][]byte
	elements []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Score implements topk.Scorer.
func (s *source) Score(w *topk.Worker, rows []uint32) error {
	q := s.query
	meter, buffers := q.meters.Get().(*Meter), scratches.Get().(*scratch)
	defer q.meters.Put(meter)
	defer scratches.Put(buffers)
	buffers.elements = slices.Grow(buffers.elements[:0], s.shape.rowBytes())[:s.shape.rowBytes()]
	d := s.newDecoder(q.portion())
	for _, row := range rows {
		if err := d.read(buffers.elements, int(row), int(row)+1); err != nil {
			return err
		}
		w.Add(row, q.exact.Metric.Score(meter.Distance(q.exact, buffers.elements)))
	}
	return nil
}

// Sift implements topk.Source.
func (s *source) Sift(w *topk.Worker, from, to int) error {
	b := scratches.Get().(*scratch)
	defer scratches.Put(b)
	if !s.canEstimate(from, to) {
		b.Rows = w.AppendAllowed(b.Rows[:0], from, to)
		w.Bytes += s.shape.StoredBytes(len(b.Rows), s.query.portion())
		return s.Score(w, b.Rows)
	}
	rows, err := s.estimate(w, b, from, to)
	if err != nil {
		return err
	}
	return s.query.estimator.OfferRange(w, &b.Scratch, rows, from, to)
}

func (s *source) canEstimate(from, to int) bool {
	if s.query.signs != nil {
		return true
	}
	for row := from; row < to; row = (row/s.blockRows + 1) * s.blockRows {
		if outOfRange := s.blockSummary(row)[s.shape.planes()]; outOfRange != 0 {
			return false
		}
	}
	return s.query.groups != nil
}

func (s *source) estimate(w *topk.Worker, b *scratch, from, to int) (*simd.Estimates, error) {
	q, padded := s.query, simd.Tiles(to-from)*simd.TileRows
	rows := b.Estimates(to - from)
	rows.Errors, rows.Alongs = distance.Zeros, distance.Zeros
	clear(rows.Norms)
	for group := range len(q.exact.Values) / s.shape.Stride {
		for row := from; row < to; {
			at := s.runAt(row, to)
			row = at.to
			if w.CountAllowed(at.from, at.to) == 0 {
				continue
			}
			start, end := at.from-from, simd.Tiles(at.to-from)*simd.TileRows
			if err := s.addRun(w, b, at, group, rows.Sums[start:end], rows.Norms[start:end]); err != nil {
				return rows, err
			}
		}
	}
	if q.signs != nil {
		vek32.Repeat_Into(rows.Norms, q.signNorm, padded)
		vek32.Repeat_Into(rows.Scales, 1/q.signNorm, padded)
		return rows, nil
	}
	vek32.SubNumber_Inplace(rows.Norms, q.padding)
	vek32.Sqrt_Inplace(rows.Norms)
	vek32.Div_Into(rows.Scales, distance.Ones[:padded], rows.Norms)
	const smallest, largest = 1e-12, 1e18 // beyond these norms, squares were lost to underflow or overflow
	if usual := vek32.Sum(rows.Scales) < 1/smallest && vek32.Sum(rows.Norms) < largest; !usual {
		for i, norm := range rows.Norms {
			if norm < smallest || norm > largest {
				rows.Norms[i], rows.Scales[i] = float32(math.NaN()), float32(math.NaN())
			}
		}
	}
	return rows, nil
}

// addRun adds one group's share of the dot products and squared norms of a run of rows.
func (s *source) addRun(w *topk.Worker, b *scratch, at run, group int, dots, norms []float32) error {
	q := s.query
	if q.signs != nil {
		plane, stored, err := s.plane(at, group, 0)
		if w.Bytes += stored; err == nil {
			q.signs[group].AddSums(dots, plane, float32(q.signs[group].Step))
		}
		return err
	}
	planes := b.planes[:len(q.inputs)]
	for i, input := range q.inputs {
		switch input {
		case zeroInput:
			planes[i] = s.constantPlane(allZeros)
		case oneInput:
			planes[i] = s.constantPlane(allOnes)
		default:
			plane, stored, err := s.plane(at, group, input)
			if err != nil {
				return err
			}
			planes[i], w.Bytes = plane, w.Bytes+stored
		}
	}
	simd.ScanPlanes(dots, norms, planes, q.groups[group], q.table)
	return nil
}
