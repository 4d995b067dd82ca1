package sql

import (
	"context"
	"maps"
	"slices"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/system"
)

// write runs the statements that change something.
func (r *run) write(ctx context.Context) error {
	switch s := r.Statement.(type) {
	case *ast.CreateDatabase:
		if err := checkChangeable(s.Name); err != nil {
			return err
		}
		if s.Engine != nil {
			return outside{r}.createCatalog(s)
		}
		return r.db.CreateDatabase(s.Name, s.IfNotExists)
	case *ast.DropDatabase:
		if err := checkChangeable(s.Name); err != nil {
			return err
		}
		defer r.session.engine.sweepHidden(detachedPrefix)
		return r.db.DropDatabase(s.Name, s.IfExists)
	case *ast.DropTable:
		return r.dropTables(s)
	case *ast.CreateTable:
		return r.create(ctx, s)
	case *ast.Backup:
		return r.backup(ctx, s)
	case *ast.CreateFunction:
		return r.createFunction(s)
	case *ast.DropFunction:
		return r.dropFunction(s)
	case *ast.CreateDictionary:
		return r.createDictionary(s)
	case *delivery:
		return r.deliver(s)
	case *ast.System:
		return r.system(s)
	case *ast.Rename:
		return r.rename(s)
	case *ast.Alter:
		return r.on(s.Table, func(name engine.Name) error { return r.alter(ctx, name, s.Commands) })
	case *ast.Insert:
		if o := (outside{r}); o.isExternal(s) {
			return o.insert(ctx, s)
		}
		return r.onRows(s.Table, func(t *engine.TableView) error { return r.insert(ctx, t.Name, s) })
	case *ast.Delete:
		return r.onRows(s.Table, func(t *engine.TableView) error {
			return r.mutate(ctx, t.Name, []ast.AlterCommand{{Kind: ast.DeleteWhere, Where: s.Where}})
		})
	case *ast.Optimize:
		return r.onRows(s.Table, func(t *engine.TableView) error { return r.optimizeTable(ctx, t, s) })
	case *ast.Truncate:
		if _, err := r.snapshot.Table(r.fullName(s.Table)); err != nil && s.IfExists {
			return nil
		}
		return r.onRows(s.Table, func(t *engine.TableView) error { return r.db.Truncate(t.Name) })
	}
	return errcode.LogicalError.Errorf("no way to run a statement of type %T", r.Statement)
}

// isBuiltIn reports whether a database describes the others, and stores nothing.
func isBuiltIn(database string) bool {
	return database == system.Database || binder.IsInformationSchema(database)
}

func checkChangeable(database string) error {
	if isBuiltIn(database) {
		return errcode.AccessDenied.Errorf("the database %s cannot be changed", database)
	}
	return nil
}

// on calls change with the full name of a table, unless it is a system table.
func (r *run) on(table ast.TableName, change func(engine.Name) error) error {
	name := r.fullName(table)
	if err := checkChangeable(name.Database); err != nil {
		return err
	}
	return change(name)
}

// onRows calls change with the table that holds the rows of the one named.
func (r *run) onRows(table ast.TableName, change func(*engine.TableView) error) error {
	return r.on(table, func(name engine.Name) error {
		t, err := r.snapshot.Resolve(name)
		if err != nil {
			return err
		}
		if !t.Schema.HasRows() {
			return cannotWrite(t.Name, t.Schema)
		}
		return change(t)
	})
}

// find returns a table, if it is of the kind that a statement says.
func (r *run) find(name engine.Name, object ast.Object) (*engine.TableView, error) {
	t, err := r.snapshot.Table(name)
	switch {
	case err != nil || object == "":
	case object == ast.TemporaryTable && name.Database != engine.HiddenDatabase:
		err = errcode.UnknownTable.Errorf("temporary table %s does not exist", ast.QuoteIdent(name.Table))
	case object == ast.Dictionary:
		if !isDictionary(t) {
			err = errcode.IncorrectQuery.Errorf("table %s is not a dictionary", name)
		}
	case object != ast.TemporaryTable && t.Schema.View.Query == "":
		err = errcode.IncorrectQuery.Errorf("table %s is not a view", name)
	}
	return t, err
}

// dropTables drops none of the tables if one is missing.
func (r *run) dropTables(s *ast.DropTable) error {
	found := map[ast.TableName]engine.Name{}
	for _, table := range s.Tables {
		err := r.on(table, func(name engine.Name) error {
			_, err := r.find(name, s.Object)
			if err == nil {
				found[table] = name
			} else if s.IfExists && errcode.Of(err) != errcode.IncorrectQuery {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	defer r.session.engine.sweepHidden(detachedPrefix)
	if err := r.db.DropTables(slices.Collect(maps.Values(found))); err != nil {
		return err
	}
	for table, name := range found {
		if name.Database == engine.HiddenDatabase {
			delete(r.session.temporary, table.Name)
		}
	}
	return nil
}

func (r *run) rename(s *ast.Rename) error {
	pairs := make([][2]engine.Name, len(s.Pairs))
	for i, pair := range s.Pairs {
		for side, table := range pair {
			name := r.fullName(table)
			if name.Database == engine.HiddenDatabase {
				return errcode.NotImplemented.Errorf("renaming a temporary table is not supported")
			}
			if err := checkChangeable(name.Database); err != nil {
				return err
			}
			pairs[i][side] = name
		}
	}
	return r.db.Rename(pairs, s.Exchange)
}

func (r *run) writeOptions() engine.WriteOptions {
	return engine.WriteOptions{
		DeferIndexes:    !r.settings.MaterializeSkipIndexesOnInsert,
		DeferredIndexes: engine.SplitIndexNames(r.settings.ExcludeMaterializeSkipIndexNames),
	}
}

// commit stores all that was written to w and the others, unless the writing ended in an error.
func (r *run) commit(w *engine.Write, err error, others ...*engine.Write) error {
	if err != nil {
		return err
	}
	written, err := w.Commit(others...)
	if err != nil {
		return err
	}
	r.summary.WrittenRows, r.summary.WrittenBytes = written.Rows, written.Bytes
	r.summary.DeletedRows = written.Deleted
	return nil
}
