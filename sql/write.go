package sql

import (
	"context"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/ddl"
	"searchd/sql/system"
)

// write runs the statements that change something.
func (r *run) write(ctx context.Context) error {
	switch s := r.Statement.(type) {
	case *ast.CreateDatabase:
		if s.Name == system.Database {
			return errSystemIsFixed
		}
		return r.db.CreateDatabase(s.Name, s.IfNotExists)
	case *ast.DropDatabase:
		if s.Name == system.Database {
			return errSystemIsFixed
		}
		return r.db.DropDatabase(s.Name, s.IfExists)
	case *ast.DropTable:
		return r.dropTables(s)
	case *ast.CreateTable:
		return r.on(s.Table, func(name engine.Name) error { return r.createTable(ctx, name, s) })
	case *ast.Insert:
		return r.on(s.Table, func(name engine.Name) error { return r.insert(ctx, name, s) })
	case *ast.Delete:
		return r.on(s.Table, func(name engine.Name) error { return r.delete(ctx, name, s.Where) })
	case *ast.Alter:
		return r.on(s.Table, func(name engine.Name) error { return r.alter(ctx, name, s.Commands) })
	case *ast.Optimize:
		return r.on(s.Table, func(name engine.Name) error { return r.db.Optimize(ctx, name, s.Final) })
	case *ast.Truncate:
		if _, err := r.snapshot.Table(r.fullName(s.Table)); err != nil && s.IfExists {
			return nil
		}
		return r.on(s.Table, r.db.Truncate)
	}
	return errcode.LogicalError.Errorf("no way to run a statement of type %T", r.Statement)
}

var errSystemIsFixed = errcode.AccessDenied.Errorf("the database %s cannot be changed", system.Database)

// on calls change with the full name of a table, unless it is a system table.
func (r *run) on(table ast.TableName, change func(engine.Name) error) error {
	name := r.fullName(table)
	if name.Database == system.Database {
		return errSystemIsFixed
	}
	return change(name)
}

// dropTables drops none of the tables if one is missing.
func (r *run) dropTables(s *ast.DropTable) error {
	var names []engine.Name
	for _, table := range s.Tables {
		err := r.on(table, func(name engine.Name) error {
			if _, err := r.snapshot.Table(name); err != nil && !s.IfExists {
				return err
			}
			names = append(names, name)
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := r.db.DropTable(name, true); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) createTable(ctx context.Context, name engine.Name, s *ast.CreateTable) error {
	mode := engine.FailIfExists
	if s.IfNotExists {
		if _, err := r.snapshot.Table(name); err == nil {
			return nil
		}
		mode = engine.IfNotExists
	} else if s.OrReplace {
		mode = engine.OrReplace
	}
	if s.AsSelect != nil {
		return r.createFromQuery(ctx, name, s, mode)
	}
	if s.AsTable != nil {
		model, err := r.snapshot.Table(r.fullName(*s.AsTable))
		if err != nil {
			return err
		}
		if s, err = ddl.Like(s, model); err != nil {
			return err
		}
	}
	schema, err := ddl.NewSchema(s, nil)
	if err != nil {
		return err
	}
	return r.db.CreateTable(name, schema, mode)
}

// createFromQuery makes the table and its rows in one commit, so a failure leaves what was there before.
func (r *run) createFromQuery(ctx context.Context, name engine.Name, s *ast.CreateTable, mode engine.CreateMode) error {
	q, err := r.plan(s.AsSelect)
	if err != nil {
		return err
	}
	schema, err := ddl.NewSchema(s, q.Header)
	if err != nil {
		return err
	}
	w, err := r.db.NewTableWrite(ctx, name, schema, mode, r.writeOptions())
	if err != nil {
		return err
	}
	defer w.Abort()
	return r.commit(w, r.appendQuery(w, nil, q))
}

func (r *run) writeOptions() engine.WriteOptions {
	return engine.WriteOptions{
		DeferIndexes:    !r.settings.MaterializeSkipIndexesOnInsert,
		DeferredIndexes: engine.SplitIndexNames(r.settings.ExcludeMaterializeSkipIndexNames),
	}
}

// commit stores all that was written to w, unless the writing ended in an error.
func (r *run) commit(w *engine.Write, err error) error {
	if err != nil {
		return err
	}
	written, err := w.Commit()
	if err != nil {
		return err
	}
	r.summary.WrittenRows, r.summary.WrittenBytes = written.Rows, written.Bytes
	r.summary.DeletedRows, r.summary.ReplacedRows = written.Deleted, written.Replaced
	return nil
}

func (r *run) delete(ctx context.Context, name engine.Name, where ast.Expr) error {
	w, err := r.db.NewWrite(ctx, name, engine.WriteOptions{})
	if err != nil {
		return err
	}
	defer w.Abort()
	w.DeleteWhere(r.matcher(where))
	return r.commit(w, nil)
}

// matcher returns the function that finds, in each part of a table, the rows that satisfy where.
func (r *run) matcher(where ast.Expr) func(*engine.TableView) ([]bitmap.Bitmap, error) {
	return func(table *engine.TableView) ([]bitmap.Bitmap, error) {
		q, err := binder.Matching(r.env(), table, where)
		if err != nil {
			return nil, err
		}
		if err := r.optimize(q); err != nil {
			return nil, err
		}
		matches := make([]bitmap.Bitmap, len(table.Parts))
		return matches, r.execution.Run(q.Root, func(block column.Block) error {
			for _, address := range column.Values[uint64](block.Columns[0]) {
				part := address >> 32
				if matches[part] == nil {
					matches[part] = bitmap.New(table.Parts[part].Rows())
				}
				matches[part].Add(uint32(address))
			}
			return nil
		})
	}
}

func (r *run) alter(ctx context.Context, name engine.Name, commands []ast.AlterCommand) error {
	var conditions []ast.Expr
	for _, c := range commands {
		if c.Kind == ast.DeleteWhere {
			conditions = append(conditions, c.Where)
		}
	}
	switch len(conditions) {
	case 0:
		return r.alterSchema(ctx, name, commands)
	case len(commands):
		return r.delete(ctx, name, ast.NewCall("or", slices.Insert(conditions, 0, ast.Expr(ast.NewBool(false)))...))
	}
	return errcode.NotImplemented.Errorf("DELETE beside other changes in one ALTER TABLE is not supported")
}

func (r *run) alterSchema(ctx context.Context, name engine.Name, commands []ast.AlterCommand) error {
	table, err := r.snapshot.Table(name)
	if err != nil {
		return err
	}
	var altered *engine.Schema
	err = r.db.Alter(ctx, name, func(schema *engine.Schema) error {
		altered = schema
		return ddl.Alter(schema, commands, table.Rows() > 0)
	})
	for _, c := range commands {
		switch {
		case err != nil || ddl.IndexAt(altered, c.Index.Name) < 0:
		case c.Kind == ast.MaterializeIndex:
			err = r.db.MaterializeIndex(ctx, name, c.Index.Name)
		case c.Kind == ast.ClearIndex:
			err = r.db.ClearIndex(ctx, name, c.Index.Name)
		}
	}
	return err
}
