package parser

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken     tokenKind = iota
	wordToken              // a keyword or a bare name
	quotedToken            // a name in quotes
	numberToken            // without its sign
	stringToken            // a string in any of its forms
	symbolToken            // an operator or punctuation
	invalidToken           // text says what is wrong
)

type token struct {
	kind       tokenKind
	text       string // decoded, for strings and quoted names
	start, end int
}

// lex returns the token that follows previous in src.
func lex(src string, previous token) token {
	start, closed := skipBlank(src, previous.end)
	if !closed {
		return token{invalidToken, "the comment is not closed", start, len(src)}
	}
	if start == len(src) {
		return token{endToken, "", start, start}
	}
	s, adjacent := src[start:], start == previous.end
	kind, text, length := symbolToken, "", 0
	switch c := s[0]; {
	case isDigit(c) && adjacent && previous.isSymbol("."):
		kind, length = numberToken, span(s, 0, isDigit) // the 1 of t.1.2
	case isDigit(c), c == '.' && len(s) > 1 && isDigit(s[1]) && (!adjacent || !previous.endsOperand()):
		kind, length = lexNumber(s)
	case c == '\'' || c == '`' || c == '"':
		kind, text, length = lexQuoted(s)
		return token{kind, text, start, start + length}
	case (c|0x20 == 'x' || c|0x20 == 'b') && len(s) > 1 && s[1] == '\'':
		kind, text, length = lexBytes(s)
		return token{kind, text, start, start + length}
	case c == '$':
		kind, text, length = lexHeredoc(s)
		return token{kind, text, start, start + length}
	case isWordByte(c):
		kind, length = wordToken, span(s, 0, isWordByte)
	default:
		length = symbolLength(s)
	}
	return token{kind, s[:length], start, start + length}
}

func (t token) isSymbol(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// is reports whether t is this symbol, or this upper-case keyword in any case.
func (t token) is(text string) bool {
	if len(t.text) != len(text) {
		return false
	}
	return t.kind == wordToken && strings.EqualFold(t.text, text) || t.isSymbol(text)
}

func (t token) isName() bool { return t.kind == wordToken || t.kind == quotedToken }

func (t token) endsOperand() bool {
	return t.isName() || t.kind == numberToken || t.isSymbol(")") || t.isSymbol("]")
}

func isDigit(c byte) bool    { return c-'0' <= 9 }
func isHexDigit(c byte) bool { return isDigit(c) || c|0x20-'a' < 6 }
func isTagByte(c byte) bool  { return isDigit(c) || c|0x20-'a' < 26 || c == '_' }
func isWordByte(c byte) bool { return isTagByte(c) || c == '$' }

func span(s string, i int, accept func(byte) bool) int {
	for i < len(s) && accept(s[i]) {
		i++
	}
	return i
}

// skipBlank skips white space and comments. It stops at a comment that is not closed.
func skipBlank(src string, i int) (end int, closed bool) {
	for i < len(src) {
		s := src[i:]
		switch c := s[0]; {
		case c == ' ' || c >= '\t' && c <= '\r':
			i++
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(s)
			if !unicode.IsSpace(r) && r != '\uFEFF' && r != '\u200B' {
				return i, true
			}
			i += size
		case len(s) < 2 || c > '/':
			return i, true
		case s[:2] == "--" || s[:2] == "//" || s[:2] == "# " || s[:2] == "#!":
			line, _, _ := strings.Cut(s, "\n")
			i += len(line)
		case s[:2] == "/*":
			length := blockCommentLength(s)
			if length == 0 {
				return i, false
			}
			i += length
		default:
			return i, true
		}
	}
	return i, true
}

func blockCommentLength(s string) int {
	for i, depth := 0, 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			if depth--; depth == 0 {
				return i + 2
			}
			i++
		}
	}
	return 0
}

func symbolLength(s string) int {
	if strings.HasPrefix(s, "<=>") {
		return 3
	}
	switch s[:min(2, len(s))] {
	case "<=", ">=", "<>", "!=", "==", "||", "::", "->":
		return 2
	}
	_, size := utf8.DecodeRuneInString(s)
	return size
}

