package query

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// Pattern tests tokens against a clause that is a pattern. It belongs to one goroutine.
type Pattern struct {
	clause  Clause
	text    []byte
	runes   []rune
	lowered []byte
}

// NewPattern prepares a clause.
func NewPattern(c Clause) *Pattern {
	p := &Pattern{clause: c, text: []byte(c.Tokens[0]), runes: []rune(c.Tokens[0])}
	if c.Kind == SubstringAnyCase {
		p.text = appendLower(nil, p.text)
	}
	return p
}

// Test reports whether a token matches. If dead is not 0, nothing that starts with the token's
// first dead bytes does.
func (p *Pattern) Test(token []byte) (matches bool, dead int) {
	switch p.clause.Kind {
	case Prefix:
		return bytes.HasPrefix(token, p.text) || slices.ContainsFunc(p.clause.Tokens, func(s string) bool { return s == string(token) }), 0
	case Fuzzy:
		return p.withinEdits(token)
	case SubstringAnyCase:
		p.lowered = appendLower(p.lowered[:0], token)
		token = p.lowered
	}
	return bytes.Contains(token, p.text), 0
}

func appendLower(dst, text []byte) []byte {
	for _, b := range text {
		if b-'A' < 26 {
			b += 'a' - 'A'
		}
		dst = append(dst, b)
	}
	return dst
}

// band holds the edit distances from a token's first i characters to the pattern's first
// i-MaxEdits to i+MaxEdits. Those further from the diagonal are too large to matter.
type band [2*MaxEdits + 2]int

func (p *Pattern) withinEdits(token []byte) (matches bool, dead int) {
	const far = MaxEdits + 1
	unreached := band{far, far, far, far, far, far}
	older, old := unreached, unreached
	for j := 0; j <= min(MaxEdits, len(p.runes)); j++ {
		old[MaxEdits+j] = j
	}
	i, previous, valid := 0, rune(-1), true
	for at := 0; at < len(token); {
		c, size := utf8.DecodeRune(token[at:])
		at, i, valid = at+size, i+1, valid && c != utf8.RuneError
		next, left, least := unreached, far, far
		for k := max(MaxEdits-i, 0); k <= 2*MaxEdits && i+k-MaxEdits <= len(p.runes); k++ {
			j, cost := i+k-MaxEdits, min(left, old[k+1], old[k])+1
			if j > 0 && p.runes[j-1] == c {
				cost = min(cost, old[k])
			} else if j > 1 && p.runes[j-1] == previous && p.runes[j-2] == c {
				cost = min(cost, older[k]+1)
			}
			next[k], left, least = cost, cost, min(least, cost)
		}
		if least > p.clause.Distance {
			if !valid { // other bytes after these might complete a character
				at = 0
			}
			return false, at
		}
		older, old, previous = old, next, c
	}
	k := len(p.runes) - i + MaxEdits
	return k >= 0 && k < len(old) && old[k] <= p.clause.Distance, 0
}
