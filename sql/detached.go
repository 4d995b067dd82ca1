package sql

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
)

// shelfOf names the hidden table that holds a table's detached partitions, if it has one.
func shelfOf(schema *engine.Schema) engine.Name {
	return engine.Name{Database: engine.HiddenDatabase, Table: schema.Detached}
}

// keepAlike reports whether two tables store the same columns.
func keepAlike(a, b *engine.Schema) bool {
	return slices.EqualFunc(binder.Kept(a), binder.Kept(b), func(a, b engine.ColumnDef) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// detachedTable returns a table's shelf, having made it, or given it the columns that the table has by now.
func (r *run) detachedTable(ctx context.Context, name engine.Name) (hidden engine.Name, err error) {
	var shelf *engine.Schema
	err = r.db.Alter(ctx, name, func(schema *engine.Schema) error {
		schema.Detached = cmp.Or(schema.Detached, detachedPrefix+rand.Text())
		hidden, shelf = shelfOf(schema), &engine.Schema{PartitionBy: schema.PartitionBy, Settings: map[string]string{"allow_nullable_key": "1"}}
		for _, c := range schema.Columns {
			shelf.Columns = append(shelf.Columns, engine.ColumnDef{Name: c.Name, Type: c.Type, Default: c.Default, Kind: c.Kind})
		}
		return nil
	})
	if err == nil {
		err = r.db.CreateTable(hidden, shelf, engine.IfNotExists)
	}
	if err != nil {
		return hidden, err
	}
	return hidden, r.holding(ctx, []engine.Name{hidden}, func(h *engine.Hold, tables []*engine.TableView) error {
		if t, missing := h.Snapshot.Table(name); missing != nil || !keepAlike(t.Schema, shelf) {
			return engine.ChangedMeanwhile(name)
		}
		return r.reshelve(ctx, h, tables[0], shelf)
	})
}

// reshelve matches columns by name, and so refuses what a RENAME COLUMN may have led to.
func (r *run) reshelve(ctx context.Context, h *engine.Hold, old *engine.TableView, shelf *engine.Schema) error {
	if keepAlike(old.Schema, shelf) {
		return nil
	}
	if old.IsEmpty() {
		return r.db.CreateTable(old.Name, shelf, engine.OrReplace)
	}
	had := &engine.Schema{Columns: binder.Kept(old.Schema)}
	for _, c := range had.Columns {
		if shelf.Column(c.Name) == nil && slices.ContainsFunc(binder.Kept(shelf), func(c engine.ColumnDef) bool { return had.Column(c.Name) == nil }) {
			return errcode.BadArguments.Errorf("the detached partitions have a column %s, and the table has a new one instead; "+
				"rename or add it back until they are attached, or use DROP DETACHED PARTITION", ast.QuoteIdent(c.Name))
		}
	}
	return r.rewriteHeld(ctx, h, old, shelf, func(c engine.ColumnDef) *engine.ColumnDef { return had.Column(c.Name) })
}

func (r *run) dropDetached(ctx context.Context, table *engine.TableView, partition *ast.Partition) error {
	if !r.settings.AllowDropDetached {
		return errcode.SupportIsDisabled.Errorf("DROP DETACHED PARTITION needs the setting allow_drop_detached = 1")
	}
	shelf, missing := r.snapshot.Table(shelfOf(table.Schema))
	if missing != nil {
		_, err := inPartition(table.Schema, partition)
		return err
	}
	return r.mutate(ctx, shelf.Name, []ast.AlterCommand{{Kind: ast.DropPartition, Partition: partition}})
}
