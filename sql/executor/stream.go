package executor

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"searchd/engine/column"
	"searchd/internal/parallel"
	"searchd/sql/plan"
)

// stream is rows that have yet to be computed. It is driven at most once.
type stream struct {
	// claim assigns the next rows of the leaf, about as many as asked, to t. It reports false at the
	// end. Calls do not overlap.
	claim func(t *task, rows int) (bool, error)
	// run computes a task, and pushes its blocks in order. Calls overlap.
	run func(t *task, push pusher) error
	// firstRows, if not 0, bounds the first task, from which the size of the others is learnt.
	firstRows int
	// large says that even the first task is worth sharing.
	large bool
	// lends says that the leaf can put its blocks in an arena, and that no step keeps any of them.
	lends bool
}

// consumer takes a stream. It passes on the errors of the stream, which include those that only say to stop.
type consumer func(stream) error

// pusher takes a block that is not empty. It may keep the block, unless the stream that is driven lends.
type pusher func(column.Block) error

// step turns each block of a task into any number of others.
type step func(t *task, b column.Block, push pusher) error

// through returns s with one more step.
func (s stream) through(step step) stream {
	s.lends = false
	return s.throughPassing(step)
}

// throughPassing is through for a step that keeps nothing of a block once it has returned.
func (s stream) throughPassing(step step) stream {
	run := s.run
	s.run = func(t *task, push pusher) error {
		return run(t, func(b column.Block) error { return step(t, b, push) })
	}
	return s
}

// startingWith returns s with a first task of at most rows.
func (s stream) startingWith(rows int) stream {
	if s.firstRows == 0 || rows < s.firstRows {
		s.firstRows = max(rows, 1)
	}
	return s
}

// pipe offers next the rows of a stream after a step.
func pipe(step step, next consumer) consumer {
	return func(s stream) error { return next(s.through(step)) }
}

// pipePassing is pipe for a step that suits throughPassing.
func pipePassing(step step, next consumer) consumer {
	return func(s stream) error { return next(s.throughPassing(step)) }
}

// task is one worker's current share of a stream.
type task struct {
	drive    *drive
	worker   int
	number   int64 // within the stream, from 0
	position int64 // rises over all streams of a statement
	turn     parallel.Turn

	part, from, to int          // what the leaf assigned; to-from is always its count of rows
	block          column.Block // for a leaf that reads as it assigns
	slice          *tableSlice  // for a KeySlices
	bytes          int          // made so far, by all steps
}

// errOvertaken ends a task whose rows cannot matter, because an earlier one has ended the stream.
var errOvertaken = errors.New("an earlier task ended the stream")

// made notes some work done, and fails if the task should stop.
func (t *task) made(bytes int) error {
	t.bytes += bytes
	if t.number > t.drive.endedAt.Load() {
		return errOvertaken
	}
	return t.drive.e.check()
}

const (
	firstTaskRows = 1024
	taskGrowth    = 8
	// The calling goroutine works alone until a stream has passed one of these.
	soloTime  = 150 * time.Microsecond
	soloTasks = 32
)

// drive is one run of a stream.
type drive struct {
	e *Execution
	stream
	sink func(*task, column.Block) error

	taskRows atomic.Int64
	endedAt  atomic.Int64 // the first task that failed

	claiming  sync.Mutex
	claimed   int64
	exhausted bool

	failing sync.Mutex
	failure error
}

// drive runs s into sink, which workers call at once. Of several errors it returns the first in
// the order of the stream, so that work done ahead of a LIMIT cannot fail a statement.
func (e *Execution) drive(s stream, sink func(*task, column.Block) error) error {
	s.lends = false
	return e.driveBorrowing(s, sink)
}

// driveBorrowing is drive for a sink that clones what it keeps.
func (e *Execution) driveBorrowing(s stream, sink func(*task, column.Block) error) error {
	d := &drive{e: e, stream: s, sink: sink}
	d.taskRows.Store(int64(s.startingWith(min(firstTaskRows, e.blockRows())).firstRows))
	d.endedAt.Store(math.MaxInt64)
	first := &task{drive: d}
	for started := time.Now(); d.next(first); {
		large := s.large || first.number >= soloTasks || first.number > 0 && time.Since(started) >= soloTime
		if large && e.threads() > 1 {
			d.share(first)
			break
		}
		d.perform(first)
	}
	return d.failure
}

// share runs the rest of the stream, starting with a task already claimed, on all workers.
func (d *drive) share(first *task) {
	// Steps wait for earlier tasks, so a claimed one must run even after cancellation, which it then notices.
	err := parallel.For(context.WithoutCancel(d.e.ctx), d.e.threads(), d.e.threads(), func(worker, turn int) error {
		t := &task{drive: d, worker: worker}
		if turn == 0 {
			*t = *first
			t.worker = worker
			d.perform(t)
		}
		for d.next(t) {
			d.perform(t)
		}
		return nil
	})
	d.fail(math.MaxInt64-1, err)
}

// next waits for a turn and claims another task, unless the stream has ended. The turn comes
// first, since other tasks may wait for a claimed one.
func (d *drive) next(t *task) bool {
	t.turn = d.e.pacer.Begin(d.e.ctx)
	claimed := d.claimNext(t)
	if !claimed {
		t.turn.End()
	}
	return claimed
}

func (d *drive) claimNext(t *task) (claimed bool) {
	d.claiming.Lock()
	defer d.claiming.Unlock()
	if d.exhausted || d.endedAt.Load() != math.MaxInt64 {
		return false
	}
	t.number, t.position, t.bytes = d.claimed, d.e.positions.Add(1), 0
	d.claimed++
	err := parallel.Guard(func() (err error) {
		if err = d.e.check(); err == nil {
			claimed, err = d.claim(t, int(d.taskRows.Load()))
		}
		return err
	})
	d.fail(t.number, err)
	d.exhausted = !claimed || err != nil
	return !d.exhausted
}

func (d *drive) perform(t *task) {
	defer t.turn.End()
	d.fail(t.number, parallel.Guard(func() error {
		return d.run(t, func(b column.Block) error { return d.sink(t, b) })
	}))
	rows := t.to - t.from
	if d.lends && d.e.blockBytes() == maxBlockBytes {
		t.bytes /= 3 // much of it was counted twice, or was never flattened, and none of it lasts
	}
	d.taskRows.Store(int64(min(d.e.rowsThatFit(rows, t.bytes), taskGrowth*int(d.taskRows.Load()))))
}

func (d *drive) fail(number int64, err error) {
	if err == nil {
		return
	}
	d.failing.Lock()
	defer d.failing.Unlock()
	if number < d.endedAt.Load() {
		d.failure = err
		d.endedAt.Store(number)
	}
}

// perWorker holds a value for each worker, made when that worker first asks.
type perWorker[T any] struct {
	values []*T
	create func() *T
}

func newPerWorker[T any](e *Execution, create func() *T) perWorker[T] {
	return perWorker[T]{make([]*T, e.threads()), create}
}

func (p perWorker[T]) of(worker int) *T {
	if p.values[worker] == nil {
		p.values[worker] = p.create()
	}
	return p.values[worker]
}

// all returns the values that were made, of which there is at least one.
func (p perWorker[T]) all() []*T {
	p.of(0)
	return slices.DeleteFunc(slices.Clone(p.values), func(value *T) bool { return value == nil })
}

// drain runs all rows of n into sink.
func (e *Execution) drain(n plan.Node, sink func(*task, column.Block) error) error {
	return e.feed(n, func(s stream) error { return e.drive(s, sink) })
}
