package aggregate

import (
	"bytes"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/internal/lanes"
	"searchd/internal/lists"
)

// skippingNulls hides from a function the rows that hold a NULL.
func skippingNulls(inner func() States) func() States {
	return after(func(b Batch) (Batch, error) {
		b.Args.Columns = slices.Clone(b.Args.Columns)
		var nulls []uint8
		for i, arg := range b.Args.Columns {
			var own []uint8
			b.Args.Columns[i], own = column.SplitNulls(arg)
			nulls = column.EitherNull(nulls, own)
		}
		if bytes.IndexByte(nulls, 1) >= 0 {
			b = b.take(column.RowsWith(nulls, 0))
		}
		return b, nil
	}, inner)
}

// whereLastHolds keeps the rows whose last argument is true, without that argument.
func whereLastHolds(b Batch) (Batch, error) {
	last := len(b.Args.Columns) - 1
	condition, nulls := column.SplitNulls(b.Args.Columns[last])
	wanted := bitmap.New(b.Args.Rows)
	if lanes.NonZero(wanted, column.Values[uint8](condition)); nulls != nil {
		unknown := bitmap.New(b.Args.Rows)
		lanes.NonZero(unknown, nulls)
		wanted.Subtract(unknown)
	}
	rows := column.RowsOf(column.ArenaOf(b.Args.Columns...), wanted)
	b.Args.Columns = b.Args.Columns[:last]
	return b.take(rows), nil
}

// watcher replaces the results of the groups that have seen no row.
type watcher struct {
	States
	empty   States
	replace func(results column.Flat, empty []uint8) column.Flat
}

func orNull(t *types.Type, inner func() States) (*types.Type, func() States) {
	return types.Nullable(t), watching(inner, func(results column.Flat, empty []uint8) column.Flat {
		return column.WithNulls(results, empty)
	})
}

func orDefault(t *types.Type, inner func() States) func() States {
	return watching(inner, func(results column.Flat, empty []uint8) column.Flat {
		rows := column.RowsWith(empty, 0)
		return column.Spread(results.Take(rows), t, rows, len(empty))
	})
}

func watching(inner func() States, replace func(column.Flat, []uint8) column.Flat) func() States {
	return func() States { return &watcher{inner(), emptiness.newStates(), replace} }
}

var emptiness = cellRules[uint8]{
	add: func(seen []uint8, b Batch) {
		if b.GroupCount == 1 {
			b.Groups = b.Groups[:1]
		}
		for _, group := range b.Groups {
			seen[group] = 1
		}
	},
	merge:  func(into *uint8, from uint8) { *into |= from },
	result: eachCell(func(seen uint8) uint8 { return 1 - seen }),
}

func (w *watcher) Add(b Batch) {
	w.States.Add(b)
	w.empty.Add(b)
}

func (w *watcher) absorb(b Batch) {
	w.States.absorb(b)
	w.empty.Add(b)
}

// split returns the merge of the watched states, and which groups are empty.
func (w *watcher) split(m Merge) (Merge, []uint8) {
	seen := m.of(func(s States) States { return s.(*watcher).empty })
	empty := emptiness.result(w.empty.(*cells[uint8]).merged(seen))
	return m.of(func(s States) States { return s.(*watcher).States }), column.Values[uint8](empty)
}

func (w *watcher) finish(m Merge) (column.Flat, error) {
	inner, empty := w.split(m)
	results, err := inner.Finish()
	if err != nil {
		return nil, err
	}
	return w.replace(results, empty), nil
}

// summarize leaves out the empty groups, so that they stay empty.
func (w *watcher) summarize(m Merge) (Batch, error) {
	inner, empty := w.split(m)
	all, err := w.States.summarize(inner)
	return all.take(column.RowsWith(lists.Map(all.Groups, func(group uint32) uint8 { return empty[group] }), 0)), err
}
