package quant

import (
	"math"
	"sync"

	"github.com/viterin/vek"
	"github.com/viterin/vek/vek32"

	"searchd/internal/bf16"
	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/simd"
	"searchd/internal/topk"
	"searchd/qbit"
)

// Vectors is the stored float vectors of one part, end to end.
type Vectors struct {
	Data       blob.Reader
	Element    qbit.Element // not Int8
	Rows, Dims int
}

// RowBytes returns the size of one vector.
func (v Vectors) RowBytes() int { return v.Dims * v.Element.Size() }

func (v Vectors) read(from, to int) ([]byte, error) {
	return v.Data.Range(from*v.RowBytes(), (to-from)*v.RowBytes())
}

// Measure is distance.MeasureAhead for rows of a float element.
func Measure(q *distance.Query, room []float64, element qbit.Element, rows []byte, ahead int) []float64 {
	switch element {
	case qbit.BFloat16:
		return distance.MeasureAhead(q, room, blob.Cast[bf16.Value](rows), ahead)
	case qbit.Float32:
		return distance.MeasureAhead(q, room, blob.Cast[float32](rows), ahead)
	}
	return distance.MeasureAhead(q, room, blob.Cast[float64](rows), ahead)
}

// Row fills dst with one vector.
func (v Vectors) Row(dst []float64, row int) error {
	raw, err := v.read(row, row+1)
	switch {
	case err != nil:
	case v.Element == qbit.BFloat16:
		for i, x := range blob.Cast[bf16.Value](raw) {
			dst[i] = simd.Widen(x)
		}
	case v.Element == qbit.Float32:
		vek.FromFloat32_Into(dst, blob.Cast[float32](raw))
	default:
		copy(dst, blob.Cast[float64](raw))
	}
	return err
}

// unitReader reads vectors as a norm and a direction.
type unitReader struct {
	vectors Vectors
	wide    []float64
}

func (v Vectors) unitReader() *unitReader { return &unitReader{v, make([]float64, v.Dims)} }

// read fills dst with a row's direction, padded with zeros. A row that float32 cannot describe gets
// the norm NaN, which no estimate rules out.
func (r *unitReader) read(dst []float32, row int) (norm float32, err error) {
	clear(dst)
	if err := r.vectors.Row(r.wide, row); err != nil {
		return 0, err
	}
	switch length := vek.Norm(r.wide); {
	case length > 1e-15 && length < 1e15:
		direction(dst, r.wide, length)
		return float32(length), nil
	case length != 0 || vek.Max(r.wide) != 0 || vek.Min(r.wide) != 0:
		return float32(math.NaN()), nil
	}
	return 0, nil
}

func direction(dst []float32, values []float64, norm float64) {
	vek32.MulNumber_Inplace(vek32.FromFloat64_Into(dst[:len(values)], values), float32(1/norm))
}

// Source returns the search that reads every vector.
func (v Vectors) Source(q *distance.Query) topk.Source { return &exactSource{v, q} }

type exactSource struct {
	vectors Vectors
	query   *distance.Query
}

type scratch struct {
	distance.Scratch
	room   [distance.Room * topk.MaxSpan]float64
	floats []float32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Score implements topk.Scorer.
func (s *exactSource) Score(w *topk.Worker, rows []uint32) error {
	b := scratches.Get().(*scratch)
	defer scratches.Put(b)
	// Each row is asked for while an earlier one is measured, which keeps memory busier than bursts do.
	const lead = 3
	for _, row := range rows[:min(lead, len(rows))] {
		raw, err := s.vectors.read(int(row), int(row)+1)
		if err != nil {
			return err
		}
		simd.Prefetch(raw)
	}
	for i, row := range rows {
		later := rows[min(i+lead, len(rows)-1)]
		if err := s.measure(w, b, int(row), int(row)+1, (int(later)-int(row))*s.vectors.RowBytes()); err != nil {
			return err
		}
	}
	return nil
}

// Sift implements topk.Source.
func (s *exactSource) Sift(w *topk.Worker, from, to int) error {
	b := scratches.Get().(*scratch)
	defer scratches.Put(b)
	if w.CountAllowed(from, to) < (to-from)*3/4 {
		b.Rows = w.AppendAllowed(b.Rows[:0], from, to)
		return s.Score(w, b.Rows)
	}
	return s.measure(w, b, from, to, simd.ScanAhead)
}

func (s *exactSource) measure(w *topk.Worker, b *scratch, from, to, ahead int) error {
	raw, err := s.vectors.read(from, to)
	if err != nil {
		return err
	}
	w.Bytes += len(raw)
	allowed := w.Allowed()
	for i, d := range Measure(s.query, b.room[:distance.Room*(to-from)], s.vectors.Element, raw, ahead) {
		if row := uint32(from + i); allowed == nil || allowed.Has(row) {
			w.Add(row, s.query.Metric.Score(d))
		}
	}
	return nil
}
