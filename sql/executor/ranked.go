package executor

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/internal/bitmap"
	"searchd/internal/topk"
	"searchd/sql/plan"
)

// search finds a node's hits, unless it has them.
func (e *Execution) search(n *plan.Ranked) (err error) {
	if n.Hits != nil {
		return nil
	}
	if n.Allowed == nil {
		if n.Allowed, err = e.matchingRows(n.Scan); err != nil {
			return err
		}
	}
	n.Hits, err = e.rank(n, n.Allowed, n.K)
	return err
}

func (e *Execution) rank(n *plan.Ranked, allowed []bitmap.Bitmap, k int) ([]topk.Hit, error) {
	hits, stats, err := n.Ranker.Rank(e.ctx, allowed, topk.Options{K: k, KeepTies: n.KeepTies, Threads: e.threads()})
	if err != nil {
		return nil, err
	}
	method := n.Ranker.Method()
	e.method.Store(&method)
	return hits, e.countRead(stats.Rows, stats.Bytes)
}

func (e *Execution) ranked(n *plan.Ranked, next consumer) error {
	if err := e.search(n); err != nil {
		return err
	}
	addresses, values := make([]uint64, len(n.Hits)), make([]float64, len(n.Hits))
	for i, hit := range n.Hits {
		if addresses[i], values[i] = uint64(hit.Part)<<32|uint64(hit.Row), hit.Score; n.Descending {
			values[i] = 0 - hit.Score // never -0
		}
	}
	columns := []column.Column{column.VectorOf(addresses...), convert.Wrap(column.VectorOf(values...), n.Value.Type)}
	return next(e.blockStream(column.Block{Columns: columns, Rows: len(n.Hits)}))
}

// inOrderAlready reports whether the first key of a Sort is that of a search, whose hits have no ties.
func (e *Execution) inOrderAlready(n *plan.Sort) (bool, error) {
	if n.Ranked == nil {
		return false, nil
	}
	searcher := e
	if e.profile != nil {
		searcher = e.measuring(n.Ranked)
		defer handOver(e.step.Work, searcher.step.Work)()
	}
	err := searcher.search(n.Ranked)
	for i := 1; i < len(n.Ranked.Hits); i++ {
		if distinct := n.Ranked.Hits[i-1].Score < n.Ranked.Hits[i].Score; !distinct {
			return false, err
		}
	}
	return err == nil, err
}

func (e *Execution) widening(n *plan.Widening, next consumer) error {
	const growth = 4
	for {
		memory := e.newAccount()
		rows, err := e.gather(n.Input, memory)
		if err != nil {
			return err
		}
		if rows.Rows >= n.Enough || len(n.Ranked.Hits) < n.Ranked.K {
			defer memory.release()
			return next(e.blockStream(rows))
		}
		memory.release()
		n.Ranked.K, n.Ranked.Hits = n.Ranked.K*growth, nil
		if n.Keys != nil && n.Ranked.K*rowsPerHit > n.Ranked.Scan.Table.Rows() {
			if err := e.searchByGroup(n); err != nil {
				return err
			}
			return e.feed(n.Input, next)
		}
	}
}
