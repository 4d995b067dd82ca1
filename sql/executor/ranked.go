package executor

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/internal/topk"
	"searchd/sql/plan"
)

func (e *Execution) ranked(n *plan.Ranked, next consumer) error {
	allowed, err := e.matchingRows(n.Scan)
	if err != nil {
		return err
	}
	hits, stats, err := n.Ranker.Rank(e.ctx, allowed, topk.Options{K: n.K, KeepTies: n.KeepTies, Threads: e.threads()})
	if err == nil {
		err = e.countRead(stats.Rows, stats.Bytes)
	}
	if err != nil {
		return err
	}
	method := n.Ranker.Method()
	e.method.Store(&method)
	n.Found = len(hits)
	addresses, values := make([]uint64, len(hits)), make([]float64, len(hits))
	for i, hit := range hits {
		if addresses[i], values[i] = uint64(hit.Part)<<32|uint64(hit.Row), hit.Score; n.Descending {
			values[i] = 0 - hit.Score // never -0
		}
	}
	columns := []column.Column{column.VectorOf(addresses...), convert.Wrap(column.VectorOf(values...), n.Value.Type)}
	return next(e.blockStream(column.Block{Columns: columns, Rows: len(hits)}))
}

func (e *Execution) widening(n *plan.Widening, next consumer) error {
	const growth = 4
	for {
		memory := e.newAccount()
		rows, err := e.gather(n.Input, memory)
		if err != nil {
			return err
		}
		if rows.Rows >= n.Enough || n.Ranked.Found < n.Ranked.K {
			defer memory.release()
			return next(e.blockStream(rows))
		}
		memory.release()
		n.Ranked.K *= growth
	}
}
