package loaders

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/blob"
	"searchd/internal/errcode"
)

// arrowNumbers are the types that Arrow lays out as columns do.
var arrowNumbers = map[arrow.Type]*types.Type{
	arrow.UINT8: types.UInt8, arrow.UINT16: types.UInt16, arrow.UINT32: types.UInt32, arrow.UINT64: types.UInt64,
	arrow.INT8: types.Int8, arrow.INT16: types.Int16, arrow.INT32: types.Int32, arrow.INT64: types.Int64,
	arrow.FLOAT32: types.Float32, arrow.FLOAT64: types.Float64,
}

var arrowScalars = map[arrow.Type]*types.Type{
	arrow.NULL: types.String, arrow.BOOL: types.Bool, arrow.FLOAT16: types.Float32, arrow.DATE32: types.Date, arrow.DATE64: types.Date,
	arrow.STRING: types.String, arrow.LARGE_STRING: types.String, arrow.STRING_VIEW: types.String,
	arrow.BINARY: types.String, arrow.LARGE_BINARY: types.String, arrow.BINARY_VIEW: types.String, arrow.FIXED_SIZE_BINARY: types.String,
}

const uuidExtension = "arrow.uuid"

// typeOfArrow infers the type of a field, or refuses it.
func typeOfArrow(from arrow.DataType, nullable bool, depth int) (t *types.Type, err error) {
	if depth > maxNesting {
		return nil, nestedTooDeep()
	}
	switch from := from.(type) {
	case *arrow.MapType:
		if t, err = typeOfArrow(from.Elem(), false, depth+1); err != nil {
			return nil, err
		}
		return types.CheckedMap(t.Fields[0].Type.NotNull(), t.Fields[1].Type)
	case arrow.ExtensionType:
		return typeOfArrow(from.StorageType(), nullable, depth+1)
	case *arrow.DictionaryType:
		return typeOfArrow(from.ValueType, nullable, depth+1)
	case arrow.ListLikeType:
		if t, err = typeOfArrow(from.Elem(), from.ElemField().Nullable, depth+1); err != nil {
			return nil, err
		}
		return inferredArray(t), nil
	case *arrow.StructType:
		return typeOfStruct(from, depth)
	case arrow.DecimalType:
		const maxDigits = 76
		if from.GetPrecision() <= maxDigits && -maxDigits <= from.GetScale() && from.GetScale() <= maxDigits {
			t = types.Float64
		}
	case *arrow.TimestampType:
		t = timestampType(from)
	default:
		if t = arrowNumbers[from.ID()]; t == nil {
			t = arrowScalars[from.ID()]
		}
	}
	if t == nil {
		return nil, errcode.NotImplemented.Errorf("the type %.60s is not supported", from)
	}
	if nullable {
		t = types.Nullable(t)
	}
	return t, nil
}

func typeOfStruct(from *arrow.StructType, depth int) (*types.Type, error) {
	if from.NumFields() == 0 {
		return nil, errcode.NotImplemented.Errorf("a struct without fields is not supported")
	}
	var fields []types.Field
	for _, field := range from.Fields() {
		t, err := typeOfArrow(field.Type, field.Nullable, depth+1)
		if err != nil {
			return nil, err
		}
		fields = append(fields, types.Field{Name: field.Name, Type: t})
	}
	return types.Tuple(fields...), nil
}

func timestampType(from *arrow.TimestampType) *types.Type {
	return &types.Type{Kind: types.KindDateTime64, Scale: 3 * int(from.Unit)}
}

// sharedBytes is the size from which numbers stay in Arrow's buffer, which is never used again. Fewer
// are copied, lest they keep a whole record batch alive.
const sharedBytes = blockBytes / 4

