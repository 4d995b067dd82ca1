package quant

import (
	"context"
	"math"
	"slices"

	"searchd/internal/distance"
	"searchd/internal/parallel"
	"searchd/internal/section"
	"searchd/internal/simd"
	"searchd/internal/topk"
)

// measured is what the codecs without a formula share. Their codes stand for each row's direction, and
// miss a known length of it. How much of that length counts against a near neighbour depends on the
// data, so it is measured on sample rows and their true neighbours.
//
// Their files end with the rows' errors and norms, and the measured shares.
type measured struct {
	vectors       Vectors
	errors, norms []float32
	shares        []float32 // ascending
}

const (
	measuredQueries    = 200
	measuredNeighbours = 10
)

func newMeasured(v Vectors) measured {
	return measured{vectors: v, errors: make([]float32, paddedRows(v.Rows)), norms: make([]float32, paddedRows(v.Rows))}
}

func openMeasured(r *section.Reader, v Vectors) measured {
	m := measured{vectors: v, errors: section.Take[float32](r, paddedRows(v.Rows)), norms: section.Take[float32](r, paddedRows(v.Rows))}
	m.shares = section.Take[float32](r, min(v.Rows, measuredQueries)*measuredNeighbours)
	return m
}

// write measures the shares, and ends the file. miss sets dst to what a row's code misses of its direction.
func (m *measured) write(ctx context.Context, w *section.Writer, threads int, miss func(dst, unit []float32)) error {
	v := m.vectors
	queries := SampleRows(v.Rows, measuredQueries)
	shares := slices.Repeat([]float32{1}, len(queries)*measuredNeighbours)
	err := parallel.For(ctx, threads, len(queries), func(_, i int) error {
		q, neighbours, err := v.Neighbours(ctx, queries[i], distance.Cosine, measuredNeighbours, func(q *Query) topk.Source { return v.Source(q.Query) })
		units, unit, missed := v.unitReader(), make([]float32, v.Dims), make([]float32, v.Dims)
		for j, row := range neighbours {
			if _, err := units.read(unit, int(row)); err != nil {
				return err
			}
			miss(missed, unit)
			var dot float64
			for dim, x := range missed {
				dot += q.Values[dim] * float64(x)
			}
			if share := dot / q.Norm() / float64(m.errors[row]); math.Abs(share) < 1 {
				shares[i*measuredNeighbours+j] = float32(share)
			}
		}
		return err
	})
	slices.Sort(shares)
	section.Put(w, m.errors)
	section.Put(w, m.norms)
	section.Put(w, shares)
	return err
}

// Neighbours returns a row as an exact query, and its k nearest other rows by the search that source
// gives. A row that is no use as a query has none.
func (v Vectors) Neighbours(ctx context.Context, row uint32, metric distance.Metric, k int, source func(*Query) topk.Source) (*Query, []uint32, error) {
	values := make([]float64, v.Dims)
	err := v.Row(values, int(row))
	q := &Query{Query: distance.NewQuery(metric, values), Recall: 1}
	if err != nil || !q.Bounded() {
		return q, nil, err
	}
	hits, _, err := topk.Search(ctx, []topk.Part{{Source: source(q), Rows: v.Rows}}, topk.Options{K: k + 1})
	var rows []uint32
	for _, hit := range hits {
		if hit.Row != row && len(rows) < k {
			rows = append(rows, hit.Row)
		}
	}
	return q, rows, err
}

// estimator returns the bound for a query, for the codec to add its kernel's terms to.
func (m *measured) estimator(q *Query) distance.Estimator {
	e := distance.Estimator{Query: q.Query, Unit: q.Norm(), Step: 1, Spread: 1, Slack: distance.Rounding(m.vectors.Dims) * q.Norm()}
	// Half the misses allowed are kept back, since the sample is only a sample.
	if beyond := int((1 - q.Recall) / 2 * float64(len(m.shares))); beyond > 0 {
		e.Spread = max(0, float64(m.shares[len(m.shares)-beyond]))
	}
	return e
}

// measuredSearch is one query in one part.
type measuredSearch struct {
	topk.Scorer
	codes     *measured
	estimator distance.Estimator
	rowBytes  int
	// estimate sets Sums, and Scales if they are not all 1, for the rows from..to-1.
	estimate func(b *scratch, e *simd.Estimates, from, to int)
}

// Sift implements topk.Source.
func (s *measuredSearch) Sift(w *topk.Worker, from, to int) error {
	b := scratches.Get().(*scratch)
	defer scratches.Put(b)
	if w.CountAllowed(from, to)*s.codes.vectors.RowBytes() < (to-from)*s.rowBytes {
		b.Rows = w.AppendAllowed(b.Rows[:0], from, to)
		return s.Score(w, b.Rows)
	}
	w.Bytes += (to - from) * s.rowBytes
	e := b.Estimates(paddedRows(to - from))
	e.Scales, e.Alongs, e.Errors, e.Norms = distance.Ones, distance.Zeros, s.codes.errors[from:], s.codes.norms[from:]
	s.estimate(b, e, from, to)
	return s.estimator.OfferRange(w, &b.Scratch, e, from, to)
}
