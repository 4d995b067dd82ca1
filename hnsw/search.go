package hnsw

import (
	"slices"

	"searchd/internal/distance"
	"searchd/internal/topk"
	"searchd/quant"
)

// Serves reports whether a graph built for one metric can be searched by another.
func Serves(built, searched distance.Metric) bool {
	return built == searched || built == distance.L2 && searched == distance.L2Squared
}

// Source returns the search of the part. Its walks look for at least minWidth neighbours.
func (g *Graph) Source(q *quant.Query, minWidth int) topk.Source {
	if q.Recall >= 1 || !q.Bounded() || !Serves(g.options.Metric, q.Metric) {
		return g.codes.Source(q)
	}
	return &search{g.codes.NewSearch(q), g, q.Recall, minWidth}
}

type search struct {
	*quant.CascadeSearch
	graph    *Graph
	recall   float64
	minWidth int
}

// scanCost returns the number of rows that a walk ranks in the time of a scan.
func (g *Graph) scanCost() int {
	const scatteredCost = 3 // of a byte that is fetched, in bytes that are scanned
	return g.rows() * g.codes.RowBytes(&quant.Query{Query: &distance.Query{Metric: g.options.Metric}}) / (scatteredCost * g.codes.RecordBytes())
}

// budget is the most rows that a walk ranks. The cap bounds the time that measuring takes.
func (g *Graph) budget() int { return min(g.scanCost(), 30_000) }

// Walk implements topk.Walker. It passes through all rows, but only the allowed ones count toward its goal.
func (s *search) Walk(worker *topk.Worker) (bool, error) {
	g, k, allowed := s.graph, max(worker.K(), s.minWidth), worker.Allowed()
	depth := k // the rank of the k-th allowed row among all, if they are spread evenly
	if allowed != nil {
		depth = k * g.rows() / max(allowed.Count(), 1)
	}
	// Up to the measured depths, the cost includes the walks that give way to a scan. Past them, most walks must end in budget.
	affordable := g.scanCost()
	if depth > 2*slices.Max(measuredKs) {
		affordable = g.budget()
	}
	// A fifth of the misses that are allowed is kept for the rescoring, and for queries that are less like the rows.
	slack, ranked, ok := g.recall.need(k, depth, 1-0.8*(1-s.recall))
	if !ok || ranked > float64(affordable)/2 {
		return false, nil
	}
	w := walkers.Get().(*walker)
	defer w.release()
	w.prepare(g.rows(), s.Ranker(), goal{k, slack, allowed})
	w.descend(g.layers)
	// If they lie much deeper, the filter is against the query, and nothing was measured for that.
	done := (allowed == nil || w.meetsAllowed(float64(k)/float64(depth))) &&
		w.finish(g.budget()) && w.kth < infinity && w.passedOver() <= 2*depth-k
	worker.Rows, worker.Bytes = worker.Rows+w.ranked(), worker.Bytes+w.ranked()*g.codes.RecordBytes()
	if !done {
		return false, nil
	}
	return true, s.Refine(worker, w.candidates())
}
