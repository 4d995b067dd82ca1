package loaders

import (
	"context"

	"searchd/engine/column"
	"searchd/internal/parallel"
)

// spanBytes is how much of a block one core encodes at a time.
const spanBytes = 192 << 10

// spans sends all rows of a block through write, on several cores if there are many. write must keep no state.
func (o *output) spans(block column.Block, write spanWriter) {
	if block.Rows == 0 {
		return
	}
	step := max(1, block.Rows*spanBytes/max(block.FlatSize(), 16*block.Rows))
	count := (block.Rows + step - 1) / step
	if count == 1 {
		o.buf = write(o.buf, 0, block.Rows)
		o.flush(flushBytes)
		return
	}
	o.flush(1)
	sent := make([]chan struct{}, count)
	for i := range sent {
		sent[i] = make(chan struct{})
	}
	err := parallel.For(context.Background(), cores(o.threads), count, func(_, i int) error {
		defer close(sent[i])
		awaitTurn := func() {
			if i > 0 {
				<-sent[i-1]
			}
		}
		defer awaitTurn() // also after a panic, or the next would overtake
		pooled := outputBuffers.Get().(*[]byte)
		defer recycle(pooled)
		*pooled = write((*pooled)[:0], i*step, min((i+1)*step, block.Rows))
		awaitTurn()
		o.send(*pooled)
		return o.err
	})
	if o.err == nil {
		o.err = err
	}
}

func (o *output) send(b []byte) {
	if o.err == nil {
		_, o.err = o.dst.Write(b)
	}
}

func recycle(buffer *[]byte) {
	if *buffer = (*buffer)[:0]; cap(*buffer) <= 2*blockBytes {
		outputBuffers.Put(buffer)
	}
}

// cores turns a limit on threads, where zero is none, into a number of workers.
func cores(threads int) int {
	if threads == 0 {
		return parallel.Cores()
	}
	return threads
}
