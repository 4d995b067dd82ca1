package query

import (
	"cmp"
	"html"
	"slices"
	"sort"
	"unicode/utf8"

	"searchd/textindex/tokenize"
)

// mark is a token that takes part in a match.
type mark struct {
	start, end int // bytes
	from, to   int // characters
	clause     int
}

// AppendSnippet appends the passage of text, of at most length characters, that holds the most
// clauses and then the most matches. It is HTML-escaped, and the tokens that make the row match
// are in <em>. A row that does not match gives its beginning. row must be of that one text.
func (m *Matcher) AppendSnippet(dst, text []byte, row *tokenize.Row, length int) []byte {
	marks := m.marks(text, row)
	start, end := passage(text, row.Tokens, m.bestMarks(marks, length), length)
	at := start
	for i := 0; i < len(marks); {
		from, to := marks[i].start, marks[i].end
		for i++; i < len(marks) && marks[i].start < to; i++ { // grams overlap
			to = max(to, marks[i].end)
		}
		if from, to = max(from, start), min(to, end); from < to {
			dst = append(appendEscaped(dst, text[at:from]), "<em>"...)
			dst = append(appendEscaped(dst, text[from:to]), "</em>"...)
			at = to
		}
	}
	return appendEscaped(dst, text[at:end])
}

func appendEscaped(dst, text []byte) []byte { return append(dst, html.EscapeString(string(text))...) }

// marks returns the matching tokens in the order of the text.
func (m *Matcher) marks(text []byte, row *tokenize.Row) (marks []mark) {
	if !m.Matches(row) {
		return nil
	}
	markedFor := make([]int, len(row.Tokens))
	for clause := range m.query {
		m.occurrences(clause, func(position uint32) {
			if markedFor[position] == 0 {
				markedFor[position] = clause + 1
				token := row.Tokens[position]
				marks = append(marks, mark{start: token.Start, end: token.End, clause: clause})
			}
		})
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	at, characters := 0, 0
	for i := range marks {
		k := &marks[i]
		characters += utf8.RuneCount(text[at:k.start])
		at, k.from, k.to = k.start, characters, characters+utf8.RuneCount(text[k.start:k.end])
	}
	return marks
}

// bestMarks returns the best run of marks that fits in length characters, or failing that the first mark.
func (m *Matcher) bestMarks(marks []mark, length int) []mark {
	best, bestClauses := marks[:min(len(marks), 1)], 0
	counts, clauses, first := make([]int, len(m.query)), 0, 0
	for last, k := range marks {
		if counts[k.clause]++; counts[k.clause] == 1 {
			clauses++
		}
		for ; first <= last && k.to-marks[first].from > length; first++ {
			if counts[marks[first].clause]--; counts[marks[first].clause] == 0 {
				clauses--
			}
		}
		if run := marks[first : last+1]; clauses > bestClauses || clauses == bestClauses && len(run) > len(best) {
			best, bestClauses = run, clauses
		}
	}
	return best
}

// passage returns the bytes of up to length characters around the marks, cut between tokens if it can be.
func passage(text []byte, tokens []tokenize.Token, marks []mark, length int) (start, end int) {
	var core mark
	if len(marks) > 0 {
		core = marks[0]
		core.end, core.to = marks[len(marks)-1].end, marks[len(marks)-1].to
	}
	start, end = core.start, core.start
	for lead := (length - (core.to - core.from)) / 2; lead > 0 && start > 0; lead-- {
		_, size := utf8.DecodeLastRune(text[:start])
		start -= size
	}
	spare := length - utf8.RuneCount(text[start:end])
	for ; spare > 0 && end < len(text); spare-- {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	for ; spare > 0 && start > 0; spare-- {
		_, size := utf8.DecodeLastRune(text[:start])
		start -= size
	}
	if i := slices.IndexFunc(tokens, func(t tokenize.Token) bool { return t.Start >= start }); start > 0 && i >= 0 {
		start = min(tokens[i].Start, core.start)
	}
	i := sort.Search(len(tokens), func(i int) bool { return tokens[i].End > end })
	if end < len(text) && i > 0 && tokens[i-1].End > start && tokens[i-1].End >= core.end {
		end = tokens[i-1].End
	}
	return start, end
}
