package system

import "searchd/engine"

// HypotheticalIndex is an index that one session has declared for EXPLAIN WHATIF.
type HypotheticalIndex struct {
	Table engine.Name
	engine.IndexDef
}

var hypotheticalFields = []field[HypotheticalIndex]{
	text("database", func(i HypotheticalIndex) string { return i.Table.Database }),
	text("table", func(i HypotheticalIndex) string { return i.Table.Table }),
	text("name", func(i HypotheticalIndex) string { return i.Name }),
	text("type", func(i HypotheticalIndex) string { return i.Type.Name }),
	text("type_full", func(i HypotheticalIndex) string { return formatCalls(i.Type) }),
	text("expression", func(i HypotheticalIndex) string { return i.Expr }),
	count("granularity", func(i HypotheticalIndex) int { return i.Granularity }),
}

func listHypothetical(c Context) ([]HypotheticalIndex, error) { return c.Hypothetical, nil }
