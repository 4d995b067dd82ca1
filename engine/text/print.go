// Package text prints and parses values in ClickHouse's text forms.
//
// Printers, parsers and scanners are closures built once for a type and called once for each value.
// They keep no state, so they are safe for concurrent use.
package text

import (
	"bytes"
	"math"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bf16"
)

// Style is a way of quoting and escaping.
type Style uint8

// The styles.
const (
	Raw     Style = iota // nothing is escaped: toString, CAST and TabSeparatedRaw
	Escaped              // TabSeparated and query parameters
	Quoted               // SQL literals: Values and the inside of arrays and tuples
	CSV
	JSON
	JSONQuoted64 // JSON with 64-bit integers as strings, for JavaScript; only for printing
)

// Flags that may be added to a style for printing.
const (
	TrailingZeros   Style = 1 << (7 - iota) // a Decimal has all the digits of its scale
	PlainSlashes                            // JSON does not escape /
	QuotedDenormals                         // JSON has "nan" and "inf" in place of null
	ISOTimes                                // a time is 2024-01-02T03:04:05Z
	UnixTimes                               // a time is seconds since 1970

	flags = TrailingZeros | PlainSlashes | QuotedDenormals | ISOTimes | UnixTimes
)

func (s Style) base() Style { return s &^ flags }

func (s Style) isJSON() bool { return s.base() >= JSON }

// quote returns what encloses a value that needs no escapes, such as a date.
func (s Style) quote() string {
	return [...]string{Quoted: "'", CSV: `"`, JSON: `"`, JSONQuoted64: `"`}[s.base()]
}

func enclosed(value Printer, quote string) Printer {
	if quote == "" {
		return value
	}
	return func(dst []byte, row int) []byte { return append(value(append(dst, quote...), row), quote...) }
}

// Printer appends the text of one row.
type Printer func(dst []byte, row int) []byte

// NewPrinter returns the printer of c, whose type is t.
func NewPrinter(t *types.Type, c column.Column, s Style) Printer {
	t = t.Plain()
	switch c := c.(type) {
	case *column.Indexed:
		value := NewPrinter(t, c.Values, s)
		if c.Indexes == nil {
			return func(dst []byte, _ int) []byte { return value(dst, 0) }
		}
		return func(dst []byte, row int) []byte { return value(dst, int(c.Indexes[row])) }
	case *column.Nullable:
		value := NewPrinter(t.Elem, c.Values, s)
		return func(dst []byte, row int) []byte {
			if c.Nulls[row] != 0 {
				return append(dst, s.null()...)
			}
			return value(dst, row)
		}
	}
	switch {
	case t.IsDynamic():
		return dynamicPrinter(t, c, s)
	case t.Kind == types.KindJSON:
		return documentPrinter(t, c.(*column.Tuple), s)
	case t.Layout() == types.KindString:
		values := c.(*column.Strings)
		return func(dst []byte, row int) []byte { return AppendString(dst, values.At(row), s) }
	case t.Layout() == types.KindArray:
		return arrayPrinter(t, c.(*column.Array), s)
	case t.Kind == types.KindTuple:
		return tuplePrinter(t, c.(*column.Tuple), s)
	case t.IsTemporal():
		return timePrinter(t, c, s)
	case t.IsTimeOfDay():
		return enclosed(timeOfDayPrinter(t, c), s.quote())
	case t.IsEnum():
		return enumPrinter(t, c, s)
	case isIdentifier(t):
		return enclosed(identifierPrinter(t, c), s.quote())
	case s.base() == JSONQuoted64 && (t.IsInteger() || t.IsWideInteger()) && t.Bytes() >= 8:
		return enclosed(numberPrinter(t, c, s), `"`)
	}
	return numberPrinter(t, c, s)
}

func (s Style) null() string {
	switch s.base() {
	case Quoted:
		return "NULL"
	case JSON, JSONQuoted64:
		return "null"
	}
	return `\N`
}

// nested returns the style of the elements of an array or tuple.
func (s Style) nested() Style {
	if s.isJSON() {
		return s
	}
	return Quoted | s&flags
}

func numberPrinter(t *types.Type, c column.Column, s Style) Printer {
	switch t.Kind {
	case types.KindBool:
		values := column.Values[uint8](c)
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, values[row] != 0) }
	case types.KindUInt8:
		return integerPrinter[uint8](c)
	case types.KindUInt16:
		return integerPrinter[uint16](c)
	case types.KindUInt32:
		return integerPrinter[uint32](c)
	case types.KindUInt64:
		values := column.Values[uint64](c)
		return func(dst []byte, row int) []byte { return appendUint(dst, values[row]) }
	case types.KindInt8:
		return integerPrinter[int8](c)
	case types.KindInt16:
		return integerPrinter[int16](c)
	case types.KindInt32:
		return integerPrinter[int32](c)
	case types.KindInt64:
		return integerPrinter[int64](c)
	case types.KindUInt128, types.KindUInt256, types.KindInt128, types.KindInt256, types.KindDecimal:
		return widePrinter(t, c, s)
	case types.KindBFloat16:
		values := column.Values[bf16.Value](c)
		return func(dst []byte, row int) []byte { return AppendFloat(dst, float64(values[row].Float32()), 32, s) }
	case types.KindFloat32:
		values := column.Values[float32](c)
		return func(dst []byte, row int) []byte { return appendFloat32(dst, values[row], s) }
	case types.KindFloat64:
		values := column.Values[float64](c)
		return func(dst []byte, row int) []byte { return AppendFloat(dst, values[row], 64, s) }
	}
	return func(dst []byte, _ int) []byte { return append(dst, s.null()...) } // Nothing
}

