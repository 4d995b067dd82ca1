package executor

import (
	"math/bits"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/internal/lanes"
	"searchd/sql/plan"
)

// scanner reads a table in ranges of rows, filter first.
type scanner struct {
	*plan.Scan
	e      *Execution
	filter []*condition

	// Where claiming has got to.
	part   int
	ranges []engine.RowRange
	most   int // rows of the part in one task
}

func (e *Execution) newScanner(n *plan.Scan) (s *scanner, err error) {
	s = &scanner{Scan: n, e: e, part: -1}
	e.progress.expectTable(n.Table)
	s.filter, err = e.newConditions(n)
	return s, err
}

func (e *Execution) scan(n *plan.Scan, next consumer) error {
	s, err := e.newScanner(n)
	if err != nil {
		return err
	}
	return next(stream{claim: s.claim, run: s.read, lends: true})
}

// matchingRows returns, for each part, its live rows that pass the scan's filter. Nil means every
// row. It counts the bytes and rows that the filter reads, and charges the sets to the statement.
func (e *Execution) matchingRows(n *plan.Scan) ([]bitmap.Bitmap, error) {
	sets, memory := make([]bitmap.Bitmap, len(n.Table.Parts)), e.newAccount()
	for i, p := range n.Table.Parts {
		switch {
		case n.Filter != nil:
			sets[i] = bitmap.New(p.Rows())
		case p.Deleted != nil:
			sets[i] = bitmap.Full(p.Rows())
			sets[i].Subtract(p.Deleted)
		}
		if err := memory.charge(8 * len(sets[i])); err != nil {
			return nil, err
		}
	}
	if n.Filter == nil {
		return sets, nil
	}
	s, err := e.newScanner(n)
	if err != nil {
		return nil, err
	}
	err = e.drive(stream{claim: s.claim, run: func(t *task, _ pusher) error {
		r := s.newReading(t)
		defer r.scratch.Release()
		err := r.test()
		addShifted(sets[t.part], r.passing, t.from)
		return err
	}}, nil)
	if err != nil {
		return nil, err
	}
	for i, set := range sets {
		if set.Count() == n.Table.Parts[i].Rows() {
			sets[i] = nil
		}
	}
	return sets, nil
}

func (s *scanner) claim(t *task, rows int) (bool, error) {
	for len(s.ranges) == 0 || s.ranges[0].From >= s.ranges[0].To {
		if len(s.ranges) > 0 {
			s.ranges = s.ranges[1:]
			continue
		}
		if s.part++; s.part >= len(s.Table.Parts) {
			return false, nil
		}
		s.ranges, s.most = s.Table.Prune(s.part, s.Pruning), s.e.rowsToRead(s.Table.Parts[s.part], s.FilterColumns)
		s.e.progress.narrow(s.Table.Parts[s.part], s.ranges)
	}
	next := &s.ranges[0]
	t.part, t.from, t.to = s.part, next.From, min(next.To, alignedEnd(next.From, min(rows, s.most)))
	next.From = t.to
	return true, nil
}

// alignedEnd returns the end of at most so many rows, on a round number, where frames and windows of stored values end too.
func alignedEnd(from, rows int) int {
	if rows < firstTaskRows {
		return from + rows
	}
	return (from + rows) &^ (1<<(bits.Len(uint(rows))-1) - 1)
}

// rowsToRead returns how many rows of some stored columns make a block.
func (e *Execution) rowsToRead(p engine.PartView, columns []plan.StoredColumn) int {
	bytes := 0
	for _, c := range columns {
		// A QBit is whole in memory, however few of its planes are read.
		whole := c.Type.Width()
		if c.Type.Elem != nil {
			whole += c.Type.Length * c.Type.Elem.Width()
		}
		bytes += max(p.StoredBytes(c.Source, p.Rows()), whole*p.Rows())
	}
	return e.rowsThatFit(p.Rows(), bytes)
}

// reading is the work of one task.
type reading struct {
	*scanner
	t       *task
	part    engine.PartView
	scratch *column.Arena
	out     *column.Arena   // for what is pushed: scratch if the stream lends, else nil
	passing bitmap.Bitmap   // counted from the start of the task
	tested  []column.Column // those of the filter's columns that have been read for all rows
}

func (s *scanner) newReading(t *task) *reading {
	r := &reading{scanner: s, t: t, part: s.Table.Parts[t.part], scratch: column.NewArena()}
	if t.drive.lends {
		r.out = r.scratch
	}
	return r
}

