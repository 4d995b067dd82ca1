package engine

import (
	"sync"

	"searchd/engine/part"
	"searchd/internal/bitmap"
	"searchd/internal/parallel"
)

// request is a write that waits for its commit.
type request struct {
	table   *tableIdentity
	parts   []PartView
	keys    part.Keys                     // whose rows the parts replace, if those are yet to be found
	deletes map[*storedPart]bitmap.Bitmap // rows to delete
	bytes   int                           // of the rows that go to the log

	deleted, replaced int
	err               error
	done              chan struct{}
}

type writeQueue struct {
	sync.Mutex
	waiting []*request
}

// submit commits a request. Whoever gets the turn commits all that are waiting, with one sync.
func (db *DB) submit(r *request) error {
	r.done = make(chan struct{})
	db.queue.Lock()
	db.queue.waiting = append(db.queue.waiting, r)
	db.queue.Unlock()
	select {
	case db.turn <- struct{}{}:
		db.queue.Lock()
		group := db.queue.waiting
		db.queue.waiting = nil
		db.queue.Unlock()
		db.commitGroup(group)
		db.unlock()
	case <-r.done:
	}
	return r.err
}

func (db *DB) commitGroup(group []*request) {
	if len(group) == 0 {
		return
	}
	err := parallel.Guard(func() error {
		if db.lifetime.Err() != nil {
			return errClosed
		}
		d := db.newDraft()
		for _, r := range group {
			r.err = d.apply(r)
		}
		if d.commit == d.base.commit {
			return nil
		}
		return db.persist(d, func() error { return db.appendToLog(d) })
	})
	for _, r := range group {
		if r.err == nil {
			r.err = err
		}
		if r.err == nil && r.bytes > 0 {
			db.backlog.add(r.bytes)
		}
		close(r.done)
	}
}

// apply adds a request to the draft, all of it or none.
func (d *draft) apply(r *request) error {
	t, err := d.find(r.table)
	if err != nil {
		return err
	}
	var replaced []Address
	if r.keys.Len() > 0 {
		err := parallel.Guard(func() error {
			return findKeys(t.Schema, t.Parts, r.keys, func(_ int, at Address) { replaced = append(replaced, at) })
		})
		if err != nil {
			return err
		}
	}
	t = d.edit(t)
	d.commit++
	for i := range t.Parts {
		if p, rows := &t.Parts[i], r.deletes[t.Parts[i].stored]; rows != nil {
			d.ownMarks(p)
			for word := range rows {
				r.deleted += p.markWord(word, rows[word])
			}
		}
	}
	for _, at := range replaced {
		d.ownMarks(&t.Parts[at.Part])
		r.replaced += t.Parts[at.Part].mark(at.Row)
	}
	d.addParts(t, r.parts)
	return nil
}

// addParts gives an edited table new parts, as of the draft's commit.
func (d *draft) addParts(t *TableView, parts []PartView) {
	for _, p := range parts {
		p.setCommit(d.commit)
		p.keepIndexes(t.Schema, everyFile) // the schema may have changed since they were built
		t.Parts = append(t.Parts, p)
	}
}
