package textindex

import (
	"context"

	"searchd/internal/errcode"
	"searchd/internal/packed"
	"searchd/textindex/query"
)

// Scores gives each of rows its score in dst: 0 if it does not match. Rising rows are the fastest.
// Patterns are expanded at each call, so ask for many rows at once.
func (r *Reader) Scores(ctx context.Context, scorer *query.Scorer, rows []uint32, dst []float64) error {
	if len(dst) < len(rows) {
		return errcode.LogicalError.Errorf("text index: room for %d scores of %d", len(dst), len(rows))
	}
	clear(dst[:len(rows)])
	return r.search(ctx, func(s *searcher) error {
		k := &s.ranker
		if possible, err := k.prepare(s, scorer); !possible {
			return err
		}
		for len(rows) > 0 {
			n := 1
			for n < min(len(rows), blockRows) && rows[n] > rows[n-1] {
				n++
			}
			copy(dst, k.score(rows[:n], false))
			rows, dst = rows[n:], dst[n:]
		}
		return nil
	})
}

// ranker scores batches of rows.
type ranker struct {
	*searcher
	norm    query.Norm
	clauses []*operand // those that the part has, in the order of the query

	frequency packed.Block
	damping   [blockRows]float64
	scores    [blockRows]float64
	pass      pass
}

// prepare binds a query, and reports whether any row might match.
func (k *ranker) prepare(s *searcher, scorer *query.Scorer) (bool, error) {
	k.searcher, k.norm, k.clauses = s, scorer.Norm, k.clauses[:0]
	for i, c := range scorer.Query {
		o, err := s.bind(c)
		if err != nil || o == nil && c.Role == query.Must {
			return false, err
		}
		if o != nil {
			o.weight = scorer.Weights[i]
			k.clauses = append(k.clauses, o)
		}
	}
	return true, nil
}

func (k *ranker) dampings(rows []uint32) []float64 {
	damping, norm := k.damping[:len(rows)], k.norm
	for i, length := range k.lengths.of(rows, k.places[:]) {
		damping[i] = norm.Damping(length)
	}
	return damping
}

// score returns the exact scores of at most a block of rising rows. narrowed says that they are
// known to be in all the lists of the Must clauses.
func (k *ranker) score(rows []uint32, narrowed bool) []float64 {
	scores, frequency, damping := k.scores[:len(rows)], k.frequency[:len(rows)], k.dampings(rows)
	clear(scores)
	var failed [blockRows]uint8
	for _, o := range k.clauses {
		k.frequencies(o, rows, frequency, narrowed && o.role == query.Must)
		for i, f := range frequency {
			scores[i] += query.Score(o.weight, f, damping[i])
		}
		if o.role != query.Should {
			unwanted := one(o.role == query.MustNot)
			for i, f := range frequency {
				failed[i] |= uint8(one(f == 0) ^ unwanted)
			}
		}
	}
	for i := range scores {
		scores[i] *= float64(1 - failed[i])
	}
	return scores
}
