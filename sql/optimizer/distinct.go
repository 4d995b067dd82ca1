package optimizer

import (
	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/plan"
)

// distinctFromDictionaries answers DISTINCT of one LowCardinality column from the dictionaries of the
// parts. If some rows do not count, it reads a part only until all of its entries have been seen.
func distinctFromDictionaries(_ *plan.Query, n plan.Node) plan.Node {
	distinct, ok := n.(*plan.LimitBy)
	if !ok || len(distinct.Keys) != 1 || distinct.Offset != 0 || distinct.Count != 1 {
		return n
	}
	scan := scanUnder(distinct.Input)
	if scan == nil {
		return n
	}
	stored, ok := storedAs(distinct.Input, distinct.Keys[0])
	if !ok || stored.Type.Kind != types.KindLowCardinality {
		return n
	}
	filtered := scan.Filter != nil || plan.AnyNode(distinct.Input, func(n plan.Node) bool { _, is := n.(*plan.Filter); return is })
	if outputs := distinct.Outputs(); !filtered && len(outputs) == 1 {
		if entries := allEntries(scan.Table, stored); entries != nil {
			distinct.Input = plan.NewSource("dictionaries of "+scan.Table.Name.String(), outputs, column.Block{Columns: []column.Column{entries}, Rows: entries.Len()})
			return n
		}
	}
	distinct.Marked = &plan.Marked{Scan: scan, Keys: []engine.ColumnRef{stored}}
	return n
}

// allEntries returns nil unless each part has a dictionary that lists just its live rows' values.
func allEntries(table *engine.TableView, ref engine.ColumnRef) column.Flat {
	var dictionaries []column.Column
	for _, p := range table.Parts {
		entries, _ := p.Dictionary(ref) // the scan reports what cannot be read
		if entries == nil || p.Deleted != nil {
			return nil
		}
		dictionaries = append(dictionaries, entries)
	}
	return column.Concat(ref.Type, dictionaries)
}
