package executor

import (
	"sync"

	"searchd/engine/column"
	"searchd/internal/parallel"
)

// queuedBlocks is how many blocks' worth of bytes a task may hold while it waits for its turn.
const queuedBlocks = 4

// inOrder returns s with a step that sees all blocks in order, one at a time. The step may return no
// rows, and may return rows beside an error, which ends the stream after them.
//
// A task gives up its turn before it pushes its last blocks, so later steps still run on all cores.
func (e *Execution) inOrder(s stream, step func(column.Block) (column.Block, error)) stream {
	g := &gate{step: step, maxQueued: queuedBlocks * e.blockBytes()}
	g.changed.L = &g.mutex
	run := s.run
	s.lends = false
	s.run = func(t *task, push pusher) error {
		p := &passage{gate: g, number: t.number, push: push}
		upstream := parallel.Guard(func() error { return run(t, p.arrive) })
		if p.failure == nil && (upstream != nil || len(p.queued) > 0) {
			p.failure = parallel.Guard(p.advance)
		}
		if p.failure == nil {
			p.failure = upstream
		}
		g.leave(p.number, p.failure != nil)
		if err := p.flush(); err != nil {
			return err
		}
		return p.failure
	}
	return s
}

// gate lets the tasks of a stream through in order.
type gate struct {
	step      func(column.Block) (column.Block, error)
	maxQueued int

	mutex   sync.Mutex
	changed sync.Cond
	turn    int64
	early   map[int64]bool // tasks that had nothing to pass, and left before their turn
	closed  bool
}

func (g *gate) isTurn(number int64) bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.turn == number
}

// await returns once it is the turn of number, or never will be.
func (g *gate) await(number int64) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for g.turn != number && !g.closed {
		g.changed.Wait()
	}
	if g.closed {
		return errOvertaken
	}
	return nil
}

// leave ends a task's turn, now or when it comes. A task that failed must have awaited it.
func (g *gate) leave(number int64, failed bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	switch {
	case failed:
		g.closed = true
	case number == g.turn:
		for g.turn++; g.early[g.turn]; g.turn++ {
			delete(g.early, g.turn)
		}
	case g.early == nil:
		g.early = map[int64]bool{number: true}
	default:
		g.early[number] = true
	}
	g.changed.Broadcast()
}

// passage is one task going through a gate.
type passage struct {
	*gate
	number int64
	push   pusher

	queued, passed []column.Block
	queuedBytes    int
	failure        error
}

func (p *passage) arrive(b column.Block) error {
	const overhead = 256
	p.queued, p.queuedBytes = append(p.queued, b), p.queuedBytes+b.FlatSize()+overhead
	if p.queuedBytes > p.maxQueued || p.isTurn(p.number) {
		p.failure = parallel.Guard(p.advance)
	}
	return p.failure
}

// advance waits for the task's turn, and puts the queued blocks through the step.
func (p *passage) advance() error {
	if err := p.await(p.number); err != nil {
		return err
	}
	if err := p.flush(); err != nil {
		return err
	}
	queued := p.queued
	p.queued, p.queuedBytes = nil, 0
	for _, b := range queued {
		b, err := p.step(b)
		if b.Rows > 0 {
			p.passed = append(p.passed, b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *passage) flush() error {
	passed := p.passed
	p.passed = nil
	for _, b := range passed {
		if err := p.push(b); err != nil {
			return err
		}
	}
	return nil
}
