package parallel

import (
	"runtime"
	"sync"
)

// Cores returns the number of threads that can work at once.
var Cores = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// spareThreads covers a merge, an index build and a few short requests.
const spareThreads = 4

// AddSpareThreads lets Go run a few more threads than there are cores. While all of its threads are busy, Go
// notices a new request only every 10 ms and then queues it. With one to spare, the kernel runs it at once.
func AddSpareThreads() { runtime.GOMAXPROCS(Cores() + spareThreads) }
