package loaders

import (
	"errors"
	"io"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// values is some rows of one column as a binary file holds them. Even an array may be null there.
type values struct {
	data   column.Column
	typ    *types.Type // of data; never Nullable
	nulls  []uint8     // nil if there are none
	absent []uint8     // the rows that ask for the default; nil if there are none
}

// batch is some rows of the columns that are wanted from a file.
type batch struct {
	columns []values
	rows    int
}

func (b batch) size() (n int) {
	for _, c := range b.columns {
		n += c.data.Size()
	}
	return n
}

// batchReader converts the batches of a binary format to the destination's types.
type batchReader struct {
	header  []types.Field
	targets []int // the destination of each column of a batch
	// next returns io.EOF at the end. A *convert.RowError counts from the start of the batch.
	next func() (batch, error)
	stop func()

	omitted [][]uint8
	total   int64
}

func (r *batchReader) Header() []types.Field { return r.header }
func (r *batchReader) Omitted() [][]uint8    { return r.omitted }

func (r *batchReader) Close() error {
	if r.stop != nil {
		r.stop()
	}
	return nil
}

func (r *batchReader) Next() (column.Block, error) {
	b, err := r.next()
	if err != nil {
		return column.Block{}, r.locate(err)
	}
	block := column.Block{Columns: make([]column.Column, len(r.header)), Rows: b.rows}
	r.omitted = make([][]uint8, len(r.header))
	for position, i := range r.targets {
		v, field := b.columns[position], r.header[i]
		if block.Columns[i], err = v.as(field.Type); err != nil {
			return column.Block{}, r.locate(inColumn(field.Name, err))
		}
		if !field.Type.IsNullable() {
			r.omitted[i] = v.nulls
		}
		r.omitted[i] = column.EitherNull(r.omitted[i], v.absent)
	}
	for i, c := range block.Columns {
		if c == nil {
			block.Columns[i], r.omitted[i] = column.Defaults(r.header[i].Type, b.rows), slices.Repeat([]uint8{1}, b.rows)
		}
	}
	r.total += int64(b.rows)
	return block, nil
}

// locate numbers the row of an error from the start of the file. Without a row, it is the batch's first.
func (r *batchReader) locate(err error) error {
	var inRow *convert.RowError
	var located *RowError
	switch hasRow := errors.As(err, &inRow); {
	case errors.As(err, &located):
	case hasRow:
		located = &RowError{Err: err}
	default:
		return err
	}
	if located.Row = r.total + 1; inRow != nil {
		located.Row += int64(inRow.Row)
	}
	return located
}

// as converts the rows that are not null, and gives the others t's default.
func (v values) as(t *types.Type) (column.Column, error) {
	if v.typ.Kind == types.KindNothing {
		return column.Defaults(t, v.data.Len()), nil
	}
	cast, err := exactCast(v.typ, t)
	if err != nil {
		return nil, err
	}
	if v.nulls == nil {
		return cast(v.data)
	}
	present := column.RowsWith(v.nulls, 0)
	converted, err := cast(v.data.Take(present))
	var inRow *convert.RowError
	if errors.As(err, &inRow) {
		inRow.Row = int(present[inRow.Row])
	}
	if err != nil {
		return nil, err
	}
	return column.Spread(converted, t, present, len(v.nulls)), nil
}

// exactCast is convert.NewExact, but takes decimals to integers by way of their text, which refuses a fraction.
func exactCast(from, to *types.Type) (convert.Func, error) {
	through := spelledFractions(from, to)
	last, err := convert.NewExact(through, to)
	if err != nil || through.Equal(from) {
		return last, err
	}
	first, err := convert.NewExact(from, through)
	return func(c column.Column) (column.Column, error) {
		c, err := first(c)
		if err != nil {
			return nil, err
		}
		return last(c)
	}, err
}

// spelledFractions returns from with String in place of each Decimal that meets an integer of to.
func spelledFractions(from, to *types.Type) *types.Type {
	if !from.Contains(types.KindDecimal) {
		return from
	}
	switch to = to.NotNull(); {
	case from.IsDecimal() && (to.IsInteger() || to.IsWideInteger()):
		return types.String
	case from.Kind == types.KindNullable:
		return types.Nullable(spelledFractions(from.Elem, to))
	case from.Kind == types.KindArray && to.Elem != nil:
		return types.Array(spelledFractions(from.Elem, to.Elem))
	case from.Kind == types.KindTuple && to.Kind == types.KindTuple && len(from.Fields) == len(to.Fields):
		fields := slices.Clone(from.Fields)
		for i := range fields {
			fields[i].Type = spelledFractions(fields[i].Type, to.Fields[i].Type)
		}
		return types.Tuple(fields...)
	}
	return from
}

// pacer sizes batches by the rows seen so far, since a file does not say how large its rows are once decoded.
type pacer struct{ rows int }

func (p *pacer) next(left int64) int {
	const first = 64
	if p.rows == 0 {
		p.rows = first
	}
	return int(min(int64(p.rows), left))
}

func (p *pacer) saw(b batch) {
	const growth = 8
	p.rows = max(1, min(blockBytes/(b.size()/b.rows+1), growth*p.rows, blockRows))
}

// readAhead runs next on a goroutine of its own, one batch ahead, until it fails or stop is called.
func readAhead(next func() (batch, error)) (ahead func() (batch, error), stop func()) {
	type result struct {
		batch
		err error
	}
	wanted, results := make(chan struct{}, 1), make(chan result, 1)
	started, stopped := false, false
	ahead = func() (batch, error) {
		if stopped {
			return batch{}, io.ErrClosedPipe
		}
		if !started {
			started = true
			wanted <- struct{}{}
			go func() {
				defer close(results)
				for range wanted {
					b, err := next()
					results <- result{b, err}
				}
			}()
		}
		r := <-results
		if r.err == nil {
			wanted <- struct{}{}
		} else {
			stop()
		}
		return r.batch, r.err
	}
	stop = func() {
		if started && !stopped {
			close(wanted)
			for range results { //nolint:revive // waits until the source is no longer in use
			}
		}
		stopped = true
	}
	return ahead, stop
}

// decoding calls a library that parses outside bytes, and reports its errors and panics as a damaged file.
func decoding[T any](format string, f func() (T, error)) (result T, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
			if err != nil && err != io.EOF && errcode.Of(err) == errcode.Unknown { //nolint:errorlint // a wrapped EOF is a failure
				err = damaged(format, err)
			}
		case error:
			if err = cause; errcode.Of(err) == errcode.Unknown {
				err = damaged(format, cause)
			}
		default:
			err = damaged(format, cause)
		}
	}()
	return f()
}

// damaged does not wrap its cause, which may be an io.EOF that must not pass for the end of the rows.
func damaged(format string, cause any) error {
	return errcode.IncorrectData.Errorf("the input is not %s, or is damaged or cut short: %v", format, cause)
}
