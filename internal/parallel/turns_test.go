package parallel

import (
	"context"
	"sync"
	"testing"
)

func longJob() *Pacer {
	p := new(Pacer)
	p.spent.Store(2 * int64(longWork))
	return p
}

// Every task waits for all the others, as one may for a slow client or for a task within it.
func TestBlockedTasksDoNotHoldUpTheLine(t *testing.T) {
	jobs := 4 * Cores()
	var begun, ended sync.WaitGroup
	begun.Add(jobs)
	for range jobs {
		ended.Go(func() {
			defer longJob().Begin(t.Context()).End()
			begun.Done()
			begun.Wait()
		})
	}
	if ended.Wait(); line.turns.Load() != 0 {
		t.Errorf("%d turns were never ended", line.turns.Load())
	}
}

func TestShortAndCancelledJobsPassTheLine(t *testing.T) {
	line.gates[0] <- struct{}{}
	defer func() { <-line.gates[0] }()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	short, long := new(Pacer).Begin(t.Context()), longJob().Begin(cancelled)
	if short.inLine || !long.inLine {
		t.Errorf("in line: the short job %v, the long one %v", short.inLine, long.inLine)
	}
	short.End()
	long.End()
}

func TestAJobThatIsBarelyLongPassesTheLongerOnes(t *testing.T) {
	longer := new(Pacer)
	longer.spent.Store(2 * gateFactor * int64(longWork))
	line.gates[1] <- struct{}{} // as a task of another such job would
	passed := make(chan struct{})
	go func() {
		defer close(passed)
		longer.Begin(t.Context()).End()
	}()
	longJob().Begin(t.Context()).End()
	select {
	case <-passed:
		t.Error("the longer job did not wait for its gate")
	default:
	}
	<-line.gates[1]
	<-passed
}
