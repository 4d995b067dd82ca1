package udf

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"searchd/internal/parallel"
)

// worker is a process that answers block after block, a line for each row.
type worker struct {
	*process
	stdin io.Writer
	lines chan []byte // closed when the process has ended
	ended error       // why, once lines is closed
	kill  context.CancelFunc
}

func (r *Runner) startWorker() (*worker, error) {
	ctx, kill := context.WithCancel(r.lifetime)
	w := &worker{process: newProcess(ctx, r.program.Command, r.program.Env, r.folder), lines: make(chan []byte, 256), kill: kill}
	stdin, inErr := w.StdinPipe()
	stdout, outErr := w.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = w.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	w.stdin = stdin
	context.AfterFunc(ctx, func() { _ = stdout.Close() }) // a child that left the group may hold the other end
	r.workers.Go(func() {
		defer close(w.lines)
		failure := parallel.Guard(func() error { return w.readLines(ctx, stdout) })
		if failure != nil {
			kill()
		}
		w.ended = cmp.Or(w.Wait(), failure, errors.New("the program ended before it had answered"))
		kill()
	})
	return w, nil
}

func (w *worker) readLines(ctx context.Context, stdout io.Reader) error {
	scanner := bufio.NewScanner(stdout)
	for scanner.Buffer(nil, maxOutputBytes); ctx.Err() == nil && scanner.Scan(); {
		select {
		case w.lines <- slices.Concat(scanner.Bytes(), []byte{'\n'}):
		case <-ctx.Done():
		}
	}
	return scanner.Err()
}

// inStep reports whether the worker is alive, and has printed nothing that it was not asked for.
func (w *worker) inStep() bool {
	select {
	case <-w.lines:
		return false
	default:
		return true
	}
}

func (w *worker) exchange(ctx context.Context, input []byte, rows int) ([]byte, error) {
	go func() { _, _ = w.stdin.Write(input) }() // a failure shows as the end of lines
	var out capped
	for range rows {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case line, open := <-w.lines:
			if !open {
				return nil, w.explain(w.ended)
			}
			if _, err := out.Write(line); err != nil {
				return nil, err
			}
		}
	}
	if len(w.lines) > 0 {
		return nil, errSurplus
	}
	return out.data, nil
}

// borrow takes a place in the pool, which the caller gives back, and returns its worker if that is fit for use.
func (r *Runner) borrow(ctx context.Context) (*worker, error) {
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case w := <-r.pool:
		if w != nil && !w.inStep() {
			w.kill()
			w = nil
		}
		return w, nil
	}
}
