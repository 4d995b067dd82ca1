package engine

import "errors"

// successor is the table that a rewrite put in the place of another.
type successor struct {
	identity *tableIdentity
	from, to *Schema
}

// commitFollowing commits writes, of which any that a rewrite has overtaken goes to the new table.
func (db *DB) commitFollowing(writes []*Write) error {
	for {
		err, followed := db.commitWrites(writes), false
		if !errors.Is(err, ErrTryAgain) {
			return err
		}
		for _, w := range writes {
			next := w.table.successor.Load()
			if next == nil || db.current.Load().version(w.table) != nil {
				continue
			}
			if w.options.Carry == nil || len(w.matches) > 0 {
				return err
			}
			if err := w.follow(next); err != nil {
				return err
			}
			followed = true
		}
		if !followed {
			return err
		}
	}
}

// follow makes a sealed write into one to the successor of its table, with the same rows.
func (w *Write) follow(next *successor) error {
	snapshot := w.db.Snapshot()
	defer snapshot.Release()
	staged := newTableView(w.table, next.from)
	staged.Name, staged.Parts = next.identity.name, w.parts
	to := w.db.newWrite(w.ctx, newTableView(next.identity, next.to), w.options)
	defer to.Abort() // by then it has what was written before
	err := w.options.Carry(snapshot.with(staged), staged, to)
	if err == nil {
		err = to.seal()
	}
	if err == nil {
		*w, *to = *to, *w
		w.written.Rows, w.written.Bytes = to.written.Rows, to.written.Bytes
	}
	return err
}

// with returns a snapshot in which t stands for the table of its name. It lasts as long as s, and needs no release.
func (s *Snapshot) with(t *TableView) *Snapshot {
	changed := &Snapshot{state: s.state.clone()}
	changed.state.tables[t.Name] = t
	changed.released.Store(true)
	return changed
}