func (s *scanner) read(t *task, push pusher) error {
	r := s.newReading(t)
	defer r.scratch.Release()
	if err := r.test(); err != nil {
		return err
	}
	count, most := r.passing.Count(), s.e.rowsToRead(r.part, s.Columns)
	var rows []uint32
	if count < t.to-t.from {
		rows = column.RowsOf(r.scratch, r.passing)
	}
	for at := 0; at < count; at += most {
		wanted := rowSet{from: t.from + at, to: t.from + min(at+most, count)}
		if rows != nil && count <= most {
			wanted = rowSet{t.from, t.to, rows, r.passing}
		} else if rows != nil {
			wanted = newRowSet(rows[at:min(at+most, count)], t.from)
		}
		b, err := r.output(wanted)
		if err != nil {
			return err
		}
		if err := t.yieldBounded(b, push); err != nil {
			return err
		}
	}
	return nil
}

func sameSource(a plan.StoredColumn) func(plan.StoredColumn) bool {
	return func(b plan.StoredColumn) bool { return a.ID == b.ID && a.Source.Portion == b.Source.Portion }
}

// output reads the scan's columns, but for those that the filter has read.
func (r *reading) output(rows rowSet) (b column.Block, err error) {
	s, t := r.scanner, r.t
	b = column.Block{Columns: make([]column.Column, len(s.Columns), len(s.Columns)+1), Rows: rows.count()}
	for i, c := range s.Columns {
		if known := slices.IndexFunc(s.FilterColumns, sameSource(c)); known >= 0 && r.tested[known] != nil {
			whole := r.tested[known]
			if rows.to-rows.from < whole.Len() {
				whole = whole.Slice(rows.from-t.from, rows.to-t.from)
			}
			b.Columns[i] = rows.of(r.out, whole)
		} else if b.Columns[i], err = s.e.readSetIn(r.out, r.scratch, r.part, c.Source, rows); err != nil {
			return b, err
		}
	}
	if s.Address != nil {
		addresses := column.Make[uint64](r.out, b.Rows)
		for i := range addresses {
			addresses[i] = uint64(t.part)<<32 | uint64(rows.at(i))
		}
		b.Columns = append(b.Columns, column.VectorOf(addresses...))
	}
	return b, nil
}

// rowSet is some of the rows from..to-1 of a part.
type rowSet struct {
	from, to int
	offsets  []uint32      // of each from the first; nil for all of them
	set      bitmap.Bitmap // the offsets again, or nil
}

// newRowSet takes over ascending rows, which count from base.
func newRowSet(rows []uint32, base int) rowSet {
	first := rows[0]
	set := rowSet{from: base + int(first), to: base + int(rows[len(rows)-1]) + 1}
	if len(rows) < set.to-set.from {
		for i := range rows {
			rows[i] -= first
		}
		set.offsets = rows
	}
	return set
}

func (r rowSet) count() int {
	if r.offsets == nil {
		return r.to - r.from
	}
	return len(r.offsets)
}

func (r rowSet) at(i int) uint32 {
	if r.offsets == nil {
		return uint32(r.from + i)
	}
	return uint32(r.from) + r.offsets[i]
}

// of picks the set's rows out of a column that holds its whole range.
func (r rowSet) of(arena *column.Arena, c column.Column) column.Column {
	switch {
	case r.offsets == nil:
		return c
	case r.set != nil:
		return column.Compress(arena, c, r.offsets, r.set)
	}
	return column.TakeIn(arena, c, r.offsets)
}

func (e *Execution) readRange(p engine.PartView, ref engine.ColumnRef, from, to int) (column.Column, error) {
	e.readBytes.Add(int64(p.StoredBytes(ref, to-from)))
	return p.Read(ref, from, to)
}

func (e *Execution) readSet(p engine.PartView, ref engine.ColumnRef, rows rowSet) (column.Column, error) {
	return e.readSetIn(nil, nil, p, ref, rows)
}

// readSetIn reads a range and drops the unwanted rows, unless those are most of it. The result lies in out.
func (e *Execution) readSetIn(out, scratch *column.Arena, p engine.PartView, ref engine.ColumnRef, rows rowSet) (column.Column, error) {
	if ref.Arena = out; rows.count()*sparseShare(ref.Type) > rows.to-rows.from {
		if rows.offsets != nil && isPlainNumber(ref.Type) {
			ref.Arena = scratch
		}
		c, err := e.readRange(p, ref, rows.from, rows.to)
		if err != nil {
			return nil, err
		}
		return rows.of(out, c), nil
	}
	wanted := column.Make[uint32](out, rows.count())
	lanes.Scale(wanted, rows.offsets, 1, uint32(rows.from))
	e.readBytes.Add(int64(p.StoredBytes(ref, len(wanted))))
	return p.Fetch(ref, wanted)
}

func isPlainNumber(t *types.Type) bool { return !t.IsNullable() && t.Plain().Width() > 0 }

// sparseShare is the share of a range's rows, as one in so many, below which they are fetched singly.
func sparseShare(t *types.Type) int {
	if t.NotNull().Width() > 0 {
		return 16
	}
	return 8
}
