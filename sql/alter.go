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
