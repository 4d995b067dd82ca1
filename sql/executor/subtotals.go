package executor

import (
	"slices"

	"searchd/engine/column"
	"searchd/sql/eval"
	"searchd/sql/plan"
)

func (e *Execution) groupingSets(n *plan.GroupingSets, next consumer) error {
	keys, err := sourcesOf(n.Input, n.Keys)
	if err != nil {
		return err
	}
	return e.feed(n.Input, pipe(func(t *task, b column.Block, push pusher) error {
		for number, set := range n.Sets {
			columns := slices.Clone(b.Columns)
			for i, place := range keys.places {
				if slices.Contains(set, i) {
					columns = append(columns, b.Columns[place])
				} else {
					columns = append(columns, column.Defaults(keys.types[i], b.Rows))
				}
			}
			columns = append(columns, column.Constant(column.VectorOf(uint64(number)), b.Rows))
			if err := t.yield(column.Block{Columns: columns, Rows: b.Rows}, push); err != nil {
				return err
			}
		}
		return nil
	}, next))
}

// setBySet puts the groups of an aggregation over sets in order, or makes those that exist without rows.
func (e *Execution) setBySet(n *plan.Aggregate, sets *plan.GroupingSets, groups column.Block) (column.Block, error) {
	place := plan.Position(n.Keys, sets.Set.ID)
	if groups.Rows > 0 || !sets.EvenIfEmpty {
		return groups.Take(column.SortedRows(groups.Columns[place:place+1], []column.SortKey{{}}, groups.Rows)), nil
	}
	var empty []uint64
	for number, set := range sets.Sets {
		if len(set) == 0 {
			empty = append(empty, uint64(number))
		}
	}
	values, err := e.Collect(&plan.Aggregate{Input: &plan.Source{Columns: sets.Outputs()}, Calls: n.Calls})
	if err != nil {
		return groups, err
	}
	groups = defaultsOf(n.Keys, len(empty))
	groups.Columns[place] = column.VectorOf(empty...)
	groups.Columns = append(groups.Columns, pick(values, make([]uint32, len(empty))).Columns...)
	return groups, nil
}

// totals aggregates the rows of the groups that pass a second time, as one group.
func (e *Execution) totals(n *plan.Totals, next consumer) error {
	memory := e.newAccount()
	defer memory.release()
	place := &n.Of.Input
	sets, subtotals := n.Of.Input.(*plan.GroupingSets)
	if subtotals {
		place = &sets.Input
	}
	if !plan.IsRepeatable(*place) {
		rows, err := e.gather(*place, memory)
		if err != nil {
			return err
		}
		*place = plan.NewSource("rows to total", (*place).Outputs(), rows)
	}
	groups, counted := n.Input, *place
	if n.Input != plan.Node(n.Of) && !subtotals {
		passed, err := e.gather(n.Input, memory)
		if err != nil {
			return err
		}
		groups = plan.NewSource("groups", n.Input.Outputs(), passed)
		counted = rowsOfGroups(counted, groups, n.Of.Keys)
	}
	whole := &plan.Aggregate{Input: counted, Calls: n.Of.Calls}
	values, err := e.Collect(whole)
	if err != nil {
		return err
	}
	n.Row = widen(values, whole.Outputs(), n.Outputs())
	return e.feed(groups, next)
}

// rowsOfGroups returns the rows that have the keys of one of groups. Both have the keys under the same IDs.
func rowsOfGroups(rows, groups plan.Node, keys []plan.Column) plan.Node {
	join := &plan.Join{Left: rows, Right: groups, Kind: plan.LeftJoin, Strictness: plan.Semi}
	for i, key := range keys {
		join.LeftKeys, join.NullSafe = append(join.LeftKeys, key.ID), append(join.NullSafe, i)
	}
	join.RightKeys = join.LeftKeys
	return join
}

// widen returns the wanted columns of b, with defaults for those that it does not have.
func widen(b column.Block, has, wanted []plan.Column) column.Block {
	wide := defaultsOf(wanted, b.Rows)
	for i, c := range wanted {
		if place := plan.Position(has, c.ID); place >= 0 {
			wide.Columns[i] = b.Columns[place]
		}
	}
	return wide
}

// Totals returns the row of WITH TOTALS of a plan that has run, or no rows if it has none.
func (e *Execution) Totals(root plan.Node) (row column.Block, err error) {
	if n, ok := root.(*plan.Totals); ok {
		if n.Row.Rows == 0 { // a LIMIT 0 has kept it from running
			err = e.totals(n, func(stream) error { return nil })
		}
		return n.Row, err
	}
	if _, aggregates := root.(*plan.Aggregate); aggregates || !plan.HasTotals(root) {
		return row, nil
	}
	var input plan.Node
	for _, place := range root.Inputs() {
		if input = *place; plan.HasTotals(input) {
			break
		}
	}
	if row, err = e.Totals(input); err != nil || row.Rows == 0 {
		return row, err
	}
	switch n := root.(type) {
	case *plan.Union, *plan.Recursive:
		return row, nil
	case *plan.Project:
		program, err := eval.Compile(expressionsOf(n.Assignments), input.Outputs())
		if err == nil {
			row.Columns, err = program.Run(row)
		}
		return row, err
	}
	return widen(row, input.Outputs(), root.Outputs()), nil
}
