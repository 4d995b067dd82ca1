package binder

import (
	"cmp"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
)

// filteredTable reads the rows of a table that pass its condition in additional_table_filters.
func (s *scope) filteredTable(t *ast.Table) (relation, error) {
	r, err := s.table(t)
	if err != nil || s.settings.TableFilters == "{}" || s.env.Raw {
		return r, err
	}
	mapType := types.Map(types.String, types.String)
	filters := column.New(mapType).(*column.Array)
	if err := text.NewParser(mapType, text.Raw)(filters, []byte(s.settings.TableFilters)); err != nil {
		return r, errcode.BadArguments.Errorf("setting additional_table_filters: %w", err)
	}
	entries, database := filters.Elems.(*column.Tuple).Fields, cmp.Or(t.Database, s.env.Database)
	for i := range entries[0].Len() {
		name := string(entries[0].(*column.Strings).At(i))
		if name != database+"."+t.Name && (name != t.Name || database != s.env.Database) && (name != t.Alias || name == "") {
			continue
		}
		condition, err := parser.ParseExpr(string(entries[1].(*column.Strings).At(i)))
		if err != nil {
			return r, err
		}
		row, unfiltered := s.apart(), *s.settings
		unfiltered.TableFilters = "{}" // the condition may read the table itself
		row.columns, row.settings = r.columns, &unfiltered
		if r.node, err = row.filter(r.node, condition, "additional_table_filters"); err != nil {
			return r, err
		}
	}
	return r, nil
}
