package textindex

import (
	"math"

	"searchd/textindex/query"
)

// prunedClauses is the most optional clauses for which pruning pays. It looks each candidate up in
// every list, and with more clauses it drops few before it has.
const prunedClauses = 64

// rankEveryRow adds up the scores of a query without Must clauses, reading each list once.
func (p *pass) rankEveryRow() error {
	scores := make([]float64, p.Rows())
	for _, o := range p.clauses {
		for block := range o.lead().lasts {
			rows := keepMembers(append(p.pending[:0], o.lead().decode(block)...), p.allowed)
			p.frequencies(o, rows, p.frequency[:], false)
			for i, damping := range p.dampings(rows) {
				if scores[rows[i]] += query.Score(o.weight, p.frequency[i], damping); o.role == query.MustNot && p.frequency[i] > 0 {
					scores[rows[i]] = math.Inf(-1)
				}
			}
		}
		if err := p.cancelled(); err != nil {
			return err
		}
	}
	for row, score := range scores {
		if score > 0 && score >= p.top.Floor() {
			p.top.Add(Hit{p.part, uint32(row), score})
		}
	}
	return nil
}
