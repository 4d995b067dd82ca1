package eval

import "searchd/engine/column"

// frame holds the values that have been computed for a set of rows.
type frame struct {
	values []column.Column // by slot
	rows   int
	watch  Watch

	parent *frame   // if set, this frame is a subset of it
	subset []uint32 // which of the parent's rows
}

func (f *frame) getAll(nodes []*node) (values []column.Column, err error) {
	values = make([]column.Column, len(nodes))
	for i, n := range nodes {
		if values[i], err = f.get(n); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (f *frame) get(n *node) (column.Column, error) {
	if value := f.known(n.slot); value != nil {
		return value, nil
	}
	value, err := n.compute(f)
	if err != nil {
		return nil, err
	}
	f.values[n.slot] = value
	if flat, ok := value.(column.Flat); ok && f.watch != nil {
		err = f.watch(flat.Size())
	}
	return value, err
}

// known returns a value that this frame or a larger one already has, or nil.
func (f *frame) known(slot int) column.Column {
	if f.values[slot] == nil && f.parent != nil {
		if whole := f.parent.known(slot); whole != nil {
			f.values[slot] = column.Pick(whole, f.subset)
		}
	}
	return f.values[slot]
}

// over returns an empty frame for other rows.
func (f *frame) over(rows int) *frame {
	return &frame{values: make([]column.Column, len(f.values)), rows: rows, watch: f.watch}
}