func integerPrinter[T column.Integer](c column.Column) Printer {
	values := column.Values[T](c)
	return func(dst []byte, row int) []byte { return appendInt(dst, int64(values[row])) }
}

// AppendFloat appends the shortest text that reads back as the same float of 32 or 64 bits.
// JSON has no spelling for NaN or an infinity and gets null.
func AppendFloat(dst []byte, f float64, bits int, s Style) []byte {
	low, high := 1e-6, 1e21
	if bits == 32 {
		low, high = float64(float32(low)), float64(float32(high))
	}
	switch size := math.Abs(f); {
	case size == 0 || low <= size && size < high:
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	case size <= math.MaxFloat64:
		start := len(dst)
		dst = strconv.AppendFloat(dst, f, 'e', -1, bits)
		e := start + bytes.IndexByte(dst[start:], 'e')
		exponent, _ := strconv.Atoi(string(dst[e+1:]))
		return strconv.AppendInt(dst[:e+1], int64(exponent), 10) // 1e-7 and 1e21, not 1e-07 and 1e+21
	case s.isJSON() && s&QuotedDenormals != 0:
		return append(AppendFloat(append(dst, '"'), f, bits, Raw), '"')
	case s.isJSON():
		return append(dst, "null"...)
	case f > 0:
		return append(dst, "inf"...)
	case f < 0:
		return append(dst, "-inf"...)
	}
	return append(dst, "nan"...)
}

func arrayPrinter(t *types.Type, c *column.Array, s Style) Printer {
	brackets, newElemPrinter := "[]", NewPrinter
	if t.Kind == types.KindMap {
		brackets, newElemPrinter = "{}", entryPrinter
	}
	elem := newElemPrinter(t.Elem, c.Elems, s.nested())
	array := func(dst []byte, row int) []byte {
		dst = append(dst, brackets[0])
		for i := c.Offsets[row]; i < c.Offsets[row+1]; i++ {
			if i > c.Offsets[row] {
				dst = append(dst, ',')
			}
			dst = elem(dst, i)
		}
		return append(dst, brackets[1])
	}
	if s.base() != CSV {
		return array
	}
	return func(dst []byte, row int) []byte {
		start := len(dst)
		dst = array(append(dst, '"'), row)
		if body := dst[start+1:]; bytes.IndexByte(body, '"') >= 0 {
			return AppendString(dst[:start], bytes.Clone(body), CSV)
		}
		return append(dst, '"')
	}
}

// entryPrinter prints a key and a value of a Map. In JSON every key is a string.
func entryPrinter(t *types.Type, c column.Column, s Style) Printer {
	fields := c.(*column.Tuple).Fields
	key, value := NewPrinter(t.Fields[0].Type, fields[0], s), NewPrinter(t.Fields[1].Type, fields[1], s)
	if s.isJSON() && !t.Fields[0].Type.Plain().IsString() {
		key = AsString(NewPrinter(t.Fields[0].Type, fields[0], Raw), s)
	}
	return func(dst []byte, row int) []byte { return value(append(key(dst, row), ':'), row) }
}

// AsString prints the text of another printer as a string in the style s.
func AsString(inner Printer, s Style) Printer {
	return func(dst []byte, row int) []byte {
		start := len(dst)
		dst = inner(dst, row)
		end := len(dst)
		dst = AppendString(dst, dst[start:end], s)
		return append(dst[:start], dst[end:]...)
	}
}

func tuplePrinter(t *types.Type, c *column.Tuple, s Style) Printer {
	opening, closing, inner := "(", ")", s.nested()
	keys := make([][]byte, len(c.Fields))
	switch {
	case s.base() == CSV: // each element is a cell of its own
		opening, closing, inner = "", "", s
	case s.isJSON() && t.Fields[0].Name != "":
		opening, closing = "{", "}"
		for i, field := range t.Fields {
			keys[i] = append(AppendString(nil, []byte(field.Name), JSON), ':')
		}
	case s.isJSON():
		opening, closing = "[", "]"
	}
	fields := make([]Printer, len(c.Fields))
	for i, field := range c.Fields {
		fields[i] = NewPrinter(t.Fields[i].Type, field, inner)
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, opening...)
		for i, field := range fields {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = field(append(dst, keys[i]...), row)
		}
		return append(dst, closing...)
	}
}
