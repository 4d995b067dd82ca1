package sql

import (
	"context"
	"slices"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
)

// origin returns the column of old that holds the values of c, or nil.
func origin(old *engine.Schema, c engine.ColumnDef) *engine.ColumnDef {
	for i, before := range old.Columns {
		if before.ID == c.ID && before.Kind != engine.Ephemeral {
			return &old.Columns[i]
		}
	}
	return nil
}

func needsRewrite(old, altered *engine.Schema) bool {
	return altered.HasRows() && (!slices.Equal(old.OrderBy, altered.OrderBy) || slices.ContainsFunc(altered.Columns, func(c engine.ColumnDef) bool {
		if c.ID == 0 {
			return c.NeedsValues()
		}
		before := origin(old, c)
		if before == nil {
			return c.HasStoredDefault() || !slices.ContainsFunc(old.Columns, func(o engine.ColumnDef) bool { return o.ID == c.ID && o.Type.Equal(c.Type) })
		}
		return !before.Type.Equal(c.Type) || before.Kind == engine.Alias && c.Kind != engine.Alias
	}))
}

// rewrite alters a table by copying its rows to one of the new schema, which takes its place in one commit.
func (r *run) rewrite(ctx context.Context, name engine.Name, commands []ast.AlterCommand) error {
	return r.holding(ctx, []engine.Name{name}, func(h *engine.Hold, tables []*engine.TableView) error {
		old := tables[0]
		schema := old.Schema.Clone()
		if err := ddl.Alter(schema, commands); err != nil {
			return err
		}
		return r.rewriteHeld(ctx, h, old, schema, originsIn(old.Schema))
	})
}

// sourceOf returns the old column that has the values of a new one, or nil.
type sourceOf func(engine.ColumnDef) *engine.ColumnDef

func originsIn(old *engine.Schema) sourceOf {
	return func(c engine.ColumnDef) *engine.ColumnDef { return origin(old, c) }
}

// rewriteHeld gives a table another schema.
func (r *run) rewriteHeld(ctx context.Context, h *engine.Hold, old *engine.TableView, schema *engine.Schema, source sourceOf) error {
	names, rows := converted(old, schema, source)
	if len(names) == 0 {
		return errcode.BadArguments.Errorf("an ALTER TABLE must keep one of the table's columns")
	}
	w, err := h.NewRewrite(ctx, old, schema, r.writeOptions())
	if err != nil {
		return err
	}
	defer w.Abort()
	return r.commit(w, r.copyRows(w, names, rows))
}

// carry converts the rows of an INSERT as an ALTER has meanwhile converted the table's.
func (r *run) carry(s *engine.Snapshot, old *engine.TableView, to *engine.Write) error {
	own := *r
	own.snapshot, own.settings.Final = s, false
	names, rows := converted(old, to.Schema(), originsIn(old.Schema))
	if err := own.copyRows(to, names, rows); err != nil {
		return errcode.Of(err).Errorf("the rows do not fit table %s, which was altered as they came: %w", old.Name, err)
	}
	return nil
}

// converted selects the old table's values for those columns of schema that have any, and names them.
func converted(old *engine.TableView, schema *engine.Schema, source sourceOf) (names []string, rows *ast.Select) {
	rows = binder.SelectFrom(old.Name, nil)
	for _, c := range binder.Kept(schema) {
		if before := source(c); before != nil {
			var e ast.Expr = ast.NewIdent(before.Name)
			if c.Default == "" && !before.Type.Equal(c.Type) { // so that a NULL is an error, with no default to take its place
				e = ast.NewCast(e, ast.Type(c.Type.String()))
			}
			rows.Columns, names = append(rows.Columns, e), append(names, c.Name)
		}
	}
	return names, rows
}
