package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"searchd/internal/errcode"
)

// CreateMode says what to do when a table of the name exists.
type CreateMode uint8

// The modes.
const (
	FailIfExists CreateMode = iota
	IfNotExists
	OrReplace
)

// errUnchanged is how an edit says that there is nothing to publish.
var errUnchanged = errors.New("nothing to change")

// changeCatalog is change for a statement, which Close turns away and which may leave jobs pointless.
func (db *DB) changeCatalog(edit func(*draft) error) error {
	defer db.cancelObsoleteJobs()
	return db.change(func(d *draft) error {
		if db.lifetime.Err() != nil {
			return errClosed
		}
		return edit(d)
	})
}

// changeTable is changeCatalog for one table.
func (db *DB) changeTable(name Name, edit func(*draft, *TableView) error) error {
	return db.changeCatalog(func(d *draft) error {
		t, err := d.table(name)
		if err != nil {
			return err
		}
		return edit(d, d.edit(t))
	})
}

// CreateDatabase adds an empty database.
func (db *DB) CreateDatabase(name string, ifNotExists bool) error {
	return db.changeCatalog(func(d *draft) error { return d.addDatabase(name, ifNotExists) })
}

func (d *draft) addDatabase(name string, ifNotExists bool) error {
	switch {
	case name != HiddenDatabase && !slices.Contains(d.databases, name):
		d.databases = union(d.databases, []string{name})
		return checkText(name)
	case ifNotExists:
		return errUnchanged
	}
	return errcode.DatabaseAlreadyExists.Errorf("database %s already exists", name)
}

// DropDatabase deletes a database and its tables.
func (db *DB) DropDatabase(name string, ifExists bool) error {
	return db.changeCatalog(func(d *draft) error {
		switch err := d.checkDatabase(name); {
		case err != nil && ifExists:
			return errUnchanged
		case err != nil:
			return err
		case name == DefaultDatabase || name == HiddenDatabase:
			return errcode.BadArguments.Errorf("database %s cannot be dropped", name)
		}
		d.databases = slices.DeleteFunc(slices.Clone(d.databases), func(other string) bool { return other == name })
		d.defineDatabase(name, "")
		d.freesSpace = true
		maps.DeleteFunc(d.tables, func(table Name, _ *TableView) bool { return table.Database == name })
		return nil
	})
}

// CreateTable adds an empty table. It does not keep schema.
func (db *DB) CreateTable(name Name, schema *Schema, mode CreateMode) error {
	t, err := db.newTable(name, schema.withoutIDs())
	if err != nil {
		return err
	}
	return db.changeCatalog(func(d *draft) error { return d.addTable(t, mode) })
}

// withoutIDs returns a copy of the declaration as that of a new table.
func (s *Schema) withoutIDs() *Schema {
	schema := s.withoutBackfills()
	schema.Version, schema.LastID = 1, 0
	for i := range schema.Columns {
		schema.Columns[i].ID = 0
	}
	for i := range schema.Indexes {
		schema.Indexes[i].ID = 0
	}
	return schema
}

// newTable keeps schema.
func (db *DB) newTable(name Name, schema *Schema) (*TableView, error) {
	if err := checkText(name); err != nil {
		return nil, err
	}
	return newTableView(&tableIdentity{id: db.lastID.Add(1), name: name}, schema), db.compile(schema)
}

func (s *state) checkCreate(name Name, mode CreateMode) error {
	switch {
	case s.tables[name] == nil || mode == OrReplace:
		return s.checkHoldsTables(name.Database)
	case mode == IfNotExists:
		return errUnchanged
	}
	return errcode.TableAlreadyExists.Errorf("table %s already exists", name)
}

func (d *draft) addTable(t *TableView, mode CreateMode) error {
	err := d.checkCreate(t.Name, mode)
	if err == nil {
		d.tables[t.Name] = t
	}
	return err
}

// DropTable deletes a table. Its files go once no snapshot holds them.
func (db *DB) DropTable(name Name, ifExists bool) error {
	return db.changeCatalog(func(d *draft) error {
		_, err := d.table(name)
		d.freesSpace = true
		if delete(d.tables, name); err != nil && ifExists {
			return errUnchanged
		}
		return err
	})
}

// DropTables deletes those of some tables that exist, in one commit.
func (db *DB) DropTables(names []Name) error {
	return db.changeCatalog(func(d *draft) error {
		for _, name := range names {
			delete(d.tables, name)
		}
		if len(d.tables) == len(d.base.tables) {
			return errUnchanged
		}
		d.freesSpace = true
		return nil
	})
}

