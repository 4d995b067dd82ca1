package engine

import (
	"searchd/internal/errcode"
)

// CreateExternalDatabase adds a database whose tables are listed elsewhere. The engine only keeps its definition.
func (db *DB) CreateExternalDatabase(name, definition string, ifNotExists bool) error {
	return db.changeCatalog(func(d *draft) error {
		err := d.addDatabase(name, ifNotExists)
		if err == nil {
			d.defineDatabase(name, definition)
		}
		return err
	})
}

// ExternalDatabase returns the definition of such a database, or nothing for any other.
func (s *Snapshot) ExternalDatabase(name string) string { return s.state.definitions[name] }

// defineDatabase forgets the database if definition is empty.
func (d *draft) defineDatabase(name, definition string) {
	d.definitions = withEntry(d.definitions, name, definition)
}

// checkHoldsTables makes sure that tables can be made in a database.
func (s *state) checkHoldsTables(database string) error {
	if s.definitions[database] != "" {
		return errcode.NotImplemented.Errorf("tables cannot be made in database %s, which shows those of a catalog", database)
	}
	return s.checkDatabase(database)
}
