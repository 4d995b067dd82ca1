package quant

import (
	"math"
	"slices"
	"sync"

	"github.com/viterin/vek/vek32"

	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/simd"
	"searchd/internal/topk"
)

// minProbableDims is the fewest dimensions at which errors are near enough to normal for a probable bound.
const minProbableDims = 24

// Source implements Codes.
func (c *CascadeCodes) Source(q *Query) topk.Source {
	if !q.Bounded() {
		return c.vectors.Source(q.Query)
	}
	return c.NewSearch(q)
}

// scanDepth is the number of planes that a search scans before it looks at what is in reach.
func (c *CascadeCodes) scanDepth(q *Query) int {
	if q.Recall < 1 && c.pitch > 0 {
		return 1
	}
	return min(c.depth, 2)
}

// RowBytes implements Codes.
func (c *CascadeCodes) RowBytes(q *Query) int {
	if q.Metric == distance.Cosine {
		return c.scanDepth(q)*c.planeBytes(1) + factorBytes - 4
	}
	return c.scanDepth(q)*c.planeBytes(1) + factorBytes
}

// CascadeSearch is one query in one part's cascade. It is safe for concurrent use.
type CascadeSearch struct {
	topk.Scorer
	codes *CascadeCodes
	query *Query

	ranker  Ranker
	refined distance.Estimator

	preparePlanes sync.Once // a graph has no use for them
	planes        simd.PlaneQuery
	scanned       [maxDepth]distance.Estimator // by the number of planes, less one
}

// NewSearch returns the search for a query that is Bounded.
func (c *CascadeCodes) NewSearch(q *Query) *CascadeSearch {
	q.rotate.Do(func() {
		q.rotated = q.direction(c.dims)
		c.rotation.apply(q.rotated)
	})
	s, b := &CascadeSearch{Scorer: c.vectors.Source(q.Query), codes: c, query: q}, scratches.Get().(*scratch)
	defer scratches.Put(b)
	along, length, rest := s.splitQuery(b)
	s.refined = distance.Estimator{
		Query: q.Query, Along: float64(along) * q.Norm(), Unit: float64(length) * q.Norm(),
		Spread: 1, Slack: 2 * distance.Rounding(c.dims) * q.Norm(), Orthogonal: true,
	}
	s.scanned[0] = s.refined
	if miss := 1 - q.Recall; miss > 0 && c.vectors.Dims >= minProbableDims {
		// A rotation leaves the error pointing anywhere, so the query meets about 1/sqrt(dims) of it. The stages
		// share out the misses; the later ones are so precise that a small share costs them little.
		spread := func(miss float64) float64 { return min(1, max(1, normalQuantile(1-miss))/math.Sqrt(float64(c.dims-2))) }
		s.scanned[0].Spread, s.refined.Spread = spread(0.8*miss), spread(0.07*miss)
	}
	if c.pitch > 0 {
		s.prepareRecords(rest, b.floats[c.dims:2*c.dims])
	}
	return s
}

// splitQuery returns the query's component along the axis, about the length of the rest, and the rest divided by that, in b.
func (s *CascadeSearch) splitQuery(b *scratch) (along, length float32, rest []float32) {
	dims := s.codes.dims
	b.floats = slices.Grow(append(b.floats[:0], s.query.rotated...), dims)
	rest = b.floats[:dims]
	along = s.codes.split(rest, b.floats[dims:2*dims])
	length = max(vek32.Norm(rest)*1.0001, 1e-3)
	vek32.MulNumber_Inplace(rest, 1/length)
	return along, length, rest
}

func (s *CascadeSearch) prepareRecords(rest, room []float32) {
	c, e := s.codes, &s.refined
	codes := make([]int8, c.dims/c.codeBytes*c.span())
	step, sum := quantizeQuery(codes, rest, room)
	if c.codeBytes < c.dims { // each half starts a line
		copy(codes[c.span():], codes[c.codeBytes:c.dims])
		clear(codes[c.codeBytes:c.span()])
	}
	e.Step, e.Base, e.Bias = step, -step*sum*middle(c.bits), e.Spread*lostLength(step, rest)*c.longestCode
	s.ranker = c.newRanker(e.Query.Metric, codes)
	s.ranker.aim(float32(e.Unit*e.Step), float32(e.Unit*e.Base), float32(e.Along), float32(e.Query.Norm()))
}

