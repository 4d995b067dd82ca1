package engine

import (
	"fmt"
	"slices"
	"strings"

	"searchd/engine/part"
	"searchd/internal/parallel"
)

// DamagedPart is a part that could not be opened at the start. It keeps its files and its place in the
// manifest until it is dropped, so it is back at a start that finds the files mended.
type DamagedPart struct {
	Err error

	resource
	record partRecord
}

// Name returns what the names of the part's files begin with.
func (p *DamagedPart) Name() string { return fileName(p.record.ID) }

// Damage returns why the table's rows can be neither read nor changed, or nil.
func (t *TableView) Damage() error {
	if len(t.Damaged) == 0 {
		return nil
	}
	p := t.Damaged[0]
	return fmt.Errorf("table %s cannot be used until its part '%s' is mended or dropped: %w", t.Name, p.Name(), p.Err)
}

// IsEmpty reports whether the table is known to have no live row.
func (t *TableView) IsEmpty() bool { return t.Rows() == 0 && len(t.Damaged) == 0 }

// soundTable is table for whoever needs all of its rows.
func (s *state) soundTable(name Name) (*TableView, error) {
	t, err := s.table(name)
	if err != nil {
		return nil, err
	}
	return t, t.Damage()
}

// openStored opens a part on disk. A disk that cannot read the part's directory faults, as that is mapped.
func (db *DB) openStored(id uint64) (reader *part.Reader, err error) {
	err = parallel.Guard(func() error {
		reader, err = part.Open(db.store, fileName(id))
		return err
	})
	return reader, err
}

// openOrStandIn opens an index file. One that cannot be opened fails only the queries that use it.
func (r *recovery) openOrStandIn(name string) (file *part.File, err error) {
	if err = parallel.Guard(func() error {
		file, err = part.OpenFile(r.store, name)
		return err
	}); err != nil {
		r.report("an index file is damaged", err)
		file = part.Unreadable(name, err)
	}
	return file, nil
}

func (r *recovery) setAside(t *TableView, record partRecord, cause error) {
	p := &DamagedPart{Err: cause, record: record}
	p.store = r.store
	for _, name := range r.names {
		if strings.HasPrefix(name, p.Name()+".") {
			p.files = append(p.files, part.Unreadable(name, cause))
		}
	}
	t.Damaged = append(t.Damaged, p)
	r.options.Logger.Error("a part is damaged, and its table cannot be used", "table", t.Name.String(), "part", p.Name(), "error", cause)
}

// dropDamaged reports false if the table has no damaged part of that name.
func (db *DB) dropDamaged(name Name, partName string) (dropped bool, err error) {
	err = db.changeTable(name, func(d *draft, t *TableView) error {
		kept := slices.DeleteFunc(slices.Clone(t.Damaged), func(p *DamagedPart) bool { return p.Name() == partName })
		if dropped = len(kept) < len(t.Damaged); !dropped {
			return errUnchanged
		}
		t.Damaged, d.freesSpace = kept, true
		return nil
	})
	return dropped, err
}
