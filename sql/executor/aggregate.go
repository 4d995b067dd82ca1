package executor

import (
	"errors"
	"slices"

	"searchd/engine/column"
	"searchd/sql/aggregate"
	"searchd/sql/keytable"
	"searchd/sql/plan"
)

// aggregation groups rows in a table per worker. Groups come out in order of first appearance,
// unless they pass through the disk.
type aggregation struct {
	*plan.Aggregate
	e      *Execution
	keys   selection
	args   []selection // by call
	memory *account

	rows      func(consumer) error // offers the input, anew each time
	input     []plan.Column
	threshold int64 // if not 0, the bytes past which it starts again in buckets
	deals     int   // how often the rows have been dealt into buckets
}

// grouper is one worker's groups.
type grouper struct {
	table   *keytable.Table // nil without keys
	pieces  []piece         // the keys, in order of their numbers
	states  []aggregate.States
	zeros   []uint32
	charged int
}

func (e *Execution) aggregate(n *plan.Aggregate, next consumer) error {
	a := &aggregation{Aggregate: n, e: e, input: n.Input.Outputs(), rows: func(next consumer) error { return e.feed(n.Input, next) }}
	if len(n.Keys) > 0 && !plan.IsOneShot(n.Input) {
		a.threshold = e.spillThreshold(e.settings.MaxBytesBeforeExternalGroupBy, n.Input)
	}
	return a.offer(next)
}

// offer passes the groups to next.
func (a *aggregation) offer(next consumer) (err error) {
	a.args, a.memory = make([]selection, len(a.Calls)), a.e.newAccount()
	defer a.memory.release()
	if a.keys, err = selectColumns(a.input, each(a.Keys, func(c plan.Column) plan.ID { return c.ID })); err != nil {
		return err
	}
	for i, call := range a.Calls {
		if a.args[i], err = selectColumns(a.input, call.Args); err != nil {
			return err
		}
	}
	result, err := a.run()
	a.memory.release()
	if errors.Is(err, errTooManyGroups) {
		return a.inBuckets(next)
	}
	if sets, ok := a.Input.(*plan.GroupingSets); ok && err == nil {
		result, err = a.e.setBySet(a.Aggregate, sets, result)
	}
	if err != nil {
		return err
	}
	if err := a.memory.charge(result.Size()); err != nil {
		return err
	}
	return next(a.e.blockStream(result))
}

func (a *aggregation) run() (column.Block, error) {
	groupers := newPerWorker(a.e, a.newGrouper)
	err := a.rows(func(s stream) error {
		return a.e.drive(s, func(t *task, b column.Block) error {
			err := a.add(groupers.of(t.worker), t, b)
			if a.threshold > 0 && a.memory.held.Load() > a.threshold {
				return errTooManyGroups
			}
			return err
		})
	})
	if err != nil {
		return column.Block{}, err
	}
	all := groupers.all()
	result, numbers, err := a.mergeKeys(all)
	if err != nil {
		return result, err
	}
	stateBytes := 0
	for _, g := range all {
		stateBytes += g.stateBytes()
	}
	if err := a.e.afford(stateBytes); err != nil {
		return result, err
	}
	const bytesPerValue = 8
	work, values := stateBytes/bytesPerValue, make([]column.Column, len(a.Calls))
	err = a.e.spread(work, len(a.Calls), func(call int) (err error) {
		states := each(all, func(g *grouper) aggregate.States { return g.states[call] })
		values[call], err = aggregate.Merge{States: states, Numbers: numbers, Groups: result.Rows, Spread: a.e.hashing(work)}.Finish()
		return err
	})
	result.Columns = append(result.Columns, values...)
	return result, err
}

func (a *aggregation) newGrouper() *grouper {
	g := &grouper{states: each(a.Calls, func(call plan.AggregateCall) aggregate.States { return call.Function.NewStates() })}
	if len(a.Keys) > 0 {
		g.table = keytable.New(a.keys.types)
	}
	return g
}

func (a *aggregation) add(g *grouper, t *task, b column.Block) error {
	batch, tableBytes := aggregate.Batch{GroupCount: 1, Position: t.position}, 0
	if g.table == nil {
		if len(g.zeros) < b.Rows {
			g.zeros = make([]uint32, b.Rows)
		}
		batch.Groups = g.zeros[:b.Rows]
	} else {
		keys := a.keys.of(b)
		groups, fresh := g.table.Insert(keys)
		if len(fresh) > 0 {
			p, err := a.memory.hold(t, keep(keys, fresh))
			if err != nil {
				return err
			}
			g.pieces = append(g.pieces, p)
		}
		batch.Groups, batch.GroupCount, tableBytes = groups, g.table.Len(), g.table.Size()
	}
	for i, states := range g.states {
		batch.Args = a.args[i].of(b)
		states.Add(batch)
	}
	return a.memory.resize(&g.charged, tableBytes+g.stateBytes())
}

func (g *grouper) stateBytes() (n int) {
	for _, states := range g.states {
		n += states.Size()
	}
	return n
}

// mergeKeys returns the distinct keys, and the place among them of each group of each worker.
func (a *aggregation) mergeKeys(groupers []*grouper) (keys column.Block, numbers [][]uint32, err error) {
	if len(a.Keys) == 0 {
		return column.Block{Rows: 1}, slices.Repeat([][]uint32{{0}}, len(groupers)), nil
	}
	type owned struct {
		piece
		owner int
	}
	var pieces []owned
	for owner, g := range groupers {
		pieces = append(pieces, each(g.pieces, func(p piece) owned { return owned{p, owner} })...)
		if err := a.memory.charge(-g.table.Size()); err != nil {
			return keys, nil, err
		}
		g.table, g.pieces = nil, nil
	}
	slices.SortStableFunc(pieces, func(a, b owned) int { return byPosition(a.piece, b.piece) })
	keys, err = a.e.concat(a.keys.types, each(pieces, func(p owned) column.Block { return p.Block }))
	if err != nil || len(groupers) == 1 {
		return keys, nil, err
	}
	index, err := a.e.index(a.keys, keys, a.memory)
	if err != nil {
		return keys, nil, err
	}
	merged, fresh := index.Number()
	numbers = make([][]uint32, len(groupers))
	for _, p := range pieces {
		numbers[p.owner], merged = append(numbers[p.owner], merged[:p.Rows]...), merged[p.Rows:]
	}
	return keep(keys, fresh), numbers, nil
}

// index hashes a block of keys on all workers.
func (e *Execution) index(of selection, keys column.Block, memory *account) (*keytable.Index, error) {
	if err := memory.charge(keytable.BytesPerRow * keys.Rows); err != nil {
		return nil, err
	}
	return keytable.Build(of.types, keys, e.hashing(keys.Rows))
}
