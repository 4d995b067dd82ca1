package query

import (
	"slices"

	"searchd/textindex/tokenize"
)

// Matcher runs a query over rows that have no index. It belongs to one goroutine.
type Matcher struct {
	query    Query
	requires bool
	clauses  []clauseState
	patterns []int          // the clauses that are patterns
	slots    map[string]int // of each token that the query names
	sieve    [256]uint64    // by first byte, the lengths of those tokens, modulo 64

	positions [][]uint32 // by slot, in the current row
	used      []int      // the slots with any
	length    int
	err       error
}

type clauseState struct {
	slots    []int // one for each token, or one for a pattern
	phrase   *PhraseFinder
	pattern  *Pattern
	expanded map[string]struct{}
}

// NewMatcher prepares a query.
func NewMatcher(q Query) *Matcher {
	m := &Matcher{query: q, requires: q.Requires(), clauses: make([]clauseState, len(q)), slots: map[string]int{}}
	for i, c := range q {
		state := &m.clauses[i]
		if c.Kind.IsPattern() {
			*state = clauseState{slots: []int{m.newSlot()}, pattern: NewPattern(c), expanded: map[string]struct{}{}}
			m.patterns = append(m.patterns, i)
			continue
		}
		for _, token := range c.Tokens {
			if _, ok := m.slots[token]; !ok {
				m.slots[token] = m.newSlot()
			}
			if token != "" {
				m.sieve[token[0]] |= 1 << (len(token) % 64)
			}
			state.slots = append(state.slots, m.slots[token])
		}
		if c.Kind == Phrase {
			state.phrase = NewPhraseFinder(c)
		}
	}
	return m
}

func (m *Matcher) newSlot() int {
	m.positions = append(m.positions, nil)
	return len(m.positions) - 1
}

// Err reports a pattern that has matched more than MaxExpansion distinct tokens in the rows so far.
func (m *Matcher) Err() error { return m.err }

func (m *Matcher) read(row *tokenize.Row) {
	for _, slot := range m.used {
		m.positions[slot] = m.positions[slot][:0]
	}
	m.used, m.length = m.used[:0], len(row.Tokens)
	for i := range row.Tokens {
		token, position := row.Bytes(i), row.Tokens[i].Position
		if m.sieve[token[0]]>>(len(token)%64)&1 != 0 {
			if slot, ok := m.slots[string(token)]; ok {
				m.record(slot, position)
			}
		}
		for _, clause := range m.patterns {
			m.testPattern(clause, token, position)
		}
	}
}

func (m *Matcher) testPattern(clause int, token []byte, position int) {
	state := &m.clauses[clause]
	if matches, _ := state.pattern.Test(token); !matches {
		return
	}
	m.record(state.slots[0], position)
	if _, seen := state.expanded[string(token)]; !seen && m.err == nil {
		state.expanded[string(token)] = struct{}{}
		m.err = m.query[clause].CheckExpansion(len(state.expanded))
	}
}

func (m *Matcher) record(slot, position int) {
	if len(m.positions[slot]) == 0 {
		m.used = append(m.used, slot)
	}
	m.positions[slot] = append(m.positions[slot], uint32(position))
}

// occurrences counts a clause in the current row, and gives visit, if set, the positions involved.
func (m *Matcher) occurrences(clause int, visit func(position uint32)) int {
	state := &m.clauses[clause]
	if slices.ContainsFunc(state.slots, func(slot int) bool { return len(m.positions[slot]) == 0 }) {
		return 0
	}
	if state.phrase != nil {
		for i, slot := range state.slots {
			state.phrase.Positions[i] = m.positions[slot]
		}
		return state.phrase.Count(visit)
	}
	for i := 0; visit != nil && i < len(state.slots); i++ {
		for _, position := range m.positions[state.slots[i]] {
			visit(position)
		}
	}
	if m.query[clause].Kind == Together {
		return 1
	}
	return len(m.positions[state.slots[0]])
}

// Matches reports whether a row matches.
func (m *Matcher) Matches(row *tokenize.Row) bool {
	if m.read(row); len(m.used) == 0 {
		return false
	}
	matches := m.requires
	for i, c := range m.query {
		if c.Role == Should {
			matches = matches || m.occurrences(i, nil) > 0
		} else if (m.occurrences(i, nil) > 0) != (c.Role == Must) {
			return false
		}
	}
	return matches
}

// Score returns a row's BM25 score, which is 0 if and only if it does not match.
func (m *Matcher) Score(row *tokenize.Row, s *Scorer) (score float64) {
	if !m.Matches(row) {
		return 0
	}
	damping := s.Norm.Damping(uint32(m.length))
	for i, weight := range s.Weights {
		score += Score(weight, uint32(m.occurrences(i, nil)), damping)
	}
	return score
}

// AddStats counts a live row.
func (m *Matcher) AddStats(stats *Stats, row *tokenize.Row) {
	m.read(row)
	stats.Rows += int64(min(m.length, 1))
	stats.Tokens += int64(m.length)
	unit := 0
	for i, c := range m.query {
		for _, slot := range m.clauses[i].slots[:c.Units()] {
			stats.Holding[unit] += int64(min(len(m.positions[slot]), 1))
			unit++
		}
	}
}
