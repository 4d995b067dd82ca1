package system

import (
	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
)

// dependents is a part of the name of each materialized view that a table feeds.
func dependents(name string, part func(engine.Name) string) field[tableRow] {
	return field[tableRow]{types.Field{Name: name, Type: types.Array(types.String)}, func(dst column.Flat, t tableRow) {
		names := column.StringsOf()
		for _, view := range t.feeds {
			names.Add([]byte(part(view)))
		}
		dst.Append(column.ArrayOf(names))
	}}
}

// viewsBySource returns the materialized views of each table.
func viewsBySource(tables []*engine.TableView) map[engine.Name][]engine.Name {
	views := map[engine.Name][]engine.Name{}
	for _, t := range tables {
		views[t.Schema.View.Source] = append(views[t.Schema.View.Source], t.Name)
	}
	return views
}
