package textindex

import (
	"slices"

	"searchd/internal/errcode"
	"searchd/internal/packed"
	"searchd/textindex/query"
)

// operand is a clause, bound to the lists of one part.
type operand struct {
	// kind is Term, Phrase or Together. Whatever comes down to one list is a Term.
	kind query.Kind
	role query.Role
	// lists must all hold a row for the clause to. The shortest is first.
	lists  []*list
	sloppy *query.PhraseFinder // nil unless a phrase has slop

	weight  float64
	ceiling float64 // the most that the clause adds to a score
	block   int     // how far a search has got in the first list
}

func (o *operand) lead() *list { return o.lists[0] }

// bind returns nil if no row of the part can have the clause.
func (s *searcher) bind(c query.Clause) (*operand, error) {
	if c.Kind == query.Phrase && !s.HasPositions() {
		return nil, errcode.LogicalError.Errorf("text index: a phrase was asked of an index without positions")
	}
	o := s.operands.take()
	*o = operand{kind: c.Kind, role: c.Role, lists: o.lists[:0]}
	if c.Kind.IsPattern() {
		l, err := s.unite(c)
		if l == nil {
			return nil, err
		}
		o.lists = append(o.lists, l)
	} else if !s.openTokens(o, c) {
		return nil, nil
	}
	slices.SortFunc(o.lists, func(a, b *list) int { return a.count - b.count })
	switch {
	case len(o.lists) == 1 && c.Kind != query.Together:
		o.kind = query.Term
	case c.Kind == query.Phrase && c.Distance > 0:
		o.sloppy = query.NewPhraseFinder(c)
	}
	return o, s.cancelled()
}

// openTokens opens the list of each token or, in an exact phrase, of each pair of common words in
// place of theirs. It reports whether the part has them all.
func (s *searcher) openTokens(o *operand, c query.Clause) bool {
	covered := false
	for i, token := range c.Tokens {
		var first, second byte
		paired := false
		if c.Kind == query.Phrase && c.Distance == 0 && i+1 < len(c.Tokens) {
			if first, paired = commonPlaces[token]; paired {
				second, paired = commonPlaces[c.Tokens[i+1]]
			}
		}
		if paired || !covered {
			if paired && !s.findPair(first, second) || !paired && !s.findToken(token) {
				return false
			}
			l := s.openList()
			l.phraseShift = uint32(i)
			o.lists = append(o.lists, l)
		}
		covered = paired
	}
	return len(o.lists) > 0
}

// intersect filters at most a block of rows down to those in all the lists. Bitmaps cost least, so
// they go first.
func (s *searcher) intersect(rows []uint32, lists []*list) []uint32 {
	for _, dense := range [...]bool{true, false} {
		for _, l := range lists {
			if len(rows) > 0 && (l.members != nil) == dense {
				rows = l.keep(rows, &s.places)
			}
		}
	}
	return rows
}

// frequencies gives each of at most a block of rows its occurrences of a clause. inAll says that
// the rows are known to be in all its lists.
func (s *searcher) frequencies(o *operand, rows, dst []uint32, inAll bool) {
	if o.kind == query.Term {
		o.lead().frequencies(rows, dst)
		return
	}
	hits := rows
	if !inAll {
		hits = s.intersect(append(s.phrases.candidates[:0], rows...), o.lists)
	}
	clear(dst[:len(rows)])
	at := 0
	for _, row := range s.occurrences(o, hits) {
		for rows[at] != row {
			at++
		}
		dst[at]++
	}
}

// each visits, in rising batches, the allowed rows that have a clause. A batch is the visitor's to change.
func (s *searcher) each(o *operand, allowed []uint64, visit func(rows []uint32)) {
	lead, pending := o.lead(), s.phrases.pending[:0]
	for block := range lead.lasts {
		rows := append(pending[len(pending):], lead.decode(block)...)
		rows = s.intersect(keepMembers(rows, allowed), o.lists[1:])
		pending = pending[:len(pending)+len(rows)]
		if len(pending) >= blockRows/2 || block == len(lead.lasts)-1 {
			visit(slices.Compact(s.occurrences(o, pending)))
			pending = pending[:0]
		}
	}
}

// phraseScratch is the memory for checking positions.
type phraseScratch struct {
	pending      [2 * blockRows]uint32
	candidates   packed.Block
	rows, starts []uint32 // of the occurrences still possible
	places       []uint32
}

// occurrences takes rows that are in all of a clause's lists. It returns each once for every
// occurrence of a phrase, and just once for other clauses.
func (s *searcher) occurrences(o *operand, rows []uint32) []uint32 {
	switch {
	case o.kind != query.Phrase || len(rows) == 0:
		return rows
	case o.sloppy != nil:
		return s.phrases.sloppy(o, rows)
	}
	s.phrases.propose(o.lead(), rows)
	for _, l := range o.lists[1:] {
		s.phrases.confirm(l)
	}
	return s.phrases.rows
}

func (p *phraseScratch) find(l *list, rows []uint32) []uint32 {
	p.places = slices.Grow(p.places[:0], len(rows))[:len(rows)]
	l.find(rows, p.places)
	return p.places
}

// propose starts a phrase at each position of its rarest list.
func (p *phraseScratch) propose(l *list, rows []uint32) {
	hits, starts := p.rows[:0], p.starts[:0]
	for i, place := range p.find(l, rows) {
		bit, n := l.positions(place)
		check(l.positionBits > 0) // so that a damaged n runs off the end
		for ; n > 0; bit, n = bit+l.positionBits, n-1 {
			// A start below 0 wraps around, and the phrase's first list then rejects it.
			starts = append(starts, packed.Get(l.data, bit, l.positionBits)-l.phraseShift)
			hits = append(hits, rows[i])
		}
	}
	p.rows, p.starts = hits, starts
}

// confirm keeps the starts that another of the phrase's lists bears out.
func (p *phraseScratch) confirm(l *list) {
	rows, starts, kept := p.rows, p.starts, 0
	for i, place := range p.find(l, rows) {
		bit, n := l.positions(place)
		rows[kept], starts[kept] = rows[i], starts[i]
		kept += one(packed.Contains(l.data, bit, l.positionBits, n, starts[i]+l.phraseShift))
	}
	p.rows, p.starts = rows[:kept], starts[:kept]
}

func (p *phraseScratch) sloppy(o *operand, rows []uint32) []uint32 {
	p.places = slices.Grow(p.places[:0], len(o.lists)*len(rows))[:len(o.lists)*len(rows)]
	for j, l := range o.lists {
		l.find(rows, p.places[j*len(rows):])
	}
	p.rows = p.rows[:0]
	for i, row := range rows {
		for j, l := range o.lists {
			positions := &o.sloppy.Positions[l.phraseShift]
			*positions = l.appendPositions((*positions)[:0], p.places[j*len(rows)+i])
		}
		for range o.sloppy.Count(nil) {
			p.rows = append(p.rows, row)
		}
	}
	return p.rows
}
