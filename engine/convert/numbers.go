package convert

import (
	"math"
	"slices"
	"unsafe"

	"github.com/viterin/vek"
	"github.com/viterin/vek/vek32"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bf16"
	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
)

// Numbers returns the values of a column of numbers as T, in place if they are that already.
// Integers wrap and fractions are cut off.
func Numbers[T column.Number](c column.Column) []T {
	arena := column.ArenaOf(c)
	switch c := column.Flatten(c).(type) {
	case *column.Vector[T]:
		return c.Values
	case *column.Vector[uint8]:
		return fromIntegers[T](arena, c.Values)
	case *column.Vector[uint16]:
		return fromIntegers[T](arena, c.Values)
	case *column.Vector[uint32]:
		return fromIntegers[T](arena, c.Values)
	case *column.Vector[uint64]:
		return fromIntegers[T](arena, c.Values)
	case *column.Vector[int8]:
		return fromIntegers[T](arena, c.Values)
	case *column.Vector[int16]:
		return fromIntegers[T](arena, c.Values)
	case *column.Vector[int32]:
		return fromIntegers[T](arena, c.Values)
	case *column.Vector[int64]:
		return fromIntegers[T](arena, c.Values)
	case *column.Vector[float32]:
		return fromFloats[T](c.Values)
	case *column.Vector[float64]:
		return fromFloats[T](c.Values)
	default:
		return Numbers[T](column.VectorOf(fromHalves(column.Values[bf16.Value](c))...))
	}
}

// Bits returns the bits of each value in a column of numbers, padded with zeros.
func Bits(c column.Column) []uint64 {
	numbers := column.Flatten(c).(column.Numbers)
	switch raw := numbers.Bytes(); len(raw) / max(c.Len(), 1) {
	case 1:
		return fromIntegers[uint64](column.ArenaOf(c), raw)
	case 2:
		return fromIntegers[uint64](column.ArenaOf(c), blob.Cast[uint16](raw))
	case 4:
		return fromIntegers[uint64](column.ArenaOf(c), blob.Cast[uint32](raw))
	default:
		return blob.Cast[uint64](raw)
	}
}

// Wrap returns a column of numbers in the layout of t, as Numbers converts them.
func Wrap(c column.Column, t *types.Type) column.Flat {
	arena := column.ArenaOf(c)
	switch t.Layout() {
	case types.KindUInt8:
		return column.VectorIn(arena, Numbers[uint8](c))
	case types.KindUInt16:
		return column.VectorIn(arena, Numbers[uint16](c))
	case types.KindUInt32:
		return column.VectorIn(arena, Numbers[uint32](c))
	case types.KindUInt64:
		return column.VectorIn(arena, Numbers[uint64](c))
	case types.KindInt8:
		return column.VectorIn(arena, Numbers[int8](c))
	case types.KindInt16:
		return column.VectorIn(arena, Numbers[int16](c))
	case types.KindInt32:
		return column.VectorIn(arena, Numbers[int32](c))
	case types.KindInt64:
		return column.VectorIn(arena, Numbers[int64](c))
	case types.KindFloat32:
		return column.VectorIn(arena, Numbers[float32](c))
	case types.KindFloat64:
		return column.VectorIn(arena, Numbers[float64](c))
	}
	return column.VectorOf(toHalves(c)...)
}

// Truth returns 1 for each number other than zero, and 0 for the rest.
func Truth(c column.Column) []uint8 {
	if small, ok := c.(*column.Vector[uint8]); ok {
		flags := column.Make[uint8](column.ArenaOf(c), small.Len())
		lanes.Within(flags, small.Values, 0, 0, 0)
		return flags
	}
	return nonZero(Numbers[float64](c))
}

func nonZero(values []float64) []uint8 {
	flags := make([]uint8, len(values))
	for i, x := range values {
		var flag uint8
		if x != 0 {
			flag = 1
		}
		flags[i] = flag
	}
	return flags
}

func isFloat[T column.Number]() bool { return T(1)/2 != 0 }

func fromIntegers[To column.Number, From column.Integer](arena *column.Arena, src []From) []To {
	if same := blob.Cast[To](src); len(same) == len(src) && !isFloat[To]() {
		return same
	}
	dst := column.Make[To](arena, len(src))
	switch size := unsafe.Sizeof(To(0)); {
	case isFloat[To]():
		for i, x := range src {
			dst[i] = To(x)
		}
	case size == 1:
		lanes.Convert(blob.Cast[uint8](dst), src)
	case size == 2:
		lanes.Convert(blob.Cast[uint16](dst), src)
	case size == 4:
		lanes.Convert(blob.Cast[uint32](dst), src)
	default:
		lanes.Convert(blob.Cast[uint64](dst), src)
	}
	return dst
}

func fromFloats[To column.Number, From float32 | float64](src []From) []To {
	dst := make([]To, len(src))
	if len(src) == 0 {
		return dst
	}
	switch floats := any(dst).(type) {
	case []float32:
		vek.ToFloat32_Into(floats, blob.Cast[float64](src))
	case []float64:
		vek32.ToFloat64_Into(floats, blob.Cast[float32](src))
	default:
		for i, x := range src {
			dst[i] = To(WrapFloat(float64(x)))
		}
	}
	return dst
}

// WrapFloat returns the bits of the whole part of x, signed or not, on every platform alike.
func WrapFloat(x float64) uint64 {
	switch {
	case -1<<63 <= x && x < 1<<63:
		return uint64(int64(x))
	case 0 < x && x < 1<<64:
		return uint64(x)
	}
	return 1 << 63
}

func fromHalves(src []bf16.Value) []float32 {
	dst := make([]float32, len(src))
	for i, x := range src {
		dst[i] = x.Float32()
	}
	return dst
}

// toHalves goes through Float32 in pieces that stay in the cache.
func toHalves(c column.Column) []bf16.Value {
	const piece = 4096
	dst := make([]bf16.Value, c.Len())
	for from := 0; from < len(dst); from += piece {
		singles := Numbers[float32](c.Slice(from, min(from+piece, len(dst))))
		halves := dst[from:][:len(singles)]
		for i, x := range singles {
			halves[i] = bf16.From(x)
		}
	}
	return dst
}

func (p planner) numbers(from, to *types.Type) step {
	wrap := func(c column.Flat) (column.Flat, error) { return Wrap(c, to), nil }
	switch {
	case to.Kind == types.KindBool:
		return func(c column.Flat) (column.Flat, error) { return column.VectorOf(Truth(c)...), nil }
	case to.IsFloat():
		return wrap
	case p.exact:
		return func(c column.Flat) (column.Flat, error) {
			converted, misfits := fitNumbers(c, from, to)
			if row := slices.Index(misfits, 1); row >= 0 {
				return nil, &RowError{row, errcode.CannotConvertType.Errorf("%s does not fit in %s", show(c, from, row), to)}
			}
			return converted, nil
		}
	}
	return refuseNonFinite(from, to).then(wrap)
}

func refuseNonFinite(from, to *types.Type) step {
	if !from.IsFloat() {
		return identity
	}
	return func(c column.Flat) (column.Flat, error) {
		for row, x := range Numbers[float64](c) {
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return nil, &RowError{row, errcode.CannotConvertType.Errorf("cannot convert %s to %s", show(c, from, row), to)}
			}
		}
		return c, nil
	}
}
