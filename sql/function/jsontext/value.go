// Package jsontext reads JSON that is held in strings, in place and without building a tree.
//
// Parse checks a document once, and everything else relies on that check.
package jsontext

import (
	"bytes"
	"iter"
	"strconv"

	"searchd/engine/text"
)

// Value is the text of one valid JSON value, without space around it. It is nil for no value.
type Value []byte

// Kind is the kind of a value. The numbers are those of the enum that JSONType returns.
type Kind int8

// The kinds.
const (
	Null   Kind = 0 // or no value
	String Kind = '"'
	Array  Kind = '['
	Bool   Kind = 'b'
	Double Kind = 'd'
	Int64  Kind = 'i'
	UInt64 Kind = 'u'
	Object Kind = '{'
)

// Is reports whether v is a String, an Array or an Object, as asked.
func (v Value) Is(kind Kind) bool { return len(v) > 0 && Kind(v[0]) == kind }

// IsNull reports whether v is null or no value.
func (v Value) IsNull() bool { return len(v) == 0 || v[0] == 'n' }

// Kind returns the kind of v.
func (v Value) Kind() Kind {
	switch {
	case v.IsNull():
		return Null
	case v.Is(String) || v.Is(Array) || v.Is(Object):
		return Kind(v[0])
	case v[0] == 't' || v[0] == 'f':
		return Bool
	}
	kind, _ := integer(v)
	return kind
}

// integer returns the bits of a number that is an Int64 or a UInt64, or else Double.
func integer(digits []byte) (Kind, uint64) {
	const surelyFits = 18
	if len(digits) <= surelyFits && skipDigits(digits, 0) == len(digits) {
		var n uint64
		for _, digit := range digits {
			n = 10*n + uint64(digit-'0')
		}
		return Int64, n
	}
	if !bytes.ContainsAny(digits, ".eE") {
		if n, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
			return Int64, uint64(n)
		}
		if n, err := strconv.ParseUint(string(digits), 10, 64); err == nil {
			return UInt64, n
		}
	}
	return Double, 0
}

// Unquoted returns what a string stands for, or any other value as it is.
func (v Value) Unquoted() []byte {
	if !v.Is(String) {
		return v
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	s, _, _ := text.Unquote(v) // v is known to be closed
	return s
}

// Items yields the keys and values of an object, or the elements of an array with nil keys.
func (v Value) Items() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if !v.Is(Array) && !v.Is(Object) {
			return
		}
		for i := text.SkipSpace(v, 1); i < len(v)-1; {
			var key, value Value
			if v.Is(Object) {
				key, i = v.item(i)
			}
			if value, i = v.item(i); !yield(key, value) {
				return
			}
		}
	}
}

// item returns the key or value at i, and where the next one starts.
func (v Value) item(i int) (Value, int) {
	end := i + text.JSONLength(v[i:])
	return v[i:end], text.SkipSpace(v, text.SkipSpace(v, end)+1)
}

// Len returns the number of items.
func (v Value) Len() (n int) {
	for range v.Items() {
		n++
	}
	return n
}

// Member returns the first key of an object that stands for name, and its value.
func (v Value) Member(name []byte, anyCase bool) (key, value Value) {
	if v.Is(Object) {
		for key, value := range v.Items() {
			if s := key.Unquoted(); bytes.Equal(s, name) || anyCase && bytes.EqualFold(s, name) {
				return key, value
			}
		}
	}
	return nil, nil
}

// Nth returns an item by its place from 1, or from the end if n is negative.
func (v Value) Nth(n int) (key, value Value) {
	if n < 0 {
		n += v.Len() + 1
	}
	for key, value := range v.Items() {
		if n--; n == 0 {
			return key, value
		}
	}
	return nil, nil
}

// AppendCompact appends v without spaces, and with its numbers and escapes in their shortest form.
func (v Value) AppendCompact(dst []byte) []byte {
	for i := 0; i < len(v); i = text.SkipSpace(v, i) {
		token := v[i : i+1]
		if bytes.IndexByte([]byte("[]{}:,"), v[i]) < 0 {
			token = v[i : i+text.JSONLength(v[i:])]
		}
		dst, i = token.appendToken(dst), i+len(token)
	}
	return dst
}

func (v Value) appendToken(dst []byte) []byte {
	if v.Is(String) && bytes.IndexByte(v, '\\') >= 0 {
		return append(dst, bytes.ReplaceAll(text.AppendString(nil, v.Unquoted(), text.JSON), []byte(`\/`), []byte("/"))...)
	}
	if (v[0] == '-' || isDigit(v[0])) && bytes.ContainsAny(v, ".eE") {
		if f, err := strconv.ParseFloat(string(v), 64); err == nil {
			return text.AppendFloat(dst, f, 64, text.JSON)
		}
	}
	return append(dst, v...)
}

// AppendText appends what a string stands for, any other value in compact form, and nothing for null.
func (v Value) AppendText(dst []byte) []byte {
	switch {
	case v.IsNull():
		return dst
	case v.Is(String):
		return append(dst, v.Unquoted()...)
	}
	return v.AppendCompact(dst)
}

// AppendMerged appends the last of the values, or the merge of those at the end that are objects.
func AppendMerged(dst []byte, values []Value) []byte {
	first := len(values) - 1
	for first > 0 && values[first].Is(Object) && values[first-1].Is(Object) {
		first--
	}
	if first == len(values)-1 {
		return values[first].AppendCompact(dst)
	}
	var keys []Value
	members := map[string][]Value{}
	for _, object := range values[first:] {
		for key, value := range object.Items() {
			name := string(key.Unquoted())
			if members[name] = append(members[name], value); len(members[name]) == 1 {
				keys = append(keys, key)
			}
		}
	}
	dst = append(dst, '{')
	for i, key := range keys {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendMerged(append(key.AppendCompact(dst), ':'), members[string(key.Unquoted())])
	}
	return append(dst, '}')
}
