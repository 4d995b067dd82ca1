package text

import (
	"encoding/base64"
	"encoding/json"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bf16"
	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/internal/floatscan"
)

// Scanner appends the value at the start of b to dst as one row and returns the length of its text.
// On error dst is unchanged.
type Scanner func(dst column.Flat, b []byte) (n int, err error)

// NewScanner returns the scanner of t in the Quoted or JSON style, where a value shows its own end.
//
// A value of any type may come as a string of its Raw text. In JSON, any value can go to a String, and a
// vector of floats may be a string with the base64 of little-endian float32.
func NewScanner(t *types.Type, s Style) Scanner { return dialect{style: s}.scanner(t) }

func (d dialect) scanner(t *types.Type) Scanner {
	switch t = t.Plain(); t.Kind {
	case types.KindNullable:
		return d.nullableScanner(t)
	case types.KindDynamic:
		return d.dynamicScanner()
	case types.KindVariant:
		return d.variantScanner(t)
	}
	parse := d.with(Raw).parser
	var unquoted Scanner
	var quoted Parser
	switch {
	case t.Kind == types.KindJSON:
		unquoted = d.documentScanner(t)
		quoted = wholeField(unquoted)
	case t.Kind == types.KindMap:
		unquoted, quoted = d.mapScanner(t), func(dst column.Flat, value []byte) error { return parse(t)(dst, value) }
	case t.Layout() == types.KindArray:
		// The parser is built on demand: building both forms at every level would cost 2^depth.
		unquoted, quoted = d.arrayScanner(t), func(dst column.Flat, value []byte) error {
			if d.style == JSON && t.Elem.IsFloat() && !at(value, SkipSpace(value, 0), '[') {
				return appendBase64(dst.(*column.Array), t, value)
			}
			return parse(t)(dst, value)
		}
	case t.Kind == types.KindTuple:
		unquoted, quoted = d.tupleScanner(t), func(dst column.Flat, value []byte) error { return parse(t)(dst, value) }
	default:
		quoted = parse(t)
		unquoted = d.wordScanner(t, quoted)
	}
	return func(dst column.Flat, b []byte) (int, error) {
		if !at(b, 0, '"') && (d.style == JSON || !at(b, 0, '\'')) {
			return unquoted(dst, b)
		}
		value, n, err := Unquote(b)
		if err != nil {
			return 0, err
		}
		return n, quoted(dst, value)
	}
}

// wordScanner reads a scalar that is not in quotes.
func (d dialect) wordScanner(t *types.Type, parse Parser) Scanner {
	return func(dst column.Flat, b []byte) (int, error) {
		value := word(b)
		switch {
		case len(value) == 0:
			return 0, Expected("a value", b)
		case NullLength(value) > 0:
			return 0, errcode.CannotInsertNullInOrdinaryColumn.Errorf("a null is not a value of %s", t)
		case t.IsString() && d.style != JSON:
			return 0, errcode.CannotParseQuotedString.Errorf("expected a string in quotes before %s", Excerpt(b))
		case t.IsString():
			if value = b[:JSONLength(b)]; !json.Valid(value) {
				return 0, Expected("a JSON value", b)
			}
		}
		return len(value), parse(dst, value)
	}
}

func (d dialect) nullableScanner(t *types.Type) Scanner {
	scan := d.scanner(t.Elem)
	return func(dst column.Flat, b []byte) (int, error) {
		if n := NullLength(b); n > 0 {
			column.AppendDefaults(dst, t, 1)
			return n, nil
		}
		nullable := dst.(*column.Nullable)
		n, err := scan(nullable.Values, b)
		if err == nil {
			nullable.Nulls = append(nullable.Nulls, 0)
		}
		return n, err
	}
}

func (d dialect) arrayScanner(t *types.Type) Scanner {
	elem := d.scanner(t.Elem)
	return func(dst column.Flat, b []byte) (n int, err error) {
		if !at(b, 0, '[') {
			return 0, errcode.CannotReadArrayFromText.Errorf("expected an array, such as [1, 2], but found %s", Excerpt(b))
		}
		array := dst.(*column.Array)
		if n = scanFloats(array.Elems, b); n == 0 {
			n, err = ScanList(b, ']', func(rest []byte) (int, error) { return elem(array.Elems, rest) })
		}
		return n, endArray(array, t, err)
	}
}

func (d dialect) mapScanner(t *types.Type) Scanner {
	key, value := d.scanner(t.Key()), d.scanner(t.Value())
	return func(dst column.Flat, b []byte) (int, error) {
		if !at(b, 0, '{') {
			return 0, Expected("a map, such as {'a':1},", b)
		}
		array := dst.(*column.Array)
		entries := array.Elems.(*column.Tuple).Fields
		n, err := ScanList(b, '}', func(rest []byte) (int, error) {
			i, err := key(entries[0], rest[:keyLength(rest)])
			if err != nil {
				return 0, err
			}
			if i = SkipSpace(rest, i); !at(rest, i, ':') {
				return 0, Expected("':'", rest[i:])
			}
			i = SkipSpace(rest, i+1)
			n, err := value(entries[1], rest[i:])
			return i + n, err
		})
		return n, endArray(array, t, err)
	}
}

