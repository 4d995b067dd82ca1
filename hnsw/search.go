package hnsw

import (
	"searchd/internal/distance"
	"searchd/internal/topk"
	"searchd/quant"
)

// Serves reports whether a graph built for one metric can be searched by another.
func Serves(built, searched distance.Metric) bool {
	return built == searched || built == distance.L2 && searched == distance.L2Squared
}

// Source returns the search of the part. Its walks are at least minWidth wide.
func (g *Graph) Source(q *quant.Query, minWidth int) topk.Source {
	if q.Recall >= 1 || !q.Bounded() || !Serves(g.options.Metric, q.Metric) {
		return g.codes.Source(q)
	}
	return &search{g.codes.NewSearch(q), g, q, minWidth}
}

type search struct {
	*quant.CascadeSearch
	graph    *Graph
	query    *quant.Query
	minWidth int
}

// Width returns how wide a walk for the k nearest of some allowed rows would be, and whether that beats a scan.
func (g *Graph) Width(q *quant.Query, k, allowed, minWidth int) (width int, ok bool) {
	if q.Recall >= 1 || allowed == 0 || !Serves(g.options.Metric, q.Metric) {
		return 0, false
	}
	return g.widthToReach(q, depth(k, (k*g.rows()+allowed-1)/allowed), minWidth)
}

// depth is how many unfiltered neighbours a walk must be good for, when the k-th allowed row has that rank among all.
// The allowed rows may all lie at the far end, where a walk misses most, so the rows passed over count twice.
func depth(k, rank int) int { return k + 2*(rank-k) }

func (g *Graph) widthToReach(q *quant.Query, depth, minWidth int) (width int, ok bool) {
	// A step of a walk ranks most of a row's links, at about this many times the cost of scanning their bytes.
	const stepCost = 2
	// The rescoring may lose a tenth of the misses that are allowed.
	width, ok = g.recall.width(depth, 1-0.9*(1-q.Recall))
	width = max(width, minWidth)
	return width, ok && width*g.options.Degree*g.codes.RecordBytes()*stepCost < g.rows()*g.codes.RowBytes(q)
}

// Walk implements topk.Walker. It walks as if there were no filter, and sees how deep the allowed rows lie.
func (s *search) Walk(worker *topk.Worker) (bool, error) {
	g, k := s.graph, worker.K()
	width, ok := g.Width(s.query, k, worker.CountAllowed(0, g.rows()), s.minWidth)
	if !ok {
		return false, nil
	}
	room, allowed := width, worker.Allowed()
	if allowed != nil {
		room *= 2
	}
	w := walkers.Get().(*walker)
	defer w.release()
	w.prepare(g.rows())
	w.descend(s.Ranker(), g.layers, room)
	defer func() { worker.Rows, worker.Bytes = worker.Rows+w.ranked, worker.Bytes+w.ranked*g.codes.RecordBytes() }()

	for {
		w.widen(width)
		w.found = w.found[:0]
		rank := 2 * width // a guess, if fewer than k are allowed
		for place, e := range w.beam[:min(width, len(w.beam))] {
			if allowed == nil || allowed.Has(e.row()) {
				if w.found = append(w.found, e.row()); len(w.found) == k {
					rank = place + 1
				}
			}
		}
		needed, ok := g.widthToReach(s.query, depth(k, rank), s.minWidth)
		switch {
		case !ok || needed > room:
			return false, nil
		case needed <= width:
			return true, s.Refine(worker, w.found)
		}
		width = needed
	}
}
