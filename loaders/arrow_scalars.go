package loaders

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"searchd/engine/column"
	"searchd/engine/types"
)

// fromDates keeps days as numbers, unless one is outside a Date32.
func fromDates(a *array.Date32) values {
	days := mapRows(a, func(row int) int32 { return int32(a.Value(row)) * int32(flag(a.IsValid(row))) })
	switch {
	case a.Len() == 0 || slices.Min(days.Values) >= 0 && slices.Max(days.Values) <= math.MaxUint16:
		return values{data: column.VectorOf(widened[uint16](days.Values, 1)...), typ: types.Date}
	case slices.Min(days.Values) >= types.FirstDate32 && slices.Max(days.Values) <= types.LastDate32:
		return values{data: days, typ: types.Date32}
	}
	return asText(a)
}

// fromDecimals keeps decimals as numbers if a Float64 holds their digits, so that every conversion is as exact as from text.
func fromDecimals(a *array.Decimal128) values {
	const exactDigits = 15
	from := a.DataType().(*arrow.Decimal128Type)
	t, err := types.Decimal(min(int(from.Precision), types.DecimalPrecision(8)), int(from.Scale))
	if err != nil {
		return asText(a)
	}
	units, bound := make([]int64, a.Len()), int64(math.Pow10(min(t.Precision, exactDigits)))
	for row, n := range a.Values() {
		if v := int64(n.LowBits()); n.HighBits() == v>>63 && -bound < v && v < bound {
			units[row] = v
		} else if a.IsValid(row) {
			return asText(a)
		}
	}
	if t.Bytes() == 4 {
		return values{data: column.VectorOf(widened[int32](units, 1)...), typ: t}
	}
	return values{data: column.VectorOf(units...), typ: t}
}

// adjacentStrings copies the text of all rows at once, and checks their offsets.
func adjacentStrings(a arrow.Array, offsets []int32, data []byte) values {
	if !slices.IsSorted(offsets) {
		panic("the offsets of strings are out of order")
	}
	s := &column.Strings{Offsets: make(column.Offsets, a.Len()+1), Data: slices.Clone(data)}
	for row := range s.Offsets {
		s.Offsets[row] = int(offsets[row] - offsets[0])
	}
	return values{data: s, typ: types.String}
}
