package engine

import (
	"slices"
	"time"

	"searchd/internal/parallel"
)

// retryDelay is how long the background leaves a part alone after work on it has failed.
const retryDelay = 30 * time.Second

// alarm wakes one background goroutine.
type alarm chan struct{}

func (a alarm) ring() {
	select {
	case a <- struct{}{}:
	default:
	}
}

type alarms struct{ memory, flush, merge, index alarm }

func newAlarms() alarms {
	return alarms{make(alarm, 1), make(alarm, 1), make(alarm, 1), make(alarm, 1)}
}

func (a alarms) partsChanged() {
	a.merge.ring()
	a.index.ring()
}

// startBackground gives each sort of work its own goroutines, so that none waits behind another.
func (db *DB) startBackground() {
	db.repeat("cannot merge parts in memory", db.alarms.memory, db.tidyMemory)
	db.repeat("cannot flush the log", db.alarms.flush, db.flushIfDue)
	db.repeat("cannot build an index", db.alarms.index, func() error { return db.runNext(db.pickIndexing) })
	for range max(1, parallel.Cores()-1) {
		db.repeat("cannot merge parts", db.alarms.merge, func() error { return db.runNext(db.pickMerge) })
	}
}

// repeat does work whenever the alarm rings, and now and then for what falls due with time.
func (db *DB) repeat(failure string, wake alarm, work func() error) {
	db.store.spawn(func() {
		tick := time.NewTicker(min(db.options.IndexDelay, db.options.FlushInterval, time.Second))
		defer tick.Stop()
		for {
			next := wake
			if err := parallel.Guard(work); err != nil && db.lifetime.Err() == nil {
				db.report(failure, err)
				next = nil
			}
			select {
			case <-db.lifetime.Done():
				return
			case <-next:
			case <-tick.C:
			}
		}
	})
}

func (db *DB) report(failure string, err error) {
	if err != nil {
		db.options.Logger.Error(failure, "error", err)
	}
}

func (db *DB) tidyMemory() error {
	for _, t := range db.current.Load().tables {
		if err := db.mergeInMemory(t.identity, db.memoryPolicy().choose); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) flushIfDue() error {
	if since := db.backlog.since.Load(); since != nil && time.Since(*since) >= db.options.FlushInterval {
		return db.checkpoint(db.lifetime, 1)
	}
	if db.backlog.bytes.Load() >= int64(db.options.FlushBytes) {
		return db.checkpoint(db.lifetime, db.options.FlushBytes)
	}
	return nil
}

func (db *DB) runNext(pick func(*state) (*job, error)) error {
	j, _, err := db.claim(db.lifetime, pick)
	if j == nil {
		return err
	}
	db.alarms.merge.ring() // there may be work for another goroutine
	return db.run(j)
}

// idle reports whether the background may take a part. The caller holds the lock of jobs.
func (db *DB) idle(p *PartView) bool {
	failed := p.stored.failed.Load()
	return !p.InMemory() && db.jobs.claimed[p.stored] == nil && (failed == nil || time.Since(*failed) >= retryDelay)
}

func (db *DB) pickMerge(s *state) (*job, error) {
	for _, t := range s.tables {
		if parts := db.diskPolicy().choose(t.partsWhere(db.idle)); parts != nil && !t.MergesPaused() {
			return newJob(t, parts, nil), nil
		}
	}
	return nil, nil
}

func (db *DB) pickIndexing(s *state) (*job, error) {
	for _, t := range s.tables {
		settled := TableView{Parts: db.settledParts(t)}
		for _, p := range t.Parts {
			if files := p.dueIndexes(t.Schema); len(files) == 0 {
				releaseSources(p.stored.takeLineage())
			} else if settled.position(p.stored) >= 0 && time.Since(p.stored.created) >= db.options.IndexDelay {
				return newJob(t, []PartView{p}, files), nil
			}
		}
	}
	return nil, nil
}

// settledParts returns the idle parts that none of the merges now due will take, and that are too
// large to be merged next with what the running ones make.
func (db *DB) settledParts(t *TableView) []PartView {
	if len(t.Schema.files) == 0 {
		return nil
	}
	merging := 0
	for _, p := range t.Parts {
		if j := db.jobs.claimed[p.stored]; j != nil && len(j.files) == 0 {
			merging += p.liveBytes()
		}
	}
	parts := t.partsWhere(db.idle)
	for {
		doomed := TableView{Parts: slices.Clone(db.diskPolicy().choose(parts))}
		if len(doomed.Parts) == 0 || t.MergesPaused() {
			return slices.DeleteFunc(parts, func(p PartView) bool { return p.liveBytes() <= merging })
		}
		parts = slices.DeleteFunc(parts, func(p PartView) bool { return doomed.position(p.stored) >= 0 })
	}
}
