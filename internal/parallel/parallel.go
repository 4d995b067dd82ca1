// Package parallel spreads numbered tasks over goroutines.
package parallel

import (
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"searchd/internal/errcode"
)

// For calls do for each task from 0 to tasks-1, which are claimed in that order by up to workers
// workers, numbered from 0. The caller is worker 0 and starts at once, and it does not wait for a
// helper that wakes too late to get a task.
//
// The first error, panic, memory fault or cancellation stops the claiming, and is returned once
// the running tasks have ended. No call of do begins or runs after For returns.
func For(ctx context.Context, workers, tasks int, do func(worker, task int) error) error {
	if workers = min(workers, tasks); workers > 1 {
		return (&job{ctx: ctx, tasks: int64(tasks), do: do}).run(workers)
	}
	return Guard(func() error {
		for task := range tasks {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := do(0, task); err != nil {
				return err
			}
		}
		return nil
	})
}

// Guard calls f, and returns a panic or a memory fault in it as an error.
func Guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = errcode.CannotReadAllData.Errorf("cannot read a mapped file: fault at address %#x", cause.Addr())
		default:
			err = errcode.LogicalError.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}

type job struct {
	ctx   context.Context
	tasks int64
	do    func(worker, task int) error

	next    atomic.Int64
	helping sync.RWMutex // held for reading by each helper that may claim a task
	failure atomic.Pointer[error]
}

func (j *job) run(workers int) error {
	for worker := 1; worker < workers; worker++ {
		go j.help(worker)
	}
	j.work(0)
	observe(j.ctx, -1)
	j.helping.Lock() // never released, which turns late helpers away
	observe(j.ctx, 1)
	if failure := j.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (j *job) help(worker int) {
	if j.helping.TryRLock() {
		defer j.helping.RUnlock()
		observe(j.ctx, 1)
		defer observe(j.ctx, -1)
		j.work(worker)
	}
}

func (j *job) work(worker int) {
	err := Guard(func() error {
		for j.failure.Load() == nil {
			task := j.next.Add(1) - 1
			if task >= j.tasks {
				break
			}
			if j.ctx.Err() != nil {
				return context.Cause(j.ctx)
			}
			if err := j.do(worker, int(task)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		failure := err // only a failure pays for the allocation
		j.failure.CompareAndSwap(nil, &failure)
	}
}
