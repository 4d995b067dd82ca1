package engine

import (
	"sync"

	"searchd/engine/part"
	"searchd/internal/bitmap"
	"searchd/internal/parallel"
)

// request is what a write does to one table.
type request struct {
	table   *tableIdentity
	parts   []PartView
	keys    part.Keys                     // whose rows the parts replace, if those are yet to be found
	deletes map[*storedPart]bitmap.Bitmap // rows to delete
	bytes   int                           // of the rows that go to the log

	deleted, replaced int
}

// transaction is requests, each to another table, that wait for their one commit.
type transaction struct {
	requests   []*request
	freesSpace bool
	err        error
	done       chan struct{}
}

type writeQueue struct {
	sync.Mutex
	waiting []*transaction
}

// submit commits a transaction. Whoever gets the turn commits all that are waiting, with one sync.
func (db *DB) submit(r *transaction) error {
	r.done = make(chan struct{})
	if r.freesSpace { // alone, so that no other write gets the room of the reserve
		db.lock()
		defer db.unlock()
		db.commitGroup([]*transaction{r})
		return r.err
	}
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

func (db *DB) commitGroup(group []*transaction) {
	if len(group) == 0 {
		return
	}
	err := parallel.Guard(func() error {
		if db.lifetime.Err() != nil {
			return errClosed
		}
		d := db.newDraft()
		d.freesSpace = group[0].freesSpace
		for _, r := range group {
			r.err = d.applyAll(r.requests)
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
		for _, request := range r.requests {
			if r.err == nil && request.bytes > 0 {
				db.backlog.add(request.bytes)
			}
		}
		close(r.done)
	}
}

// applyAll adds requests to the draft, all of them or none.
func (d *draft) applyAll(requests []*request) error {
	replaced := make([][]Address, len(requests))
	for i, r := range requests {
		t, err := d.find(r.table)
		if err == nil && r.keys.Len() > 0 {
			err = parallel.Guard(func() error {
				return findKeys(t.Schema, t.Parts, r.keys, func(_ int, at Address) { replaced[i] = append(replaced[i], at) })
			})
		}
		if err != nil {
			return err
		}
	}
	for i, r := range requests {
		d.apply(r, replaced[i])
	}
	return nil
}

func (d *draft) apply(r *request, replaced []Address) {
	t := d.edit(d.version(r.table))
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
}

// addParts gives an edited table new parts, as of the draft's commit.
func (d *draft) addParts(t *TableView, parts []PartView) {
	for _, p := range parts {
		p.setCommit(d.commit)
		p.keepIndexes(t.Schema, everyFile) // the schema may have changed since they were built
		t.Parts = append(t.Parts, p)
	}
}
