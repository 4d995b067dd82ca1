package aggregate

import (
	"cmp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/keytable"
)

// journal keeps the rows that one worker has seen, for functions that need them all.
type journal struct {
	types   []*types.Type
	entries []entry
	bytes   int
}

// entry is one batch.
type entry struct {
	position int64
	groups   []uint32
	args     []column.Column
}

func (j *journal) Add(b Batch) {
	const overhead = 128
	e := entry{b.Position, slices.Clone(b.Groups), make([]column.Column, len(j.types))}
	for i, arg := range b.Args.Columns {
		e.args[i] = column.Flatten(arg)
		j.bytes += e.args[i].Size()
	}
	j.entries, j.bytes = append(j.entries, e), j.bytes+4*len(e.groups)+overhead
}

func (j *journal) Size() int { return j.bytes }

func (j *journal) summaryTypes() []*types.Type { return j.types }

func (j *journal) log() *journal { return j }

// replay returns the rows of all workers' journals in the order of the input, under their final groups.
func (j *journal) replay(m Merge) Batch {
	var entries []entry
	for i, states := range m.States {
		for _, e := range states.(interface{ log() *journal }).log().entries {
			if m.Numbers != nil {
				for row, group := range e.groups {
					e.groups[row] = m.Numbers[i][group]
				}
			}
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.position, b.position) })
	concat := func(t *types.Type, piece func(entry) column.Column) column.Flat {
		pieces := make([]column.Column, len(entries))
		for i, e := range entries {
			pieces[i] = piece(e)
		}
		return column.Concat(t, pieces)
	}
	groups := concat(types.UInt32, func(e entry) column.Column { return column.VectorOf(e.groups...) })
	all := Batch{Args: column.Block{Rows: groups.Len()}, Groups: column.Values[uint32](groups), GroupCount: m.Groups}
	for i, t := range j.types {
		all.Args.Columns = append(all.Args.Columns, concat(t, func(e entry) column.Column { return e.args[i] }))
	}
	return all
}

// distinct shows a function each value of its arguments once per group, where it first appears.
type distinct struct {
	journal
	keyTypes []*types.Type
	seen     *keytable.Table
	inner    func() States
}

func onceEach(args []*types.Type, inner func() States) func() States {
	keyTypes := append(slices.Clip(args), types.UInt32)
	return func() States { return &distinct{journal{types: args}, keyTypes, keytable.New(keyTypes), inner} }
}

// keysOf returns the arguments beside their group.
func keysOf(b Batch) column.Block {
	var groups column.Column = column.VectorOf(b.Groups...)
	if b.GroupCount == 1 {
		groups = column.Constant(column.VectorOf[uint32](0), b.Args.Rows)
	}
	return column.Block{Columns: append(slices.Clip(b.Args.Columns), groups), Rows: b.Args.Rows}
}

func (d *distinct) Add(b Batch) {
	if _, fresh := d.seen.Insert(keysOf(b)); len(fresh) > 0 {
		d.journal.Add(b.take(fresh))
	}
}

func (d *distinct) Size() int { return d.journal.Size() + d.seen.Size() }

func (d *distinct) absorb(b Batch) { d.Add(b) }

func (d *distinct) summarize(m Merge) (Batch, error) {
	for _, states := range m.States {
		states.(*distinct).seen = nil
	}
	all := d.replay(m)
	if len(m.States) == 1 {
		return all, nil
	}
	index, err := keytable.Build(d.keyTypes, keysOf(all), m.Spread)
	if err != nil {
		return all, err
	}
	_, fresh := index.Number()
	return all.take(fresh), nil
}

func (d *distinct) finish(m Merge) (column.Flat, error) {
	all, err := d.summarize(m)
	if err != nil {
		return nil, err
	}
	return reduce(d.inner(), all)
}
