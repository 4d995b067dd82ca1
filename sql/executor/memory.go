package executor

import (
	"cmp"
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
	return cmp.Or(a.e.allow(a.e.memory.Add(int64(bytes))), a.e.Pool.Take(int64(bytes)))
}

// resize charges for something that had the size in *last, and updates that.
func (a *account) resize(last *int, size int) error {
	change := size - *last
	*last = size
	return a.charge(change)
}

func (a *account) release() {
	held := a.held.Swap(0)
	a.e.memory.Add(-held)
	a.e.Pool.Give(held)
}

// Close gives back to the server's pool whatever the statement still holds.
func (e *Execution) Close() { e.Pool.Give(e.memory.Swap(0)) }

// memoryLimit returns the most that the statement could hold if it were alone, or 0 for no limit.
func (e *Execution) memoryLimit() int64 {
	own, server := e.settings.MaxMemoryUsage, e.Pool.Limit()
	return min(cmp.Or(own, server), cmp.Or(server, own))
}

// afford fails if the statement has no room for bytes that it needs only briefly.
func (e *Execution) afford(bytes int) error {
	defer e.Pool.Give(int64(bytes))
	return cmp.Or(e.allow(e.memory.Load()+int64(bytes)), e.Pool.Take(int64(bytes)))
}

func (e *Execution) allow(total int64) error {
	if limit := e.settings.MaxMemoryUsage; limit > 0 && total > limit {
		return errcode.MemoryLimitExceeded.Errorf("the statement needs at least %d bytes of memory, and max_memory_usage is %d", total, limit)
	}
	for peak := e.peakMemory.Load(); total > peak && !e.peakMemory.CompareAndSwap(peak, total); {
		peak = e.peakMemory.Load()
	}
	return nil
}
