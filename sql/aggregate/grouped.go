package aggregate

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
)

// grouped is the rows of all groups, one group after another and each in the order of the input.
type grouped struct {
	args    []column.Flat
	offsets column.Offsets
}

func byGroup(all Batch) grouped {
	if all.GroupCount == 1 {
		return grouped{lists.Map(all.Args.Columns, column.Flatten), column.Offsets{0, all.Args.Rows}}
	}
	// A counting sort, in which offsets[group+1] moves from the start of the group to its end.
	offsets := make(column.Offsets, all.GroupCount+2)
	for _, group := range all.Groups {
		offsets[group+2]++
	}
	for i := 2; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	rows := make([]uint32, all.Args.Rows)
	for row, group := range all.Groups {
		rows[offsets[group+1]] = uint32(row)
		offsets[group+1]++
	}
	return grouped{lists.Map(all.Args.Take(rows).Columns, column.Flatten), offsets[:all.GroupCount+1]}
}

func (g grouped) count() int { return len(g.offsets) - 1 }

// array returns one argument as an array per group.
func (g grouped) array(arg int) *column.Array {
	return &column.Array{Offsets: g.offsets, Elems: g.args[arg]}
}

// sortedBy orders the rows of each group by one argument. Equal rows keep their order.
func (g grouped) sortedBy(arg int, order column.SortKey) grouped {
	keys := []column.Column{column.VectorOf(g.offsets.Owners(nil)...), g.args[arg]}
	return g.take(column.SortedRows(keys, []column.SortKey{{}, order}, keys[0].Len()), g.offsets)
}

func (g grouped) take(rows []uint32, offsets column.Offsets) grouped {
	return grouped{lists.Map(g.args, func(c column.Flat) column.Flat { return column.Flatten(c.Take(rows)) }), offsets}
}

// filter keeps the rows that pass a test, which is also told the bounds of the row's group.
func (g grouped) filter(keep func(row, from, to int) bool) grouped {
	rows, offsets := []uint32{}, make(column.Offsets, len(g.offsets))
	for group := range g.count() {
		from, to := g.offsets[group], g.offsets[group+1]
		for row := from; row < to; row++ {
			if keep(row, from, to) {
				rows = append(rows, uint32(row))
			}
		}
		offsets[group+1] = len(rows)
	}
	return g.take(rows, offsets)
}

func (g grouped) first(n int) grouped {
	return g.filter(func(row, from, _ int) bool { return row-from < n })
}

// batch returns the rows with only the given columns.
func (g grouped) batch(columns ...column.Flat) Batch {
	groups := g.offsets.Owners(nil)
	args := column.Block{Columns: asColumns(columns), Rows: len(groups)}
	return Batch{Args: args, Groups: groups, GroupCount: g.count()}
}

func asColumns(list []column.Flat) []column.Column {
	return lists.Map(list, func(c column.Flat) column.Column { return c })
}

// perGroup makes a column of one number for the bounds of each group.
func perGroup[T column.Element](g grouped, value func(from, to int) T) *column.Vector[T] {
	values := make([]T, g.count())
	for group := range values {
		values[group] = value(g.offsets[group], g.offsets[group+1])
	}
	return column.VectorOf(values...)
}

// collector gathers the rows of each group, and makes its result from all of them.
type collector struct {
	journal
	limit  int   // of rows per group, or 0
	counts []int // per group, if there is a limit
	result func(grouped) (column.Flat, error)
}

func collecting(args []*types.Type, limit int, result func(grouped) (column.Flat, error)) func() States {
	return func() States { return &collector{journal: journal{types: args}, limit: limit, result: result} }
}

func (c *collector) Add(b Batch) {
	if b = c.withinLimit(b); b.Args.Rows > 0 {
		c.journal.Add(b)
	}
}

func (c *collector) withinLimit(b Batch) Batch {
	if c.limit == 0 {
		return b
	}
	c.counts = extend(c.counts, b.GroupCount)
	rows := []uint32{}
	for row, group := range b.Groups {
		if c.counts[group]++; c.counts[group] <= c.limit {
			rows = append(rows, uint32(row))
		}
	}
	return b.take(rows)
}

func (c *collector) Size() int { return c.journal.Size() + 8*cap(c.counts) }

func (c *collector) absorb(b Batch) { c.Add(b) }

func (c *collector) summarize(m Merge) (Batch, error) {
	c.counts = nil
	return c.withinLimit(c.replay(m)), nil
}

func (c *collector) finish(m Merge) (column.Flat, error) {
	all, err := c.summarize(m)
	if err != nil {
		return nil, err
	}
	return c.result(byGroup(all))
}
