package engine

import (
	"context"
	"math"
	"slices"
)

// NewRewrite begins a write whose commit puts a table of another schema, with the rows written, in
// place of a held one. It must be given the old table's live rows, in their order. Writes to the old
// table that have not committed by then follow it, or fail if they cannot.
func (h *Hold) NewRewrite(ctx context.Context, old *TableView, schema *Schema, o WriteOptions) (*Write, error) {
	w, err := h.db.newTableWrite(ctx, old.Name, schema.withoutBackfills(), OrReplace, o)
	if err != nil {
		return nil, err
	}
	if w.schema.sortsAs(old.Schema) {
		w.originals.parts = old.partsWhere(func(p *PartView) bool { return p.LiveRows() > 0 })
	}
	replace := w.create
	w.create = func(d *draft) error {
		if t := d.tables[old.Name]; t == nil || t.Schema != old.Schema {
			return ChangedMeanwhile(old.Name)
		}
		old.identity.successor.Store(&successor{w.table, old.Schema, w.schema})
		return replace(d)
	}
	return w, nil
}

func sameColumn(a, b ColumnRef) bool { return a.ID == b.ID && a.Type.Equal(b.Type) }

func (s *Schema) sortsAs(other *Schema) bool {
	return slices.Equal(s.OrderBy, other.OrderBy) && slices.Equal(s.PartitionBy, other.PartitionBy) && slices.Equal(s.order, other.order) &&
		slices.EqualFunc(s.sortRefs(), other.sortRefs(), sameColumn)
}

// originals are the parts that a rewrite has yet to copy. Each becomes a part of its own, which
// needs no sorting and can inherit index files.
type originals struct {
	parts  []PartView
	copied int // rows of the first
}

func (o *originals) rowsLeft() int {
	if len(o.parts) == 0 {
		return math.MaxInt
	}
	return o.parts[0].LiveRows() - o.copied
}

// copied notes that rows were appended, and ends the new part where its original does.
func (w *Write) copied(rows int) error {
	o := &w.originals
	if o.copied += rows; o.rowsLeft() > 0 {
		return nil
	}
	original := o.parts[0]
	o.parts, o.copied = o.parts[1:], 0
	if err := w.finishOnDisk(); err != nil {
		return err
	}
	w.lastKey = nil
	if heir := &w.parts[len(w.parts)-1]; heir.Rows() == original.LiveRows() {
		return w.inherit(heir, original)
	}
	return nil
}

// inherit builds the files that are quick to make from the original's, so that no search goes without them.
func (w *Write) inherit(heir *PartView, original PartView) error {
	for _, f := range heir.dueIndexes(w.schema) {
		if !f.Inherits || original.findIndex(f.ID) == nil || !heir.hasIndexes(f.Needs) {
			continue
		}
		source := Source{original, slices.Repeat([]uint32{Dropped}, original.Rows())}
		for at, row := range original.liveRowsFrom(0, original.Rows()) {
			source.NewRows[row] = uint32(at)
		}
		if err := w.db.buildIndex(w.ctx, heir, f, []Source{source}); err != nil {
			return err
		}
	}
	return nil
}
