package text

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// The letter that follows the backslash for each byte that is escaped, and the reverse.
var (
	sqlEscapes  = [256]byte{'\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't', 0: '0', '\\': '\\', '\'': '\''}
	jsonEscapes = [utf8.RuneSelf]byte{'\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't', '\\': '\\', '"': '"', '/': '/'}
	unescapes   = [256]byte{
		'a': '\a', 'b': '\b', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
		'\\': '\\', '\'': '\'', '"': '"', '`': '`', '/': '/', '=': '=',
	}
)

// AppendString appends value, quoted and escaped as the style asks.
func AppendString(dst, value []byte, s Style) []byte {
	switch s.base() {
	case Escaped:
		return appendEscaped(dst, value)
	case Quoted:
		return append(appendEscaped(append(dst, '\''), value), '\'')
	case CSV:
		dst = append(dst, '"')
		for i := bytes.IndexByte(value, '"'); i >= 0; i = bytes.IndexByte(value, '"') {
			dst, value = append(append(dst, value[:i+1]...), '"'), value[i+1:]
		}
		return append(append(dst, value...), '"')
	case JSON, JSONQuoted64:
		return append(appendJSON(append(dst, '"'), value, s), '"')
	}
	return append(dst, value...)
}

func appendEscaped(dst, value []byte) []byte {
	done := 0
	for i := nextSpecial(value, 0, '\'', '\'', 0); i < len(value); i = nextSpecial(value, i+1, '\'', '\'', 0) {
		if letter := sqlEscapes[value[i]]; letter != 0 {
			dst, done = append(append(dst, value[done:i]...), '\\', letter), i+1
		}
	}
	return append(dst, value[done:]...)
}

// appendJSON replaces each run of invalid UTF-8 with U+FFFD, so that the document stays valid.
func appendJSON(dst, value []byte, s Style) []byte {
	const hex = "0123456789ABCDEF"
	first := nextSpecial(value, 0, '"', '/', highBits)
	if !utf8.Valid(value[first:]) {
		value = bytes.ToValidUTF8(value, []byte("\uFFFD"))
	}
	done := 0
	for i := first; i < len(value); i++ {
		if value[i] < utf8.RuneSelf {
			if i = nextSpecial(value, i, '"', '/', highBits); i == len(value) {
				break
			}
		}
		switch c := value[i]; {
		case c == '/' && s&PlainSlashes != 0:
		case c < utf8.RuneSelf && jsonEscapes[c] != 0:
			dst, done = append(append(dst, value[done:i]...), '\\', jsonEscapes[c]), i+1
		case c < ' ':
			dst, done = append(append(dst, value[done:i]...), '\\', 'u', '0', '0', hex[c>>4], hex[c&15]), i+1
		case c == 0xE2 && value[i+1] == 0x80 && value[i+2]&^1 == 0xA8: // U+2028 and U+2029 end a line in JavaScript
			dst, done = append(append(dst, value[done:i]...), '\\', 'u', '2', '0', '2', '8'+value[i+2]&1), i+3
		}
	}
	return append(dst, value[done:]...)
}

// Unescape returns what the backslash escapes of a TabSeparated field stand for: field itself if it has none.
func Unescape(field []byte) []byte { return unescape(field, 0) }

// unescape resolves the escapes in the body of a string with the given quote. As in ClickHouse, an unknown
// escape keeps its backslash.
func unescape(body []byte, quote byte) []byte {
	if quote == '\'' && bytes.Contains(body, []byte("''")) {
		body = undouble(body)
	}
	i := bytes.IndexByte(body, '\\')
	if i < 0 {
		return body
	}
	dst := make([]byte, 0, len(body))
	for ; i >= 0 && i+1 < len(body); i = bytes.IndexByte(body, '\\') {
		var n int
		dst, n = appendEscape(append(dst, body[:i]...), body[i:], quote == '"')
		body = body[i+n:]
	}
	return append(dst, body...)
}

// undouble rewrites each doubled single quote with a backslash.
func undouble(body []byte) []byte {
	body = bytes.Clone(body)
	for i := 0; i < len(body); i++ {
		if body[i] == '\\' || body[i] == '\'' {
			body[i] = '\\'
			i++
		}
	}
	return body
}

// appendEscape resolves the escape at the start of b and returns its length.
func appendEscape(dst, b []byte, unicode bool) ([]byte, int) {
	switch letter := b[1]; {
	case unescapes[letter] != 0:
		return append(dst, unescapes[letter]), 2
	case letter == '0':
		return append(dst, 0), 2
	case letter < ' ':
		return append(dst, letter), 2
	}
	if c, ok := hexEscape(b, 'x', 2); ok {
		return append(dst, byte(c)), 4
	}
	r, ok := hexEscape(b, 'u', 4)
	if !ok || !unicode {
		return append(dst, b[:2]...), 2
	}
	if low, ok := hexEscape(b[6:], 'u', 4); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
		return utf8.AppendRune(dst, utf16.DecodeRune(r, low)), 12
	}
	return utf8.AppendRune(dst, r), 6
}

func hexEscape(b []byte, letter byte, digits int) (rune, bool) {
	if len(b) < 2+digits || b[0] != '\\' || b[1] != letter {
		return 0, false
	}
	v, err := strconv.ParseUint(string(b[2:2+digits]), 16, 16)
	return rune(v), err == nil
}
