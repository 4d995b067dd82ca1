package parallel

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestSpareThreadsLastWhileJobsOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var spare atomic.Int64
		c := crowd{setThreads: func(n int) int { return int(spare.Swap(int64(n - Cores()))) }}
		for i, step := range []struct {
			do    func()
			spare int64
		}{{c.enter, 0}, {c.enter, spareThreads}, {c.leave, 0}, {c.enter, spareThreads}, {c.leave, 0}} {
			step.do()
			if time.Sleep(time.Minute); spare.Load() != step.spare {
				t.Errorf("after step %d there are %d spare threads", i, spare.Load())
			}
		}
	})
}
