package udf

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sql/blocks"
)

// Runner computes a function by its program. It is safe for concurrent use.
type Runner struct {
	Arguments     []types.Field
	Returns       *types.Type
	Deterministic bool

	program  Program
	folder   string
	pool     chan *worker // nil stands for one that is not started
	workers  sync.WaitGroup
	lifetime context.Context
	stop     context.CancelFunc
}

// NewRunner starts nothing. The program has passed Check, and will run in folder.
func NewRunner(p Program, folder string, arguments []types.Field, returns *types.Type) *Runner {
	p.Format, p.Timeout = cmp.Or(p.Format, defaultFormat), cmp.Or(p.Timeout, defaultTimeout)
	r := &Runner{Arguments: arguments, Returns: returns, Deterministic: p.Deterministic, program: p, folder: folder, pool: make(chan *worker, p.PoolSize)}
	r.lifetime, r.stop = context.WithCancel(context.Background())
	for range p.PoolSize {
		r.pool <- nil
	}
	return r
}

// Close ends the processes of the pool, and so fails the calls that they serve.
func (r *Runner) Close() {
	r.stop()
	for range cap(r.pool) {
		<-r.pool
	}
	r.workers.Wait()
	for range cap(r.pool) {
		r.pool <- nil
	}
}

// Call returns the function's value for each row of arguments.
func (r *Runner) Call(ctx context.Context, arguments column.Block) (result column.Column, err error) {
	var input bytes.Buffer
	if r.program.ChunkHeader {
		fmt.Fprintln(&input, arguments.Rows)
	}
	writer, err := loaders.NewWriter(r.program.Format, &input, r.Arguments, loaders.WriteOptions{})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(writer.Write(arguments), writer.Close(loaders.Statistics{})); err != nil {
		return nil, err
	}
	var w *worker
	if r.program.PoolSize > 0 {
		if w, err = r.borrow(ctx); err != nil {
			return nil, err
		}
		defer func() {
			if err != nil && w != nil {
				w.kill()
				w = nil
			}
			r.pool <- w
		}()
		if w == nil {
			if w, err = r.startWorker(); err != nil {
				return nil, errcode.ProgramFailed.Errorf("%w", err)
			}
		}
	}
	output, err := r.exchange(ctx, w, input.Bytes(), arguments.Rows)
	if err != nil {
		return nil, err
	}
	format := r.program.Format
	if slices.Contains([]string{defaultFormat, "TSV", "CSV"}, format) { // or a first answer might pass for a header
		format, output = format+"WithNames", append([]byte("result\n"), output...)
	}
	answer, err := blocks.Read(format, output, loaders.ReadOptions{Columns: []types.Field{{Name: "result", Type: r.Returns}}})
	switch {
	case err != nil:
		return nil, errcode.Of(err).Errorf("the program's answer: %w", err)
	case answer.Rows != arguments.Rows:
		return nil, errcode.ProgramFailed.Errorf("the program printed %d rows for %d", answer.Rows, arguments.Rows)
	}
	return answer.Columns[0], nil
}

// exchange asks a worker, or a new process if there is none.
func (r *Runner) exchange(ctx context.Context, w *worker, input []byte, rows int) (output []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.program.Timeout, errcode.TimeoutExceeded.Errorf("the program gave no answer within %v", r.program.Timeout))
	defer cancel()
	if w != nil {
		output, err = w.exchange(ctx, input, rows)
	} else {
		output, err = newProcess(ctx, r.program.Command, r.program.Env, r.folder).output(input)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), errcode.ProgramFailed.Errorf("%w", err))
	}
	return output, nil
}
