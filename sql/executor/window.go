package executor

import (
	"slices"
	"sort"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
	"searchd/sql/plan"
	"searchd/sql/window"
)

// windower cuts sorted rows into blocks of whole partitions, over which all workers compute functions.
type windower struct {
	*plan.Window
	e                *Execution
	types            []*types.Type
	partition, order ordering
	args             []selection // by call

	open   []column.Block // the last partition so far
	memory *account
}

// windowBytesPerRow is about what one function needs for each row while it runs.
const windowBytesPerRow = 40

func (e *Execution) window(n *plan.Window, next consumer) (err error) {
	input := n.Input.Outputs()
	w := &windower{Window: n, e: e, types: typesOf(input), args: make([]selection, len(n.Calls)), memory: e.newAccount()}
	defer w.memory.release()
	keys := lists.Map(n.Partition, func(id plan.ID) plan.SortKey { return plan.SortKey{ID: id} })
	if w.partition, err = newOrdering(input, keys); err != nil {
		return err
	}
	if w.order, err = newOrdering(input, n.Order); err != nil {
		return err
	}
	for i, call := range n.Calls {
		if w.args[i], err = selectColumns(input, call.Args); err != nil {
			return err
		}
	}
	sorted := n.Input
	if keys = append(keys, n.Order...); len(keys) > 0 {
		sorted = &plan.Sort{Unary: n.Unary, Keys: keys}
	}
	err = e.feed(sorted, func(s stream) error { return next(e.inOrder(s, w.cut).through(w.step)) })
	if err != nil || len(w.open) == 0 {
		return err
	}
	last, err := e.concat(w.types, w.open)
	if w.open = nil; err == nil {
		last, err = w.compute(last)
	}
	if err != nil {
		return err
	}
	return next(e.blockStream(last))
}

// cut returns the partitions that b completes.
func (w *windower) cut(b column.Block) (whole column.Block, err error) {
	b = flatten(b)
	keys := w.partition.of(b)
	compare := w.partition.compare(keys, keys)
	start := sort.Search(b.Rows, func(row int) bool { return compare(row, b.Rows-1) == 0 })
	if start > 0 || len(w.open) > 0 && w.partition.compare(w.partition.of(w.open[0]), keys)(0, 0) != 0 {
		if whole, err = w.e.concat(w.types, append(w.open, b.Slice(0, start))); err != nil {
			return column.Block{}, err
		}
		w.open = nil
		w.memory.release()
	}
	rest := slice(b, start, b.Rows)
	w.open = append(w.open, rest)
	return whole, w.memory.charge(rest.Size())
}

func (w *windower) step(t *task, b column.Block, push pusher) error {
	b, err := w.compute(b)
	if err != nil {
		return err
	}
	return t.yieldBounded(b, push)
}

// compute adds the functions' columns to whole partitions.
func (w *windower) compute(b column.Block) (column.Block, error) {
	watch := func(bytes int) error {
		if err := w.e.afford(bytes + windowBytesPerRow*b.Rows); err != nil {
			return err
		}
		return w.e.check()
	}
	if err := watch(0); err != nil {
		return b, err
	}
	layout, values := w.layout(b), make([]column.Column, len(w.Calls))
	err := w.e.spread(b.Rows/2, len(w.Calls), func(i int) (err error) {
		call := w.Calls[i]
		values[i], err = call.Function.Compute(window.Input{Layout: layout, Frame: call.Frame, Args: w.args[i].of(b), Watch: watch})
		return err
	})
	return column.Block{Columns: slices.Concat(b.Columns, values), Rows: b.Rows}, err
}

func (w *windower) layout(b column.Block) *window.Layout {
	partitionKeys, orderKeys := w.partition.of(b), w.order.of(b)
	byPartition, byOrder := w.partition.compare(partitionKeys, partitionKeys), w.order.compare(orderKeys, orderKeys)
	l := &window.Layout{Partitions: []int{0}, Peers: []int{0}}
	for row := 1; row <= b.Rows; row++ {
		if row == b.Rows || byPartition(row-1, row) != 0 {
			l.Partitions, l.Peers = append(l.Partitions, row), append(l.Peers, row)
		} else if byOrder(row-1, row) != 0 {
			l.Peers = append(l.Peers, row)
		}
	}
	if len(w.Order) > 0 {
		l.Key, l.KeyType, l.Direction = column.Flatten(orderKeys.Columns[0]), w.order.types[0], w.order.directions[0]
	}
	return l
}
