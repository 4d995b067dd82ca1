package parallel

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"testing"

	"searchd/internal/errcode"
)

func TestEveryTaskRunsOnce(t *testing.T) {
	for _, workers := range []int{0, 1, 2, 7} {
		for _, tasks := range []int{0, 1, 3, 500} {
			runs, last := make([]int, tasks), make([]int, max(workers, 1))
			err := For(t.Context(), workers, tasks, func(worker, task int) error {
				if runs[task]++; task < last[worker] {
					t.Errorf("worker %d got task %d after %d", worker, task, last[worker])
				}
				last[worker] = task
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			for task, count := range runs {
				if count != 1 {
					t.Errorf("%d workers ran task %d of %d %d times", workers, task, tasks, count)
				}
			}
		}
	}
}

func TestFailureStopsTheRest(t *testing.T) {
	inaccessible, err := syscall.Mmap(-1, 0, os.Getpagesize(), syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(inaccessible) })
	for want, fail := range map[error]func(cancel func()) error{
		os.ErrClosed:              func(func()) error { return os.ErrClosed },
		context.Canceled:          func(cancel func()) error { cancel(); return nil },
		errcode.LogicalError:      func(func()) error { panic("broken") },
		errcode.CannotReadAllData: func(func()) error { return errors.New(string(inaccessible[:2])) },
	} {
		for _, workers := range []int{1, 4} {
			ctx, cancel := context.WithCancel(t.Context())
			var running atomic.Int32
			err := For(ctx, workers, 1<<60, func(_, task int) error {
				running.Add(1)
				defer running.Add(-1)
				if task == 100 {
					return fail(cancel)
				}
				return nil
			})
			cancel()
			if !errors.Is(err, want) || running.Load() != 0 {
				t.Errorf("%d workers: got %v with %d tasks running, want %v", workers, err, running.Load(), want)
			}
		}
	}
}
