package executor

import (
	"sync/atomic"

	"searchd/engine/column"
	"searchd/internal/lists"
	"searchd/sql/eval"
	"searchd/sql/plan"
)

// firstSliceRows is how many rows are computed before anything is known of their size.
const firstSliceRows = 32

// computer runs a program over blocks, in slices if a whole one would take too much memory.
type computer struct {
	*eval.Program
	e         *Execution
	sliceRows atomic.Int64
}

func (e *Execution) newComputer(exprs []plan.Expr, input []plan.Column) (*computer, error) {
	program, err := eval.Compile(exprs, input)
	if err != nil {
		return nil, err
	}
	c := &computer{Program: program, e: e}
	c.sliceRows.Store(firstSliceRows)
	return c, nil
}

// compute passes use the results for consecutive slices of b.
func (c *computer) compute(t *task, b column.Block, use func(results column.Block) error) error {
	bytes := 0
	watch := func(made int) error {
		bytes += made
		if err := c.e.afford(bytes); err != nil {
			return err
		}
		return t.made(made)
	}
	if !c.Grows() {
		watch = nil
	}
	for from, to := 0, 0; from < b.Rows; from, bytes = to, 0 {
		limit := int(c.sliceRows.Load())
		if to = b.Rows; c.Grows() {
			to = min(to, from+limit)
		}
		results, err := c.RunWatched(slice(b, from, to), watch)
		if err != nil {
			return err
		}
		if c.Grows() {
			c.sliceRows.Store(int64(min(c.e.rowsThatFit(to-from, bytes), taskGrowth*limit)))
		}
		if err := use(column.Block{Columns: results, Rows: to - from}); err != nil {
			return err
		}
	}
	return nil
}

// truth returns a byte for each row of b, which is 0 unless the program's one result holds there.
// It may share memory with b.
func (c *computer) truth(t *task, b column.Block) (truth []uint8, err error) {
	err = c.compute(t, b, func(results column.Block) error {
		if more := eval.Truth(results.Columns[0]); results.Rows == b.Rows {
			truth = more
		} else {
			truth = append(truth, more...)
		}
		return nil
	})
	return truth, err
}

func expressionsOf(assignments []plan.Assignment) []plan.Expr {
	return lists.Map(assignments, func(a plan.Assignment) plan.Expr { return a.Expr })
}

func (e *Execution) project(n *plan.Project, next consumer) error {
	c, err := e.newComputer(expressionsOf(n.Assignments), n.Input.Outputs())
	if err != nil {
		return err
	}
	return e.feed(n.Input, pipePassing(func(t *task, b column.Block, push pusher) error {
		return c.compute(t, b, func(results column.Block) error { return t.yieldBounded(results, push) })
	}, next))
}

// yieldBounded pushes b in slices that are small enough to flatten. A constant or a join's repeated
// row takes no memory until then.
func (t *task) yieldBounded(b column.Block, push pusher) error {
	rows := t.drive.e.rowsThatFit(b.Rows, b.FlatSize()/2)
	for from := 0; from < b.Rows; from += rows {
		if err := t.yield(slice(b, from, min(from+rows, b.Rows)), push); err != nil {
			return err
		}
	}
	return nil
}

func (e *Execution) filter(n *plan.Filter, next consumer) error {
	c, err := e.newComputer([]plan.Expr{n.Condition}, n.Input.Outputs())
	if err != nil {
		return err
	}
	return e.feed(n.Input, pipePassing(func(t *task, b column.Block, push pusher) error {
		truth, err := c.truth(t, b)
		if err != nil {
			return err
		}
		arena, passing := column.ArenaOf(b.Columns...), toBitmap(truth)
		rows := column.RowsOf(arena, passing)
		if len(rows) == 0 {
			return nil
		}
		if len(rows) < b.Rows {
			b = column.Block{Columns: lists.Map(b.Columns, func(c column.Column) column.Column { return column.Compress(arena, c, rows, passing) }), Rows: len(rows)}
		}
		return push(b)
	}, next))
}
