package executor

import (
	"context"
	"iter"
	"sync"

	"searchd/engine/column"
	"searchd/sql/external"
	"searchd/sql/plan"
)

// external makes a task of each piece of an outside table.
func (e *Execution) external(n *plan.External, next consumer) error {
	request := external.Request{Filter: n.Pruning}
	for _, c := range n.Columns {
		request.Columns = append(request.Columns, int(c.Source.ID))
	}
	ctx, cancel := context.WithCancel(e.ctx)
	nextPiece, stop := iter.Pull2(func(yield func(external.Piece, error) bool) { n.Table.Read(ctx, request)(yield) })
	defer stop()
	defer cancel()
	var claimed sync.Map // from the number of a task to its piece
	return next(stream{
		large: true,
		lends: true,
		claim: func(t *task, _ int) (bool, error) {
			request.Lends = t.drive.lends // known only now, and read by the first pull
			piece, err, more := nextPiece()
			claimed.Store(t.number, piece)
			t.from, t.to = 0, 0
			return more && err == nil, err
		},
		run: func(t *task, push pusher) error {
			piece, _ := claimed.LoadAndDelete(t.number)
			return piece.(external.Piece)(func(b column.Block) error {
				size := b.FlatSize()
				err := e.countRead(b.Rows, size)
				for from, most := 0, e.rowsThatFit(b.Rows, size); from < b.Rows && err == nil; from += most {
					err = t.yield(slice(b, from, min(from+most, b.Rows)), push)
				}
				t.to += b.Rows
				return err
			})
		},
	})
}
