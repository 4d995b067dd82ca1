package jsontext

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"

	"searchd/engine/text"
)

// MaxDepth is the deepest nesting of a document that counts as valid.
const MaxDepth = 1024

// Parse returns the value that a document holds, or nil if it is not valid JSON.
func Parse(document []byte) Value {
	start := text.SkipSpace(document, 0)
	end := skipValue(document, start, MaxDepth)
	if end < 0 || text.SkipSpace(document, end) < len(document) {
		return nil
	}
	return document[start:end]
}

// Each of these returns where the thing at i ends, or -1 if it is malformed.

func skipValue(b []byte, i, depth int) int {
	if i >= len(b) {
		return -1
	}
	switch b[i] {
	case '"':
		return skipString(b, i)
	case '[', '{':
		return skipItems(b, i, depth-1)
	case 't':
		return skipWord(b, i, "true")
	case 'f':
		return skipWord(b, i, "false")
	case 'n':
		return skipWord(b, i, "null")
	}
	return skipNumber(b, i)
}

func skipWord(b []byte, i int, word string) int {
	if !bytes.HasPrefix(b[i:], []byte(word)) {
		return -1
	}
	return i + len(word)
}

func at(b []byte, i int, c byte) bool { return uint(i) < uint(len(b)) && b[i] == c }

func skipItems(b []byte, i, depth int) int {
	closing := b[i] + 2 // in ASCII, for both brackets
	if i = text.SkipSpace(b, i+1); at(b, i, closing) {
		return i + 1
	}
	for depth >= 0 {
		if closing == '}' {
			if i = skipKey(b, i); i < 0 {
				break
			}
		}
		if i = skipValue(b, i, depth); i < 0 {
			break
		}
		if i = text.SkipSpace(b, i); at(b, i, closing) {
			return i + 1
		}
		if !at(b, i, ',') {
			break
		}
		i = text.SkipSpace(b, i+1)
	}
	return -1
}

// skipKey also skips the colon and the space after it.
func skipKey(b []byte, i int) int {
	if !at(b, i, '"') {
		return -1
	}
	if i = skipString(b, i); i < 0 {
		return -1
	}
	if i = text.SkipSpace(b, i); !at(b, i, ':') {
		return -1
	}
	return text.SkipSpace(b, i+1)
}

func skipString(b []byte, i int) int {
	for i++; i < len(b); i++ {
		i = skipPlain(b, i)
		switch c := b[i]; {
		case c == '"':
			return i + 1
		case c < ' ':
			return -1
		case c != '\\':
		case i+1 < len(b) && strings.IndexByte(`"\/bfnrt`, b[i+1]) >= 0:
			i++
		case !at(b, i+1, 'u') || i+6 > len(b):
			return -1
		default:
			if _, err := strconv.ParseUint(string(b[i+2:i+6]), 16, 16); err != nil {
				return -1
			}
		}
	}
	return -1
}

// skipPlain passes words without a quote, a backslash or a control character. It stops short of the end.
func skipPlain(b []byte, i int) int {
	const ones, high = 0x0101010101010101, 0x8080808080808080
	for ; i+8 < len(b); i += 8 {
		word := binary.LittleEndian.Uint64(b[i:])
		if special := ((word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones) | (word - ' '*ones)) &^ word & high; special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
	return i
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func skipDigits(b []byte, i int) int {
	start := i
	for i < len(b) && isDigit(b[i]) {
		i++
	}
	if i == start {
		return -1
	}
	return i
}

func skipNumber(b []byte, i int) int {
	if at(b, i, '-') {
		i++
	}
	if at(b, i, '0') {
		i++
	} else {
		i = skipDigits(b, i)
	}
	if at(b, i, '.') {
		i = skipDigits(b, i+1)
	}
	if at(b, i, 'e') || at(b, i, 'E') {
		if i++; at(b, i, '+') || at(b, i, '-') {
			i++
		}
		i = skipDigits(b, i)
	}
	return i
}
