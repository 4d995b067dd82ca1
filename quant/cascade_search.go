package quant

import (
	"math"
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
	rest  []float32 // of the query, at about unit length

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
	both := append(append(make([]float32, 0, 2*c.dims), q.rotated...), q.rotated...)
	s := &CascadeSearch{Scorer: c.vectors.Source(q.Query), codes: c, query: q, rest: both[:c.dims]}
	along := c.split(s.rest, both[c.dims:])
	length := max(vek32.Norm(s.rest)*1.0001, 1e-3)
	vek32.MulNumber_Inplace(s.rest, 1/length)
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
		s.prepareRecords()
	}
	return s
}

func (s *CascadeSearch) prepareRecords() {
	c, e := s.codes, &s.refined
	codes := make([]int8, c.dims)
	step, sum, lost := quantizeQuery(codes, s.rest)
	e.Step, e.Base, e.Bias = step, -step*sum*middle(c.bits), e.Spread*lost*c.longestCode
	s.ranker = Ranker{codes: c, metric: e.Query.Metric}
	s.ranker.setQuery(codes, float32(e.Unit*e.Step), float32(e.Unit*e.Base), float32(e.Along), float32(e.Query.Norm()))
}

func (s *CascadeSearch) prepareScan() {
	s.planes.Reset(s.rest)
	sum := float64(vek32.Sum(s.rest))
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
	// A row that is fetched costs about as much as this many times its bytes in a scan.
	const fetchCost = 3
	scanned := (to - from) * c.RowBytes(s.query)
	switch allowed := w.CountAllowed(from, to); {
	case c.pitch > 0 && allowed*c.pitch*fetchCost < scanned:
		b.Rows = w.AppendAllowed(b.Rows[:0], from, to)
		return s.refine(w, b, b.Rows)
	case allowed*c.vectors.RowBytes()*fetchCost < scanned:
		b.Rows = w.AppendAllowed(b.Rows[:0], from, to)
		return s.Score(w, b.Rows)
	}

	w.Bytes += scanned
	s.preparePlanes.Do(s.prepareScan)
	estimates, first := b.Estimates(to-from), c.scanDepth(s.query)
	estimates.Alongs, estimates.Norms = c.alongs[from:], c.norms[from:]
	if s.query.Metric == distance.Cosine {
		estimates.Norms = distance.Ones
	}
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
	s.ranker.sums(e.Sums, rows)
	for i, row := range rows {
		f := s.codes.factorsOf(row)
		e.Scales[i], e.Errors[i], e.Alongs[i], e.Norms[i] = f.scale, f.error, f.along, f.norm
	}
	return s.refined.OfferRows(w, &b.Scratch, e, rows)
}
