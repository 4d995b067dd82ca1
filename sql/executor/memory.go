package executor

import (
	"sync/atomic"

	"searchd/internal/errcode"
)

// account is the memory that one step holds. It is safe for concurrent use.
type account struct {
	e    *Execution
	held atomic.Int64
}

func (e *Execution) newAccount() *account { return &account{e: e} }

// charge adds bytes, which may be negative, and fails if the statement then holds too much.
func (a *account) charge(bytes int) error {
	a.held.Add(int64(bytes))
	return a.e.allow(a.e.memory.Add(int64(bytes)))
}

// resize charges for something that had the size in *last, and updates that.
func (a *account) resize(last *int, size int) error {
	change := size - *last
	*last = size
	return a.charge(change)
}

func (a *account) release() { a.e.memory.Add(-a.held.Swap(0)) }

// afford fails if the statement has no room for bytes that it needs only briefly.
func (e *Execution) afford(bytes int) error { return e.allow(e.memory.Load() + int64(bytes)) }

func (e *Execution) allow(total int64) error {
	if limit := e.settings.MaxMemoryUsage; limit > 0 && total > limit {
		return errcode.MemoryLimitExceeded.Errorf("the statement needs at least %d bytes of memory, and max_memory_usage is %d", total, limit)
	}
	for peak := e.peakMemory.Load(); total > peak && !e.peakMemory.CompareAndSwap(peak, total); {
		peak = e.peakMemory.Load()
	}
	return nil
}
