package explain

import (
	"fmt"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/engine/part"
	"searchd/sql/plan"
)

func (p *printer) scan(s *step, n *plan.Scan) {
	s.title = fmt.Sprintf("ReadFromMergeTree (%s)", n.Table.Name)
	s.list("Output", each(n.Columns, p.stored))
	s.details = append(s.details, each(n.Lookups, plan.Lookup.String)...)
	if n.Filter != nil {
		s.list("Prewhere columns", each(n.FilterColumns, p.stored))
		s.detail("Prewhere filter column: %s", p.expr(n.Filter))
	}
	if p.Indexes {
		s.indexes(n)
	}
}

func (p *printer) stored(c plan.StoredColumn) string {
	if portion := c.Source.Portion; portion.Bits > 0 {
		return fmt.Sprintf("%s (%d bits of %d dimensions)", c.Name, portion.Bits, portion.Dims)
	}
	return c.Name
}

func (s *step) indexes(n *plan.Scan) {
	var parts, kept, granules int
	for i := range n.Table.Parts {
		ranges, next := n.Table.Prune(i, n.Pruning), 0
		for _, r := range ranges {
			end := granulesIn(r.To)
			kept, next = kept+end-max(next, r.From/part.GranuleRows), end
		}
		parts, granules = parts+min(len(ranges), 1), granules+granulesIn(n.Table.Parts[i].Rows())
	}
	columns := slices.Clone(n.FilterColumns)
	for _, key := range n.Keys {
		columns = append(columns, plan.StoredColumn{Column: plan.Column{Name: key.Text}, Source: key.Source})
	}
	s.detail("Indexes:")
	s.detail("  PrimaryKey and MinMax")
	s.list("    Keys", n.Table.Schema.OrderBy)
	s.detail("    Condition: %s", condition(n.Pruning, columns))
	s.detail("    Parts: %d/%d", parts, len(n.Table.Parts))
	s.detail("    Granules: %d/%d", kept, granules)
}

func granulesIn(rows int) int { return (rows + part.GranuleRows - 1) / part.GranuleRows }

func condition(c engine.Condition, columns []plan.StoredColumn) string {
	name := ""
	for _, stored := range columns {
		if stored.Source.ID == c.Column.ID {
			name = stored.Name
		}
	}
	children := each(c.Children, func(child engine.Condition) string { return condition(child, columns) })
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
