// Package pattern matches regular expressions, in RE2's syntax, and LIKE patterns.
//
// An expression that repeats only single characters is compiled to a short program of literals and
// runs, which scans bytes in tight loops. The standard library's engine takes every other expression,
// and any text on which the program would backtrack too much, so a search is always linear.
//
// Whether many texts match is decided by a table of states, which is built once a block is large enough
// to pay for it. It takes any expression of moderate size that looks at no word or line boundary.
//
// Everything here is safe for concurrent use.
package pattern

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"searchd/internal/errcode"
)

// Regexp is a compiled expression, in which a dot matches a line break too.
type Regexp struct {
	general *regexp.Regexp
	// resumed skips one character and then searches, with the match as group 1. It is nil unless the
	// expression looks at the character before it.
	resumed   *regexp.Regexp
	program   *program          // nil if the expression is not simple
	automaton func() *automaton // it, and what it returns, may be nil
	required  []byte            // occurs in every match
	literal   bool              // required is the whole expression
}

// Compiler makes matchers.
type Compiler struct {
	General bool // leaves all but substring searches to the standard library's engine
}

// Compile parses an expression.
func (c Compiler) Compile(source string) (*Regexp, error) {
	tree, err := syntax.Parse(source, syntax.Perl|syntax.DotNL)
	r := &Regexp{}
	if err == nil {
		r.general, err = regexp.Compile("(?s)" + source)
	}
	if err == nil && looksBehind(tree) {
		r.resumed, err = regexp.Compile(`^(?s:..*?)(` + tree.String() + `)`)
	}
	if err != nil {
		return nil, errcode.CannotCompileRegexp.Errorf("cannot compile the pattern: %.200s", err)
	}
	if !c.General {
		r.program, r.automaton = compileProgram(tree), sync.OnceValue(func() *automaton { return newAutomaton(tree) })
	}
	if r.program == nil || !r.program.anchored {
		r.required, r.literal = requiredLiteral(tree), isPlainLiteral(tree)
	}
	return r, nil
}

func looksBehind(re *syntax.Regexp) bool {
	return assertions[re.Op]&^(syntax.EmptyEndText|syntax.EmptyEndLine) != 0 || slices.ContainsFunc(re.Sub, looksBehind)
}

// isPlainLiteral leaves out U+FFFD, which also matches any invalid byte.
func isPlainLiteral(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0 && !strings.ContainsRune(string(re.Rune), utf8.RuneError)
}

func requiredLiteral(re *syntax.Regexp) (longest []byte) {
	if isPlainLiteral(re) {
		return []byte(string(re.Rune))
	}
	if re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus {
		for _, sub := range re.Sub {
			if literal := requiredLiteral(sub); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

// Groups returns the number of capturing groups.
func (r *Regexp) Groups() int { return r.general.NumSubexp() }

// Match holds the start and end of a match and then of each group, or -1 for a group that took no part.
type Match []int

// NewMatch returns room for a match of r.
func (r *Regexp) NewMatch() Match { return make(Match, 2*r.Groups()+2) }

// Group returns the part of s that a group matched. Group 0 is the whole match.
func (m Match) Group(s []byte, group int) []byte {
	if m[2*group] < 0 {
		return nil
	}
	return s[m[2*group]:m[2*group+1]]
}

// Next returns where to look for the match after m: past the end of s if there can be none.
func (m Match) Next(s []byte) int {
	if m[1] > m[0] {
		return m[1]
	}
	return m[1] + characterWidth(s[m[1]:])
}

func characterWidth(s []byte) int {
	if len(s) == 0 || s[0] < utf8.RuneSelf {
		return 1
	}
	_, width := utf8.DecodeRune(s)
	return width
}

// Find reports whether s has a match that starts at or after from, and fills m with the first.
func (r *Regexp) Find(s []byte, from int, m Match) bool {
	if from > len(s) {
		return false
	}
	if r.program != nil {
		if found, decided := r.program.find(s, from, m); decided {
			return found
		}
	}
	engine := r.general
	if from > 0 && r.resumed != nil {
		engine, from = r.resumed, from-1
	}
	found := engine.FindSubmatchIndex(s[from:])
	if found == nil {
		return false
	}
	for i, at := range found[len(found)-len(m):] {
		if m[i] = at; at >= 0 {
			m[i] += from
		}
	}
	return true
}

// Test returns the test of whether r matches somewhere in a text.
func (r *Regexp) Test() Test {
	if r.literal {
		return Contains(r.required)
	}
	return Test{required: r.required, automaton: r.automaton, confirmsQuickly: r.program != nil && r.program.anchored, confirm: func(s []byte) bool {
		if r.program != nil {
			if found, decided := r.program.find(s, 0, nil); decided {
				return found
			}
		}
		return r.general.Match(s)
	}}
}
