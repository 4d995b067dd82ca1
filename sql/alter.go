package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
)

func isMutation(c ast.AlterCommand) bool {
	return c.Kind == ast.DeleteWhere || c.Kind == ast.UpdateWhere || c.Kind == ast.DropPartition
}

// standsAlone reports whether a command cannot share its commit with others.
func standsAlone(c ast.AlterCommand) bool {
	return c.Kind > ast.DropPartition || c.Kind == ast.ClearColumn || c.Kind == ast.ModifyQuery
}

func (r *run) alter(ctx context.Context, name engine.Name, commands []ast.AlterCommand) error {
	mutations := len(slices.DeleteFunc(slices.Clone(commands), func(c ast.AlterCommand) bool { return !isMutation(c) }))
	if len(commands) > 1 && slices.ContainsFunc(commands, standsAlone) || mutations > 0 && mutations < len(commands) {
		return errcode.NotImplemented.Errorf("these changes cannot be made in one commit; give each its own ALTER TABLE")
	}
	table, err := r.snapshot.Table(name)
	if err != nil {
		return err
	}
	first := commands[0]
	if first.Kind == ast.ModifyQuery {
		return r.modifyQuery(ctx, table, first.Query)
	}
	if table.Schema.Engine.Name == engine.AliasEngine || mutations > 0 || standsAlone(first) {
		if table, err = r.snapshot.Resolve(name); err != nil {
			return err
		}
	}
	switch {
	case len(commands) == 1 && first.Kind == ast.MaterializeTTL: // which leaves the catalog alone
		return r.expire(ctx, table.Name, table.Schema)
	case mutations == 0 && !standsAlone(first):
		return r.alterSchema(ctx, table.Name, commands)
	case !table.Schema.HasRows():
		return cannotWrite(table.Name, table.Schema)
	case mutations > 0 || first.Kind == ast.ClearColumn:
		return r.mutate(ctx, table.Name, commands)
	case first.Kind == ast.DropDetached:
		return r.dropDetached(ctx, table, first.Partition)
	case first.Kind == ast.DropPart:
		return r.dropPart(ctx, table, first.Text)
	}
	return engine.Retry(func() error { return r.alterPartition(ctx, table, first) })
}

func (r *run) modifyQuery(ctx context.Context, table *engine.TableView, query *ast.Query) error {
	if table.Schema.View.Source == (engine.Name{}) {
		return errcode.NotImplemented.Errorf("MODIFY QUERY is for materialized views, which %s is not", table.Name)
	}
	view, header, err := r.defineView(query, true)
	if err != nil {
		return err
	}
	return r.db.Alter(ctx, table.Name, func(schema *engine.Schema) error {
		if schema.View = view; !schema.HasRows() {
			schema.Columns = ddl.Columns(header)
		}
		return r.checkTarget(table.Name, schema, header)
	})
}

var errNeedsRewrite = errors.New("the stored rows must change")

// redefine commits a table's new definition, with its rows if they must change, and returns it.
func (r *run) redefine(ctx context.Context, name engine.Name, commands []ast.AlterCommand) (altered *engine.Schema, err error) {
	err = engine.Retry(func() error {
		err := r.db.Alter(ctx, name, func(schema *engine.Schema) error {
			old := schema.Clone()
			altered = schema
			err := cmp.Or(context.Cause(ctx), ddl.Alter(schema, commands))
			if err == nil && schema.HasRows() {
				err = r.backfill(schema)
			}
			if err == nil && needsRewrite(old, schema) {
				return errNeedsRewrite
			}
			return err
		})
		if errors.Is(err, errNeedsRewrite) {
			return r.rewrite(ctx, name, commands)
		}
		return err
	})
	return altered, err
}

func (r *run) backfill(schema *engine.Schema) error {
	defaults, err := ddl.CompileDefaults(schema, r.session.Database, r.session.User, r.db)
	if err != nil {
		return err
	}
	return defaults.Backfill(schema)
}

func (r *run) alterSchema(ctx context.Context, name engine.Name, commands []ast.AlterCommand) error {
	altered, err := r.redefine(ctx, name, commands)
	for i := 0; i < len(commands) && err == nil; i++ {
		if err = r.afterAlter(ctx, name, altered, commands[i]); err != nil && slices.ContainsFunc(commands, redefines) {
			err = fmt.Errorf("the definition of table %s was changed, but bringing its rows up to date failed: %w", name, err)
		}
	}
	return err
}

// redefines reports whether a command changes the schema.
func redefines(c ast.AlterCommand) bool {
	return !slices.Contains([]ast.AlterKind{ast.MaterializeIndex, ast.ClearIndex, ast.MaterializeTTL, ast.MaterializeStatistics, ast.MaterializeColumn}, c.Kind)
}

// afterAlter does the work that a command asks for beyond its change of the schema.
func (r *run) afterAlter(ctx context.Context, name engine.Name, schema *engine.Schema, c ast.AlterCommand) error {
	hasIndex := ddl.IndexAt(schema, c.Index.Name) >= 0
	switch {
	case c.Kind == ast.MaterializeIndex && hasIndex:
		return r.db.MaterializeIndex(ctx, name, c.Index.Name)
	case c.Kind == ast.ClearIndex && hasIndex:
		return r.db.ClearIndex(ctx, name, c.Index.Name)
	case c.Kind == ast.ModifyTTL || c.Kind == ast.MaterializeTTL || c.Column.TTL != nil:
		return r.expire(ctx, name, schema)
	case c.Kind == ast.MaterializeStatistics:
		return r.db.MaterializeStatistics(name)
	case c.Kind == ast.MaterializeColumn:
		// A DEFAULT column got its values when it was added.
		if def := schema.Column(c.Column.Name); def != nil && def.Kind == engine.Materialized {
			return r.update(ctx, name, given(c))
		}
	}
	return nil
}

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
		return r.rewriteHeld(ctx, h, old, schema, func(c engine.ColumnDef) *engine.ColumnDef { return origin(old.Schema, c) })
	})
}

// rewriteHeld gives a table another schema. source returns the old column that has the values of a new one, or nil.
func (r *run) rewriteHeld(ctx context.Context, h *engine.Hold, old *engine.TableView, schema *engine.Schema, source func(engine.ColumnDef) *engine.ColumnDef) error {
	sel, names := binder.SelectFrom(old.Name, nil), []string{}
	for _, c := range binder.Kept(schema) {
		if before := source(c); before != nil {
			var e ast.Expr = ast.NewIdent(before.Name)
			if c.Default == "" && !before.Type.Equal(c.Type) { // so that a NULL is an error, with no default to take its place
				e = ast.NewCast(e, ast.Type(c.Type.String()))
			}
			sel.Columns, names = append(sel.Columns, e), append(names, c.Name)
		}
	}
	if len(names) == 0 {
		return errcode.BadArguments.Errorf("an ALTER TABLE must keep one of the table's columns")
	}
	w, err := h.NewRewrite(ctx, old, schema, r.writeOptions())
	if err != nil {
		return err
	}
	defer w.Abort()
	return r.commit(w, r.copyRows(w, names, sel))
}
