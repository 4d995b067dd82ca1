package engine

import (
	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
)

// SetBackfill gives a new column the value that it has in the parts from before it, so that they need
// not be written again. It does nothing for the types that searches read in place.
func (c *ColumnDef) SetBackfill(value column.Column) error {
	t := c.Type
	if t.Contains(types.KindJSON) || t.Contains(types.KindQBit) || t.Kind == types.KindArray && t.Elem.IsFloat() {
		return nil
	}
	w := part.NewWriter(nil, "", 0, []part.Column{{ColumnRef: c.backfillRef()}})
	defer w.Abort()
	if err := w.Append(0, value); err != nil {
		return err
	}
	written, err := w.Finish()
	if err == nil {
		c.Backfill = written.Image()
	}
	return err
}

func (c *ColumnDef) backfillRef() ColumnRef { return ColumnRef{ID: 1, Type: c.Type} }

func (c *ColumnDef) compileBackfill() error {
	if c.Backfill == nil || c.absent != nil {
		return nil
	}
	stored, err := part.OpenImage("the default of column "+c.Name, c.Backfill)
	if err != nil {
		return err
	}
	value, err := stored.Read(c.backfillRef(), 0, 1)
	if err == nil {
		c.absent = column.Flatten(value)
	}
	return err
}

// NeedsValues reports whether the rows from before a new column must be written again to have it.
func (c *ColumnDef) NeedsValues() bool { return c.HasStoredDefault() && c.Backfill == nil }

// withoutBackfills returns a copy of the declaration for a table whose parts will all have every column.
func (s *Schema) withoutBackfills() *Schema {
	schema := s.Clone()
	for i := range schema.Columns {
		schema.Columns[i].Backfill, schema.Columns[i].absent = nil, nil
	}
	return schema
}
