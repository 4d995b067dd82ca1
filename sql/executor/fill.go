package executor

import (
	"slices"

	"searchd/engine/column"
	"searchd/sql/eval"
	"searchd/sql/plan"
)

// filler walks sorted rows, and sends them on with others in their gaps.
type filler struct {
	*plan.Fill
	e       *Execution
	next    consumer
	columns []plan.Column
	input   column.Block
	prefix  ordering // the keys before the first that is filled
	axes    []*axis
	group   int // a row of the input that has the current prefix

	// The rows not yet sent: those of the input among them, and the places of the added ones.
	places, added, groups []uint32
	sent                  int // rows of the input

	interpolate *eval.Program // may be nil
	previous    column.Block  // the last row that was interpolated
	previousAt  int           // how many rows of the input came before it
}

func (e *Execution) fill(n *plan.Fill, next consumer) (err error) {
	f := &filler{Fill: n, e: e, next: next, columns: n.Outputs()}
	if err := f.prepare(); err != nil {
		return err
	}
	memory := e.newAccount()
	defer memory.release()
	if f.input, err = e.gather(n.Input, memory); err != nil {
		return err
	}
	for _, a := range f.axes {
		a.load(f.input.Columns[a.place])
	}
	if f.input.Rows == 0 && len(f.prefix.places) == 0 {
		err = f.along(0, 0, 0)
	}
	keys := f.prefix.of(f.input)
	compare := f.prefix.compare(keys, keys)
	for to := 0; to < f.input.Rows && err == nil; {
		for f.group = to; to < f.input.Rows && compare(f.group, to) == 0; {
			to++
		}
		err = f.along(0, f.group, to)
	}
	if err != nil {
		return err
	}
	return f.flush()
}

func (f *filler) prepare() (err error) {
	var prefix []plan.SortKey
	for _, key := range f.Keys {
		if key.Filled {
			a, err := newAxis(key, f.columns)
			if err != nil {
				return err
			}
			f.axes = append(f.axes, a)
		} else if len(f.axes) == 0 {
			prefix = append(prefix, key.SortKey)
		}
	}
	if f.prefix, err = newOrdering(f.columns, prefix); err != nil || len(f.Interpolate) == 0 {
		return err
	}
	f.previous = defaultsOf(f.columns, 1)
	f.interpolate, err = eval.Compile(expressionsOf(f.Interpolate), f.columns)
	return err
}

// along sends the rows from..to-1, which agree on earlier axes, and fills their gaps on this one.
func (f *filler) along(level, from, to int) error {
	if level == len(f.axes) {
		for range to - from {
			f.places = append(f.places, uint32(f.pending()))
		}
		return f.flushIfFull()
	}
	a := f.axes[level]
	c := cursor{at: a.from, valid: a.hasFrom, end: a.to}
	for from < to {
		end := from + 1
		for end < to && a.points[end] == a.points[from] && a.unordered(end) == a.unordered(from) {
			end++
		}
		if err := f.approach(level, &c, from); err != nil {
			return err
		}
		a.current = a.points[from]
		if err := f.along(level+1, from, end); err != nil {
			return err
		}
		from = end
	}
	return f.finish(level, &c)
}

// approach adds the rows that belong before a row of the input, and moves c past that row.
func (f *filler) approach(level int, c *cursor, row int) error {
	a := f.axes[level]
	if a.unordered(row) {
		if a.direction.NullsFirst {
			return nil
		}
		return f.finish(level, c)
	}
	point := a.points[row]
	if err := f.addBefore(level, c, point); err != nil {
		return err
	}
	if a.staleness != nil {
		if stale, ok := a.staleness(point); ok {
			c.end, c.ends = min(a.to, stale), true
		}
	}
	if !c.valid && !c.spent || c.at == point || a.staleness != nil && c.at <= point {
		c.at, c.valid = a.step(point)
		c.spent = !c.valid
	}
	return nil
}

// finish adds the rows after the last of the input.
func (f *filler) finish(level int, c *cursor) error {
	if !f.axes[level].hasTo && !c.ends {
		return nil
	}
	return f.addBefore(level, c, c.end)
}

// cursor is the next point of an axis that needs a row.
type cursor struct {
	at, end      uint64
	valid, spent bool // at is set; it has run out of values
	ends         bool // STALENESS has set end
}

func (f *filler) addBefore(level int, c *cursor, point uint64) error {
	a := f.axes[level]
	for c.valid && c.at < min(point, c.end) {
		a.current = c.at
		if err := f.add(level + 1); err != nil {
			return err
		}
		c.at, c.valid = a.step(c.at)
		c.spent = !c.valid
	}
	return nil
}

// add makes the rows for a point, on the earlier axes, that the input does not have.
func (f *filler) add(level int) error {
	if level == len(f.axes) {
		f.added, f.groups = append(f.added, uint32(f.pending())), append(f.groups, uint32(f.group))
		for _, a := range f.axes {
			a.added = append(a.added, a.current)
		}
		return f.flushIfFull()
	}
	a := f.axes[level]
	if a.hasFrom && a.hasTo && a.from < a.to {
		return f.along(level, 0, 0)
	}
	if a.current = a.zero(); a.hasFrom {
		a.current = a.from
	}
	return f.add(level + 1)
}

func (f *filler) pending() int { return len(f.places) + len(f.added) }

func (f *filler) flushIfFull() error {
	if f.pending() < f.e.blockRows() {
		return nil
	}
	return f.flush()
}

func (f *filler) flush() (err error) {
	added := defaultsOf(f.columns, len(f.added))
	for _, place := range f.prefix.places {
		added.Columns[place] = f.input.Columns[place].Take(f.groups)
	}
	for _, a := range f.axes {
		added.Columns[a.place], a.added = a.column(a.added), nil
	}
	given := f.input.Slice(f.sent, f.sent+len(f.places))
	if f.interpolate != nil {
		if added, err = f.interpolated(added); err != nil {
			return err
		}
	}
	both, err := f.e.concat(typesOf(f.columns), []column.Block{given, added})
	if err != nil {
		return err
	}
	order := make([]uint32, both.Rows)
	for row, place := range slices.Concat(f.places, f.added) {
		order[place] = uint32(row)
	}
	f.sent, f.places, f.added, f.groups = f.sent+given.Rows, nil, nil, nil
	return f.next(f.e.blockStream(both.Take(order)))
}

// interpolated computes columns of the added rows. Each depends on the one before, so they go one by one.
func (f *filler) interpolated(added column.Block) (column.Block, error) {
	rows := make([]column.Block, added.Rows)
	for i, place := range f.added {
		rows[i] = added.Slice(i, i+1)
		before := f.sent + int(place) - i // rows of the input
		if f.previousAt != before {
			f.previous = f.input.Slice(before-1, before)
		}
		values, err := f.interpolate.Run(f.previous)
		if err != nil {
			return added, err
		}
		for k, a := range f.Interpolate {
			rows[i].Columns[plan.Position(f.columns, a.ID)] = column.Flatten(values[k])
		}
		f.previous, f.previousAt = rows[i], before
	}
	return f.e.concat(typesOf(f.columns), rows)
}
