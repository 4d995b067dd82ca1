package executor

import (
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/internal/lists"
	"searchd/sql/jointable"
	"searchd/sql/plan"
)

// shareKeys tells the scans under a join's probing side which keys the built one has, until withdraw is called.
func (e *Execution) shareKeys(n *plan.Join, j *joiner, memory *account) (withdraw func(), err error) {
	own := lists.Map(n.Prunes, func(p plan.KeyPruning) engine.Condition { return p.Scan.Pruning })
	withdraw = func() {
		for i, p := range n.Prunes {
			p.Scan.Pruning = own[i]
		}
		for _, f := range n.Filters {
			f.Use(nil)
		}
	}
	if len(n.Prunes)+len(n.Filters) == 0 {
		return withdraw, nil
	}
	keys := j.builtKeys(j.lookups[0])
	for _, p := range n.Prunes {
		p.Scan.Pruning = both(p.Scan.Pruning, e.pruningBy(keys.Columns[p.Key], p))
	}
	filters := make([]*jointable.Filter, len(keys.Columns))
	for _, f := range n.Filters {
		if keys.Rows > f.Scan.Table.Rows() && !f.Steady {
			continue // making it would take longer than reading the table
		}
		if filters[f.Key] == nil {
			if filters[f.Key] = jointable.NewFilter(column.Flatten(keys.Columns[f.Key]), e.settings.RuntimeFilterBytes); filters[f.Key] == nil {
				continue
			}
			if err := memory.charge(filters[f.Key].Size()); err != nil {
				return withdraw, err
			}
		}
		f.Use(filters[f.Key])
	}
	return withdraw, nil
}

// both keeps the condition flat, since the columns of a sorting key are tried in order only within one And.
func both(a, b engine.Condition) engine.Condition {
	if a.Kind == engine.And {
		return engine.Condition{Kind: engine.And, Children: append(slices.Clip(a.Children), b)}
	}
	return engine.Condition{Kind: engine.And, Children: []engine.Condition{a, b}}
}

// fewKeys are worth looking up one by one in a table of any size.
const fewKeys = 128

// pruningBy returns a condition that holds where a column has one of keys.
func (e *Execution) pruningBy(keys column.Column, p plan.KeyPruning) engine.Condition {
	// With several keys to a granule, few granules have none, unless the keys lie within a range.
	granules := p.Scan.Table.Rows() / part.GranuleRows
	switch rows := keys.Len(); {
	case rows <= min(e.settings.MostExactKeys, max(fewKeys, granules)):
		return engine.Condition{Kind: engine.InSet, Column: p.Column, Set: keys}
	case rows == 0 || rows > p.Scan.Table.Rows()/16:
		return engine.Condition{}
	}
	compare := column.Compare(keys, keys, column.SortKey{})
	least, greatest := 0, 0
	for row := range keys.Len() {
		if compare(row, greatest) >= 0 {
			greatest = row
		} else if compare(row, least) < 0 {
			least = row
		}
	}
	return engine.Condition{
		Kind: engine.InRange, Column: p.Column,
		Low: engine.Bound{Value: keys.Slice(least, least+1)}, High: engine.Bound{Value: keys.Slice(greatest, greatest+1)},
	}
}
