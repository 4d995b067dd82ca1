package executor

import (
	"slices"

	"searchd/engine/column"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/jointable"
	"searchd/sql/plan"
)

func (e *Execution) union(n *plan.Union, next consumer) error {
	for _, branch := range n.Branches {
		if err := e.feed(branch, next); err != nil {
			return err
		}
	}
	return nil
}

func (e *Execution) intersect(n *plan.Intersect, next consumer) error {
	memory := e.newAccount()
	defer memory.release()
	right, err := e.gather(n.Right, memory)
	if err != nil {
		return err
	}
	table, err := e.buildTable(right, lists.Map(lists.Sequence(len(right.Columns)), func(place uint32) int { return int(place) }), memory)
	if err != nil {
		return err
	}
	unspent := make([]uint32, right.Rows) // at the first of equal rows, how many have yet to answer for one
	for row := range slices.Backward(unspent) {
		unspent[row] = 1
		if following := table.After(uint32(row)); following != noRow {
			unspent[row] += unspent[following]
		}
	}
	var finder jointable.Finder
	pass := func(b column.Block) (column.Block, error) {
		var rows []uint32
		for row, first := range finder.Find(table, b) {
			found := first != noRow && unspent[first] > 0
			if found {
				unspent[first]--
			}
			if found != n.Except {
				rows = append(rows, uint32(row))
			}
		}
		return keep(b, rows), nil
	}
	return e.feed(n.Left, func(s stream) error { return next(e.inOrder(s, pass)) })
}

func (e *Execution) recursive(n *plan.Recursive, next consumer) error {
	sources, last := e.newAccount(), e.newAccount()
	defer func() {
		sources.release()
		last.release()
	}()
	if err := e.holdSources(n.Step, sources); err != nil {
		return err
	}
	for round, input := 0, n.Start; ; round, input = round+1, n.Step {
		if round > n.MaxRounds {
			return errcode.TooDeepRecursion.Errorf("a recursive CTE runs more rounds than max_recursive_cte_evaluation_depth, %d", n.MaxRounds)
		}
		memory := e.newAccount()
		rows, err := e.gather(input, memory)
		last.release()
		if last, n.Last = memory, rows; err != nil || rows.Rows == 0 {
			return err
		}
		if err := next(e.blockStream(rows)); err != nil {
			return err
		}
	}
}

// holdSources reads into memory each source under n that could otherwise be read only once.
func (e *Execution) holdSources(n plan.Node, memory *account) (err error) {
	if source, ok := n.(*plan.Source); ok && source.Next != nil {
		source.Block, err = e.gather(source, memory)
		source.Next = nil
	}
	for _, input := range n.Inputs() {
		if err == nil {
			err = e.holdSources(*input, memory)
		}
	}
	return err
}
