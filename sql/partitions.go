package sql

import (
	"context"
	"slices"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
)

// inPartition returns the condition that the rows of a partition meet. All rows do if it is nil.
func inPartition(schema *engine.Schema, p *ast.Partition) (ast.Expr, error) {
	if p == nil || p.Value == nil {
		return ast.NewBool(true), nil
	}
	key, err := binder.ParseAll(schema.PartitionBy)
	if err != nil {
		return nil, err
	}
	if p.ID {
		return ast.NewCall("equals", binder.PartitionID(schema, key), p.Value), nil
	}
	values := ast.KeyParts(p.Value)
	if len(values) != len(key) {
		return nil, errcode.InvalidPartitionValue.Errorf("the partition key has %d parts, and %s has %d", len(key), ast.Format(p.Value), len(values))
	}
	all := ast.NewCall("and", ast.NewBool(true), ast.NewBool(true))
	for i, value := range values {
		t, equals := schema.PartitionKey(i).Type.Plain(), "equals"
		if t.IsNullable() {
			equals = "isNotDistinctFrom"
		}
		all.Args = append(all.Args, ast.NewCall(equals, key[i], ast.NewCall("accurateCast", value, ast.NewString(t.String()))))
	}
	return all, nil
}

// dropPart drops a part of a table, or of its detached partitions.
func (r *run) dropPart(ctx context.Context, table *engine.TableView, part string) error {
	if detached, err := r.snapshot.Table(shelfOf(table.Schema)); err == nil && detached.HasPart(part) {
		table = detached
	}
	return r.db.DropPart(ctx, table.Name, part)
}

// transfer is a copy of a partition from one table to another.
type transfer struct {
	from, to engine.Name
	move     bool // it leaves the first
	replace  bool // what the second had of it goes
}

func (r *run) alterPartition(ctx context.Context, table *engine.TableView, c ast.AlterCommand) error {
	var other engine.Name
	if c.Table == nil {
		var err error
		if other, err = r.detachedTable(ctx, table.Name); err != nil {
			return err
		}
	} else if named, err := r.snapshot.Resolve(r.fullName(*c.Table)); err == nil {
		other = named.Name
	} else {
		return err
	}
	t := transfer{from: other, to: table.Name, move: c.Table == nil, replace: c.Kind == ast.ReplacePartition}
	if c.Kind == ast.DetachPartition || c.Kind == ast.MovePartition {
		t = transfer{from: table.Name, to: other, move: true}
	}
	if t.move && t.from == t.to {
		return nil
	}
	return r.holding(ctx, []engine.Name{t.from, t.to}, func(h *engine.Hold, tables []*engine.TableView) error {
		owns := func(t *engine.TableView) bool { return shelfOf(t.Schema) == other }
		if c.Table == nil && (!slices.ContainsFunc(tables, owns) || !keepAlike(tables[0].Schema, tables[1].Schema)) {
			return engine.ChangedMeanwhile(table.Name)
		}
		return r.transfer(ctx, h, t, tables[0], tables[1], c.Partition)
	})
}

func (r *run) transfer(ctx context.Context, h *engine.Hold, t transfer, from, to *engine.TableView, partition *ast.Partition) error {
	columns := binder.Kept(to.Schema)
	if !from.Schema.HasRows() || !to.Schema.HasRows() || to.Schema.Engine.Name == engine.NullEngine ||
		!slices.Equal(from.Schema.PartitionBy, to.Schema.PartitionBy) || !keepAlike(from.Schema, to.Schema) {
		return errcode.BadArguments.Errorf("a partition can only go between tables that store the same columns under the same partition key")
	}
	where, err := inPartition(to.Schema, partition)
	if err != nil {
		return err
	}
	w, rows := h.NewWrite(ctx, to, r.writeOptions()), binder.SelectFrom(from.Name, columns)
	defer w.Abort()
	if rows.Where = where; t.replace {
		w.DeleteWhere(r.matcher(where))
	}
	if err := r.copyRows(w, columnNames(columns), rows); err != nil || !t.move {
		return r.commit(w, err)
	}
	source := h.NewWrite(ctx, from, engine.WriteOptions{})
	source.DeleteWhere(r.matcher(where))
	return r.commit(w, nil, source)
}
