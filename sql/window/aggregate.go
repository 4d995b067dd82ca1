package window

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/aggregate"
)

// Aggregate returns an aggregate function, resolved for args, as one computed over each row's frame.
func Aggregate(f *aggregate.Bound, args []*types.Type) *Bound {
	compute := running(f, args)
	if compute == nil {
		compute = func(in Input) (column.Column, error) { return anyAggregate(f, args, in) }
	}
	return &Bound{f.Name, f.Type, compute}
}

const (
	// batchRows is about how many rows an aggregate function is given at once.
	batchRows = 8192
	// maxRevisits is how many frames a row may lie in, on average, before frames are put together from states.
	maxRevisits = 64
	fanout      = 4
)

func anyAggregate(f *aggregate.Bound, args []*types.Type, in Input) (column.Column, error) {
	frames, numbers := in.spans(in.Frame).distinct()
	visits := 0
	for i, from := range frames.from {
		visits += int(frames.to[i] - from)
	}
	source, members := in.Args, appendRows
	if visits > maxRevisits*in.rows() {
		if t := newTree(f, args); t != nil {
			if err := t.grow(in); err != nil {
				return nil, err
			}
			f, source, members = t.finish, column.Block{Columns: []column.Column{t.states}, Rows: t.states.Len()}, t.appendCover
		}
	}
	results, err := reduce(f, source, frames, members, in.Watch)
	if err != nil {
		return nil, err
	}
	return column.Pick(results, numbers), nil
}

// membership appends the rows of some source that stand for the rows from..to-1.
type membership func(rows []uint32, from, to uint32) []uint32

func appendRows(rows []uint32, from, to uint32) []uint32 {
	for row := from; row < to; row++ {
		rows = append(rows, row)
	}
	return rows
}

// reduce returns the result of f for each frame.
func reduce(f *aggregate.Bound, source column.Block, frames spans, members membership, watch func(int) error) (column.Flat, error) {
	results := column.New(f.Type)
	for first, count, batch := 0, 0, 1; first < len(frames.from); first += count {
		var rows, groups []uint32
		for count = 0; first+count < len(frames.from) && len(rows) < batch; count++ {
			for rows = members(rows, frames.from[first+count], frames.to[first+count]); len(groups) < len(rows); {
				groups = append(groups, uint32(count))
			}
		}
		taken := source.Take(rows)
		values, err := f.Reduce(taken, groups, count)
		if err != nil {
			return nil, err
		}
		results.Append(values)
		if err := watch(results.Size() + taken.Size()); err != nil {
			return nil, err
		}
		const batchBytes = 1 << 20 // a state may be of any size
		batch = 1 + min(batchRows, batchBytes*len(rows)/(taken.Size()+1))
	}
	return results, nil
}

// distinct returns the frames without repeats, and the place among them of each row's.
func (s spans) distinct() (frames spans, numbers []uint32) {
	numbers = make([]uint32, len(s.from))
	for row, from := range s.from {
		if row == 0 || from != s.from[row-1] || s.to[row] != s.to[row-1] {
			frames.from, frames.to = append(frames.from, from), append(frames.to, s.to[row])
		}
		numbers[row] = uint32(len(frames.from) - 1)
	}
	return frames, numbers
}

// tree holds the state of an aggregate for each row, then for each fanout of those, and so on, so
// that a few states cover any frame.
type tree struct {
	start, combine, finish *aggregate.Bound
	states                 column.Flat
	levels                 []uint32 // where each begins in states
}

// newTree returns nil for a function whose states cannot stand in for its rows.
func newTree(f *aggregate.Bound, args []*types.Type) *tree {
	suffixed := func(suffix string, args ...*types.Type) *aggregate.Bound {
		if function, ok := aggregate.Lookup(f.Name + suffix); ok && !f.Distinct {
			bound, _ := function.Resolve(f.Params, args, false)
			return bound
		}
		return nil
	}
	t := &tree{start: suffixed("State", args...)}
	if t.start == nil {
		return nil
	}
	t.combine, t.finish = suffixed("MergeState", t.start.Type), suffixed("Merge", t.start.Type)
	if t.combine == nil || t.finish == nil || !t.finish.Type.Equal(f.Type) {
		return nil
	}
	return t
}

func (t *tree) grow(in Input) error {
	t.states = column.New(t.start.Type)
	f, source, width := t.start, in.Args, 1
	for source.Rows >= width {
		var nodes spans
		for from := 0; from+width <= source.Rows; from += width {
			nodes.from, nodes.to = append(nodes.from, uint32(from)), append(nodes.to, uint32(from+width))
		}
		level, err := reduce(f, source, nodes, appendRows, func(bytes int) error { return in.Watch(bytes + t.states.Size()) })
		if err != nil {
			return err
		}
		t.levels = append(t.levels, uint32(t.states.Len()))
		t.states.Append(level)
		f, source, width = t.combine, column.Block{Columns: []column.Column{level}, Rows: level.Len()}, fanout
	}
	return nil
}

// appendCover is the membership of states: from left to right, the widest that fit.
func (t *tree) appendCover(states []uint32, from, to uint32) []uint32 {
	for at, end := uint64(from), uint64(to); at < end; {
		level, width := 0, uint64(1)
		for at%(width*fanout) == 0 && at+width*fanout <= end {
			level, width = level+1, width*fanout
		}
		states, at = append(states, t.levels[level]+uint32(at/width)), at+width
	}
	return states
}
