package explain

import (
	"fmt"

	"searchd/internal/lists"
	"searchd/sql/plan"
)

func (p *printer) scan(s *step, n *plan.Scan) {
	s.title = fmt.Sprintf("ReadFromMergeTree (%s)", n.Table.Name)
	if readType := p.readTypes[n]; readType != "" {
		s.detail("Read type: %s", readType)
	}
	s.list("Output", lists.Map(n.Columns, p.stored))
	s.details = append(s.details, lists.Map(n.Lookups, plan.Lookup.String)...)
	if n.Filter != nil {
		s.list("Prewhere columns", lists.Map(n.FilterColumns, p.stored))
		s.detail("Prewhere filter column: %s", p.expr(n.Filter))
	}
}

func (p *printer) stored(c plan.StoredColumn) string {
	if portion := c.Source.Portion; portion.Bits > 0 {
		return fmt.Sprintf("%s (%d bits of %d dimensions)", c.Name, portion.Bits, portion.Dims)
	}
	return c.Name
}

// noteReadType records how a step has the Scan under it read.
func (p *printer) noteReadType(n plan.Node) {
	switch n := n.(type) {
	case *plan.KeySlices:
		if p.readTypes[n.Scan] = "InOrder"; n.Reverse {
			p.readTypes[n.Scan] = "InReverseOrder"
		}
	case *plan.Sort:
		if n.Marked != nil {
			p.readTypes[n.Marked.Scan] = "BestGranulesFirst"
		}
	case *plan.LimitBy:
		if n.Marked != nil {
			p.readTypes[n.Marked.Scan] = "UntilDictionaryIsSeen"
		}
	}
}
