package parallel

import (
	"runtime"
	"sync"
	"time"
)

// Cores returns the number of threads that can work at once.
var Cores = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

const (
	// spareThreads covers a merge, an index build and a few short requests.
	spareThreads = 4
	// spareTime is the least that they are kept for, since a change stops all goroutines for a moment.
	spareTime = 5 * time.Second
)

// crowd lets Go run a few more threads than there are cores while jobs overlap. When all of its threads are busy,
// Go notices a new request only every 10 ms and then queues it. With one to spare, the kernel runs it at once.
// A job that is alone goes without, as the collector would take its cores with them.
type crowd struct {
	setThreads func(int) int

	mu         sync.Mutex
	jobs       int
	overlapped bool // since the last look
	hasSpares  bool
}

var everyone = crowd{setThreads: runtime.GOMAXPROCS}

// Enter counts a statement or a piece of background work, until Leave.
func Enter() { everyone.enter() }

// Leave must follow each Enter.
func Leave() { everyone.leave() }

func (c *crowd) enter() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.jobs++; c.jobs == 1 {
		return
	}
	if c.overlapped = true; !c.hasSpares {
		c.hasSpares = true
		c.setThreads(Cores() + spareThreads)
		time.AfterFunc(spareTime, c.look)
	}
}

func (c *crowd) leave() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.jobs--
}

func (c *crowd) look() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hasSpares, c.overlapped = c.overlapped, c.jobs > 1; c.hasSpares {
		time.AfterFunc(spareTime, c.look)
	} else {
		c.setThreads(Cores())
	}
}
