package engine

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// recordBytes is what a log record counts for beyond its size, as it takes time to replay.
	recordBytes = 512
	// maxMemoryParts is how many parts a table has in memory before its writers merge them.
	maxMemoryParts = 24
)

// backlog measures what has been logged since the last checkpoint. It changes only with the turn.
type backlog struct {
	bytes atomic.Int64
	since atomic.Pointer[time.Time] // nil if there is nothing
}

func (b *backlog) add(bytes int) {
	b.bytes.Add(int64(bytes + recordBytes))
	if b.since.Load() == nil {
		now := time.Now()
		b.since.Store(&now)
	}
}

// makeRoom has a writer do the work that the background has fallen behind with.
func (db *DB) makeRoom(ctx context.Context, table *tableIdentity) error {
	if limit := 2 * db.options.FlushBytes; db.backlog.bytes.Load() >= int64(limit) {
		if err := db.checkpoint(ctx, limit); err != nil {
			return err
		}
	}
	if db.options.NoBackground || db.countMemoryParts(table) < maxMemoryParts {
		return nil
	}
	return db.mergeInMemory(table, db.memoryPolicy().choose)
}

// committed wakes the background work that a write may have made due.
func (db *DB) committed(r *request) {
	if db.countMemoryParts(r.table) >= minMergeInputs {
		db.alarms.memory.ring()
	}
	if db.backlog.bytes.Load() >= int64(db.options.FlushBytes) {
		db.alarms.flush.ring()
	}
	if r.bytes == 0 {
		db.alarms.partsChanged()
	}
}

func mergeableInMemory(p *PartView) bool { return p.InMemory() && !p.stored.flushing.Load() }

func (db *DB) countMemoryParts(table *tableIdentity) (n int) {
	if t, err := db.current.Load().find(table); err == nil {
		for i := range t.Parts {
			if mergeableInMemory(&t.Parts[i]) {
				n++
			}
		}
	}
	return n
}

func deferredByAny(parts []PartView) (names []string) {
	for _, p := range parts {
		if len(p.deferred) > 0 {
			names = union(names, p.deferred)
		}
	}
	return names
}

// mergeInMemory merges some of a table's parts in memory. Nothing is written, for the log knows
// those rows by their origins.
func (db *DB) mergeInMemory(table *tableIdentity, choose func([]PartView) []PartView) error {
	table.memory.Lock()
	defer table.memory.Unlock()
	t := db.current.Load().version(table) // parts in memory need no holding
	if t == nil {
		return nil
	}
	inputs := choose(t.partsWhere(mergeableInMemory))
	if len(inputs) == 0 {
		return nil
	}
	m, err := db.runMerge(db.lifetime, nil, t.Schema, inputs, deferredByAny(inputs))
	if err != nil {
		return err
	}
	defer releaseAll(m.output)
	table.gate.RLock()
	defer table.gate.RUnlock()
	db.lock()
	defer db.unlock()
	d := db.newDraft()
	if !slices.ContainsFunc(inputs, func(p PartView) bool { return p.stored.flushing.Load() }) && d.replace(table, m) {
		db.publish(d.state)
		db.alarms.memory.ring()
	}
	return nil
}

// flush is one checkpoint's work.
type flush struct {
	tables   []*TableView // with only their parts in memory
	firstLog uint64       // the one that follows their rows
	bytes    int64
	began    time.Time
}

// checkpoint writes all logged rows to parts, and deletes the logs that held them; unless by the
// time that its turn comes, the backlog is under minBytes.
func (db *DB) checkpoint(ctx context.Context, minBytes int) error {
	db.checkpointing.Lock()
	defer db.checkpointing.Unlock()
	f, err := db.beginFlush(minBytes)
	if f == nil {
		return err
	}
	merges := make([]*merge, len(f.tables))
	defer f.setFlushing(false)
	for i, t := range f.tables {
		if merges[i], err = db.runMerge(ctx, db.store, t.Schema, t.Parts, deferredByAny(t.Parts)); err != nil {
			return err
		}
		defer releaseAll(merges[i].output)
	}
	for _, t := range f.tables {
		t.identity.gate.RLock()
		defer t.identity.gate.RUnlock()
	}
	err = db.change(func(d *draft) error {
		for i, t := range f.tables {
			d.replace(t.identity, merges[i])
		}
		d.firstLog = f.firstLog
		return nil
	})
	if err == nil {
		db.endFlush(f)
	}
	return err
}

// beginFlush starts a new log, and sets aside the rows of the old ones. It returns nil if there is
// nothing to do.
func (db *DB) beginFlush(minBytes int) (*flush, error) {
	db.lock()
	defer db.unlock()
	s, f := db.current.Load(), &flush{bytes: db.backlog.bytes.Load(), began: time.Now()}
	if s.closed {
		return nil, errClosed
	}
	if err := db.fillReserve(); err != nil && f.bytes > 0 {
		return nil, err
	}
	if f.bytes < int64(minBytes) || f.bytes == 0 && len(db.journal.logs) <= 1 {
		return nil, db.repair()
	}
	if err := db.startLog(); err != nil {
		return nil, err
	}
	f.firstLog = db.journal.logs[len(db.journal.logs)-1]
	for _, t := range s.tables {
		if parts := t.partsWhere((*PartView).InMemory); len(parts) > 0 {
			f.tables = append(f.tables, &TableView{Schema: t.Schema, Parts: parts, identity: t.identity})
		}
	}
	slices.SortFunc(f.tables, func(a, b *TableView) int { return gateOrder(a.identity, b.identity) })
	f.setFlushing(true)
	return f, nil
}

func (f *flush) setFlushing(flushing bool) {
	for _, t := range f.tables {
		for _, p := range t.Parts {
			p.stored.flushing.Store(flushing)
		}
	}
}

func (db *DB) endFlush(f *flush) {
	db.lock()
	keep := slices.Index(db.journal.logs, f.firstLog)
	spent := db.journal.logs[:keep]
	db.journal.logs = db.journal.logs[keep:]
	if db.backlog.since.Store(&f.began); db.backlog.bytes.Add(-f.bytes) == 0 {
		db.backlog.since.Store(nil)
	}
	db.unlock()
	for _, id := range spent {
		_ = db.store.Remove(logName(id)) // what stays behind is swept up at the next start
	}
}
