package sql

import (
	"sync/atomic"
	"time"

	"searchd/sql/executor"
)

// Progress lets other goroutines follow a statement while it runs. The zero value is ready for one Request.
type Progress struct{ running atomic.Pointer[running] }

type running struct {
	execution *executor.Execution
	started   time.Time
}

func (p *Progress) follow(execution *executor.Execution, started time.Time) {
	if p != nil {
		p.running.Store(&running{execution, started})
	}
}

// Summary returns what has been read so far, and the time and memory that it took.
func (p *Progress) Summary() Summary {
	r := p.running.Load()
	if r == nil {
		return Summary{}
	}
	return Summary{Stats: r.execution.Stats(), Elapsed: time.Since(r.started)}
}