// keyLength bounds the key of a map at the start of b, since a colon does not end a word.
func keyLength(b []byte) int {
	if colon := slices.Index(b, ':'); colon > 0 && !slices.Contains([]byte(`'"([`), b[0]) {
		return colon
	}
	return len(b)
}

// scanFloats is the fast path for an array of plain decimals. For anything else it adds nothing and returns 0.
func scanFloats(elems column.Flat, b []byte) int {
	switch elems := elems.(type) {
	case *column.Vector[float32]:
		return scanDecimals(elems, b)
	case *column.Vector[float64]:
		return scanDecimals(elems, b)
	}
	return 0
}

func scanDecimals[F float32 | float64](elems *column.Vector[F], b []byte) int {
	if size := len(elems.Values); cap(elems.Values)-size < size/8 {
		elems.Values = slices.Grow(elems.Values, size) // append would grow by only a quarter
	}
	values, n := floatscan.AppendList(elems.Values, b[1:])
	if !at(b, 1+n, ']') {
		return 0
	}
	elems.Values = values
	return n + 2
}

// endArray makes a row of the new elements or, after an error, drops them.
func endArray(array *column.Array, t *types.Type, err error) error {
	start := array.Offsets[array.Len()]
	if length := array.Elems.Len() - start; err == nil && t.Kind == types.KindQBit && length != t.Length {
		err = errcode.CannotParseInputAssertionFailed.Errorf("the vector has %d elements, but %s needs %d", length, t, t.Length)
	}
	if err != nil {
		array.Elems.Truncate(start)
		return err
	}
	array.EndRow()
	return nil
}

func appendBase64(array *column.Array, t *types.Type, encoded []byte) error {
	raw := blob.Aligned(base64.StdEncoding.DecodedLen(len(encoded)))
	n, err := base64.StdEncoding.Decode(raw, encoded)
	if err != nil || n%4 != 0 {
		return errcode.CannotReadArrayFromText.Errorf("%s is neither an array nor the base64 of float32 numbers", Excerpt(encoded))
	}
	floats := blob.Cast[float32](raw[:n])
	switch elems := array.Elems.(type) {
	case *column.Vector[float32]:
		elems.Append(column.VectorOf(floats...))
	case *column.Vector[float64]:
		for _, f := range floats {
			elems.Values = append(elems.Values, float64(f))
		}
	case *column.Vector[bf16.Value]:
		for _, f := range floats {
			elems.Values = append(elems.Values, bf16.From(f))
		}
	}
	return endArray(array, t, nil)
}

func (d dialect) tupleScanner(t *types.Type) Scanner {
	fields := make([]Scanner, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = d.scanner(field.Type)
	}
	return func(dst column.Flat, b []byte) (n int, err error) {
		tuple, rows := dst.(*column.Tuple), dst.Len()
		switch {
		case at(b, 0, '('):
			n, err = scanByPosition(tuple, fields, b, ')')
		case at(b, 0, '[') && d.style == JSON:
			n, err = scanByPosition(tuple, fields, b, ']')
		case at(b, 0, '{'):
			n, err = scanByName(tuple, t, fields, b)
		default:
			err = Expected("a tuple", b)
		}
		if err != nil {
			tuple.Truncate(rows)
		}
		return n, err
	}
}

func scanByPosition(tuple *column.Tuple, fields []Scanner, b []byte, closing byte) (int, error) {
	count := 0
	n, err := ScanList(b, closing, func(rest []byte) (int, error) {
		if count++; count > len(fields) {
			return 0, Expected("the end of the tuple", rest)
		}
		return fields[count-1](tuple.Fields[count-1], rest)
	})
	if err == nil && count < len(fields) {
		err = errcode.CannotParseInputAssertionFailed.Errorf("the tuple has %d elements, but needs %d", count, len(fields))
	}
	return n, err
}

// scanByName reads a JSON object. Elements that it leaves out get their default.
func scanByName(tuple *column.Tuple, t *types.Type, fields []Scanner, b []byte) (int, error) {
	rows := tuple.Len()
	n, err := ScanObject(b, func(key, rest []byte) (int, error) {
		i := slices.IndexFunc(t.Fields, func(field types.Field) bool { return field.Name == string(key) })
		if i < 0 || tuple.Fields[i].Len() > rows {
			return 0, errcode.IncorrectData.Errorf("the key %s is repeated, or is not in %s", Excerpt(key), t)
		}
		return fields[i](tuple.Fields[i], rest)
	})
	for i, field := range tuple.Fields {
		column.AppendDefaults(field, t.Fields[i].Type, rows+1-field.Len())
	}
	return n, err
}
