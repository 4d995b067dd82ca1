package parallel

import (
	"context"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// longWork is how much a job may do before it has to take turns.
	longWork = 10 * time.Millisecond
	// gateFactor is how much more it may do for each further gate that it has to pass.
	gateFactor = 4
	// lookInterval is how often the first in line looks for a core that a waiting task has left idle.
	lookInterval = time.Millisecond
	// patience bounds its wait on a machine that short work keeps full.
	patience = 100 * time.Millisecond
)

// line is where long jobs wait. There is one, as there is one set of cores.
//
// A gate lets one task through at a time, in order, and longer jobs start further back. A search that a busy
// machine has held up counts as long, and so it waits for one task of the scans, not for one of each.
var line = struct {
	gates [3]chan struct{} // the first in line holds gates[0]
	ended chan struct{}
	turns atomic.Int64
}{gates: [3]chan struct{}{make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{}, 1)}, ended: make(chan struct{}, 1)}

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
	gates := p.gates()
	if len(gates) > 0 {
		p.wait(ctx, gates)
	}
	return Turn{p, time.Now(), len(gates) > 0}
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

// gates returns those that the job has to pass.
func (p *Pacer) gates() []chan struct{} {
	count := 0
	for limit := longWork; count < len(line.gates) && p.spent.Load() > int64(limit); limit *= gateFactor {
		count++
	}
	return line.gates[:count]
}

func (p *Pacer) wait(ctx context.Context, gates []chan struct{}) {
	for _, gate := range slices.Backward(gates) {
		select {
		case gate <- struct{}{}:
			defer func() { <-gate }()
		case <-ctx.Done():
		}
	}
	for since := time.Now(); ctx.Err() == nil && !p.hasRoom() && time.Since(since) < patience; {
		select {
		case <-line.ended:
		case <-time.After(lookInterval):
		}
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
