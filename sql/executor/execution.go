// Package executor runs plans.
//
// Work is pushed. A leaf offers a stream, which is cut into tasks that all cores claim in order. Each
// step wraps the stream of its input, so one task carries its blocks from the leaf to the next step
// that needs all of them: a sort, an aggregation, the right side of a join, or the caller. That step
// drives the stream, and then offers its result as a new one.
//
// Rows come out in the same order whatever the number of threads. Tasks are numbered, steps that
// accumulate remember the numbers, and steps that must see rows in order take turns (see gate).
// Tasks are sized by the bytes that earlier ones made, and helpers start only once the calling
// goroutine has found that there is much to do.
package executor

import (
	"context"
	"sync/atomic"
	"time"

	"searchd/engine/column"
	"searchd/internal/errcode"
	"searchd/internal/memory"
	"searchd/internal/parallel"
	"searchd/sql/plan"
	"searchd/sql/profile"
	"searchd/sql/settings"
)

const (
	// maxBlockRows keeps a few numeric columns within a core's own cache.
	maxBlockRows  = 16384
	maxBlockBytes = 2 << 20
)

// Stats is what a statement has cost so far.
type Stats struct {
	ReadRows, ReadBytes int64
	PeakMemory          int64
	RowsToRead          int64  // as far as is known
	RowsBeforeLimit     int64  // see CountBeforeLimit
	Method              string // how a nearest-neighbour search was done
}

// Execution holds the limits and statistics of one statement, which its subqueries share. A step may
// run its input under a changed copy.
type Execution struct {
	*statement
	ctx                 context.Context
	settings            *settings.Settings
	readRows, readBytes tally

	slice   *tableSlice      // set within a KeySlices
	profile *profile.Profile // nil except under Analyze
	step    *profile.Step    // of the node that this copy runs
}

// statement is what all copies of an Execution share.
type statement struct {
	// TempDir takes rows that do not fit in memory. Empty means the system's.
	TempDir string
	// Pool is the server's memory, from which the statement takes its own until Close. It may be nil.
	Pool *memory.Pool

	started            time.Time
	read               profile.Flow
	memory, peakMemory atomic.Int64
	onDisk             atomic.Int64
	positions          atomic.Int64 // of tasks
	method             atomic.Pointer[string]
	pacer              parallel.Pacer
	progress           progress
}

// New starts the clock of a statement.
func New(ctx context.Context, s *settings.Settings) *Execution {
	shared := &statement{started: time.Now()}
	return &Execution{statement: shared, ctx: ctx, settings: s, readRows: tally{total: &shared.read.Rows}, readBytes: tally{total: &shared.read.Bytes}}
}

// Run passes the rows of root to emit, in order, from one goroutine at a time. No block is empty.
func (e *Execution) Run(root plan.Node, emit func(column.Block) error) error {
	return parallel.Guard(func() error { return e.feed(root, e.oneByOne(emit)) })
}

// oneByOne returns a consumer that passes blocks to take, in order, from one goroutine at a time.
func (e *Execution) oneByOne(take pusher) consumer {
	return func(s stream) error {
		return e.drive(e.inOrder(s, func(b column.Block) (column.Block, error) { return column.Block{}, take(b) }), nil)
	}
}

// Collect returns all rows of root, in flat columns. They stay charged to the statement's memory.
func (e *Execution) Collect(root plan.Node) (all column.Block, err error) {
	err = parallel.Guard(func() error {
		all, err = e.gather(root, e.newAccount())
		return err
	})
	return all, err
}

// Stats returns the statistics so far. It may be called while the statement runs.
func (e *Execution) Stats() Stats {
	stats := Stats{ReadRows: e.readRows.Load(), ReadBytes: e.readBytes.Load(), PeakMemory: e.peakMemory.Load()}
	stats.RowsToRead, stats.RowsBeforeLimit = max(stats.ReadRows, e.progress.expectedRows.Load()), e.progress.beforeLimit.Load()
	if method := e.method.Load(); method != nil {
		stats.Method = *method
	}
	return stats
}

