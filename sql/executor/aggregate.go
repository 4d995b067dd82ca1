package executor

import (
	"errors"

	"searchd/engine/column"
	"searchd/internal/lists"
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
	if a.keys, err = selectColumns(a.input, lists.Map(a.Keys, func(c plan.Column) plan.ID { return c.ID })); err != nil {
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
	if err != nil {
		return err
	}
	if err := a.memory.charge(result.size()); err != nil {
		return err
	}
	sets, ok := a.Input.(*plan.GroupingSets)
	if !ok {
		return next(a.e.groupStream(result))
	}
	all, err := a.e.concat(typesOf(a.Outputs()), result.blocks())
	if err == nil {
		all, err = a.e.setBySet(a.Aggregate, sets, all)
	}
	if err != nil {
		return err
	}
	return next(a.e.blockStream(all))
}

func (a *aggregation) run() (groups, error) {
	groupers := newPerWorker(a.e, a.newGrouper)
	err := a.rows(func(s stream) error {
		return a.e.driveBorrowing(s, func(t *task, b column.Block) error {
			err := a.add(groupers.of(t.worker), t, b)
			if a.threshold > 0 && a.memory.held.Load() > a.threshold {
				return errTooManyGroups
			}
			return err
		})
	})
	if err != nil {
		return groups{}, err
	}
	return a.merge(groupers.all())
}

func (a *aggregation) newGrouper() *grouper {
	g := &grouper{states: lists.Map(a.Calls, func(call plan.AggregateCall) aggregate.States { return call.Function.NewStates() })}
	if len(a.Keys) > 0 {
		g.table = a.newTable()
	}
	return g
}

func (a *aggregation) add(g *grouper, t *task, b column.Block) error {
	batch, tableBytes := aggregate.Batch{GroupCount: 1, Position: t.position}, 0
	if g.table == nil {
		batch.Groups, batch.Ungrouped = aggregate.Zeros(b.Rows), true
	} else {
		keys := a.keys.of(b)
		groups, fresh := g.table.Insert(keys)
		if len(fresh) > 0 {
			if len(fresh) < keys.Rows {
				keys = pick(keys, fresh)
			}
			p, err := a.memory.hold(t, keys.Clone())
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
