package engine

import (
	"errors"
	"fmt"
	"sync"

	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

// reserveStep is the unit in which the reserve grows.
const reserveStep = 1 << 20

// fillReserve sets aside the room that it takes to free some: for a new log, and for the next manifest
// beside this one. Other commits fail until it can. The caller has the turn.
func (db *DB) fillReserve() error {
	j := &db.journal
	want := (2*(len(j.manifest)+j.loggedSinceManifest)/reserveStep + 2) * reserveStep
	if j.reserved >= want {
		return nil
	}
	if db.current.Load().closed {
		return errClosed
	}
	if err := db.store.Reserve(want); err != nil {
		return fmt.Errorf("cannot set aside room on the disk: %w", err)
	}
	j.reserved = want
	return nil
}

// withReserve does work, and if the disk is full does it again in the room of the reserve. The caller has the turn.
func (db *DB) withReserve(work func() error) error {
	if err := work(); !errors.Is(err, errcode.NotEnoughSpace) {
		return err
	}
	db.store.lending.Lock()
	defer db.store.lending.Unlock()
	db.journal.reserved = 0
	err := db.store.Reserve(0)
	if err == nil {
		err = work()
	}
	_ = db.fillReserve() // what is left of it; the next commit tries again
	return err
}

// yieldingFile is a file of a part, which does not grow while the reserve is lent.
type yieldingFile struct {
	vfs.File
	lending *sync.RWMutex
}

func (f yieldingFile) Write(p []byte) (int, error) {
	f.lending.RLock()
	defer f.lending.RUnlock()
	return f.File.Write(p)
}