// feed offers the rows of n to next, as any number of streams in turn.
func (e *Execution) feed(n plan.Node, next consumer) error {
	next = e.progress.watch(n, next)
	if e.profile != nil {
		return e.feedMeasured(n, next)
	}
	return e.start(n, next)
}

func (e *Execution) start(n plan.Node, next consumer) error {
	switch n := n.(type) {
	case *plan.Scan:
		if e.slice != nil && e.slice.scan == n {
			return e.scanSlice(next)
		}
		return e.scan(n, next)
	case *plan.KeySlices:
		return e.keySlices(n, next)
	case *plan.Fetch:
		return e.fetch(n, next)
	case *plan.Ranked:
		return e.ranked(n, next)
	case *plan.Widening:
		return e.widening(n, next)
	case *plan.Source:
		return e.source(n, next)
	case *plan.External:
		return e.external(n, next)
	case *plan.Numbers:
		return e.numbers(n, next)
	case *plan.Project:
		return e.project(n, next)
	case *plan.Filter:
		return e.filter(n, next)
	case *plan.Sort:
		return e.sort(n, next)
	case *plan.Limit:
		return e.limit(n, next)
	case *plan.LimitBy:
		return e.limitBy(n, next)
	case *plan.Union:
		return e.union(n, next)
	case *plan.Aggregate:
		return e.aggregate(n, next)
	case *plan.Join:
		return e.join(n, next)
	case *plan.ArrayJoin:
		return e.arrayJoin(n, next)
	case *plan.Window:
		return e.window(n, next)
	case *plan.GroupingSets:
		return e.groupingSets(n, next)
	case *plan.Totals:
		return e.totals(n, next)
	case *plan.Intersect:
		return e.intersect(n, next)
	case *plan.Recursive:
		return e.recursive(n, next)
	case *plan.LastRound:
		return next(e.blockStream(n.Of.Last))
	case *plan.Tail:
		return e.tail(n, next)
	case *plan.Fill:
		return e.fill(n, next)
	}
	return errcode.LogicalError.Errorf("cannot execute a %T", n)
}

// check fails once the statement is cancelled or out of time.
func (e *Execution) check() error {
	if limit := e.settings.MaxExecutionTime; limit > 0 && time.Since(e.started) > limit {
		return errcode.TimeoutExceeded.Errorf("the statement ran longer than max_execution_time, %v", limit)
	}
	if e.ctx.Err() != nil {
		return context.Cause(e.ctx)
	}
	return nil
}

// countRead adds to the statistics, and fails past max_rows_to_read.
func (e *Execution) countRead(rows, bytes int) error {
	e.readBytes.Add(int64(bytes))
	if total, limit := e.readRows.Add(int64(rows)), e.settings.MaxRowsToRead; limit > 0 && total > limit {
		return errcode.TooManyRows.Errorf("the statement reads more rows than max_rows_to_read, %d", limit)
	}
	return nil
}

// Threads returns the most workers that the statement uses at once.
func (e *Execution) Threads() int { return e.threads() }

// threads returns the most workers that anything may use.
func (e *Execution) threads() int {
	if e.settings.MaxThreads > 0 {
		return e.settings.MaxThreads
	}
	return parallel.Cores()
}

// spread runs tasks that handle the given number of rows between them, in parallel if those are many.
func (e *Execution) spread(rows, tasks int, do func(task int) error) error {
	workers := 1
	if rows > e.blockRows() {
		workers = e.threads()
	}
	return parallel.For(e.ctx, workers, tasks, func(_, task int) error {
		defer e.pacer.Begin(e.ctx).End()
		if err := e.check(); err != nil {
			return err
		}
		return do(task)
	})
}

func (e *Execution) blockRows() int { return min(e.settings.MaxBlockSize, maxBlockRows) }

func (e *Execution) blockBytes() int {
	if limit := e.memoryLimit(); limit > 0 {
		return int(min(limit/8+1, maxBlockBytes))
	}
	return maxBlockBytes
}

// rowsThatFit returns how many rows make a block, if the given number took so many bytes.
func (e *Execution) rowsThatFit(rows, bytes int) int {
	return max(1, min(e.blockRows(), e.blockBytes()*rows/max(bytes, 1)))
}
