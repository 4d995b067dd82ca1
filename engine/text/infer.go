package text

import (
	"bytes"
	"math"
	"time"

	"searchd/engine/dynamic"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// maxNesting bounds the arrays and objects around a value whose type the text decides. It leaves room,
// within types.MaxDepth, for the name of that type.
const maxNesting = types.MaxDepth - 4

func (d dialect) deeper() (dialect, error) {
	if d.depth++; d.depth > maxNesting {
		return d, errcode.LimitExceeded.Errorf("a value is nested more than %d levels deep", maxNesting)
	}
	return d, nil
}

// infer returns the type and the length of the Quoted or JSON value at the start of b.
func (d dialect) infer(b []byte) (*types.Type, int, error) {
	switch {
	case at(b, 0, '"') || at(b, 0, '\'') && d.style != JSON:
		value, n, err := Unquote(b)
		return inferString(value), n, err
	case at(b, 0, '{') && d.style == JSON:
		if n := JSONLength(b); n > 0 && d.inDocument {
			return dynamic.Inner, n, nil
		} else if n > 0 {
			return types.JSON, n, nil
		}
		return nil, 0, Expected("'}'", nil)
	case at(b, 0, '[') || at(b, 0, '{') || at(b, 0, '(') && d.style != JSON:
		return d.inferList(b)
	}
	value := word(b)
	if t := inferWord(value); t != nil {
		return t, len(value), nil
	}
	return nil, 0, Expected("a value", b)
}

// inferString finds only the dates and times that print back as they were written.
func inferString(value []byte) *types.Type {
	if len(value) != len(time.DateOnly) && len(value) != len(time.DateTime) || value[4] != '-' {
		return types.String
	}
	layout := time.DateTime[:len(value)]
	switch when, err := time.Parse(layout, string(value)); {
	case err != nil || when.Unix() < 0 || when.Unix() > math.MaxUint32 || when.Format(layout) != string(value):
		return types.String
	case layout == time.DateOnly:
		return types.Date
	}
	return types.DateTime
}

// inferWord returns nil for what is not a number, a Bool or NULL.
func inferWord(value []byte) *types.Type {
	digits, negative := cutSign(value)
	size, n, overflow := scanDigits(digits)
	switch whole := n > 0 && n == len(digits) && !overflow; {
	case whole && (size <= math.MaxInt64 || negative && size == 1<<63):
		return types.Int64
	case whole && !negative:
		return types.UInt64
	case string(value) == "true" || string(value) == "false":
		return types.Bool
	case NullLength(value) > 0:
		return types.Null
	}
	if _, err := parseFloat64(value); err != nil {
		return nil
	}
	return types.Float64
}

func (d dialect) inferList(b []byte) (_ *types.Type, n int, err error) {
	if d, err = d.deeper(); err != nil {
		return nil, 0, err
	}
	var fields []types.Field
	key, elem, exact := types.Nothing, types.Nothing, true
	n, err = ScanList(b, "])}"[bytes.IndexByte([]byte("[({"), b[0])], func(rest []byte) (i int, err error) {
		var t *types.Type
		if b[0] == '{' {
			if t, i, err = d.infer(rest[:keyLength(rest)]); err != nil {
				return 0, err
			}
			key, i = unify(key, t), min(SkipSpace(rest, SkipSpace(rest, i)+1), len(rest))
		}
		t, n, err := d.infer(rest[i:])
		if err != nil {
			return 0, err
		}
		if elem, exact = unify(elem, t), exact && (t != types.Int64 || n < 16); b[0] == '(' {
			fields = append(fields, types.Field{Type: t})
		}
		return i + n, nil
	})
	if !exact && elem.NotNull() == types.Float64 { // a float would drop digits
		elem = types.Dynamic
	}
	switch {
	case err != nil:
		return nil, 0, err
	case b[0] == '[':
		return types.Array(elem), n, nil
	case b[0] == '{':
		t, err := types.CheckedMap(key, elem)
		return t, n, err
	case len(fields) == 0:
		return nil, 0, Expected("a value", b[1:])
	}
	return types.Tuple(fields...), n, nil
}

// unify returns the type of a list that has values of both a and b.
func unify(a, b *types.Type) *types.Type {
	isText := func(t *types.Type) bool { return t.IsString() || t.IsTemporal() }
	switch {
	case a.Equal(b) || b == types.Nothing:
		return a
	case a == types.Nothing:
		return b
	case a.IsNullable() || b.IsNullable():
		if t := unify(a.NotNull(), b.NotNull()); t.CanBeNullable() {
			return types.Nullable(t)
		}
	case a == types.Int64 && b == types.Float64 || a == types.Float64 && b == types.Int64:
		return types.Float64
	case isText(a) && isText(b):
		return types.String
	case a.Kind == types.KindArray && b.Kind == types.KindArray:
		return types.Array(unify(a.Elem, b.Elem))
	}
	return types.Dynamic
}

// documentArray returns the type that an array has in a document, where scalar elements are always Nullable.
func documentArray(t *types.Type) *types.Type {
	switch elem := t.Elem; {
	case elem.Kind == types.KindArray:
		return types.Array(documentArray(elem))
	case elem.NotNull() == types.Nothing:
		return types.Array(types.Nullable(types.String))
	case elem.Kind != types.KindJSON && elem.CanBeNullable():
		return types.Array(types.Nullable(elem))
	}
	return t
}
