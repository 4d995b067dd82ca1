package engine

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"searchd/internal/bitmap"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
)

// state is every database and table at one commit. It holds its tables, which hold their parts.
type state struct {
	holders     atomic.Int64
	commit      uint64
	databases   []string // sorted
	tables      map[Name]*TableView
	serials     map[string]uint64 // the next value of each counter
	definitions map[string]string // of the external databases
	functions   map[string]string // the definitions of user-defined ones
	closed      bool
}

// publish makes next the current state. The caller has the turn.
func (db *DB) publish(next *state) {
	next.holders.Store(1)
	for _, t := range next.tables {
		if t.holders.Add(1) == 1 {
			acquireAll(t.Parts)
			for _, p := range t.Damaged {
				p.holders.Add(1)
			}
		}
	}
	if previous := db.current.Swap(next); previous != nil {
		previous.release()
	}
}

// clone returns a state that holds nothing, and whose set of tables may be changed.
func (s *state) clone() *state {
	next := &state{commit: s.commit, databases: s.databases, serials: s.serials, definitions: s.definitions, functions: s.functions, tables: make(map[Name]*TableView, len(s.tables)), closed: s.closed}
	maps.Copy(next.tables, s.tables)
	return next
}

func (s *state) release() {
	if s.holders.Add(-1) > 0 {
		return
	}
	for _, t := range s.tables {
		if t.holders.Add(-1) == 0 {
			releaseAll(t.Parts)
			for _, p := range t.Damaged {
				p.release()
			}
		}
	}
}

func (s *state) checkDatabase(name string) error {
	switch {
	case s.closed:
		return errClosed
	case name != HiddenDatabase && !slices.Contains(s.databases, name):
		return errcode.UnknownDatabase.Errorf("database %s does not exist%s", name, suggest.Hint(name, s.databases))
	}
	return nil
}

func (s *state) table(name Name) (*TableView, error) {
	if t := s.tables[name]; t != nil {
		return t, nil
	}
	if err := s.checkDatabase(name.Database); err != nil {
		return nil, err
	}
	var known []string
	for _, t := range s.tablesOf(name.Database) {
		known = append(known, t.Name.Table)
	}
	return nil, errcode.UnknownTable.Errorf("table %s does not exist%s", name, suggest.Hint(name.Table, known))
}

// version returns this state's version of a table, or nil if it has been dropped or replaced.
func (s *state) version(of *tableIdentity) *TableView {
	if t := s.tables[of.name]; t != nil && t.identity == of {
		return t
	}
	for _, t := range s.tables {
		if t.identity == of {
			return t
		}
	}
	return nil
}

// find is version with an error in place of nil.
func (s *state) find(of *tableIdentity) (*TableView, error) {
	if t := s.version(of); t != nil {
		return t, nil
	}
	if s.closed {
		return nil, errClosed
	}
	if next := of.successor.Load(); next != nil {
		return nil, ChangedMeanwhile(next.identity.name)
	}
	return nil, errcode.UnknownTable.Errorf("table %s was dropped or replaced meanwhile", of.name)
}

func (s *state) tablesOf(database string) (tables []*TableView) {
	for name, t := range s.tables {
		if name.Database == database {
			tables = append(tables, t)
		}
	}
	slices.SortFunc(tables, func(a, b *TableView) int { return strings.Compare(a.Name.Table, b.Name.Table) })
	return tables
}

// Snapshot is all tables at one commit. What is read from it lasts until Release.
type Snapshot struct {
	state    *state
	released atomic.Bool
}

// Snapshot returns the latest commit. It takes no lock.
func (db *DB) Snapshot() *Snapshot {
	for {
		s := db.current.Load()
		if n := s.holders.Load(); n > 0 && s.holders.CompareAndSwap(n, n+1) {
			return &Snapshot{state: s}
		}
	}
}

// Release lets go of the snapshot's parts. Calling it again does nothing.
func (s *Snapshot) Release() {
	if !s.released.Swap(true) {
		s.state.release()
	}
}

// Databases returns the names of the databases, sorted.
func (s *Snapshot) Databases() []string { return slices.Clone(s.state.databases) }

// HasDatabase reports whether a database exists.
func (s *Snapshot) HasDatabase(name string) bool { return slices.Contains(s.state.databases, name) }

// Tables returns the tables of a database, sorted by name.
func (s *Snapshot) Tables(database string) ([]*TableView, error) {
	return s.state.tablesOf(database), s.state.checkDatabase(database)
}

// Table returns one table.
func (s *Snapshot) Table(name Name) (*TableView, error) { return s.state.table(name) }

// Resolve returns the table that holds the rows of the one named: itself, unless it has a Target.
func (s *Snapshot) Resolve(name Name) (*TableView, error) {
	for range len(s.state.tables) + 1 {
		t, err := s.Table(name)
		if err != nil || t.Schema.Target == (Name{}) {
			return t, err
		}
		name = t.Schema.Target
	}
	return nil, errcode.BadArguments.Errorf("table %s leads back to itself", name)
}

// FedBy returns the materialized views that inserts into a table run, sorted by name.
func (s *Snapshot) FedBy(source Name) (views []*TableView) {
	for _, t := range s.state.tables {
		if t.Schema.View.Source == source {
			views = append(views, t)
		}
	}
	slices.SortFunc(views, func(a, b *TableView) int { return strings.Compare(a.Name.String(), b.Name.String()) })
	return views
}

// draft is the next state while it is being made. It shares with its base whatever it has not changed.
type draft struct {
	*state
	base     *state
	marked   map[*storedPart]bool // parts whose Deleted is the draft's own
	firstLog uint64

	freesSpace bool // so it may be committed in the room of the reserve
}

// newDraft must be called with the turn.
func (db *DB) newDraft() *draft {
	base := db.current.Load()
	return &draft{state: base.clone(), base: base, marked: map[*storedPart]bool{}, firstLog: db.journal.firstLog}
}

// edit returns a version of one of the draft's tables that may be changed.
func (d *draft) edit(t *TableView) *TableView {
	if t != d.base.tables[t.Name] {
		return t
	}
	own := newTableView(t.identity, t.Schema)
	own.Name, own.Damaged = t.Name, t.Damaged
	own.Parts, own.emptiedAt = append(make([]PartView, 0, len(t.Parts)+1), t.Parts...), t.emptiedAt
	d.tables[t.Name] = own
	return own
}

// ownMarks makes it safe to mark rows of a part of an edited table.
func (d *draft) ownMarks(p *PartView) {
	if !d.marked[p.stored] {
		d.marked[p.stored] = true
		p.Deleted = append(bitmap.Bitmap(nil), p.Deleted...)
	}
}
