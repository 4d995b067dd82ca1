package binder

import "searchd/sql/plan"

// withCodes adds v.quantized to a scan, and to its columns, for each column v that has the codec.
func (s *scope) withCodes(scan *plan.Scan, columns []sourceColumn) []sourceColumn {
	for _, def := range scan.Table.Schema.Columns {
		if v := scan.Table.Schema.Vector(def.ID); v != nil && v.Codec != nil {
			codes := v.CodesRef()
			c := s.query.NewColumn(def.Name+".quantized", codes.Type)
			scan.Columns = append(scan.Columns, plan.StoredColumn{Column: c, Source: codes})
			columns = append(columns, sourceColumn{name: c.Name, source: columns[0].source, expr: &plan.Ref{Column: c}, hidden: true})
		}
	}
	return columns
}
