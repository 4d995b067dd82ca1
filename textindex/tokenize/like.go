package tokenize

import (
	"bytes"
	"strings"
)

// LikeTokens returns tokens that every text matching a LIKE pattern contains. ok is false if the
// tokenizer can name none, whatever the pattern.
func (t *Tokenizer) LikeTokens(pattern string) (tokens []string, ok bool) {
	if t.kind == splitByString || t.kind == array {
		return nil, false
	}
	var literal []byte
	first := true
	for i := 0; i < len(pattern); i++ {
		b := pattern[i]
		if b == '%' || b == '_' {
			tokens = append(tokens, t.SubstringTokens(literal, first, false)...)
			literal, first = literal[:0], false
			continue
		}
		if b == '\\' && i+1 < len(pattern) && strings.IndexByte(`%_\`, pattern[i+1]) >= 0 {
			i++
		}
		literal = append(literal, pattern[i])
	}
	return append(tokens, t.SubstringTokens(literal, first, true)...), true
}

// SubstringTokens returns tokens that every valid UTF-8 text holding the substring contains.
// atStart and atEnd say that the text is known to start or end with it.
func (t *Tokenizer) SubstringTokens(substring []byte, atStart, atEnd bool) (tokens []string) {
	// A token is certain if it lies between two bytes that no token can run over.
	var isFence func(rune) bool
	switch t.kind {
	case ngrams, sparseGrams:
		return t.Strings(string(substring))
	case splitByNonAlpha:
		isFence = func(c rune) bool { return c < 0x80 && IsSeparator(byte(c)) }
	case asciiCJK:
		isFence = func(c rune) bool { return c >= 0x80 || classes[c]&(wordByte|joinsLetters) == 0 }
	case words:
		isFence = func(c rune) bool { return c < 0x80 && classes[c]&space != 0 }
	default:
		isFence = func(rune) bool { return false }
	}
	isOpen := func(c rune) bool { return !isFence(c) }
	if !atStart {
		substring = bytes.TrimLeftFunc(substring, isOpen)
	}
	if !atEnd {
		substring = bytes.TrimRightFunc(substring, isOpen)
	}
	return t.Strings(string(substring))
}
