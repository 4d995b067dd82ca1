package executor

import (
	"errors"
	"io"
	"math"

	"searchd/engine/column"
	"searchd/sql/plan"
)

// rowStream returns a stream of count rows, which read makes a range at a time, of at most most rows.
func rowStream(count, most int, read func(from, to int) (column.Block, error)) stream {
	next := 0
	return stream{
		claim: func(t *task, rows int) (bool, error) {
			t.from, t.to = next, next+min(rows, most, count-next)
			next = t.to
			return t.from < t.to, nil
		},
		run: func(t *task, push pusher) error {
			b, err := read(t.from, t.to)
			if err != nil {
				return err
			}
			return t.yield(b, push)
		},
	}
}

// yield pushes a block that the task has made.
func (t *task) yield(b column.Block, push pusher) error {
	if err := t.made(b.FlatSize()); err != nil {
		return err
	}
	return push(b)
}

// blockStream returns the stream of a block that is already computed.
func (e *Execution) blockStream(b column.Block) stream {
	return rowStream(b.Rows, e.rowsThatFit(b.Rows, b.FlatSize()), func(from, to int) (column.Block, error) {
		return slice(b, from, to), nil
	})
}

func (e *Execution) numbers(n *plan.Numbers, next consumer) error {
	return next(rowStream(int(min(n.Count, math.MaxInt)), e.blockRows(), func(from, to int) (column.Block, error) {
		values, first := make([]uint64, to-from), n.Start+uint64(from)
		for i := range values {
			values[i] = first + uint64(i)
		}
		b := column.Block{Columns: []column.Column{column.VectorOf(values...)}, Rows: len(values)}
		return b, e.countRead(b.Rows, 8*b.Rows)
	}))
}

func (e *Execution) source(n *plan.Source, next consumer) error {
	current, taken := n.Block, 0
	return next(stream{
		claim: func(t *task, rows int) (more bool, err error) {
			for taken == current.Rows {
				if n.Next == nil {
					return false, nil
				}
				if current, err = n.Next(); errors.Is(err, io.EOF) {
					return false, nil
				} else if err != nil {
					return false, err
				}
				taken = 0
			}
			t.from, t.to, t.block = taken, min(taken+rows, current.Rows), current
			taken = t.to
			return true, nil
		},
		run: func(t *task, push pusher) error {
			b := slice(t.block, t.from, t.to)
			if err := e.countRead(b.Rows, b.FlatSize()); err != nil {
				return err
			}
			return t.yield(b, push)
		},
	})
}
