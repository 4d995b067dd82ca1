package pattern

import (
	"bytes"
	"regexp"
	"strings"

	"searchd/internal/errcode"
	kernels "searchd/internal/lanes"
)

// Test decides whether texts fit a pattern.
type Test struct {
	required []byte              // occurs in every text that fits
	confirm  func(s []byte) bool // nil if required is enough

	automaton       func() *automaton // it, and what it returns, may be nil
	confirmsQuickly bool              // on a long text, confirm does better than an automaton
}

const (
	// minAutomatonRows is the size of a block for which an automaton is worth building.
	minAutomatonRows = 256
	// maxLaneBytes is the mean length of texts up to which reading all their bytes beats stopping early.
	maxLaneBytes = 80
	// minRareBytes is the length from which a required literal is taken to rule most texts out.
	minRareBytes = 3
)

// Contains returns the test for a substring.
func Contains(needle []byte) Test { return Test{required: needle} }

// Fits tests one text.
func (t Test) Fits(s []byte) bool {
	return bytes.Contains(s, t.required) && (t.confirm == nil || t.confirm(s))
}

// Mark sets the flag of each row that fits, where row i is data[offsets[i]:offsets[i+1]]. It searches
// all rows at once for what the pattern requires, and looks only at those that have it.
func (t Test) Mark(data []byte, offsets []int, flags []uint8) {
	if t.automaton != nil && len(flags) >= minAutomatonRows {
		switch a, other := t.automaton(), t.confirm; {
		case a != nil && len(t.required) < minRareBytes && offsets[len(flags)]-offsets[0] <= maxLaneBytes*len(flags):
			a.mark(data, offsets, flags, other)
			return
		case a != nil && !t.confirmsQuickly:
			t.confirm = func(s []byte) bool { return a.fits(s, other) }
		}
	}
	var search kernels.Search
	for row := 0; row < len(flags); row++ {
		if len(t.required) > 0 {
			i := search.Index(data[offsets[row]:offsets[len(flags)]], t.required)
			if i < 0 {
				return
			}
			for i += offsets[row]; offsets[row+1] <= i; {
				row++
			}
			if i+len(t.required) > offsets[row+1] {
				continue
			}
		}
		if flags[row] == 0 && (t.confirm == nil || t.confirm(data[offsets[row]:offsets[row+1]])) {
			flags[row] = 1
		}
	}
}

// Like compiles a LIKE pattern, where % is any text, _ is one character and \ escapes them.
func (c Compiler) Like(source string) (Test, error) {
	var pieces [][]byte // between the signs %
	var piece []byte
	expression, literal := []byte("^"), true
	for i := 0; i < len(source); i++ {
		switch b := source[i]; {
		case b == '%':
			pieces, piece, expression = append(pieces, piece), nil, append(expression, ".*"...)
		case b == '_':
			literal, expression = false, append(expression, '.')
		case b == '\\' && i+1 == len(source):
			return Test{}, errcode.BadArguments.Errorf("the LIKE pattern %.100q ends in a lone backslash", source)
		case b == '\\' && strings.IndexByte(`%_\`, source[i+1]) >= 0:
			i++
			fallthrough
		default:
			piece, expression = append(piece, source[i]), append(expression, regexp.QuoteMeta(source[i:i+1])...)
		}
	}
	if literal {
		return inOrder(append(pieces, piece)), nil
	}
	r, err := c.Compile(strings.TrimPrefix(string(expression), "^.*") + "$")
	if err != nil {
		return Test{}, err
	}
	return r.Test(), nil
}

// inOrder tests for texts that start with the first piece, end with the last, and have the rest between.
func inOrder(pieces [][]byte) Test {
	first, last := pieces[0], pieces[len(pieces)-1]
	if len(pieces) == 1 {
		return Test{confirm: func(s []byte) bool { return bytes.Equal(s, first) }}
	}
	middle := pieces[1 : len(pieces)-1]
	t := Test{confirm: func(s []byte) bool {
		s, ok := bytes.CutPrefix(s, first)
		for i := 0; ok && i < len(middle); i++ {
			_, s, ok = bytes.Cut(s, middle[i])
		}
		return ok && bytes.HasSuffix(s, last)
	}}
	for _, piece := range middle {
		if len(piece) > len(t.required) {
			t.required = piece
		}
	}
	if len(middle) == 1 && len(first)+len(last) == 0 {
		t.confirm = nil
	}
	return t
}
