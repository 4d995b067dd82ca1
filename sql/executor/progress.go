package executor

import (
	"math"
	"sync/atomic"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/sql/plan"
)

// progress is what clients are told besides the rows and bytes read.
type progress struct {
	expectedRows atomic.Int64

	limited     plan.Node // whose rows are counted
	beforeLimit atomic.Int64
}

// CountBeforeLimit has Stats count the rows that reach the outermost LIMIT of root, if it has one. It is called before Run.
func (e *Execution) CountBeforeLimit(root plan.Node) bool {
	limit, ok := underColumnSteps(root).(*plan.Limit)
	if !ok {
		return false
	}
	e.progress.limited = limit.Input
	if sort, ok := underColumnSteps(limit.Input).(*plan.Sort); ok {
		e.progress.limited = sort.Input // which drops what the limit would
	}
	return true
}

// underColumnSteps passes over the steps that change columns and keep the rows.
func underColumnSteps(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return underColumnSteps(n.Input)
	case *plan.Fetch:
		return underColumnSteps(n.Input)
	}
	return n
}

// watch returns the consumer of the rows of n, and notes how many a leaf is about to read.
func (p *progress) watch(n plan.Node, next consumer) consumer {
	if numbers, ok := n.(*plan.Numbers); ok && numbers.Count < math.MaxInt64/2 {
		p.expectedRows.Add(int64(numbers.Count))
	}
	if n != p.limited {
		return next
	}
	return func(s stream) error {
		return next(s.through(func(_ *task, b column.Block, push pusher) error {
			p.beforeLimit.Add(int64(b.Rows))
			return push(b)
		}))
	}
}

// expectTable counts on reading every row of a table, until narrow says otherwise.
func (p *progress) expectTable(table *engine.TableView) {
	for _, part := range table.Parts {
		p.expectedRows.Add(int64(part.Rows()))
	}
}

// narrow notes that only some ranges of a part are read.
func (p *progress) narrow(part engine.PartView, ranges []engine.RowRange) {
	skipped := part.Rows()
	for _, r := range ranges {
		skipped -= r.To - r.From
	}
	p.expectedRows.Add(-int64(skipped))
}
