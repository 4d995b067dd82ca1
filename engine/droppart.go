package engine

import (
	"context"
	"slices"

	"searchd/internal/bitmap"
	"searchd/internal/errcode"
)

// HasPart reports whether a part of that name, damaged or not, is the table's.
func (t *TableView) HasPart(name string) bool {
	return slices.ContainsFunc(t.Parts, func(p PartView) bool { return p.Name() == name }) ||
		slices.ContainsFunc(t.Damaged, func(p *DamagedPart) bool { return p.Name() == name })
}

// DropPart deletes the rows of one part, without reading it.
func (db *DB) DropPart(ctx context.Context, name Name, partName string) error {
	if dropped, err := db.dropDamaged(name, partName); dropped || err != nil {
		return err
	}
	w, err := db.NewWrite(ctx, name, WriteOptions{FreesSpace: true})
	if err != nil {
		return err
	}
	w.DeleteWhere(func(t *TableView) ([]bitmap.Bitmap, error) {
		at := slices.IndexFunc(t.Parts, func(p PartView) bool { return p.Name() == partName })
		if at < 0 {
			return nil, errcode.NoSuchDataPart.Errorf("table %s has no part %s", name, partName)
		}
		return append(make([]bitmap.Bitmap, at), bitmap.Full(t.Parts[at].Rows())), nil
	})
	_, err = w.Commit()
	return err
}

// dropDeadParts gives up a table's parts on disk that have no live row, which a merge would need room to do.
func (db *DB) dropDeadParts(table *tableIdentity) error {
	return db.changeCatalog(func(d *draft) error {
		dead := func(p PartView) bool { return !p.InMemory() && p.LiveRows() == 0 }
		t := d.version(table)
		if t == nil || !slices.ContainsFunc(t.Parts, dead) {
			return errUnchanged
		}
		t = d.edit(t)
		t.Parts, d.freesSpace = slices.DeleteFunc(t.Parts, dead), true
		return nil
	})
}
