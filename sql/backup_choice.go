package sql

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
)

// backupChoice picks what a BACKUP or a RESTORE names, out of all that the server or the backup has.
type backupChoice struct {
	*ast.Backup
	all      *engine.Backup
	tables   map[engine.Name]engine.BackupTable // of all
	database string                             // the session's
	moved    map[string]string                  // the new names of databases

	chosen *engine.Backup
	origin map[engine.Name]engine.Name // of each chosen table
}

func chooseBackup(all *engine.Backup, s *ast.Backup, database string) (*engine.Backup, error) {
	c := &backupChoice{Backup: s, all: all, database: database,
		tables: map[engine.Name]engine.BackupTable{}, moved: map[string]string{}, origin: map[engine.Name]engine.Name{},
		chosen: &engine.Backup{Databases: map[string]string{}, Commit: all.Commit, Serials: all.Serials}}
	for _, t := range all.Tables {
		c.tables[t.Name] = t
	}
	for _, item := range s.Items {
		if item.Table.Name == "" && item.As.Database != "" {
			c.moved[item.Table.Database] = item.As.Database
		}
	}
	for _, item := range s.Items {
		if err := c.add(item); err != nil {
			return nil, err
		}
	}
	return c.chosen, nil
}

func (c *backupChoice) add(item ast.BackupItem) error {
	switch {
	case item.Table.Name != "":
		return c.addTable(c.locate(item.Table, c.database), c.locate(cmp.Or(item.As, item.Table), c.database))
	case item.Table.Database != "":
		return c.addDatabase(item.Table.Database, cmp.Or(item.As.Database, item.Table.Database), item.ExceptTables, item.Table.Database)
	}
	for name := range c.all.Databases {
		if slices.Contains(item.ExceptDatabases, name) {
			continue
		}
		if err := c.addDatabase(name, name, item.ExceptTables, c.database); err != nil {
			return err
		}
	}
	return nil
}

func (*backupChoice) locate(table ast.TableName, database string) engine.Name {
	return engine.Name{Database: cmp.Or(table.Database, database), Table: table.Name}
}

func (c *backupChoice) missing() string {
	if c.Restore {
		return "is not in the backup"
	}
	return "does not exist, or stores nothing"
}

// addDatabase takes the names in except that have no database to be of exceptIn.
func (c *backupChoice) addDatabase(name, as string, except []ast.TableName, exceptIn string) error {
	definition, exists := c.all.Databases[name]
	if !exists {
		return errcode.UnknownDatabase.Errorf("database %s %s", ast.QuoteIdent(name), c.missing())
	}
	for _, t := range c.all.Tables {
		if t.Name.Database != name || slices.ContainsFunc(except, func(e ast.TableName) bool { return c.locate(e, exceptIn) == t.Name }) {
			continue
		}
		if err := c.addTable(t.Name, engine.Name{Database: as, Table: t.Name.Table}); err != nil {
			return err
		}
	}
	c.chosen.Databases[as] = definition
	return checkChangeable(as)
}

func (c *backupChoice) addTable(name, as engine.Name) error {
	t, exists := c.tables[name]
	switch origin, taken := c.origin[as]; {
	case !exists || name.Database == engine.HiddenDatabase || as.Database == engine.HiddenDatabase:
		return errcode.UnknownTable.Errorf("table %s %s", name, c.missing())
	case taken && origin == name:
		return nil
	case taken:
		return errcode.BadArguments.Errorf("tables %s and %s cannot both become %s", origin, name, as)
	}
	c.origin[as], c.chosen.Databases[as.Database] = name, ""
	t.Name, t.Schema = as, t.Schema.Clone()
	c.follow(t.Schema)
	detached := c.tables[engine.Name{Database: engine.HiddenDatabase, Table: t.Schema.Detached}]
	if t.Schema.Detached != "" { // a FileLog needs the name even before it has offsets to keep there
		t.Schema.Detached = detachedPrefix + rand.Text()
	}
	if c.StructureOnly {
		t.Parts = nil
	} else if len(detached.Parts) > 0 {
		detached.Name.Table = t.Schema.Detached
		c.chosen.Tables = append(c.chosen.Tables, detached)
	}
	c.chosen.Tables = append(c.chosen.Tables, t)
	return checkChangeable(as.Database)
}

// follow has a view, an Alias or a Merge name the databases by their new names.
func (c *backupChoice) follow(s *engine.Schema) {
	s.View.Query = c.followIn(s.View)
	databases := []*string{&s.View.Database, &s.View.Source.Database, &s.Target.Database}
	if s.Engine.Name == engine.MergeEngine && len(s.Engine.Args) > 0 {
		databases = append(databases, &s.Engine.Args[0])
	}
	for _, name := range databases {
		*name = cmp.Or(c.moved[*name], *name)
	}
}

// followIn renames the database in each database.table of a view's query.
func (c *backupChoice) followIn(view engine.View) string {
	var query strings.Builder
	tokens, done := slices.Collect(parser.Tokens(view.Query)), 0
	for i := 0; i+2 < len(tokens); i++ {
		first, name := tokens[i], engine.Name{Database: tokens[i].Text, Table: tokens[i+2].Text}
		if c.moved[name.Database] == "" || first.Kind == parser.String || !tokens[i+1].Is(".") || i > 0 && tokens[i-1].Is(".") {
			continue
		}
		if _, isTable := c.tables[name]; isTable || name == view.Source || i > 0 && (tokens[i-1].Is("FROM") || tokens[i-1].Is("JOIN")) {
			query.WriteString(view.Query[done:first.Start] + ast.QuoteIdent(c.moved[name.Database]))
			done = first.End
		}
	}
	return query.String() + view.Query[done:]
}
