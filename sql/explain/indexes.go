package explain

import (
	"fmt"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/internal/lists"
	"searchd/sql/plan"
)

// extent is how much of a table is read.
type extent struct{ parts, granules, rows int }

func (e *extent) add(ranges []engine.RowRange) {
	next := 0
	for _, r := range ranges {
		end := (r.To + part.GranuleRows - 1) / part.GranuleRows
		e.granules, e.rows, next = e.granules+end-max(next, r.From/part.GranuleRows), e.rows+r.Len(), end
	}
	e.parts += min(len(ranges), 1)
}

func extentOf(table *engine.TableView, c engine.Condition) (e extent) {
	for i := range table.Parts {
		e.add(table.Prune(i, c))
	}
	return e
}

func scansUnder(root plan.Node) (scans []*plan.Scan) {
	plan.AnyNode(root, func(n plan.Node) bool {
		if scan := plan.ScanOf(n); scan != nil {
			scans = append(scans, scan)
		}
		return false
	})
	return scans
}

// Estimate returns how much each scan has left to read after its indexes.
func Estimate(q *plan.Query) ([]types.Field, column.Block) {
	var databases, tables []string
	var parts, rows, marks []uint64
	for _, scan := range scansUnder(q.Root) {
		e := extentOf(scan.Table, scan.Pruning)
		databases, tables = append(databases, scan.Table.Name.Database), append(tables, scan.Table.Name.Table)
		parts, rows, marks = append(parts, uint64(e.parts)), append(rows, uint64(e.rows)), append(marks, uint64(e.granules))
	}
	header := []types.Field{
		{Name: "database", Type: types.String}, {Name: "table", Type: types.String},
		{Name: "parts", Type: types.UInt64}, {Name: "rows", Type: types.UInt64}, {Name: "marks", Type: types.UInt64},
	}
	return header, column.Block{Rows: len(tables), Columns: []column.Column{
		column.StringsOf(databases...), column.StringsOf(tables...), column.VectorOf(parts...), column.VectorOf(rows...), column.VectorOf(marks...),
	}}
}

// indexes shows what is left of a table as the conditions on each index's columns join those before.
func (s *step) indexes(n *plan.Scan) {
	schema, before := n.Table.Schema, extentOf(n.Table, engine.Condition{})
	var known []engine.ColumnID
	stage := func(own engine.Condition, columns []engine.ColumnID) {
		known = append(known, columns...)
		left := extentOf(n.Table, about(n.Pruning, known))
		s.detail("    Condition: %s", condition(own, n))
		s.detail("    Parts: %d/%d", left.parts, before.parts)
		s.detail("    Granules: %d/%d", left.granules, before.granules)
		before = left
	}
	key := func(title string, texts []string, ref func(int) engine.ColumnRef) {
		columns := make([]engine.ColumnID, len(texts))
		for i := range texts {
			columns[i] = ref(i).ID
		}
		s.detail("  %s", title)
		s.list("    Keys", texts)
		stage(about(n.Pruning, columns), columns)
	}
	s.detail("Indexes:")
	if len(schema.PartitionBy) > 0 {
		key("Partition", schema.PartitionBy, schema.PartitionKey)
	}
	key("PrimaryKey", schema.OrderBy, schema.SortKey)
	for _, index := range schema.AllIndexes() {
		ref, ok := schema.SkippedBy(index)
		if own := about(n.Pruning, []engine.ColumnID{ref.ID}); ok && own.Kind != engine.KeepAll {
			s.detail("  Skip")
			s.detail("    Name: %s", index.Name)
			s.detail("    Description: %s GRANULARITY %d", index.Type.Name, index.Granularity)
			stage(own, []engine.ColumnID{ref.ID})
		}
	}
	if others := slices.DeleteFunc(columnsOf(n.Pruning), func(id engine.ColumnID) bool { return slices.Contains(known, id) }); len(others) > 0 {
		own := about(n.Pruning, others)
		if own.Kind == engine.KeepAll {
			own = n.Pruning // an OR that also speaks of keys
		}
		s.detail("  MinMax")
		stage(own, others)
	}
}

func columnsOf(c engine.Condition) (columns []engine.ColumnID) {
	if c.Kind == engine.InRange || c.Kind == engine.InSet {
		return []engine.ColumnID{c.Column.ID}
	}
	return slices.Concat(lists.Map(c.Children, columnsOf)...)
}

// about returns what c says of some columns alone.
func about(c engine.Condition, columns []engine.ColumnID) engine.Condition {
	if c.Kind != engine.And && c.Kind != engine.Or {
		if !slices.Contains(columns, c.Column.ID) {
			return engine.Condition{}
		}
		return c
	}
	children := lists.Map(c.Children, func(child engine.Condition) engine.Condition { return about(child, columns) })
	children = slices.DeleteFunc(children, func(child engine.Condition) bool { return child.Kind == engine.KeepAll })
	switch {
	case c.Kind == engine.Or && len(children) < len(c.Children), c.Kind == engine.And && len(children) == 0:
		return engine.Condition{}
	case len(children) == 1:
		return children[0]
	}
	return engine.Condition{Kind: c.Kind, Children: children}
}

func storedName(n *plan.Scan, id engine.ColumnID) string {
	if i := slices.IndexFunc(n.Keys, func(key plan.StoredExpr) bool { return key.Source.ID == id }); i >= 0 {
		return n.Keys[i].Text
	}
	if i := slices.IndexFunc(n.Table.Schema.Columns, func(c engine.ColumnDef) bool { return c.ID == id }); i >= 0 {
		return n.Table.Schema.Columns[i].Name
	}
	return ""
}

func condition(c engine.Condition, n *plan.Scan) string {
	name, children := storedName(n, c.Column.ID), lists.Map(c.Children, func(child engine.Condition) string { return condition(child, n) })
	switch {
	case c.Kind == engine.InRange:
		low, high := "(-Inf", "+Inf)"
		if c.Low.Value != nil {
			low = bracket(c.Low, "[", "(") + value(c.Column.Type.NotNull(), c.Low.Value)
		}
		if c.High.Value != nil {
			high = value(c.Column.Type.NotNull(), c.High.Value) + bracket(c.High, "]", ")")
		}
		return fmt.Sprintf("(%s in %s, %s)", name, low, high)
	case c.Kind == engine.InSet:
		return fmt.Sprintf("(%s in %d-element set)", name, c.Set.Len())
	case c.Kind == engine.KeepAll:
		return "true"
	case c.Kind == engine.And:
		return "and(" + strings.Join(children, ", ") + ")"
	case len(children) == 0:
		return "false"
	}
	return "or(" + strings.Join(children, ", ") + ")"
}

func bracket(b engine.Bound, closed, open string) string {
	if b.Exclusive {
		return open
	}
	return closed
}