// lexNumber measures a number, or a name that begins with a digit.
func lexNumber(s string) (tokenKind, int) {
	i, digit, exponent := 0, isDigit, byte('e')
	if len(s) > 2 && s[0] == '0' && s[1]|0x20 == 'x' && isHexDigit(s[2]) {
		i, digit, exponent = 2, isHexDigit, 'p'
	} else if len(s) > 2 && s[0] == '0' && s[1]|0x20 == 'b' && isDigit(s[2]) {
		i = 2
	}
	i = spanDigits(s, i, digit)
	if i < len(s) && s[i] == '.' {
		i = spanDigits(s, i+1, digit)
	}
	if i+1 < len(s) && s[i]|0x20 == exponent {
		first := i + 1
		if s[first] == '-' || s[first] == '+' {
			first++
		}
		if end := spanDigits(s, first, isDigit); end > first {
			i = end
		}
	}
	if end := span(s, 0, isWordByte); end > i {
		return wordToken, end
	}
	return numberToken, span(s, i, isWordByte) // trailing letters make it a number that does not parse
}

// spanDigits skips digits, and underscores that stand between two of them.
func spanDigits(s string, i int, digit func(byte) bool) int {
	end := span(s, i, digit)
	for end > i && end+1 < len(s) && s[end] == '_' && digit(s[end+1]) {
		end = span(s, end+1, digit)
	}
	return end
}

func lexQuoted(s string) (kind tokenKind, text string, length int) {
	quote := s[0]
	var decoded []byte
	run := 1 // where the bytes not yet copied to decoded begin
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '\\' && i+1 < len(s):
			decoded, length = appendEscape(append(decoded, s[run:i]...), s[i+1:])
			i += length
			run = i + 1
		case s[i] != quote:
		case i+1 < len(s) && s[i+1] == quote:
			i++
			decoded, run = append(decoded, s[run:i]...), i+1
		default:
			if text = s[run:i]; run > 1 {
				text = string(append(decoded, text...))
			}
			if quote == '\'' {
				return stringToken, text, i + 1
			}
			if text == "" {
				return invalidToken, "a name cannot be empty", i + 1
			}
			return quotedToken, text, i + 1
		}
	}
	return invalidToken, "the quote is not closed", len(s)
}

// appendEscape decodes what follows a backslash. An unknown escape keeps its backslash, for LIKE and regular expressions.
func appendEscape(dst []byte, s string) (out []byte, length int) {
	const letters, meanings = "abefnrtv0\\'\"`/=", "\a\b\x1b\f\n\r\t\v\x00\\'\"`/="
	if i := strings.IndexByte(letters, s[0]); i >= 0 {
		return append(dst, meanings[i]), 1
	}
	if s[0] == 'x' && len(s) >= 3 {
		if v, err := strconv.ParseUint(s[1:3], 16, 8); err == nil {
			return append(dst, byte(v)), 3
		}
	}
	if s[0] == 'N' {
		return dst, 1
	}
	return append(dst, '\\', s[0]), 1
}

// lexBytes reads x'4142' or b'01000001'. The first byte may be short of digits.
func lexBytes(s string) (kind tokenKind, text string, length int) {
	digits, _, closed := strings.Cut(s[2:], "'")
	if !closed {
		return invalidToken, "the quote is not closed", len(s)
	}
	length = len(digits) + 3
	base, perByte := 16, 2
	if s[0]|0x20 == 'b' {
		base, perByte = 2, 8
	}
	var decoded []byte
	for digits != "" {
		n := (len(digits)-1)%perByte + 1
		v, err := strconv.ParseUint(digits[:n], base, 8)
		if err != nil {
			return invalidToken, "the string has a digit outside its base", length
		}
		decoded, digits = append(decoded, byte(v)), digits[n:]
	}
	return stringToken, string(decoded), length
}

// lexHeredoc reads $tag$raw bytes$tag$, or a name that begins with a dollar.
func lexHeredoc(s string) (kind tokenKind, text string, length int) {
	length = span(s, 1, isTagByte)
	if length == len(s) || s[length] != '$' {
		return wordToken, s[:length], length
	}
	tag := s[:length+1]
	body, _, closed := strings.Cut(s[len(tag):], tag)
	if !closed {
		return invalidToken, "the heredoc is not closed", len(s)
	}
	return stringToken, body, len(body) + 2*len(tag)
}
