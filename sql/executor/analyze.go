package executor

import (
	"sync/atomic"

	"searchd/engine/column"
	"searchd/internal/parallel"
	"searchd/sql/plan"
	"searchd/sql/profile"
)

// Analyze runs root, drops its rows, and returns what each step cost.
func (e *Execution) Analyze(root plan.Node) (*profile.Profile, error) {
	caller := *e
	caller.profile, caller.step = &profile.Profile{}, &profile.Step{}
	return caller.profile, caller.Run(root, func(column.Block) error { return nil })
}

// measuring returns the view in which n runs, so that its reads and its helpers count as its own.
func (e *Execution) measuring(n plan.Node) *Execution {
	own := *e
	own.step = e.profile.Of(n)
	own.ctx = parallel.Observe(e.ctx, own.step.Work)
	own.readRows.step, own.readBytes.step = &own.step.Read.Rows, &own.step.Read.Bytes
	return &own
}

// handOver moves the calling thread from one step's clock to another's, and returns how to move it back.
func handOver(from, to func(threads int)) (back func()) {
	from(-1)
	to(1)
	return func() {
		to(-1)
		from(1)
	}
}

// feedMeasured is feed with a meter at each place where a thread passes between n and the step after it.
func (e *Execution) feedMeasured(n plan.Node, next consumer) error {
	own := e.measuring(n)
	step, after := own.step, e.step
	defer handOver(after.Work, step.Work)()
	return own.start(n, func(s stream) error {
		defer handOver(step.Work, after.Work)()
		claim, run := s.claim, s.run
		s.claim = func(t *task, rows int) (bool, error) {
			defer handOver(after.Work, step.Work)()
			return claim(t, rows)
		}
		s.run = func(t *task, push pusher) error {
			defer handOver(after.Work, step.Work)()
			return run(t, func(b column.Block) error {
				step.Out.Add(b.Rows, b.FlatSize())
				after.In.Add(b.Rows, b.FlatSize())
				defer handOver(step.Work, after.Receive)()
				return push(b)
			})
		}
		return next(s)
	})
}

// tally is a count of the whole statement, and under Analyze of one step too.
type tally struct{ total, step *atomic.Int64 }

// Add returns the statement's new total.
func (t tally) Add(n int64) int64 {
	if t.step != nil {
		t.step.Add(n)
	}
	return t.total.Add(n)
}

// Load returns the statement's total.
func (t tally) Load() int64 { return t.total.Load() }
