package loaders

import (
	"errors"
	"io"
	"slices"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

// Tolerance is how many bad rows are skipped: up to Rows, or up to a Share of the rows read so far.
type Tolerance struct {
	Rows  int64
	Share float64
}

// rowReader gathers the rows of a text format into blocks.
type rowReader struct {
	in     *window
	header []types.Field
	seek   func() error // moves to the next row, or returns io.EOF
	parse  step         // appends the values of one row
	finish func() error // if set, reads what follows the rows

	tolerance Tolerance
	extent    func(b []byte) int // the length of a row that parse has refused
	skipped   int64

	columns   []column.Flat
	omitted   [][]uint8
	rows      int   // in the block
	total     int64 // in earlier blocks
	parsed    int   // bytes of text in the block
	nextCheck int   // the number of rows at which the block is measured again

	threads int
	lookout
}

func (r *rowReader) Header() []types.Field { return r.header }
func (r *rowReader) Omitted() [][]uint8    { return r.omitted }
func (r *rowReader) Close() error          { return nil }

func (r *rowReader) Next() (column.Block, error) {
	r.total, r.rows = r.total+int64(r.rows), 0
	if len(r.ready) == 0 {
		if err := r.parseAhead(); err != nil {
			return column.Block{}, err
		}
	}
	if len(r.ready) > 0 {
		p := r.ready[0]
		r.ready, r.rows, r.omitted = r.ready[1:], p.block.Rows, p.omitted
		return p.block, nil
	}
	block := r.startBlock()
	for attempt := r.attempt; r.rows < blockRows && !r.isFull(block, 1); {
		skipped, err := r.skipped, r.seek()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = r.in.run(attempt)
		}
		if err != nil {
			return column.Block{}, r.in.locate(err, r.rowNumber())
		}
		if r.skipped == skipped {
			r.endRow()
		}
	}
	if r.rows == 0 {
		return column.Block{}, r.end()
	}
	return r.endBlock(block), nil
}

func (r *rowReader) startBlock() column.Block {
	r.columns, r.omitted = newColumns(r.header, r.columns), make([][]uint8, len(r.header))
	r.rows, r.parsed, r.nextCheck = 0, 0, 0
	block := column.Block{Columns: make([]column.Column, len(r.header))}
	for i, c := range r.columns {
		block.Columns[i] = c
	}
	return block
}

// isFull reports whether a block has grown to some multiple of blockBytes. Measuring it after every row would cost too much.
func (r *rowReader) isFull(block column.Block, multiple int) bool {
	if r.rows < r.nextCheck {
		return r.parsed >= multiple*blockBytes
	}
	r.nextCheck = r.rows + min(r.rows/8, 256) + 1
	return block.Size() >= multiple*blockBytes
}

func (r *rowReader) endBlock(block column.Block) column.Block {
	for i, flags := range r.omitted {
		if flags != nil {
			r.omitted[i] = padFlags(flags, r.rows)
		}
	}
	block.Rows = r.rows
	return block
}

// newColumns returns an empty column for each field, with room for what the one before it held, if there was one.
func newColumns(header []types.Field, before []column.Flat) []column.Flat {
	columns := make([]column.Flat, len(header))
	for i, field := range header {
		if columns[i] = column.New(field.Type); before != nil {
			makeRoom(columns[i], before[i])
		}
	}
	return columns
}

func makeRoom(c, like column.Flat) {
	room := func(n int) int { return n + n/8 }
	switch c := c.(type) {
	case column.Numbers:
		c.Extend(room(like.Len()))
		c.Truncate(0)
	case *column.Strings:
		c.Offsets, c.Data = slices.Grow(c.Offsets, room(like.Len())), make([]byte, 0, room(len(like.(*column.Strings).Data)))
	case *column.Array:
		c.Offsets = slices.Grow(c.Offsets, room(like.Len()))
		makeRoom(c.Elems, like.(*column.Array).Elems)
	case *column.Nullable:
		makeRoom(c.Values, like.(*column.Nullable).Values)
	}
}

func (r *rowReader) rowNumber() int64 { return r.total + r.skipped + int64(r.rows) + 1 }

func (r *rowReader) end() error {
	if r.finish != nil {
		if err := r.finish(); err != nil {
			return err
		}
	}
	return io.EOF
}

// attempt parses a row, and takes its values back if it fails, since it may be tried again with more text.
func (r *rowReader) attempt(b []byte, final bool) (int, error) {
	n, err := r.parse(b, final)
	if r.parsed += n; err != nil {
		for _, c := range r.columns {
			c.Truncate(r.rows)
		}
		bad := r.skipped + 1
		if !errors.Is(err, errIncomplete) && (bad <= r.tolerance.Rows || float64(bad) <= r.tolerance.Share*float64(r.rowNumber())) {
			r.skipped = bad
			return r.extent(b), nil
		}
	}
	return n, err
}

// endRow gives a default to each column that got no value.
func (r *rowReader) endRow() {
	for i, c := range r.columns {
		if c.Len() == r.rows {
			column.AppendDefaults(c, r.header[i].Type, 1)
			r.omitted[i] = append(padFlags(r.omitted[i], r.rows), 1)
		}
	}
	r.rows++
}

func padFlags(flags []uint8, rows int) []uint8 {
	return append(flags, make([]uint8, rows-len(flags))...)
}

// scanners returns a scanner for each column, which passes over a null that the column cannot hold.
func scanners(header []types.Field, s text.Style) []text.Scanner {
	all := make([]text.Scanner, len(header))
	for i, field := range header {
		shortcut, scan, nullable := text.NewShortcut(field.Type, s), text.NewScanner(field.Type, s), field.Type.IsNullable()
		all[i] = func(dst column.Flat, b []byte) (int, error) {
			if shortcut != nil {
				if n := shortcut(dst, b); n > 0 {
					return n, nil
				}
			}
			if n := text.NullLength(b); n > 0 && !nullable {
				return n, nil
			}
			return scan(dst, b)
		}
	}
	return all
}

// inColumn names the column that err, if there is one, arose in.
func inColumn(name string, err error) error {
	if err == nil {
		return nil
	}
	return &RowError{Column: name, Err: err}
}
