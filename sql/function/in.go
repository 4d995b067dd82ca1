package function

import (
	"fmt"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/bitmap"
)

// Set is the right side of IN.
type Set struct {
	Type   *types.Type // that of the left side, without Nullable and LowCardinality
	Values column.Flat // distinct, in no order, and without NULL
}

// In returns the function of one argument, of type left, that tests for membership in set, whose
// rows are of type element. NULL is in no set, and gives NULL.
func In(left, element *types.Type, set column.Column, negate bool) (*Bound, error) {
	if err := left.CheckComparable("IN"); err != nil {
		return nil, err
	}
	f := &Scalar{Name: "in", MinArgs: 1, MaxArgs: 1}
	var flip uint8
	if negate {
		f.Name, flip = "notIn", 1
	}
	members, err := membersOf(set, element, left.NotNull())
	if err != nil {
		return nil, fmt.Errorf("the right side of IN: %w", err)
	}
	var distinct []uint32
	var find finder
	if left.NotNull().Width() > 0 {
		distinct, find = indexNumbers(members)
	} else {
		distinct, find = indexKeys(members)
	}
	f.Bind = func([]Arg) (*types.Type, Eval, error) {
		return types.UInt8, func(args []column.Column, rows int) (column.Column, error) {
			found := slices.Repeat([]uint8{flip}, rows)
			find(column.Flatten(args[0]), found)
			return column.VectorOf(found...), nil
		}, nil
	}
	bound, err := f.Resolve([]Arg{{Type: left}})
	if err == nil {
		bound.Set = &Set{left.NotNull(), members.Take(distinct).(column.Flat)}
	}
	return bound, err
}

// membersOf returns the rows of set that are values of t.
func membersOf(set column.Column, element, t *types.Type) (column.Column, error) {
	strict := t
	if t.Kind == types.KindTuple {
		strict = types.Tuple(slices.Clone(t.Fields)...)
		for i, field := range t.Fields {
			strict.Fields[i].Type = field.Type.NotNull()
		}
	}
	converted, misfits, err := convert.Fit(set, element, strict)
	if err != nil {
		return nil, err
	}
	return convert.Column(converted.Take(column.RowsWith(misfits, 0)), strict, t)
}

// finder flips the flag of each row of c that is a member.
type finder func(c column.Flat, flags []uint8)

// denseLimit bounds the members of a set that is kept as one bit per possible value.
const denseLimit = 1 << 16

func indexNumbers(members column.Column) ([]uint32, finder) {
	values := convert.Bits(members)
	distinct, index := indexRows(len(values), func(row int) uint64 { return values[row] })
	top := uint64(0)
	for _, value := range values {
		top = max(top, value)
	}
	if top >= uint64(max(denseLimit, 64*len(distinct))) {
		return distinct, func(c column.Flat, flags []uint8) {
			for row, value := range convert.Bits(c) {
				flags[row] ^= index[value]
			}
		}
	}
	dense := bitmap.New(int(top) + 2) // the last bit stands for everything greater
	for _, value := range values {
		dense[value/64] |= 1 << (value % 64)
	}
	return distinct, func(c column.Flat, flags []uint8) {
		for row, value := range convert.Bits(c) {
			value = min(value, top+1)
			flags[row] ^= uint8(dense[value/64]>>(value%64)) & 1
		}
	}
}

func indexKeys(members column.Column) ([]uint32, finder) {
	keys := keysOf(column.Flatten(members))
	distinct, index := indexRows(keys.Len(), func(row int) string { return string(keys.At(row)) })
	return distinct, func(c column.Flat, flags []uint8) {
		keys := keysOf(c)
		for row := range flags {
			flags[row] ^= index[string(keys.At(row))]
		}
	}
}

func keysOf(c column.Flat) *column.Strings {
	if text, ok := c.(*column.Strings); ok {
		return text
	}
	return column.Keys([]column.Column{c}, c.Len())
}

// indexRows maps each key to 1, and lists the row where it first occurs.
func indexRows[K comparable](rows int, keyOf func(row int) K) (distinct []uint32, index map[K]uint8) {
	index = make(map[K]uint8, rows)
	for row := range rows {
		if key := keyOf(row); index[key] == 0 {
			index[key], distinct = 1, append(distinct, uint32(row))
		}
	}
	return distinct, index
}
