package engine

import (
	"slices"
	"time"
)

// Merge describes a merge of stored parts that is under way.
type Merge struct {
	Table   Name
	Parts   []string
	Bytes   int
	Started time.Time
}

// Merges returns the merges under way in some tables, oldest first.
func (db *DB) Merges(tables []*TableView) (merges []Merge) {
	db.jobs.Lock()
	defer db.jobs.Unlock()
	for stored, j := range db.jobs.claimed {
		at := slices.IndexFunc(tables, func(t *TableView) bool { return t.identity == j.table })
		if at < 0 || len(j.files) > 0 || j.parts[0].stored != stored {
			continue
		}
		m := Merge{Table: tables[at].Name, Started: j.started}
		for _, p := range j.parts {
			m.Parts, m.Bytes = append(m.Parts, p.Name()), m.Bytes+p.Bytes()
		}
		merges = append(merges, m)
	}
	slices.SortFunc(merges, func(a, b Merge) int { return a.Started.Compare(b.Started) })
	return merges
}

// Created returns when the part was made, or else when the folder was opened.
func (p PartView) Created() time.Time { return p.stored.created }

// PauseMerges stops or resumes the background merges of a table's stored parts, until the folder is closed.
// One that has begun still ends.
func (db *DB) PauseMerges(t *TableView, paused bool) {
	t.identity.mergesPaused.Store(paused)
	db.alarms.partsChanged()
}

// MergesPaused reports what PauseMerges last set.
func (t *TableView) MergesPaused() bool { return t.identity.mergesPaused.Load() }
