package builtin

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// sizedOffsets returns the offsets of arrays yet to be built of elements like sample, unless they are too large.
func sizedOffsets(rows int, sample column.Column, length func(row int) uint64) (column.Offsets, error) {
	offsets, total := make(column.Offsets, rows+1), 0.0
	for row := range rows {
		n := length(row)
		offsets[row+1], total = offsets[row]+int(n), total+float64(n)
	}
	return offsets, checkArraySize(total, sample)
}

func rowOfEachElement(offsets column.Offsets) []uint32 {
	rows := make([]uint32, offsets[len(offsets)-1])
	for row := range len(offsets) - 1 {
		for i := offsets[row]; i < offsets[row+1]; i++ {
			rows[i] = uint32(row)
		}
	}
	return rows
}

func checkSameLengths(a, b column.Offsets) error {
	for row := range len(a) - 1 {
		if a.Length(row) != b.Length(row) {
			return errcode.SizesOfArraysDontMatch.Errorf("the arrays have different lengths: %d and %d", a.Length(row), b.Length(row))
		}
	}
	return nil
}

// pickElements builds arrays of those of elems whose indexes pick appends for each row.
func pickElements(elems column.Flat, rows int, pick func(picked []uint32, row int) []uint32) column.Column {
	offsets := make(column.Offsets, rows+1)
	picked := make([]uint32, 0, elems.Len())
	for row := range rows {
		picked = pick(picked, row)
		offsets[row+1] = len(picked)
	}
	return &column.Array{Offsets: offsets, Elems: elems.Take(picked).(column.Flat)}
}

// copySpans builds arrays of the runs of elems whose bounds, in pairs, pick appends for each row.
func copySpans(elems column.Flat, rows int, pick func(bounds []int, row int) []int) (column.Column, error) {
	bounds := column.Make[int](column.ArenaOf(elems), 2*rows)[:0]
	offsets, err := sizedOffsets(rows, elems, func(row int) (n uint64) {
		i := len(bounds)
		for bounds = pick(bounds, row); i < len(bounds); i += 2 {
			n += uint64(bounds[i+1] - bounds[i])
		}
		return n
	})
	if err != nil {
		return nil, err
	}
	return &column.Array{Offsets: offsets, Elems: column.TakeSpans(elems, bounds)}, nil
}

// takeOrDefault returns, for each row, the element of type t that find gives, or the default for -1.
func takeOrDefault(elems column.Flat, t *types.Type, rows int, find func(row int) int) column.Column {
	arena, count := column.ArenaOf(elems), 0
	found, foundRows := column.Make[uint32](arena, rows), column.Make[uint32](arena, rows)
	for row := range rows {
		i := find(row)
		found[count], foundRows[count] = uint32(i), uint32(row)
		count += int(flag(i >= 0))
	}
	if count == rows {
		return elems.Take(found)
	}
	return column.Spread(elems.Take(found[:count]), t, foundRows[:count], rows)
}

// buildNumberArrays returns the arrays of what add appends for each row.
func buildNumberArrays[T column.Element](rows int, add func(values []T, row int) []T) (column.Column, error) {
	values, offsets := column.VectorOf[T](), make(column.Offsets, rows+1)
	for row := range rows {
		values.Values = add(values.Values, row)
		if offsets[row+1] = len(values.Values); values.Size() > maxResultBytes {
			return nil, checkArraySize(float64(values.Len()), values)
		}
	}
	return &column.Array{Offsets: offsets, Elems: values}, nil
}
