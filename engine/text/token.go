package text

import (
	"bytes"
	"strconv"

	"searchd/internal/errcode"
)

var endsWord = [256]bool{',': true, ']': true, ')': true, '}': true, ' ': true, '\t': true, '\n': true, '\r': true}

// SkipSpace returns the offset of the first byte from i on that is not white space.
func SkipSpace(b []byte, i int) int {
	for i < len(b) && b[i] <= ' ' && endsWord[b[i]] {
		i++
	}
	return i
}

// word returns the number, keyword or other unquoted text at the start of b.
func word(b []byte) []byte {
	for i, c := range b {
		if endsWord[c] {
			return b[:i]
		}
	}
	return b
}

func at(b []byte, i int, c byte) bool { return i < len(b) && b[i] == c }

// QuotedLength returns the length of the string that b[0] opens, or 0 if b ends inside it.
func QuotedLength(b []byte) int {
	for i := 1; ; {
		next := bytes.IndexByte(b[i:], b[0])
		if next < 0 {
			return 0
		}
		run := b[i : i+next]
		i += next + 1
		switch backslashes := len(run) - len(bytes.TrimRight(run, `\`)); {
		case backslashes%2 == 1:
		case b[0] == '\'' && at(b, i, '\''):
			i++
		default:
			return i
		}
	}
}

// Unquote returns the value and length of the SQL or JSON string that b[0] opens. The value may lie in b.
func Unquote(b []byte) (value []byte, n int, err error) {
	if n = QuotedLength(b); n == 0 {
		return nil, 0, errcode.CannotParseQuotedString.Errorf("the string %s has no closing quote", Excerpt(b[1:]))
	}
	return unescape(b[1:n-1], b[0]), n, nil
}

// JSONLength returns the length of the JSON value at the start of b, judging by quotes and brackets
// alone. It is 0 if b ends inside a string, array or object.
func JSONLength(b []byte) int {
	if len(b) > 0 && b[0] != '"' && b[0] != '[' && b[0] != '{' {
		return len(word(b))
	}
	for i, depth := 0, 0; i < len(b); i++ {
		switch b[i] {
		case '"':
			n := QuotedLength(b[i:])
			if n == 0 {
				return 0
			}
			i += n - 1
		case '[':
			depth, i = depth+1, i+plainRuns(b[i+1:])
		case '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return 0
}

// plainRuns returns the length of a start of b that has no bracket, brace or quote. It is most of a long array of numbers.
func plainRuns(b []byte) (n int) {
	const run = 512
	for ; n+run <= len(b); n += run {
		for _, c := range []byte(`]["{}`) {
			if bytes.IndexByte(b[n:n+run], c) >= 0 {
				return n
			}
		}
	}
	return n
}

// ScanObject walks the JSON object at the start of b and returns its length. For each member it passes
// the key and the text from the value on to member, which returns the length of the value.
func ScanObject(b []byte, member func(key, rest []byte) (int, error)) (int, error) {
	if !at(b, 0, '{') {
		return 0, Expected("'{'", b)
	}
	return ScanList(b, '}', func(b []byte) (int, error) {
		if !at(b, 0, '"') {
			return 0, Expected("a key in double quotes", b)
		}
		key, i, err := Unquote(b)
		if err != nil {
			return 0, err
		}
		if i = SkipSpace(b, i); !at(b, i, ':') {
			return 0, Expected("':'", b[i:])
		}
		i = SkipSpace(b, i+1)
		n, err := member(key, b[i:])
		return i + n, err
	})
}

// ScanList walks the comma-separated items that b[0] opens and returns the length up to and including
// the closing bracket. It passes the text from each item on to item, which returns the item's length.
func ScanList(b []byte, closing byte, item func(rest []byte) (int, error)) (int, error) {
	i := SkipSpace(b, 1)
	for !at(b, i, closing) {
		n, err := item(b[i:])
		if err != nil {
			return 0, err
		}
		if i = SkipSpace(b, i+n); at(b, i, ',') {
			i = SkipSpace(b, i+1)
		} else if !at(b, i, closing) {
			return 0, Expected("',' or '"+string(closing)+"'", b[i:])
		}
	}
	return i + 1, nil
}

// NullLength returns the length of the NULL at the start of b, in any letter case, or 0.
func NullLength(b []byte) int {
	if len(b) >= 4 && b[0]|0x20 == 'n' && bytes.EqualFold(word(b), []byte("null")) {
		return 4
	}
	return 0
}

// Expected returns the error for finding rest where something else belongs.
func Expected(what string, rest []byte) error {
	if len(rest) == 0 {
		return errcode.CannotParseInputAssertionFailed.Errorf("expected %s, but the text ends", what)
	}
	return errcode.CannotParseInputAssertionFailed.Errorf("expected %s before %s", what, Excerpt(rest))
}

// Excerpt quotes the start of b for an error message.
func Excerpt(b []byte) string {
	const limit = 40
	if len(b) > limit {
		return strconv.Quote(string(b[:limit])) + "..."
	}
	return strconv.Quote(string(b))
}
