package aggregate

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
	"searchd/sql/keytable"
)

// distinct shows a function each value of its arguments once per group, where it first appears.
type distinct struct {
	journal
	seen  *keytable.Table
	inner func() States
}

func onceEach(args []*types.Type, inner func() States) func() States {
	return func() States { return &distinct{journal: journal{types: args}, inner: inner} }
}

// keyTypes returns the types of the arguments, and of their group unless there is only one.
func (d *distinct) keyTypes(ungrouped bool) []*types.Type {
	if ungrouped {
		return d.types
	}
	return append(slices.Clip(d.types), types.UInt32)
}

func keysOf(b Batch) column.Block {
	if b.Ungrouped {
		return b.Args
	}
	return column.Block{Columns: append(slices.Clip(b.Args.Columns), column.VectorOf(b.Groups...)), Rows: b.Args.Rows}
}

func (d *distinct) Add(b Batch) {
	if d.seen == nil {
		d.seen = keytable.NewRecent(d.keyTypes(b.Ungrouped))
	}
	if _, fresh := d.seen.Insert(keysOf(b)); len(fresh) > 0 {
		d.journal.Add(b.pick(fresh))
	}
}

func (d *distinct) Size() int {
	if d.seen == nil {
		return 0
	}
	return d.journal.Size() + d.seen.Size()
}

func (d *distinct) absorb(b Batch) { d.Add(b) }

// firsts passes on the rows that bring a new value to their group, in order.
func (d *distinct) firsts(m Merge, use func(Batch)) error {
	repeats, ungrouped := m.Numbers != nil, m.Groups == 1
	for _, states := range m.States {
		own := states.(*distinct)
		repeats, own.seen = repeats || own.seen != nil && own.seen.Repeats(), nil
	}
	blocks := lists.Map(d.inOrder(m), func(b Batch) column.Block {
		b.Ungrouped = ungrouped
		return keysOf(b)
	})
	union, err := keytable.Unite(d.keyTypes(ungrouped), blocks, repeats, m.Spread)
	if err != nil {
		return err
	}
	for _, chunk := range union.Chunks {
		b := Batch{Args: column.Block{Columns: chunk.Columns[:len(d.types)], Rows: chunk.Rows}, GroupCount: m.Groups, Ungrouped: ungrouped}
		if ungrouped {
			b.Groups = Zeros(chunk.Rows)
		} else {
			b.Groups = column.Values[uint32](chunk.Columns[len(d.types)])
		}
		if chunk.Fresh != nil {
			b = b.pick(chunk.Fresh)
		}
		if b.Args.Rows > 0 {
			use(b)
		}
	}
	return nil
}

func (d *distinct) summarize(m Merge) (Batch, error) {
	all := &journal{types: d.types}
	err := d.firsts(m, all.Add)
	return all.concat(all.entries, m.Groups), err
}

func (d *distinct) finish(m Merge) (column.Flat, error) {
	inner := d.inner()
	if err := d.firsts(m, inner.Add); err != nil {
		return nil, err
	}
	return alone(inner, m.Groups).Finish()
}
