package binder

import (
	"slices"

	"searchd/engine"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// storedKeys returns a way to bind the parts of a table's keys and skip indexes that are more than a column, or nil if none is.
func storedKeys(schema *engine.Schema, columns []plan.Column, q *plan.Query) func() []plan.StoredExpr {
	var texts []string
	var refs []engine.ColumnRef
	add := func(parts []string, ref func(*engine.Schema, int) engine.ColumnRef) {
		for i, text := range parts {
			if key := ref(schema, i); !slices.ContainsFunc(schema.Columns, func(c engine.ColumnDef) bool { return c.ID == key.ID }) {
				texts, refs = append(texts, text), append(refs, key)
			}
		}
	}
	add(schema.OrderBy, (*engine.Schema).SortKey)
	add(schema.PartitionBy, (*engine.Schema).PartitionKey)
	for _, index := range schema.Indexes {
		if ref, ok := schema.SkippedBy(index); ok && ref.Derived != nil {
			texts, refs = append(texts, index.Expr), append(refs, ref)
		}
	}
	if texts == nil {
		return nil
	}
	return bindKeys(texts, refs, columns, q)
}

// bindKeys binds under the default settings, as the keys were when stored. They only save work, so a failure yields none.
func bindKeys(texts []string, refs []engine.ColumnRef, columns []plan.Column, q *plan.Query) func() []plan.StoredExpr {
	return func() (keys []plan.StoredExpr) {
		parsed, err := ParseAll(texts)
		if err != nil {
			return nil
		}
		bound, _ := Exprs(&Env{Settings: new(settings.Default())}, parsed, columns, q)
		for i, e := range bound {
			keys = append(keys, plan.StoredExpr{Text: texts[i], Expr: e, Source: refs[i]})
		}
		return keys
	}
}