func (s *CascadeSearch) prepareScan(b *scratch) {
	_, _, rest := s.splitQuery(b)
	s.planes.Reset(rest)
	sum := float64(vek32.Sum(rest))
	for depth := 1; depth <= s.codes.depth; depth++ {
		e, weights := &s.scanned[depth-1], 2*middle(depth) // of the planes together
		if depth > 1 {
			*e = s.refined
		}
		e.Step, e.Base = s.planes.Step*(weights+1)/2, weights*s.planes.Base-middle(depth)*sum
		e.Bias = weights * s.planes.Error * e.Spread
	}
}

// Ranker returns the ranking of rows by their records.
func (s *CascadeSearch) Ranker() *Ranker { return &s.ranker }

// Sift implements topk.Source.
func (s *CascadeSearch) Sift(w *topk.Worker, from, to int) error {
	c, b := s.codes, scratches.Get().(*scratch)
	defer scratches.Put(b)
	// A row that is fetched costs about as much as this many times its bytes in a scan; less in a long list, which is asked for ahead.
	const fetchCost, listedCost = 3, 2
	scanned := (to - from) * c.RowBytes(s.query)
	switch allowed := w.CountAllowed(from, to); {
	case c.pitch > 0 && allowed*c.pitch*listedCost < scanned:
		b.Rows = w.AppendAllowed(b.Rows[:0], from, to)
		return s.refine(w, b, b.Rows)
	case allowed*c.vectors.RowBytes()*fetchCost < scanned:
		b.Rows = w.AppendAllowed(b.Rows[:0], from, to)
		return s.Score(w, b.Rows)
	}

	w.Bytes += scanned
	s.preparePlanes.Do(func() { s.prepareScan(b) })
	estimates, first := b.Estimates(to-from), c.scanDepth(s.query)
	estimates.Alongs, estimates.Norms = c.alongs[from:], c.norms[from:]
	if s.query.Metric == distance.Cosine {
		estimates.Norms = distance.Ones
	}
	simd.Prefetch(blob.Cast[byte](c.alongs[from:to]))
	var estimator *distance.Estimator
	for i, stage := range c.stages {
		if i+1 >= first { // the factors arrive while the plane is summed
			simd.Prefetch(blob.Cast[byte](stage.scales[from:to]))
			simd.Prefetch(blob.Cast[byte](stage.errors[from:to]))
		}
		s.planes.AddSums(estimates.Sums, stage.plane[c.planeBytes(from):], 1/float32(int(1)<<i))
		if i+1 < first {
			continue
		}
		planeCost := (to - from) * (c.planeBytes(1) + 8)
		if i >= first {
			w.Bytes += planeCost
		}
		estimator, estimates.Scales, estimates.Errors = &s.scanned[i], stage.scales[from:], stage.errors[from:]
		if estimator.Sift(w, &b.Scratch, estimates, from, to)*c.pitch*fetchCost < planeCost {
			break
		}
	}
	if c.pitch == 0 {
		return estimator.OfferKept(w, &b.Scratch, estimates, from)
	}
	return s.refine(w, b, b.Kept(from))
}

// Refine offers those of the rows, all allowed and best first, that their records leave in reach.
func (s *CascadeSearch) Refine(w *topk.Worker, rows []uint32) error {
	b := scratches.Get().(*scratch)
	defer scratches.Put(b)
	for n := w.K(); len(rows) > 0; n = topk.MaxSpan { // the first k set a limit for the others
		n = min(n, len(rows), topk.MaxSpan)
		if err := s.refine(w, b, rows[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func (s *CascadeSearch) refine(w *topk.Worker, b *scratch, rows []uint32) error {
	if len(rows) == 0 {
		return nil
	}
	w.Bytes += len(rows) * s.codes.pitch
	e := b.Estimates(len(rows))
	s.ranker.sums(e.Sums, rows, s.ranker.Prefetch(rows))
	for i, row := range rows {
		f := s.codes.factorsOf(row)
		e.Scales[i], e.Errors[i], e.Alongs[i], e.Norms[i] = f.Scale, f.Error, f.Along, f.Norm
	}
	return s.refined.OfferRows(w, &b.Scratch, e, rows)
}
