package textindex

import (
	"context"
	"slices"

	"searchd/internal/bitmap"
	"searchd/textindex/query"
)

// Match returns the allowed rows that match a query.
func (r *Reader) Match(ctx context.Context, q query.Query, allowed bitmap.Bitmap) (rows bitmap.Bitmap, err error) {
	err = r.search(ctx, func(s *searcher) (err error) {
		rows, err = s.match(q, allowed)
		return err
	})
	return rows, err
}

// Count returns the number of rows that Match would.
func (r *Reader) Count(ctx context.Context, q query.Query, allowed bitmap.Bitmap) (n int, err error) {
	err = r.search(ctx, func(s *searcher) error {
		q := joinTerms(q)
		if len(q) != 1 || q[0].Role == query.MustNot || q[0].Kind.IsPattern() {
			rows, err := s.match(q, allowed)
			n = rows.Count()
			return err
		}
		o, err := s.bind(q[0])
		switch {
		case o == nil:
		case len(o.lists) == 1 && allowed == nil:
			n = o.lead().count
		default:
			s.each(o, allowed, func(rows []uint32) { n += len(rows) })
		}
		return err
	})
	return n, err
}

// joinTerms makes one clause of the terms that a row must have, so that the rarest leads the rest.
func joinTerms(q query.Query) query.Query {
	if len(q) < 2 {
		return q
	}
	joined := append(make(query.Query, 0, len(q)+1), query.Clause{Role: query.Must, Kind: query.Together})
	for _, c := range q {
		if c.Role == query.Must && c.Kind == query.Term {
			joined[0].Tokens = append(joined[0].Tokens, c.Tokens...)
		} else {
			joined = append(joined, c)
		}
	}
	if len(joined[0].Tokens) == 0 {
		return q
	}
	return joined
}

func (s *searcher) match(q query.Query, allowed bitmap.Bitmap) (bitmap.Bitmap, error) {
	q = joinTerms(q)
	requires := q.Requires()
	var rows bitmap.Bitmap
	if !requires {
		rows = bitmap.New(s.Rows())
	}
	for _, c := range q {
		if requires && c.Role == query.Must {
			rows = bitmap.New(s.Rows())
		} else if requires || c.Role != query.Should {
			continue
		}
		if err := s.addRows(rows, c, allowed); err != nil {
			return nil, err
		}
		if requires {
			keepAllowed(rows, allowed)
			allowed = rows
		}
	}
	keepAllowed(rows, allowed)
	if !slices.ContainsFunc(q, func(c query.Clause) bool { return c.Role == query.MustNot }) {
		return rows, nil
	}
	excluded := bitmap.New(s.Rows())
	for _, c := range q {
		if c.Role == query.MustNot {
			if err := s.addRows(excluded, c, rows); err != nil {
				return nil, err
			}
		}
	}
	rows.Subtract(excluded)
	return rows, nil
}

func keepAllowed(rows, allowed bitmap.Bitmap) {
	for w, word := range allowed {
		rows[w] &= word
	}
}

// addRows puts in a set the wanted rows that have a clause, and maybe others that have it.
func (s *searcher) addRows(set bitmap.Bitmap, c query.Clause, wanted bitmap.Bitmap) error {
	s.lists.used, s.operands.used = 0, 0
	if c.Kind.IsPattern() {
		return s.expand(c, func(l *list) { l.addTo(set) })
	}
	o, err := s.bind(c)
	switch {
	case o == nil:
	case len(o.lists) == 1:
		o.lead().addTo(set)
	default:
		s.each(o, wanted, func(rows []uint32) {
			for _, row := range rows {
				set.Add(row)
			}
		})
	}
	return err
}
