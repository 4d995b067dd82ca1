package query

import "math"

// BM25's parameters, as in Lucene.
const (
	k1 = 1.2
	b  = 0.75
)

// Stats are what scores depend on beyond the row itself. They are sums over a table's live rows.
type Stats struct {
	Rows   int64 // those with at least one token
	Tokens int64
	// Holding counts the rows with each of the query's Units.
	Holding []int64
}

// NewStats returns the statistics of no rows.
func NewStats(q Query) *Stats {
	units := 0
	for _, c := range q {
		units += c.Units()
	}
	return &Stats{Holding: make([]int64, units)}
}

// Add adds the statistics of other rows.
func (s *Stats) Add(other *Stats) {
	s.Rows += other.Rows
	s.Tokens += other.Tokens
	for i, n := range other.Holding {
		s.Holding[i] += n
	}
}

// Units returns the number of things whose rarity makes up the clause's weight: its tokens, or
// the pattern as a whole.
func (c Clause) Units() int {
	switch {
	case c.Role == MustNot:
		return 0
	case c.Kind.IsPattern():
		return 1
	}
	return len(c.Tokens)
}

// Scorer scores the rows of one table for one query. It is immutable.
type Scorer struct {
	Query   Query
	Weights []float64 // of each clause: the sum of its units' inverse document frequencies
	Norm    Norm
}

// NewScorer weighs a query by its statistics.
func NewScorer(q Query, stats *Stats) *Scorer {
	s := &Scorer{q, make([]float64, len(q)), NewNorm(stats.Rows, stats.Tokens)}
	holding := stats.Holding
	for i, c := range q {
		for _, n := range holding[:c.Units()] {
			s.Weights[i] += math.Log(1 + (float64(stats.Rows-n)+0.5)/(float64(n)+0.5))
		}
		holding = holding[c.Units():]
	}
	return s
}

// Norm is BM25's allowance for the length of a row: k1 * b over the mean length.
type Norm float64

// NewNorm returns the norm of a table with that many tokens in that many rows.
func NewNorm(rows, tokens int64) Norm {
	return Norm(k1 * b * float64(max(rows, 1)) / float64(max(tokens, 1)))
}

// Damping returns the number of occurrences at which a row of that length gets half a clause's weight.
func (n Norm) Damping(length uint32) float64 {
	return k1*(1-b) + float64(float64(n)*float64(length)) // the conversion forbids a fused multiply-add
}

// Score returns what a clause adds to the score of a row. A row's score is the sum of these, in
// the order of the query.
func Score(weight float64, occurrences uint32, damping float64) float64 {
	return weight * float64(occurrences) / (float64(occurrences) + damping)
}
