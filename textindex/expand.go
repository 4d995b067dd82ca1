package textindex

import (
	"bytes"
	"slices"
	"strings"

	"searchd/internal/bitmap"
	"searchd/internal/packed"
	"searchd/textindex/query"
)

// expand visits the list of each token that a pattern matches.
func (s *searcher) expand(c query.Clause, visit func(*list)) error {
	l, matched := s.lists.take(), 0
	use := func() error {
		l.open(s.body, s.keys.entry, s.Rows())
		visit(l)
		if matched++; matched%256 == 0 && s.ctx.Err() != nil {
			return s.cancelled()
		}
		return c.CheckExpansion(matched)
	}
	start, others := "", []string(nil)
	if c.Kind == query.Prefix {
		start, others = c.Tokens[0], c.Tokens[1:]
	}
	pattern, dead := query.NewPattern(c), 0
	for ok := s.seekToken(start); ok && bytes.HasPrefix(s.keys.key, s.key); ok = s.keys.next() {
		if dead > 0 && s.keys.shared > dead {
			continue
		}
		var matches bool
		if matches, dead = pattern.Test(s.keys.key[1:]); matches {
			if err := use(); err != nil {
				return err
			}
		}
	}
	for i, token := range others {
		if !strings.HasPrefix(token, start) && !slices.Contains(others[:i], token) && s.findToken(token) {
			if err := use(); err != nil {
				return err
			}
		}
	}
	return nil
}

// addTo puts the list's rows in a set.
func (l *list) addTo(set bitmap.Bitmap) {
	for w, word := range l.members {
		set[w] |= word
	}
	for block := 0; l.members == nil && block < len(l.lasts); block++ {
		for _, row := range l.decode(block) {
			set.Add(row)
		}
	}
}

// unite makes one list of all that a pattern matches, or nil if it matches nothing.
func (s *searcher) unite(c query.Clause) (*list, error) {
	if len(s.counts) < s.Rows() {
		s.counts = make([]uint32, s.Rows())
	}
	set := bitmap.New(s.Rows())
	err := s.expand(c, func(l *list) {
		for block := range l.lasts {
			extras := l.extras(block, &s.places)
			for i, row := range l.decode(block) {
				set.Add(row)
				s.counts[row] += extras[i] + 1
			}
		}
	})
	if err != nil {
		return nil, err
	}
	e := encoder{lengths: &s.lengths}
	for from := 0; from < s.Rows(); from += blockRows {
		for _, row := range set.AppendRows(s.places[:0], from, min(from+blockRows, s.Rows())) {
			e.add(row, s.counts[row])
			s.counts[row] = 0
		}
	}
	count, size := e.finish()
	if count == 0 {
		return nil, nil
	}
	l := s.lists.take()
	l.open(append(e.buffer, make([]byte, packed.Slack)...), entry{count, 0, size}, s.Rows())
	return l, nil
}
