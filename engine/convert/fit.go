package convert

import (
	"bytes"
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
)

// Fit converts values in order to look for them among those of another type. Misfits has a 1 for
// each row that equals no value of that type, and what such a row converts to means nothing.
// Text that does not parse is an error.
func Fit(c column.Column, from, to *types.Type) (converted column.Flat, misfits []uint8, err error) {
	flat := column.Flatten(c)
	switch from, to = from.Plain(), to.Plain(); {
	case from.Equal(to):
		return flat, make([]uint8, c.Len()), nil
	case from.Kind == types.KindNothing || to.Kind == types.KindNothing:
		return column.Flatten(column.Defaults(to, c.Len())), bytes.Repeat([]uint8{1}, c.Len()), nil
	case from.Kind == types.KindNullable:
		return fitNullable(flat.(*column.Nullable), from, to)
	case to.Kind == types.KindNullable:
		if converted, misfits, err = Fit(flat, from, to.Elem); err != nil {
			return nil, nil, err
		}
		return column.WithNulls(converted, nil), misfits, nil
	case from.IsNumber() && to.IsNumber():
		converted, misfits = fitNumbers(flat, from, to)
		return converted, misfits, nil
	case from.Kind == to.Kind && (to.Kind == types.KindArray || to.Kind == types.KindMap):
		return fitArrays(flat.(*column.Array), from, to)
	case from.Kind == types.KindTuple && to.Kind == types.KindTuple && len(from.Fields) == len(to.Fields):
		return fitTuples(flat.(*column.Tuple), from, to)
	case from.IsString() && (to.IsString() || to.IsEnum()):
		parsed, _ := fromText(from, to, nullIfBad)(flat)
		return parsed.(*column.Nullable).Values, parsed.(*column.Nullable).Nulls, nil
	case from.IsEnum() && to.IsEnum():
		names, _ := toText(from)(flat)
		return Fit(names, types.String, to)
	case from.Bytes() > 0 && to.Bytes() > 0:
		return fitByRoundTrip(flat, from, to)
	}
	convert, err := planner{exact: true}.plan(from, to)
	if err == nil {
		converted, err = convert(flat)
	}
	return converted, make([]uint8, c.Len()), err
}

// fitNumbers compares before and after both as floats, which checks sign and magnitude, and as
// 64 bits, which checks the digits that a float drops.
func fitNumbers(c column.Flat, from, to *types.Type) (column.Flat, []uint8) {
	converted, misfits := Wrap(c, to), make([]uint8, c.Len())
	if to.Kind == types.KindBool {
		converted = column.VectorOf(Truth(c)...)
	} else if common, err := types.Common(to, from); err == nil && common.Layout() == to.Layout() {
		return converted, misfits
	}
	before, after := Numbers[float64](c), Numbers[float64](converted)
	wholeBefore, wholeAfter := Numbers[uint64](c), Numbers[uint64](converted)
	for i := range misfits {
		bothNaN := math.IsNaN(before[i]) && math.IsNaN(after[i])
		if before[i] != after[i] && !bothNaN || wholeBefore[i] != wholeAfter[i] {
			misfits[i] = 1
		}
	}
	return converted, misfits
}

func fitByRoundTrip(c column.Flat, from, to *types.Type) (column.Flat, []uint8, error) {
	there, err := planner{rounds: true}.plan(from, to)
	if err != nil {
		return nil, nil, err
	}
	home, err := planner{rounds: true}.plan(to, from)
	if err != nil {
		return nil, nil, err
	}
	converted, failed := there.orDefault(c, to)
	back, misfits := home.orDefault(converted, from)
	compare := column.Compare(c, back, column.SortKey{})
	for i := range misfits {
		if failed[i] != 0 || compare(i, i) != 0 {
			misfits[i] = 1
		}
	}
	if from.IsNumeric() && to.IsNumeric() && from.IsSigned() != to.IsSigned() { // a wrapped sign survives the trip
		before, after := Floats(c, from), Floats(converted, to)
		for i := range misfits {
			if before[i] < 0 || after[i] < 0 {
				misfits[i] = 1
			}
		}
	}
	return converted, misfits, nil
}

// orDefault converts what it can, and flags the other rows, which get the default of to. Halving
// isolates them, so that a column with few failures stays fast.
func (s step) orDefault(c column.Flat, to *types.Type) (column.Flat, []uint8) {
	converted, failed := column.New(to), make([]uint8, c.Len())
	var attempt func(from, end int)
	attempt = func(from, end int) {
		switch values, err := s(c.Slice(from, end).(column.Flat)); {
		case err == nil:
			converted.Append(values)
		case end-from > 1:
			attempt(from, (from+end)/2)
			attempt((from+end)/2, end)
		case end > from:
			column.AppendDefaults(converted, to, 1)
			failed[from] = 1
		}
	}
	attempt(0, c.Len())
	return converted, failed
}

func fitNullable(c *column.Nullable, from, to *types.Type) (column.Flat, []uint8, error) {
	rows := column.RowsWith(c.Nulls, 0)
	converted, inner, err := Fit(c.Values.Take(rows), from.Elem, to)
	if err != nil {
		return nil, nil, err
	}
	misfits := make([]uint8, c.Len())
	if to.Kind != types.KindNullable {
		copy(misfits, c.Nulls)
	}
	for i, row := range rows {
		misfits[row] = inner[i]
	}
	return column.Spread(converted, to, rows, c.Len()), misfits, nil
}

func fitArrays(c *column.Array, from, to *types.Type) (column.Flat, []uint8, error) {
	elems, inner, err := Fit(c.Elems, from.Elem, to.Elem)
	if err != nil {
		return nil, nil, err
	}
	misfits := make([]uint8, c.Len())
	for row := range misfits {
		if slices.Contains(inner[c.Offsets[row]:c.Offsets[row+1]], 1) {
			misfits[row] = 1
		}
	}
	return &column.Array{Offsets: c.Offsets, Elems: elems}, misfits, nil
}

func fitTuples(c *column.Tuple, from, to *types.Type) (_ column.Flat, misfits []uint8, _ error) {
	converted := &column.Tuple{}
	for i, field := range c.Fields {
		values, own, err := Fit(field, from.Fields[i].Type, to.Fields[i].Type)
		if err != nil {
			return nil, nil, err
		}
		converted.Fields, misfits = append(converted.Fields, values), column.EitherNull(misfits, own)
	}
	return converted, misfits, nil
}
