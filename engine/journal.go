package engine

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"searchd/engine/wal"
)

// journal makes drafts durable, through the log or the manifest.
//
// After a failed write, the disk may or may not hold a change that was never published. Nothing more
// is committed until repair has made the disk agree with the current state again.
type journal struct {
	log      *wal.Writer // nil after a failure
	logs     []uint64    // the ids of the log files, the current one last
	firstLog uint64

	manifest        []byte // as last swapped in
	manifestInDoubt bool
	doubtful        []PartView // held because a failed commit may name their files

	reserved            int // bytes that the disk has set aside
	loggedSinceManifest int // bytes that describe parts and deletes, by which the next manifest may be larger
}

func logName(id uint64) string { return fileName(id) + ".log" }

func (j *journal) closeLog() (err error) {
	if j.log != nil {
		err = j.log.Close()
	}
	j.log = nil
	return err
}

func (j *journal) releaseDoubtful() {
	releaseAll(j.doubtful)
	j.doubtful = nil
}

// startLog moves on to a new log. Its header voids any record of a later commit than the current one
// in the logs before it.
func (db *DB) startLog() (err error) {
	j, id := &db.journal, db.lastID.Add(1)
	_ = j.closeLog() // all that counts in it was synced
	if j.log, err = wal.Create(db.store, logName(id), db.current.Load().commit+1); err != nil {
		_ = db.store.Remove(logName(id)) // or a full disk would gain a file with each try; one that stays does no harm
		return err
	}
	j.logs = append(j.logs, id)
	return nil
}

func (db *DB) repair() (err error) {
	j := &db.journal
	if db.current.Load().closed {
		return errClosed
	}
	if j.log == nil {
		if err := db.startLog(); err != nil {
			return fmt.Errorf("cannot start a write log: %w", err)
		}
	}
	if j.manifestInDoubt {
		if j.manifest, err = db.store.Manifest(); err != nil {
			return err
		}
		if err := db.swapManifest(db.current.Load(), j.firstLog); err != nil {
			return err
		}
	}
	j.releaseDoubtful()
	return nil
}

// persist publishes a draft once write has made it durable.
func (db *DB) persist(d *draft, write func() error) (err error) {
	tried := false
	try := func() error {
		if err := db.repair(); err != nil {
			return err
		}
		tried = true
		err := write()
		if err != nil {
			for _, t := range d.tables {
				acquireAll(t.Parts)
				db.journal.doubtful = append(db.journal.doubtful, t.Parts...)
			}
		}
		return err
	}
	if d.freesSpace {
		err = db.withReserve(try)
	} else if err = db.fillReserve(); err == nil {
		err = try()
	}
	if err == nil {
		db.publish(d.state)
		_ = db.fillReserve() // for what this commit added; the next one tries again
	} else if tried {
		_ = db.withReserve(db.repair) // which frees the files of this commit; the next one tries again
	}
	return err
}

// change commits an edit through the manifest.
func (db *DB) change(edit func(*draft) error) error {
	db.lock()
	defer db.unlock()
	d := db.newDraft()
	if err := edit(d); err != nil {
		if errors.Is(err, errUnchanged) {
			return nil
		}
		return err
	}
	defer db.alarms.partsChanged()
	return db.persist(d, func() error {
		if err := db.store.SyncNames(); err != nil {
			return err
		}
		return db.swapManifest(d.state, d.firstLog)
	})
}

func (db *DB) swapManifest(s *state, firstLog uint64) error {
	next, err := db.encodeManifest(s, firstLog)
	if err != nil {
		return err
	}
	j := &db.journal
	if err := db.store.SwapManifest(j.manifest, next); err != nil {
		j.manifestInDoubt = true
		return fmt.Errorf("cannot write the manifest: %w", err)
	}
	j.manifest, j.manifestInDoubt, j.firstLog, j.loggedSinceManifest = next, false, firstLog, 0
	return nil
}

// logRecord is what a group of writes changed. It is stored as the length of its JSON in four
// bytes, the JSON, and the images of its parts in memory.
type logRecord struct {
	First, Last uint64 // commits
	Tables      []tableChange
}

type tableChange struct {
	ID          uint64
	Parts       []partRecord      `json:",omitempty"`
	Marks       map[uint64][]byte `json:",omitempty"` // by part on disk
	MemoryMarks [][3]uint64       `json:",omitempty"` // the origin of a row, and how many that follow it go too
}

// appendToLog logs the difference between a draft and its base: parts added at the end, and rows deleted.
func (db *DB) appendToLog(d *draft) error {
	record, pieces, staged := logRecord{First: d.base.commit + 1, Last: d.commit}, make([][]byte, 2), false
	for name, t := range d.tables {
		before := d.base.tables[name]
		if t == before {
			continue
		}
		change := tableChange{ID: t.identity.id}
		for i := range t.Parts {
			p := &t.Parts[i]
			if i < len(before.Parts) {
				change.addMarks(p, &before.Parts[i])
				continue
			}
			change.Parts = append(change.Parts, p.record())
			if change.addMarks(p, &PartView{}); p.InMemory() {
				pieces = append(pieces, p.Image())
			} else {
				staged = true
			}
		}
		record.Tables = append(record.Tables, change)
	}
	text, err := json.Marshal(record)
	if err == nil && staged {
		err = db.store.SyncNames()
	}
	if err != nil {
		return err
	}
	pieces[0], pieces[1] = binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text
	if err := db.journal.log.Append(pieces...); err != nil {
		_ = db.journal.closeLog() // the error at hand says more
		return fmt.Errorf("cannot write to the log: %w", err)
	}
	db.backlog.add(len(text))
	db.journal.loggedSinceManifest += len(text)
	return nil
}

func (c *tableChange) addMarks(p, before *PartView) {
	switch rows := p.deletedSince(before); {
	case rows == nil:
	case p.InMemory():
		var origins []origin
		for _, row := range rows.AppendRows(nil, 0, p.Rows()) {
			origins = append(origins, p.stored.origin(row))
		}
		slices.SortFunc(origins, func(a, b origin) int { return cmp.Or(cmp.Compare(a.commit, b.commit), cmp.Compare(a.row, b.row)) })
		for i, at := range origins {
			if i > 0 && at == (origin{origins[i-1].commit, origins[i-1].row + 1}) {
				c.MemoryMarks[len(c.MemoryMarks)-1][2]++
			} else {
				c.MemoryMarks = append(c.MemoryMarks, [3]uint64{at.commit, at.row})
			}
		}
	default:
		if c.Marks == nil {
			c.Marks = map[uint64][]byte{}
		}
		c.Marks[p.stored.id] = encodeMarks(rows)
	}
}