// fromArrow converts an array of a type that typeOfArrow accepts.
func fromArrow(a arrow.Array) (v values, err error) {
	if a.Len() > maxBatchBytes/8 {
		return v, errcode.LimitExceeded.Errorf("a few rows hold %d array elements, over the limit of %d", a.Len(), maxBatchBytes/8)
	}
	switch a := a.(type) {
	case array.ExtensionArray:
		if a.ExtensionType().ExtensionName() != uuidExtension {
			return fromArrow(a.Storage())
		}
		v = asText(a)
	case *array.Dictionary:
		return fromDictionary(a)
	case *array.Null:
		return values{column.VectorOf(make([]uint8, a.Len())...), types.Nothing, slices.Repeat([]uint8{1}, a.Len()), nil}, nil
	case array.ListLike:
		v, err = fromList(a)
	case *array.Struct:
		v, err = fromStruct(a)
	default:
		v = fromScalars(a)
	}
	if a.NullN() > 0 {
		v.nulls = mapRows(a, func(row int) uint8 { return flag(a.IsNull(row)) }).Values
	}
	return v, err
}

func flag(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func mapRows[T column.Element](a arrow.Array, value func(row int) T) *column.Vector[T] {
	mapped := make([]T, a.Len())
	for row := range mapped {
		mapped[row] = value(row)
	}
	return column.VectorOf(mapped...)
}

func fromScalars(a arrow.Array) values {
	if a, ok := a.(interface {
		arrow.Array
		ValueOffsets() []int32
		ValueBytes() []byte
	}); ok && a.Len() > 0 {
		return adjacentStrings(a, a.ValueOffsets(), a.ValueBytes())
	}
	switch a := a.(type) {
	case *array.Boolean:
		return values{data: mapRows(a, func(row int) uint8 { return flag(a.Value(row)) }), typ: types.Bool}
	case *array.Float16:
		return values{data: fromHalves(blob.Cast[uint16](a.Values())), typ: types.Float32}
	case *array.Date32:
		return fromDates(a)
	case *array.Decimal128:
		return fromDecimals(a)
	case *array.Timestamp:
		return values{data: mapRows(a, func(row int) int64 { return int64(a.Value(row)) }), typ: timestampType(a.DataType().(*arrow.TimestampType))}
	case interface{ Value(int) []byte }:
		return stringsOf(a.(arrow.Array), a.Value)
	case interface{ Value(int) string }:
		return stringsOf(a.(arrow.Array), a.Value)
	}
	t := arrowNumbers[a.DataType().ID()]
	if t == nil {
		return asText(a)
	}
	numbers := column.New(t).(column.Numbers)
	if a.Len() > 0 {
		raw := a.Data().Buffers()[1].Bytes()[a.Data().Offset()*t.Width():]
		if raw = slices.Clip(slices.Clip(raw)[:a.Len()*t.Width()]); len(raw) < sharedBytes {
			raw = slices.Clone(raw)
		}
		numbers = numbers.View(raw)
	}
	return values{data: numbers, typ: t}
}

// asText passes on UUIDs, and unusual decimals and dates, as text, which the destination's type reads exactly or refuses.
func asText(a arrow.Array) values { return stringsOf(a, a.ValueStr) }

func stringsOf[S string | []byte](a arrow.Array, value func(row int) S) values {
	s := &column.Strings{Offsets: make(column.Offsets, 1, a.Len()+1)}
	for row := range a.Len() {
		if a.IsValid(row) {
			s.Data = append(s.Data, value(row)...)
			checkAllocation(len(s.Data))
		}
		s.EndRow()
	}
	return values{data: s, typ: types.String}
}

// fromHalves widens IEEE half-precision floats, all of which a float32 holds exactly.
func fromHalves(halves []uint16) *column.Vector[float32] {
	const exponentBits = 0x7C00
	floats := make([]float32, len(halves))
	for i, half := range halves {
		bits := uint32(half&0x8000)<<16 | uint32(half&0x7FFF)<<13
		switch half & exponentBits {
		case exponentBits: // an infinity or NaN
			bits |= 0xFF << 23
		case 0: // zero or subnormal
			bits = bits&(1<<31) | math.Float32bits(float32(half&0x3FF)*0x1p-24)
		default:
			bits += (127 - 15) << 23
		}
		floats[i] = math.Float32frombits(bits)
	}
	return column.VectorOf(floats...)
}

// nested returns the values as elements of an array or tuple: Nullable if some are null and their type allows it.
func (v values) nested() (column.Flat, *types.Type) {
	if !slices.Contains(v.nulls, 1) || !v.typ.CanBeNullable() {
		return column.Flatten(v.data), v.typ
	}
	return column.WithNulls(v.data, v.nulls), types.Nullable(v.typ)
}

func fromList(a array.ListLike) (values, error) {
	// Only the rows that are not null have meaningful offsets, and they need not be adjacent.
	low, high, total := int64(math.MaxInt64), int64(0), int64(0)
	offsets := make(column.Offsets, 1, a.Len()+1)
	adjacent := true
	for row := range a.Len() {
		if start, end := a.ValueOffsets(row); a.IsValid(row) && start != end {
			if start < 0 || end < start || end > int64(a.ListValues().Len()) {
				return values{}, errors.New("the offsets of a list are out of order")
			}
			adjacent = adjacent && (total == 0 || start == high)
			low, high, total = min(low, start), max(high, end), total+end-start
			checkAllocation(int(total))
		}
		offsets = append(offsets, int(total))
	}
	low = min(low, high)
	elems, err := fromArrow(array.NewSlice(a.ListValues(), low, high))
	if err != nil {
		return values{}, err
	}
	if !adjacent {
		picks := make([]uint32, 0, checkAllocation(4*int(total))/4)
		for row := range a.Len() {
			start, _ := a.ValueOffsets(row)
			for i := range offsets.Length(row) {
				picks = append(picks, uint32(int(start-low)+i))
			}
		}
		elems = elems.take(picks)
	}
	flat, t := elems.nested()
	return values{data: &column.Array{Offsets: offsets, Elems: flat}, typ: types.Array(t)}, nil
}

func (v values) take(rows []uint32) values {
	if v.data = v.data.Take(rows); v.nulls != nil {
		v.nulls = column.Values[uint8](column.VectorOf(v.nulls...).Take(rows))
	}
	return v
}

func fromStruct(a *array.Struct) (values, error) {
	tuple, t := &column.Tuple{}, types.Tuple()
	for i, field := range a.DataType().(*arrow.StructType).Fields() {
		v, err := fromArrow(a.Field(i))
		if err != nil {
			return values{}, err
		}
		flat, fieldType := v.nested()
		if flat.Len() != a.Len() {
			return values{}, errors.New("the fields of a struct differ in length")
		}
		tuple.Fields, t.Fields = append(tuple.Fields, flat), append(t.Fields, types.Field{Name: field.Name, Type: fieldType})
	}
	return values{data: tuple, typ: t}, nil
}

// fromDictionary copies one entry for each row, which costs nothing for entries that the rows do not use.
func fromDictionary(a *array.Dictionary) (values, error) {
	if size := a.Dictionary().Len(); 0 < size && size <= 4*a.Len() && a.Dictionary().Data().SizeInBytes() < blockBytes {
		return fromSmallDictionary(a)
	}
	entries := []arrow.Array{array.NewSlice(a.Dictionary(), 0, 0)}
	null := array.MakeArrayOfNull(&boundedAllocator{}, a.Dictionary().DataType(), 1)
	for row := range a.Len() {
		if a.IsNull(row) {
			entries = append(entries, null)
		} else {
			i := int64(a.GetValueIndex(row))
			entries = append(entries, array.NewSlice(a.Dictionary(), i, i+1))
		}
	}
	decoded, err := array.Concatenate(entries, &boundedAllocator{})
	if err != nil {
		return values{}, err
	}
	return fromArrow(decoded)
}

func fromSmallDictionary(a *array.Dictionary) (values, error) {
	entries, err := fromArrow(a.Dictionary())
	if err != nil {
		return entries, err
	}
	picks := make([]uint32, a.Len())
	for row := range picks {
		if a.IsValid(row) {
			if picks[row] = uint32(a.GetValueIndex(row)); uint(a.GetValueIndex(row)) >= uint(entries.data.Len()) {
				return values{}, errors.New("an index lies outside the dictionary")
			}
		}
	}
	checkAllocation(column.FlatSize(column.Pick(entries.data, picks)))
	v := entries.take(picks)
	if a.NullN() > 0 {
		v.nulls = column.EitherNull(v.nulls, mapRows(a, func(row int) uint8 { return flag(a.IsNull(row)) }).Values)
	}
	return v, nil
}
