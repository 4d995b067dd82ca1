package quant

import (
	"context"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"searchd/internal/bitmap"
	"searchd/internal/distance"
	"searchd/internal/parallel"
	"searchd/internal/section"
	"searchd/internal/simd"
	"searchd/internal/topk"
)

// measured is what the codecs without a formula share. Their codes stand for each row's direction, and are
// stretched until their error is orthogonal to it. What share of that error must be allowed for, if a neighbour is to
// stay in reach of the k-th, depends on the data. So it is measured on sample rows and their true neighbours.
//
// Their files end with the rows' scales, errors and norms, and the measured shares.
type measured struct {
	vectors               Vectors
	scales, errors, norms []float32
	shares                [len(measuredKs)][]float32 // ascending
}

const measuredQueries = 300

// longestStretch bounds the length of a stretched code, and so what stretching does to rounding errors.
const longestStretch = 8

var measuredKs = [...]int{1, 10, 100}

func newMeasured(v Vectors) measured {
	rows := paddedRows(v.Rows)
	return measured{vectors: v, scales: make([]float32, rows), errors: make([]float32, rows), norms: make([]float32, rows)}
}

func openMeasured(r *section.Reader, v Vectors) measured {
	rows := paddedRows(v.Rows)
	m := measured{vectors: v, scales: section.Take[float32](r, rows), errors: section.Take[float32](r, rows), norms: section.Take[float32](r, rows)}
	for i, k := range measuredKs {
		m.shares[i] = section.Take[float32](r, min(v.Rows, measuredQueries)*k)
	}
	return m
}

// stretch returns the scale under which the error of a direction's code is orthogonal to it, and the length of
// that error. It is infinite for a code that says too little of its row.
func stretch(unit, missed []float32) (scale, errorLength float32) {
	const rounding = 4e-6
	along := vek32.Dot(unit, missed)
	scale = 1 / (1 - along)
	errorLength = scale * float32(math.Sqrt(float64(max(vek32.Dot(missed, missed)-along*along, 0)+rounding)))
	if scale > 0 && errorLength < longestStretch-1 {
		return scale, errorLength
	}
	return 0, float32(math.Inf(1))
}

// write measures the shares, and ends the file. miss sets dst to what a row's code misses of its direction.
func (m *measured) write(ctx context.Context, w *section.Writer, threads int, miss func(dst, unit []float32)) error {
	v := m.vectors
	queries := SampleRows(v.Rows, measuredQueries)
	for i, k := range measuredKs {
		m.shares[i] = slices.Repeat([]float32{1}, len(queries)*k)
	}
	err := parallel.For(ctx, threads, len(queries), func(_, i int) error { return m.measureQuery(ctx, i, queries[i], miss) })
	section.Put(w, m.scales)
	section.Put(w, m.errors)
	section.Put(w, m.norms)
	for _, shares := range m.shares {
		slices.Sort(shares)
		section.Put(w, shares)
	}
	return err
}

func (m *measured) measureQuery(ctx context.Context, place int, self uint32, miss func(dst, unit []float32)) error {
	v := m.vectors
	q, neighbours, err := v.Neighbours(ctx, self, distance.Cosine, slices.Max(measuredKs[:]), nil, func(q *Query) topk.Source { return v.Source(q.Query) })
	if len(neighbours) == 0 {
		return err
	}
	query, units, unit, missed := q.direction(v.Dims), v.unitReader(), make([]float32, v.Dims), make([]float32, v.Dims)
	var cosines, estimates []float32
	for _, row := range neighbours {
		if _, err := units.read(unit, int(row)); err != nil {
			return err
		}
		miss(missed, unit)
		cosine := vek32.Dot(query, unit)
		scale, _ := stretch(unit, missed)
		cosines, estimates = append(cosines, cosine), append(estimates, scale*(cosine-vek32.Dot(query, missed)))
	}
	for i, k := range measuredKs {
		kth := cosines[min(k, len(neighbours))-1]
		aside := float32(math.Sqrt(float64(max(1-max(kth, 0)*kth, 1e-6)))) // how much of the query can meet an error
		for j, row := range neighbours[:min(k, len(neighbours))] {
			if share := (kth - estimates[j]) / (m.errors[row] * aside); share < 1 {
				m.shares[i][place*k+j] = max(share, 0)
			}
		}
	}
	return err
}

// Neighbours returns a row as an exact query, and its k nearest other rows by the search that source
// gives. Only allowed rows count, unless that is nil. A row that is no use as a query has none.
func (v Vectors) Neighbours(ctx context.Context, row uint32, metric distance.Metric, k int, allowed bitmap.Bitmap, source func(*Query) topk.Source) (*Query, []uint32, error) {
	values := make([]float64, v.Dims)
	err := v.Row(values, int(row))
	q := &Query{Query: distance.NewQuery(metric, values), Recall: 1}
	if err != nil || !q.Bounded() {
		return q, nil, err
	}
	hits, _, err := topk.Search(ctx, []topk.Part{{Source: source(q), Rows: v.Rows, Allowed: allowed}}, topk.Options{K: k + 1})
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
	e := distance.Estimator{Query: q.Query, Unit: q.Norm(), Step: 1, Slack: longestStretch * distance.Rounding(m.vectors.Dims) * q.Norm(), Orthogonal: true}
	above, exact := slices.BinarySearch(measuredKs[:], q.K)
	if above = min(above, len(measuredKs)-1); exact || above == 0 {
		e.Spread = m.spread(above, q.Recall)
	} else {
		e.Spread = max(m.spread(above-1, q.Recall), m.spread(above, q.Recall))
	}
	return e
}

// spread returns the share that meets a recall at one measured k. Half the misses that are allowed are
// kept back, since the sample is only a sample.
func (m *measured) spread(k int, recall float64) float64 {
	shares := m.shares[k]
	if beyond := int((1 - recall) / 2 * float64(len(shares))); beyond > 0 {
		return float64(shares[len(shares)-beyond])
	}
	return 1
}

// measuredSearch is one query in one part.
type measuredSearch struct {
	topk.Scorer
	codes     *measured
	estimator distance.Estimator
	rowBytes  int
	// estimate sets Sums for the rows from..to-1.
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
	e.Scales, e.Alongs, e.Errors, e.Norms = s.codes.scales[from:], distance.Zeros, s.codes.errors[from:], s.codes.norms[from:]
	s.estimate(b, e, from, to)
	return s.estimator.OfferRange(w, &b.Scratch, e, from, to)
}
