package executor

import (
	"slices"

	"searchd/engine/column"
	"searchd/internal/lists"
	"searchd/sql/aggregate"
	"searchd/sql/keytable"
)

// groups is the result of an aggregation. Its keys stay in the pieces in which they were met.
type groups struct {
	keys   *keytable.Union
	values column.Block
}

// merge joins the groups of all workers.
func (a *aggregation) merge(all []*grouper) (g groups, err error) {
	var numbers [][]uint32
	if g.keys, numbers, err = a.mergeKeys(all); err != nil {
		return g, err
	}
	stateBytes := 0
	for _, own := range all {
		stateBytes += own.stateBytes()
	}
	if err := a.e.afford(stateBytes); err != nil {
		return g, err
	}
	const bytesPerValue = 8
	work := stateBytes / bytesPerValue
	g.values = column.Block{Columns: make([]column.Column, len(a.Calls)), Rows: g.keys.Keys}
	return g, a.e.spread(work, len(a.Calls), func(call int) (err error) {
		states := lists.Map(all, func(own *grouper) aggregate.States { return own.states[call] })
		g.values.Columns[call], err = aggregate.Merge{States: states, Numbers: numbers, Groups: g.keys.Keys, Spread: a.e.hashing(work)}.Finish()
		return err
	})
}

// mergeKeys returns the distinct keys, and the place among them of each group of each worker.
func (a *aggregation) mergeKeys(groupers []*grouper) (keys *keytable.Union, numbers [][]uint32, err error) {
	if len(a.Keys) == 0 {
		return &keytable.Union{Chunks: []keytable.Chunk{{Block: column.Block{Rows: 1}}}, Keys: 1}, slices.Repeat([][]uint32{{0}}, len(groupers)), nil
	}
	type owned struct {
		piece
		owner int
	}
	var pieces []owned
	repeats, rows, counts := len(groupers) > 1, 0, make([]int, len(groupers))
	for owner, g := range groupers {
		pieces = append(pieces, lists.Map(g.pieces, func(p piece) owned { return owned{p, owner} })...)
		if err := a.memory.charge(-g.table.Size()); err != nil {
			return nil, nil, err
		}
		repeats, rows, counts[owner] = repeats || g.table.Repeats(), rows+g.table.Len(), g.table.Len()
		g.table, g.pieces = nil, nil
	}
	if repeats {
		if err := a.memory.charge(keytable.UnionBytesPerRow * rows); err != nil {
			return nil, nil, err
		}
	}
	slices.SortStableFunc(pieces, func(a, b owned) int { return byPosition(a.piece, b.piece) })
	spread := a.e.hashing(rows)
	if keys, err = keytable.Unite(a.keys.types, lists.Map(pieces, func(p owned) column.Block { return p.Block }), repeats, spread); err != nil {
		return nil, nil, err
	}
	merged, err := keys.Number(spread)
	if err != nil || !repeats {
		return keys, nil, err
	}
	if len(groupers) == 1 {
		return keys, [][]uint32{merged}, nil
	}
	numbers = lists.Map(counts, func(count int) []uint32 { return make([]uint32, 0, count) })
	for _, p := range pieces {
		numbers[p.owner], merged = append(numbers[p.owner], merged[:p.Rows]...), merged[p.Rows:]
	}
	return keys, numbers, nil
}

func (g groups) size() int {
	size := g.values.Size()
	for _, chunk := range g.keys.Chunks {
		size += chunk.Size() + 4*len(chunk.Fresh)
	}
	return size
}

// slice returns some groups of one chunk, counted from its first.
func (g groups) slice(chunk *keytable.Chunk, from, to int) column.Block {
	var keys column.Block
	if chunk.Fresh == nil {
		keys = slice(chunk.Block, from, to)
	} else {
		keys = pick(chunk.Block, chunk.Fresh[from:to])
	}
	values := slice(g.values, chunk.First+from, chunk.First+to)
	return column.Block{Columns: slices.Concat(keys.Columns, values.Columns), Rows: to - from}
}

// blocks returns all groups, a chunk to a block.
func (g groups) blocks() []column.Block {
	return lists.Map(g.keys.Chunks, func(chunk keytable.Chunk) column.Block { return g.slice(&chunk, 0, chunk.Keys()) })
}

func (e *Execution) groupStream(g groups) stream {
	chunk, next, most := 0, 0, e.rowsThatFit(g.values.Rows, g.size())
	return stream{
		claim: func(t *task, rows int) (bool, error) {
			for ; chunk < len(g.keys.Chunks); chunk, next = chunk+1, 0 {
				if left := g.keys.Chunks[chunk].Keys() - next; left > 0 {
					t.part, t.from, t.to = chunk, next, next+min(rows, most, left)
					next = t.to
					return true, nil
				}
			}
			return false, nil
		},
		run: func(t *task, push pusher) error { return t.yield(g.slice(&g.keys.Chunks[t.part], t.from, t.to), push) },
	}
}
