package jsontext

import (
	"encoding/binary"
	"math"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

// Reader turns values into rows of one type, leniently: a number may be quoted, for one.
type Reader struct {
	t *types.Type
	// try appends one row or reports false. It is not given null, and may leave rows behind on failure.
	try func(dst column.Flat, v Value) bool
}

// NewReader returns the reader of values of type t.
func NewReader(t *types.Type) Reader {
	t = t.Plain()
	r := Reader{t: t}
	switch {
	case t.Kind == types.KindNullable:
		r.try = nullableReader(NewReader(t.Elem))
	case t.Kind == types.KindString:
		r.try = readString
	case t.Kind == types.KindArray:
		r.try = arrayReader(NewReader(t.Elem))
	case t.Kind == types.KindMap:
		r.try = mapReader(NewReader(t.Key()), NewReader(t.Value()))
	case t.Kind == types.KindTuple:
		r.try = tupleReader(t)
	case t.IsInteger():
		r.try = integerReader(t)
	default:
		r.try = textReader(t)
	}
	return r
}

// Try appends v as a row if it fits the type, and reports whether it did.
func (r Reader) Try(dst column.Flat, v Value) bool {
	rows := dst.Len()
	if !v.IsNull() && r.try(dst, v) {
		return true
	}
	dst.Truncate(rows)
	return false
}

// Read is Try, but appends the default value if v does not fit.
func (r Reader) Read(dst column.Flat, v Value) bool {
	fits := r.Try(dst, v)
	if !fits {
		column.AppendDefaults(dst, r.t, 1)
	}
	return fits
}

func nullableReader(inner Reader) func(column.Flat, Value) bool {
	return func(dst column.Flat, v Value) bool {
		nullable := dst.(*column.Nullable)
		if !inner.Try(nullable.Values, v) {
			return false
		}
		nullable.Nulls = append(nullable.Nulls, 0)
		return true
	}
}

func readString(dst column.Flat, v Value) bool {
	s := dst.(*column.Strings)
	s.Data = v.AppendText(s.Data)
	s.EndRow()
	return true
}

// arrayReader takes an array that is empty or has at least one element that fits.
func arrayReader(elem Reader) func(column.Flat, Value) bool {
	return func(dst column.Flat, v Value) bool {
		if !v.Is(Array) {
			return false
		}
		array, fits, empty := dst.(*column.Array), false, true
		for _, element := range v.Items() {
			fits, empty = elem.Read(array.Elems, element) || fits || element.IsNull() && elem.t.IsNullable(), false
		}
		array.EndRow()
		return fits || empty
	}
}

func mapReader(keys, values Reader) func(column.Flat, Value) bool {
	return func(dst column.Flat, v Value) bool {
		if !v.Is(Object) {
			return false
		}
		array := dst.(*column.Array)
		parts := array.Elems.(*column.Tuple).Fields
		for key, value := range v.Items() {
			keys.Read(parts[0], key)
			values.Read(parts[1], value)
		}
		array.EndRow()
		return true
	}
}

// tupleReader takes the members of an object by name if the tuple has names, and items in order otherwise.
func tupleReader(t *types.Type) func(column.Flat, Value) bool {
	readers, places := make([]Reader, len(t.Fields)), map[string]int{}
	for i, field := range t.Fields {
		if readers[i] = NewReader(field.Type); field.Name != "" {
			places[field.Name] = i
		}
	}
	return func(dst column.Flat, v Value) (fits bool) {
		fields, row, next := dst.(*column.Tuple).Fields, dst.Len(), 0
		for key, value := range v.Items() {
			i, known := next, next < len(fields)
			if next++; key != nil && len(places) > 0 {
				i, known = places[string(key.Unquoted())]
			}
			if known && fields[i].Len() == row {
				fits = readers[i].Read(fields[i], value) || fits
			}
		}
		for i, field := range fields {
			if field.Len() == row {
				readers[i].Read(field, nil)
			}
		}
		return fits
	}
}

// wholeNumber reads a number, quoted or not, without its fraction.
func wholeNumber(v Value) (bits uint64, negative, ok bool) {
	digits := v.Unquoted()
	if kind, bits := integer(digits); kind != Double {
		return bits, kind == Int64 && int64(bits) < 0, true
	}
	f, err := strconv.ParseFloat(string(digits), 64)
	if f <= -1 {
		return uint64(int64(f)), true, err == nil && f > math.MinInt64
	}
	return uint64(max(f, 0)), false, err == nil && f < math.MaxUint64
}

func integerReader(t *types.Type) func(column.Flat, Value) bool {
	most := uint64(math.MaxUint64) >> (64 - 8*t.Width())
	if t.IsSigned() {
		most >>= 1
	}
	return func(dst column.Flat, v Value) bool {
		var bits uint64
		var negative, ok bool
		if v[0] == 't' || v[0] == 'f' {
			if ok = t.Width() == 1; v[0] == 't' {
				bits = 1
			}
		} else if bits, negative, ok = wholeNumber(v); t.Kind == types.KindBool {
			bits, negative = min(bits, 1), false
		}
		if !ok || !negative && bits > most || negative && (!t.IsSigned() || ^bits > most) {
			return false
		}
		var raw [8]byte
		binary.LittleEndian.PutUint64(raw[:], bits)
		copy(dst.(column.Numbers).Extend(1), raw[:])
		return true
	}
}

// textReader parses a string's content or any other value's text, as CAST does.
func textReader(t *types.Type) func(column.Flat, Value) bool {
	parse := text.NewCastParser(t)
	return func(dst column.Flat, v Value) bool { return parse(dst, v.Unquoted()) == nil }
}
