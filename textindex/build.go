package textindex

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/internal/parallel"
	"searchd/textindex/tokenize"
)

const (
	// DefaultRunBytes is how much a build holds before it spills.
	DefaultRunBytes = 48 << 20
	batchRows       = 8192
)

// Options say what an index keeps, and what its build may use.
type Options struct {
	// Positions makes phrases searchable.
	Positions bool
	// Workers is the most goroutines to use; 0 means one.
	Workers int
	// RunBytes is about the memory that a worker fills before it writes a run: an index of the rows
	// it has seen, to be merged at the end. 0 means 48 MiB. A run holds at least one whole row. The
	// merge needs about 6 bytes for each row of the part, and half a byte for each distinct token.
	RunBytes int
	// Spill stores a run, and may be called concurrently. The caller frees the runs once Build has
	// returned. If Spill is nil they stay in memory, where together they are about the size of the index.
	Spill func(write func(io.Writer) error) (blob.Reader, error)
}

// ReadRows gives add the tokens of each of the rows from..to-1, in order. add does not keep the Row.
type ReadRows func(from, to int, add func(*tokenize.Row) error) error

// Build writes the index of a part. read is called concurrently, for batches of rows.
func Build(ctx context.Context, w io.Writer, rows int, o Options, read ReadRows) error {
	if err := checkRows(rows); err != nil {
		return err
	}
	o.RunBytes = cmp.Or(o.RunBytes, DefaultRunBytes)
	if o.Spill == nil {
		o.Spill = spillToMemory
	}
	batches := blocksOf(rows, batchRows)
	workers := max(min(o.Workers, batches), 1)
	runs := make([][]input, workers)
	err := parallel.For(ctx, workers, workers, func(_, task int) error {
		from, to := batches*task/workers*batchRows, min(batches*(task+1)/workers*batchRows, rows)
		b := builder{Options: o, run: newRun(o.Positions), next: from}
		if err := b.fill(ctx, to, read); err != nil {
			return err
		}
		if workers == 1 && len(b.spilled) == 0 {
			return b.run.write(w)
		}
		err := b.spill()
		runs[task] = b.spilled
		return err
	})
	if err != nil || len(runs[0]) == 0 {
		return err
	}
	return merge(ctx, w, rows, slices.Concat(runs...))
}

func checkRows(rows int) error {
	if rows > MaxRows {
		return errcode.TooManyRows.Errorf("text index: a part of %d rows is past the limit of %d", rows, MaxRows)
	}
	return nil
}

func spillToMemory(write func(io.Writer) error) (blob.Reader, error) {
	var buffer bytes.Buffer
	err := write(&buffer)
	return blob.Bytes(buffer.Bytes()), err
}

// builder turns one stretch of a part into runs.
type builder struct {
	Options
	run     *run
	next    int // row
	spilled []input
}

func (b *builder) fill(ctx context.Context, end int, read ReadRows) error {
	for b.next < end {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		from, to := b.next, min(b.next+batchRows, end)
		if err := read(from, to, b.add); err != nil {
			return err
		}
		if b.next != to {
			return errcode.LogicalError.Errorf("text index: asked for %d rows and was given %d", to-from, b.next-from)
		}
	}
	return nil
}

func (b *builder) add(row *tokenize.Row) error {
	if b.run.size() > b.RunBytes && len(b.run.lengths) > 0 {
		if err := b.spill(); err != nil {
			return err
		}
	}
	b.next++
	return b.run.add(row)
}

func (b *builder) spill() error {
	data, err := b.Spill(b.run.write)
	if err != nil {
		return err
	}
	rows := len(b.run.lengths)
	index, err := Open(data, rows)
	b.spilled = append(b.spilled, input{Source{Index: index}, uint32(b.next - rows)})
	b.run.reset()
	return err
}
