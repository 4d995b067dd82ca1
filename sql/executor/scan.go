package executor

import (
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/sql/plan"
)

// sparseShare is the share of a range's rows, as one in so many, below which they are fetched singly.
const sparseShare = 8

// scanner reads a table in ranges of rows, filter first.
type scanner struct {
	*plan.Scan
	e      *Execution
	filter *computer // may be nil

	// Where claiming has got to.
	part   int
	ranges []engine.RowRange
	most   int // rows of the part in one task
}

func (e *Execution) newScanner(n *plan.Scan) (s *scanner, err error) {
	s = &scanner{Scan: n, e: e, part: -1}
	e.progress.expectTable(n.Table)
	if n.Filter != nil {
		input := each(n.FilterColumns, func(c plan.StoredColumn) plan.Column { return c.Column })
		s.filter, err = e.newComputer([]plan.Expr{n.Filter}, input)
	}
	return s, err
}

func (e *Execution) scan(n *plan.Scan, next consumer) error {
	s, err := e.newScanner(n)
	if err != nil {
		return err
	}
	return next(stream{claim: s.claim, run: s.read})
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
		passing, _, err := s.test(t)
		addShifted(sets[t.part], passing, t.from)
		return err
	}}, nil)
	for i, set := range sets {
		if set.Count() == n.Table.Parts[i].Rows() {
			sets[i] = nil
		}
	}
	return sets, err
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
	t.part, t.from, t.to = s.part, next.From, min(next.To, next.From+min(rows, s.most))
	next.From = t.to
	return true, nil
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

// test returns the rows of a task's range that are live and pass the filter, counted from its start,
// and the filter's columns for the whole range.
func (s *scanner) test(t *task) (passing bitmap.Bitmap, tested column.Block, err error) {
	p, rows := s.Table.Parts[t.part], t.to-t.from
	if err := s.e.countRead(rows, 0); err != nil {
		return nil, tested, err
	}
	passing = bitmap.Full(rows)
	if p.Deleted != nil {
		removeShifted(passing, p.Deleted, t.from)
	}
	if s.filter == nil {
		return passing, tested, nil
	}
	tested = column.Block{Columns: make([]column.Column, len(s.FilterColumns)), Rows: rows}
	for i, c := range s.FilterColumns {
		if tested.Columns[i], err = s.e.readRange(p, c.Source, t.from, t.to); err != nil {
			return nil, tested, err
		}
	}
	if err := t.made(tested.FlatSize()); err != nil {
		return nil, tested, err
	}
	return passing, tested, s.applyFilter(t, tested, passing)
}

// applyFilter removes from live the rows that fail the filter.
func (s *scanner) applyFilter(t *task, tested column.Block, live bitmap.Bitmap) error {
	if !s.filter.CanFail() || live.Count() == tested.Rows {
		truth, err := s.filter.truth(t, tested)
		for w, word := range toBitmap(truth) {
			live[w] &= word
		}
		return err
	}
	// A deleted row must not make the filter fail.
	rows := rowsOf(live)
	clear(live)
	if len(rows) == 0 {
		return nil
	}
	truth, err := s.filter.truth(t, tested.Take(rows))
	for _, i := range trueRows(truth) {
		live.Add(rows[i])
	}
	return err
}

func (s *scanner) read(t *task, push pusher) error {
	passing, tested, err := s.test(t)
	if err != nil {
		return err
	}
	count, most := passing.Count(), s.e.rowsToRead(s.Table.Parts[t.part], s.Columns)
	var rows []uint32
	if count < t.to-t.from {
		rows = rowsOf(passing)
	}
	for at := 0; at < count; at += most {
		wanted := rowSet{from: t.from + at, to: t.from + min(at+most, count)}
		if rows != nil {
			wanted = newRowSet(rows[at:min(at+most, count)], t.from)
		}
		b, err := s.output(t, wanted, tested)
		if err != nil {
			return err
		}
		if err := t.yieldBounded(b, push); err != nil {
			return err
		}
	}
	return nil
}

// output reads the scan's columns, but for those that the filter has read.
func (s *scanner) output(t *task, rows rowSet, tested column.Block) (b column.Block, err error) {
	b = column.Block{Columns: make([]column.Column, len(s.Columns), len(s.Columns)+1), Rows: rows.count()}
	for i, c := range s.Columns {
		known := slices.IndexFunc(s.FilterColumns, func(f plan.StoredColumn) bool {
			return f.ID == c.ID && f.Source.Portion == c.Source.Portion
		})
		if known >= 0 && s.filter != nil {
			b.Columns[i] = rows.of(tested.Columns[known].Slice(rows.from-t.from, rows.to-t.from))
		} else if b.Columns[i], err = s.e.readSet(s.Table.Parts[t.part], c.Source, rows); err != nil {
			return b, err
		}
	}
	if s.Address != nil {
		addresses := make([]uint64, b.Rows)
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
	offsets  []uint32 // of each from the first; nil for all of them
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
func (r rowSet) of(c column.Column) column.Column {
	if r.offsets == nil {
		return c
	}
	return c.Take(r.offsets)
}

func (e *Execution) readRange(p engine.PartView, ref engine.ColumnRef, from, to int) (column.Column, error) {
	e.readBytes.Add(int64(p.StoredBytes(ref, to-from)))
	return p.Read(ref, from, to)
}

// readSet reads a range and drops the unwanted rows, unless those are most of it.
func (e *Execution) readSet(p engine.PartView, ref engine.ColumnRef, rows rowSet) (column.Column, error) {
	if rows.count()*sparseShare > rows.to-rows.from {
		c, err := e.readRange(p, ref, rows.from, rows.to)
		if err != nil {
			return nil, err
		}
		return rows.of(c), nil
	}
	wanted := make([]uint32, rows.count())
	for i := range wanted {
		wanted[i] = rows.at(i)
	}
	e.readBytes.Add(int64(p.StoredBytes(ref, len(wanted))))
	return p.Fetch(ref, wanted)
}
