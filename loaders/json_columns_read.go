package loaders

import (
	"errors"
	"io"
	"slices"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// columnsReader reads the formats that give one column after another, and so holds all rows at once.
type columnsReader struct {
	jsonObjects
	ReadOptions
	inferring bool
	columns   [][]column.Column // in pieces, for each destination
	omitted   [][]uint8
	taken     []int     // rows of each first piece that were given out
	given     [][]uint8 // the part of omitted that belongs to the last block
	rows      int       // not yet given out; -1 before the first column
	size      int
}

// readColumns returns the read function of a format whose columns stand in the given brackets, perhaps after "meta".
func readColumns(brackets string, described bool) func(*input, ReadOptions) (Reader, error) {
	return func(in *input, o ReadOptions) (Reader, error) {
		r := &columnsReader{jsonObjects: jsonObjects{in: newWindow(in), inArray: true}, ReadOptions: o, rows: -1}
		if err := r.readAll(brackets, described); err != nil {
			return nil, err
		}
		if len(r.Columns) == 0 {
			return nil, nothingToInfer()
		}
		return r, nil
	}
}

func (r *columnsReader) readAll(brackets string, described bool) (err error) {
	if _, err := r.peek(); errors.Is(err, io.EOF) {
		return nil
	}
	if described {
		if err = r.expect('{'); err == nil {
			_, err = r.members("data", r.takeMeta)
		}
		if err == nil && r.Columns == nil {
			r.Columns, err = r.declared()
		}
	}
	if err != nil {
		return err
	}
	r.inferring, r.columns, r.omitted = r.Columns == nil, make([][]column.Column, len(r.Columns)), make([][]uint8, len(r.Columns))
	err = r.expect(brackets[0])
	for position := 0; err == nil; position++ {
		if next, _ := r.peek(); next == brackets[1] {
			r.in.advance(1)
			break
		}
		name := unnamed(position)
		if brackets == "{}" {
			err = errors.Join(r.decode(&name), r.expect(':'))
		} else if position < len(r.Columns) {
			name = r.Columns[position].Name
		} else if !r.inferring {
			err = errcode.IncorrectData.Errorf("the input has more than the %d columns %s", len(r.Columns), columnNames(r.Columns))
		}
		if err == nil {
			err = r.readColumn(name)
		}
	}
	if err == nil && described {
		_, err = r.members("", func(string, []byte) error { return nil })
	} else if err == nil {
		err = r.end()
	}
	return err
}

// oneValue returns the step that reads an element of a column.
func oneValue(name string, read func(b []byte) (int, error)) step {
	return func(b []byte, final bool) (int, error) {
		n, err := read(b)
		if length := n; !final {
			if err != nil {
				length = text.JSONLength(b)
			}
			if length == 0 && b[0] != '}' || length == len(b) {
				return 0, errIncomplete
			}
		}
		return n, inColumn(name, err)
	}
}

// inRuns makes a step that reads one value go on through those after it that a shortcut takes.
func inRuns(r *rowReader, one step, shortcut text.Shortcut) step {
	const runBytes = 64 << 10
	return func(b []byte, final bool) (int, error) {
		n, err := one(b, final)
		for c := r.columns[0]; err == nil && n < min(len(b), runBytes) && b[n] == ',' && c.Len() > r.rows && r.rows+1 < blockRows; r.rows++ {
			start := text.SkipSpace(b, n+1)
			end := start + shortcut(c, b[start:])
			if end == start || end == len(b) { // the last value may be cut short
				c.Truncate(r.rows + 1)
				break
			}
			n = end
		}
		return n, err
	}
}

// destination returns the place of a column, or -1 if it is to be skipped.
func (r *columnsReader) destination(name string) (int, error) {
	switch i := slices.IndexFunc(r.Columns, func(f types.Field) bool { return f.Name == name }); {
	case i >= 0 && r.columns[i] != nil:
		return 0, errcode.DuplicateColumn.Errorf("the input has the column %q twice", name)
	case i >= 0 || !r.inferring && r.SkipUnknown:
		return i, nil
	case !r.inferring:
		return 0, unknownColumn(name, r.Columns)
	case len(r.Columns) == maxColumns:
		return 0, tooManyColumns()
	}
	var sampled guesses
	g, _ := sampled.column(name)
	fields, err := sampled.sample(r.in, r.seek, oneValue(name, func(b []byte) (int, error) { return g.wholeValue(b) }), r.Inference)
	r.Columns, r.columns, r.omitted = append(r.Columns, fields...), append(r.columns, nil), append(r.omitted, nil)
	return len(r.Columns) - 1, err
}

func (r *columnsReader) readColumn(name string) error {
	if err := r.expect('['); err != nil {
		return err
	}
	i, err := r.destination(name)
	if err != nil {
		return err
	}
	values := &rowReader{in: r.in, seek: r.seek, parse: oneValue(name, valueLength)}
	if i >= 0 {
		values.header = r.Columns[i : i+1]
		r.learnDayOrders(values.header, func(observe valueReader) step {
			return oneValue(name, func(b []byte) (int, error) { return observe(0, b) })
		})
		scan := r.scanners(values.header)[0]
		values.parse = oneValue(name, func(b []byte) (int, error) { return scan(values.columns[0], b) })
		if shortcut := text.NewShortcut(r.Columns[i].Type, text.JSON); shortcut != nil {
			values.parse = inRuns(values, values.parse, shortcut)
		}
		r.columns[i] = []column.Column{}
	}
	for {
		block, err := values.Next()
		switch r.size += block.Size(); {
		case errors.Is(err, io.EOF):
			r.in.advance(1)
			return r.checkRows(name, int(values.total))
		case err != nil:
			return err
		case r.size > maxBatchBytes:
			return errcode.LimitExceeded.Errorf("an input in JSON columns is limited to %d MiB: use a format of rows", maxBatchBytes>>20)
		case i >= 0:
			if r.columns[i] = append(r.columns[i], block.Columns[0]); values.omitted[0] != nil {
				r.omitted[i] = append(padFlags(r.omitted[i], int(values.total)), values.omitted[0]...)
			}
		}
	}
}

func (r *columnsReader) checkRows(name string, rows int) error {
	if r.rows >= 0 && rows != r.rows {
		return errcode.IncorrectData.Errorf("the column %s has %d values, and those before it %d", name, rows, r.rows)
	}
	r.rows = rows
	return nil
}

func (r *columnsReader) Header() []types.Field { return r.Columns }
func (r *columnsReader) Omitted() [][]uint8    { return r.given }
func (r *columnsReader) Close() error          { return nil }

// Next ends a block where a piece of any column ends, so that nothing is copied.
func (r *columnsReader) Next() (column.Block, error) {
	if r.rows <= 0 {
		return column.Block{}, io.EOF
	}
	if r.taken == nil {
		r.taken = make([]int, len(r.Columns))
	}
	rows := r.rows
	for i, pieces := range r.columns {
		if pieces != nil {
			rows = min(rows, pieces[0].Len()-r.taken[i])
		}
	}
	block := column.Block{Columns: make([]column.Column, len(r.Columns)), Rows: rows}
	r.given = make([][]uint8, len(r.Columns))
	for i, pieces := range r.columns {
		if pieces == nil {
			block.Columns[i], r.given[i] = column.Defaults(r.Columns[i].Type, rows), slices.Repeat([]uint8{1}, rows)
			continue
		}
		if block.Columns[i] = pieces[0]; rows < pieces[0].Len() {
			block.Columns[i] = pieces[0].Slice(r.taken[i], r.taken[i]+rows)
		}
		if r.taken[i] += rows; r.taken[i] == pieces[0].Len() {
			pieces[0], r.columns[i], r.taken[i] = nil, pieces[1:], 0
		}
		if r.omitted[i] != nil {
			flags := padFlags(r.omitted[i], r.rows)
			r.given[i], r.omitted[i] = flags[:rows:rows], flags[rows:]
		}
	}
	r.rows -= rows
	return block, nil
}
