package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"searchd/internal/errcode"
)

// gateOrder is the order in which the gates of several tables are taken.
func gateOrder(a, b *tableIdentity) int { return cmp.Compare(a.id, b.id) }

// Hold keeps all other writers and merges from the rows of some tables, so that a statement can read
// them and write what follows from them. Readers are not held up. It must be released.
type Hold struct {
	// Snapshot has the held tables as they are until the holder commits.
	Snapshot *Snapshot

	db     *DB
	tables []*tableIdentity
}

// Hold waits until it has the named tables to itself.
func (db *DB) Hold(ctx context.Context, names ...Name) (*Hold, error) {
	h := &Hold{db: db}
	for _, name := range names {
		t, err := db.current.Load().soundTable(name)
		if err == nil {
			err = db.makeRoom(ctx, t.identity)
		}
		if err != nil {
			return nil, err
		}
		h.tables = append(h.tables, t.identity)
	}
	slices.SortFunc(h.tables, gateOrder)
	h.tables = slices.Compact(h.tables)
	for _, t := range h.tables {
		t.gate.Lock()
	}
	h.Snapshot = db.Snapshot()
	for _, name := range names {
		if t := h.Snapshot.state.tables[name]; t == nil || !slices.Contains(h.tables, t.identity) {
			h.Release()
			return db.Hold(ctx, names...) // it waited for a table that has lost the name
		}
	}
	return h, nil
}

// ErrTryAgain is in the error of a statement that did nothing, because another got in its way.
var ErrTryAgain = errors.New("try again")

// Retry runs try until nothing gets in its way.
func Retry(try func() error) error {
	for {
		if err := try(); !errors.Is(err, ErrTryAgain) {
			return err
		}
	}
}

// ChangedMeanwhile returns an error that holds ErrTryAgain.
func ChangedMeanwhile(name Name) error {
	return errcode.Aborted.Errorf("another statement changed table %s meanwhile; %w", name, ErrTryAgain)
}

// Release lets others write again.
func (h *Hold) Release() {
	h.Snapshot.Release()
	for _, t := range h.tables {
		t.gate.Unlock()
	}
}

// NewWrite begins a write to a held table of Snapshot.
func (h *Hold) NewWrite(ctx context.Context, t *TableView, o WriteOptions) *Write {
	w := h.db.newWrite(ctx, t, o)
	w.held = true
	return w
}