// Rename gives tables new names, one pair after another and all in one commit. With exchange, the
// two tables of a pair swap names.
func (db *DB) Rename(pairs [][2]Name, exchange bool) error {
	return db.changeCatalog(func(d *draft) error {
		for _, pair := range pairs {
			moved, err := d.take(pair[0], pair[1])
			if err == nil && exchange && pair[0] != pair[1] {
				var other *TableView
				if other, err = d.take(pair[1], pair[0]); err == nil {
					err = d.addTable(other, FailIfExists)
				}
			}
			if err == nil {
				err = d.addTable(moved, FailIfExists)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// take removes a table from the draft, and returns it under another name.
func (d *draft) take(name, as Name) (*TableView, error) {
	t, err := d.table(name)
	if err != nil {
		return nil, err
	}
	t = d.edit(t)
	delete(d.tables, name)
	t.Name = as
	return t, checkText(as)
}

// Truncate deletes all rows of a table.
func (db *DB) Truncate(name Name) error {
	return Retry(func() error { return db.tryTruncate(name) })
}

func (db *DB) tryTruncate(name Name) error {
	gated, err := db.current.Load().table(name)
	if err != nil {
		return err
	}
	gated.identity.gate.RLock() // so that a Hold does not bring rows back
	defer gated.identity.gate.RUnlock()
	return db.changeTable(name, func(d *draft, t *TableView) error {
		if t.identity != gated.identity {
			return ChangedMeanwhile(name)
		}
		t.Parts, t.Damaged, t.emptiedAt, d.freesSpace = nil, nil, d.commit, true
		return nil
	})
}

// Alter changes a table's schema; edit is given a copy of it. Columns may be added, dropped and
// renamed, and indexes, codecs, defaults, comments and settings changed. A new codec applies to parts
// written from now on. Index files that the new schema calls for are built in the background.
func (db *DB) Alter(ctx context.Context, name Name, edit func(*Schema) error) error {
	db.altering.Lock()
	defer db.altering.Unlock()
	snapshot := db.Snapshot()
	defer snapshot.Release()
	old, err := snapshot.state.soundTable(name)
	if err != nil {
		return err
	}
	schema := old.Schema.Clone()
	if err := edit(schema); err != nil {
		return err
	}
	schema.Version, schema.LastID = old.Schema.Version+1, old.Schema.LastID
	if err := db.compile(schema); err != nil {
		return err
	}
	if err := checkStoredRows(ctx, old, schema); err != nil {
		return err
	}
	return db.changeCatalog(func(d *draft) error {
		t, err := d.find(old.identity)
		if err != nil {
			return err
		}
		d.freesSpace = len(schema.files) < len(t.Schema.files)
		return d.edit(t).alter(schema)
	})
}

func (t *TableView) alter(schema *Schema) error {
	if !schema.sortsAs(t.Schema) || !slices.EqualFunc(schema.uniqueKey, t.Schema.uniqueKey, sameColumn) {
		return errcode.NotImplemented.Errorf("changing the sorting key or the unique key of a table is not supported")
	}
	for _, c := range schema.Columns {
		switch at := slices.IndexFunc(t.Schema.Columns, func(old ColumnDef) bool { return old.ID == c.ID }); {
		case !schema.HasRows():
		case at >= 0 && !t.Schema.Columns[at].Type.Equal(c.Type):
			return errcode.NotImplemented.Errorf("changing the type of column %s is not supported", c.Name)
		case at < 0 && c.NeedsValues() && t.Rows() > 0:
			return errcode.NotImplemented.Errorf("adding column %s with a DEFAULT to a table that has rows is not supported", c.Name)
		}
	}
	t.Schema = schema
	for i := range t.Parts {
		p := &t.Parts[i]
		p.keepIndexes(schema, everyFile)
		p.deferred = schema.deferredIndexes(false, p.deferred)
	}
	return nil
}

// checkStoredRows runs the checks of the index files that are new in schema over a table's rows.
func checkStoredRows(ctx context.Context, t *TableView, schema *Schema) error {
	for _, f := range schema.files {
		at := slices.IndexFunc(schema.Columns, func(c ColumnDef) bool { return c.ID == f.Column })
		if f.Check == nil || at < 0 || t.Schema.hasFile(f.ID) {
			continue
		}
		c, checked := &schema.Columns[at], int64(0)
		for _, p := range t.Parts {
			for rows := range p.liveBatches(batchRows(p.ColumnBytes(c.ID), p.Rows())) {
				values, err := p.Fetch(c.Ref(), rows)
				if err == nil {
					err = errors.Join(ctx.Err(), f.check(c, values, checked))
				}
				if err != nil {
					return fmt.Errorf("cannot index the rows of table %s: %w", t.Name, err)
				}
				checked += int64(len(rows))
			}
		}
	}
	return nil
}
