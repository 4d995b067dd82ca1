package aggregate

import (
	"encoding/binary"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
)

// A stored state is this byte, followed by the rows of the group's summary as column.Keys encodes them.
// A state without rows is empty.
const stateVersion = 2

var errDamagedState = errcode.IncorrectData.Errorf("the state of an aggregate function is damaged, or was not made by searchd")

// wantStorable refuses the types whose values cannot be checked when they are read back.
func wantStorable(s States) error {
	for _, t := range s.summaryTypes() {
		if slices.ContainsFunc([]types.Kind{types.KindVariant, types.KindDynamic, types.KindJSON, types.KindQBit}, t.Contains) {
			return errcode.NotImplemented.Errorf("a state that holds %s is not supported", t)
		}
	}
	return nil
}

func encodeStates(m Merge) (column.Flat, error) {
	summary, err := m.States[0].summarize(m)
	if err != nil {
		return nil, err
	}
	summary.Args = blockOf(column.Keys(summary.Args.Columns, summary.Args.Rows))
	all, states := byGroup(summary), column.StringsOf()
	rows := all.args[0].(*column.Strings)
	for group := range all.count() {
		if from, to := all.offsets[group], all.offsets[group+1]; from < to {
			states.Data = append(append(states.Data, stateVersion), rows.Data[rows.Offsets[from]:rows.Offsets[to]]...)
		}
		states.EndRow()
	}
	return states, nil
}

// absorbEncoded takes in a batch of stored states.
func absorbEncoded(s States, b Batch) error {
	states, rowTypes := column.Flatten(b.Args.Columns[0]).(*column.Strings), s.summaryTypes()
	columns, groups := lists.Map(rowTypes, column.New), make([]uint32, 0, len(b.Groups))
	for row, group := range b.Groups {
		d := decoder{rest: states.At(row)}
		if len(d.rest) > 0 && d.next(1)[0] != stateVersion {
			return errcode.UnknownFormatVersion.Errorf("the state of an aggregate function is not of version %d of searchd's format", stateVersion)
		}
		for left := len(d.rest); left > 0; left = len(d.rest) {
			for i, c := range columns {
				d.read(c, rowTypes[i], 1)
			}
			if d.failed || len(d.rest) == left {
				return errDamagedState
			}
			groups = append(groups, group)
		}
	}
	if len(groups) > 0 {
		b.Args, b.Groups = blockOf(asColumns(columns)...), groups
		s.absorb(b)
	}
	return nil
}

// decoder undoes column.Keys.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) next(n int) (taken []byte) {
	if d.failed = d.failed || n > len(d.rest); !d.failed {
		taken, d.rest = d.rest[:n], d.rest[n:]
	}
	return taken
}

// read appends n values to c, whose type is t.
func (d *decoder) read(c column.Flat, t *types.Type, n int) {
	if d.failed = d.failed || n > len(d.rest); d.failed {
		return
	}
	switch t = t.Plain(); c := c.(type) {
	case column.Numbers:
		room := c.Extend(n)
		copy(room, d.next(len(room)))
	case *column.Strings:
		c.Data = append(c.Data, d.next(d.readLengths(&c.Offsets, t, n))...)
	case *column.Array:
		d.read(c.Elems, t.Elem, d.readLengths(&c.Offsets, t, n))
	case *column.Nullable:
		for range n {
			if flag := d.next(1); len(flag) == 1 && flag[0] == 0 {
				c.Nulls = append(c.Nulls, 0)
				d.read(c.Values, t.NotNull(), 1)
			} else {
				column.AppendDefaults(c, t, 1)
			}
		}
	case *column.Tuple:
		for i, field := range c.Fields {
			d.read(field, t.Fields[i].Type, n)
		}
	}
}

// readLengths appends n spans to offsets, and returns their total length.
func (d *decoder) readLengths(offsets *column.Offsets, t *types.Type, n int) (total int) {
	for range n {
		length, size := binary.Uvarint(d.rest)
		if size <= 0 || length > uint64(len(d.rest)) || t.Kind == types.KindFixedString && int(length) != t.Length {
			d.failed = true
			return 0
		}
		d.rest, total = d.rest[size:], total+int(length)
		*offsets = append(*offsets, (*offsets)[len(*offsets)-1]+int(length))
	}
	return total
}
