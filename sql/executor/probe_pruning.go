package executor

import (
	"slices"

	"searchd/engine"
	"searchd/sql/plan"
)

// maxPruningKeys is the most built rows whose keys are used to skip granules of the probing table.
const maxPruningKeys = 10_000

// pruneProbe lets a table whose rows matter only if they match skip the granules that have none of the
// built keys. It returns a function that undoes that.
func (e *Execution) pruneProbe(j *joiner) (undo func()) {
	l, outputs := j.lookups[0], j.probing.Outputs()
	if j.keepProbing || len(j.lookups) > 1 || j.padding > maxPruningKeys || !e.settings.UsePrimaryKey {
		return func() {}
	}
	var pruned *plan.Scan
	var sets []engine.Condition
	keys := l.built.of(j.built).Slice(0, int(j.padding))
	for i, place := range l.probing.places {
		t := outputs[place].Type.Plain().NotNull()
		if slices.Contains(l.nullSafe, i) || t.IsFloat() || t.Bytes() == 0 && !t.IsString() {
			continue
		}
		if scan, stored := origin(j.probing, outputs[place].ID); scan != nil {
			pruned, sets = scan, append(sets, engine.Condition{Kind: engine.InSet, Column: stored, Set: keys.Columns[i]})
		}
	}
	if pruned == nil {
		return func() {}
	}
	own := pruned.Pruning
	pruned.Pruning = engine.Condition{Kind: engine.And, Children: append(sets, own)}
	return func() { pruned.Pruning = own }
}

// origin returns the stored column that an output of n is, if only projections and filters lie between.
func origin(n plan.Node, id plan.ID) (*plan.Scan, engine.ColumnRef) {
	switch n := n.(type) {
	case *plan.Filter:
		return origin(n.Input, id)
	case *plan.Project:
		for _, a := range n.Assignments {
			if ref, ok := a.Expr.(*plan.Ref); ok && a.ID == id {
				return origin(n.Input, ref.ID)
			}
		}
	case *plan.Scan:
		if stored, ok := n.Stored(&plan.Ref{Column: plan.Column{ID: id}}); ok && stored.Derived == nil {
			return n, stored
		}
	}
	return nil, engine.ColumnRef{}
}
