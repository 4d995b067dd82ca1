package sql

import (
	"cmp"
	"crypto/rand"
	"fmt"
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
		chosen: &engine.Backup{Databases: map[string]string{}, Commit: all.Commit, Serials: all.Serials, Functions: map[string]string{}}}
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
	switch table := c.locate(item.Table, c.database); {
	case table == functionsTable && item.As.Name == "":
		return c.addFunctions()
	case item.Table.Name != "":
		return c.addTable(table, c.locate(cmp.Or(item.As, item.Table), c.database))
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
	if slices.Contains(item.ExceptDatabases, functionsTable.Database) || c.isAmong(functionsTable, item.ExceptTables, c.database) {
		return nil
	}
	return c.addFunctions()
}

func (c *backupChoice) isAmong(name engine.Name, tables []ast.TableName, database string) bool {
	return slices.ContainsFunc(tables, func(t ast.TableName) bool { return c.locate(t, database) == name })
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
		if t.Name.Database != name || c.isAmong(t.Name, except, exceptIn) {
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
	text, err := t.Schema.View.Query, error(nil)
	if view := (&engine.TableView{Name: as, Schema: t.Schema}); isDictionary(view) {
		text, err = c.followDictionary(view)
	}
	if err = cmp.Or(err, c.addCalled(text)); err != nil {
		return fmt.Errorf("table %s: %w", name, err)
	}
	detached := c.tables[shelfOf(t.Schema)]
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

// followDictionary has a dictionary's source follow its database, and returns the SQL that the source runs.
func (c *backupChoice) followDictionary(t *engine.TableView) (text string, _ error) {
	s, err := dictionaryStatement(t)
	if err != nil {
		return "", err
	}
	options := optionsOf(s.Source.Options)
	for i, option := range s.Source.Options {
		switch value := options[option.Name]; option.Name {
		case "DB":
			s.Source.Options[i].Value = ast.NewString(cmp.Or(c.moved[value], value))
		case "QUERY", "WHERE":
			s.Source.Options[i].Value, text = ast.NewString(c.followIn(engine.View{Query: value})), text+" "+value
		}
	}
	if len(c.moved) > 0 {
		t.Schema.Engine.Args = []string{ast.Format(ast.NewString(ast.Format(s)))}
	}
	return text, nil
}

// follow has a view, an Alias or a Merge name the databases by their new names.
func (c *backupChoice) follow(s *engine.Schema) {
	s.View.Query = c.followIn(s.View)
	for i := 0; i < len(s.Columns) && s.Engine.Name == engine.ViewEngine; i++ { // one without an alias is named by its expression
		s.Columns[i].Name = c.followIn(engine.View{Query: s.Columns[i].Name})
	}
	databases := []*string{&s.View.Database, &s.View.Source.Database, &s.Target.Database}
	if s.Engine.Name == engine.MergeEngine && len(s.Engine.Args) > 0 {
		databases = append(databases, &s.Engine.Args[0])
	}
	for _, name := range databases {
		*name = cmp.Or(c.moved[*name], *name)
	}
}

// followIn renames the database in each database.table of a view's query, and in each dictGet('database.dictionary').
func (c *backupChoice) followIn(view engine.View) string {
	var query strings.Builder
	tokens, done := slices.Collect(parser.Tokens(view.Query)), 0
	for i := 0; i+2 < len(tokens); i++ {
		first, name := tokens[i], engine.Name{Database: tokens[i].Text, Table: tokens[i+2].Text}
		if database, rest, ok := strings.Cut(first.Text, "."); ok && c.moved[database] != "" && first.Kind == parser.String &&
			i > 1 && tokens[i-1].Is("(") && strings.HasPrefix(tokens[i-2].Text, "dict") {
			query.WriteString(view.Query[done:first.Start] + ast.QuoteString(c.moved[database]+"."+rest))
			done = first.End
		}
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
