// Package profile records what each step of a plan costs, for EXPLAIN ANALYZE.
package profile

import (
	"sync"
	"sync/atomic"
	"time"

	"searchd/sql/plan"
)

// Profile holds the steps that have run. It is safe for concurrent use, and so are they.
type Profile struct {
	steps sync.Map
}

// Of returns the record of a node.
func (p *Profile) Of(n plan.Node) *Step {
	step, _ := p.steps.LoadOrStore(n, &Step{})
	return step.(*Step)
}

// Step is the cost of one node, without that of its inputs.
type Step struct {
	Read, In, Out Flow // from storage, from its inputs, and to the next step
	// Clock runs while the step works: as Receiving while it takes a block of an input, and otherwise as Rest.
	Clock, Receiving, Rest Clock
}

// Flow counts data.
type Flow struct {
	Rows, Bytes atomic.Int64
}

// Add counts more.
func (f *Flow) Add(rows, bytes int) {
	f.Rows.Add(int64(rows))
	f.Bytes.Add(int64(bytes))
}

// Work notes that some threads have begun to work on s, or if negative, have ceased to.
func (s *Step) Work(threads int) {
	s.Clock.add(threads)
	s.Rest.add(threads)
}

// Receive is Work for threads that bring s a block.
func (s *Step) Receive(threads int) {
	s.Clock.add(threads)
	s.Receiving.add(threads)
}

// Clock measures the time in which some thread is at work. Its fields may be read once none is.
type Clock struct {
	Elapsed time.Duration
	Busy    time.Duration // summed over threads
	Most    int           // threads at once

	mutex   sync.Mutex
	threads int
	since   time.Time
}

func (c *Clock) add(threads int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := time.Now()
	if passed := now.Sub(c.since); c.threads > 0 {
		c.Elapsed, c.Busy = c.Elapsed+passed, c.Busy+time.Duration(c.threads)*passed
	}
	c.threads, c.since = c.threads+threads, now
	c.Most = max(c.Most, c.threads)
}
