package sql

import (
	"context"
	"crypto/rand"
	"runtime"
	"strings"

	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// What the names of the tables of engine.HiddenDatabase begin with.
const (
	temporaryPrefix = "temporary_"
	detachedPrefix  = "detached_"
)

// sweepHidden drops the hidden tables of a prefix that no table owns. Any that stay go at the next start.
func (e *Engine) sweepHidden(prefix string) {
	snapshot := e.db.Snapshot()
	defer snapshot.Release()
	hidden, _ := snapshot.Tables(engine.HiddenDatabase)
	if len(hidden) == 0 {
		return
	}
	owned := map[string]bool{}
	for _, t := range allTables(snapshot) {
		owned[t.Schema.Detached] = true
	}
	for _, t := range hidden {
		if strings.HasPrefix(t.Name.Table, prefix) && !owned[t.Name.Table] {
			_ = e.db.DropTable(t.Name, true)
		}
	}
}

func allTables(snapshot *engine.Snapshot) (all []*engine.TableView) {
	for _, database := range snapshot.Databases() {
		tables, _ := snapshot.Tables(database) // it exists
		all = append(all, tables...)
	}
	return all
}

// temporaryTables maps the names of a session's temporary tables to their hidden ones.
type temporaryTables map[string]string

func (t temporaryTables) dropAll(db *engine.DB) {
	for _, hidden := range t {
		_ = db.DropTable(engine.Name{Database: engine.HiddenDatabase, Table: hidden}, true) // or else the next start does
	}
	clear(t)
}

// Close drops the session's temporary tables, which otherwise last until it is garbage.
func (s *Session) Close() { s.temporary.dropAll(s.engine.db) }

func (r *run) createTemporary(ctx context.Context, s *ast.CreateTable) error {
	session, db := r.session, r.db
	if s.Table.Database != "" {
		return errcode.BadArguments.Errorf("a temporary table is in no database")
	}
	hidden, exists := session.temporary[s.Table.Name]
	if exists && !s.IfNotExists && !s.OrReplace {
		return errcode.TableAlreadyExists.Errorf("temporary table %s already exists", ast.QuoteIdent(s.Table.Name))
	} else if !exists {
		hidden = temporaryPrefix + rand.Text()
	}
	if err := r.createTable(ctx, engine.Name{Database: engine.HiddenDatabase, Table: hidden}, s); err != nil {
		return err
	}
	if session.temporary == nil {
		session.temporary = temporaryTables{}
		runtime.AddCleanup(session, func(t temporaryTables) { t.dropAll(db) }, session.temporary)
	}
	session.temporary[strings.Clone(s.Table.Name)] = hidden
	return nil
}
