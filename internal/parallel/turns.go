package parallel

import (
	"context"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// longWork is how much a job may do before it has to take turns.
	longWork = 10 * time.Millisecond
	// lookInterval is how often the first in line looks for a core that a waiting task has left idle.
	lookInterval = time.Millisecond
	// patience bounds its wait on a machine that short work keeps full.
	patience = 100 * time.Millisecond
)

// line is where long jobs wait. There is one, as there is one set of cores.
var line = struct {
	front chan struct{} // held by the first in line; a channel serves the others in order
	ended chan struct{}
	turns atomic.Int64
}{front: make(chan struct{}, 1), ended: make(chan struct{}, 1)}

// Pacer keeps long jobs from crowding out short ones. Go shares the cores equally among goroutines, so a search
// would wait behind every worker of every scan. Instead, long jobs run one task for each core between them.
//
// Each job has a Pacer, which is safe for concurrent use.
type Pacer struct {
	spent atomic.Int64 // nanoseconds
	turns atomic.Int64
}

// Turn is leave to run one task.
type Turn struct {
	pacer  *Pacer
	began  time.Time
	inLine bool
}

// Begin waits, if the job is long, until it may run a task or ctx ends. The task may block, and may begin others.
func (p *Pacer) Begin(ctx context.Context) Turn {
	long := p.spent.Load() > int64(longWork)
	if long {
		p.wait(ctx)
	}
	return Turn{p, time.Now(), long}
}

// End must follow each Begin.
func (t Turn) End() {
	t.pacer.spent.Add(int64(time.Since(t.began)))
	if t.inLine {
		line.turns.Add(-1)
		t.pacer.turns.Add(-1)
		select {
		case line.ended <- struct{}{}:
		default:
		}
	}
}

func (p *Pacer) wait(ctx context.Context) {
	select {
	case line.front <- struct{}{}:
		for since := time.Now(); !p.hasRoom() && time.Since(since) < patience && ctx.Err() == nil; {
			select {
			case <-line.ended:
			case <-time.After(lookInterval):
			}
		}
		defer func() { <-line.front }()
	case <-ctx.Done():
	}
	p.turns.Add(1)
	line.turns.Add(1)
}

// hasRoom reports whether a core is free. A job that is alone may have as many threads as it likes.
func (p *Pacer) hasRoom() bool {
	if turns := line.turns.Load(); turns < int64(Cores()) || turns <= p.turns.Load() {
		return true
	}
	busy := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(busy)
	return busy[0].Value.Uint64()+busy[1].Value.Uint64() <= uint64(Cores()) // the caller is one
}
