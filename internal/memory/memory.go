// Package memory keeps the count of what all the work of a server holds, against one limit.
package memory

import (
	"errors"
	"sync/atomic"

	"searchd/internal/errcode"
)

// ErrFull is the cause of a failure that may pass once other work has ended.
var ErrFull = errors.New("out of memory")

// Pool is safe for concurrent use. A nil Pool has no limit.
type Pool struct {
	limit int64
	held  atomic.Int64
}

// NewPool returns a pool of that many bytes.
func NewPool(limit int64) *Pool { return &Pool{limit: limit} }

// Limit returns the pool's size, or 0 if it has none.
func (p *Pool) Limit() int64 {
	if p == nil {
		return 0
	}
	return p.limit
}

// Held returns the bytes that are taken.
func (p *Pool) Held() int64 {
	if p == nil {
		return 0
	}
	return p.held.Load()
}

// Take adds bytes to what is held, and fails if that is then too much. Either way they must be given back.
func (p *Pool) Take(bytes int64) error {
	if p == nil {
		return nil
	}
	if held := p.held.Add(bytes); held > p.limit && bytes > 0 {
		return errcode.MemoryLimitExceeded.Errorf("%w: the server would hold %d bytes of memory, and its limit is %d", ErrFull, held, p.limit)
	}
	return nil
}

// Give undoes Take.
func (p *Pool) Give(bytes int64) {
	if p != nil {
		p.held.Add(-bytes)
	}
}
