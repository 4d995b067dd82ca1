package query

// PhraseFinder finds a phrase among the positions of its tokens. It belongs to one goroutine.
type PhraseFinder struct {
	// Positions holds, for each token of the phrase, its rising positions in one row.
	Positions [][]uint32

	slop    int
	earlier []int // for each token, the last place before it with the same one, or -1
	next    []int
}

// NewPhraseFinder prepares a Phrase clause.
func NewPhraseFinder(c Clause) *PhraseFinder {
	n := len(c.Tokens)
	f := &PhraseFinder{make([][]uint32, n), c.Distance, make([]int, n), make([]int, n)}
	places := map[string]int{}
	for i, token := range c.Tokens {
		f.earlier[i], places[token] = places[token]-1, i+1
	}
	return f
}

// Count returns the number of occurrences, which may overlap. If visit is not nil, it is given
// the position of each word of each.
func (f *PhraseFinder) Count(visit func(position uint32)) (n int) {
	clear(f.next)
	for start := -len(f.next); ; {
		first, last, ok := f.advance(start)
		if !ok {
			return n
		}
		if last-first > f.slop {
			start = last - f.slop
			continue
		}
		n, start = n+1, first+1
		for i := 0; visit != nil && i < len(f.next); i++ {
			visit(f.Positions[i][f.next[i]])
		}
	}
}

// advance gives each token the first position, not taken by an equal token, that has the phrase
// start no earlier than start. It returns the least and greatest of the starts that they imply.
func (f *PhraseFinder) advance(start int) (first, last int, ok bool) {
	for i, positions := range f.Positions {
		at := f.next[i]
		if twin := f.earlier[i]; twin >= 0 {
			at = max(at, f.next[twin]+1)
		}
		for at < len(positions) && int(positions[at])-i < start {
			at++
		}
		if at >= len(positions) {
			return 0, 0, false
		}
		f.next[i] = at
		implied := int(positions[at]) - i
		if i == 0 {
			first, last = implied, implied
		}
		first, last = min(first, implied), max(last, implied)
	}
	return first, last, true
}
