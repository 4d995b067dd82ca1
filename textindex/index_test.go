package textindex

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/textindex/query"
	"searchd/textindex/tokenize"
)

// document is the elements of one row.
type document []string

var plain = new(tokenize.Tokenizer)

func (d document) fill(row *tokenize.Row) *tokenize.Row {
	row.Reset()
	for _, text := range d {
		row.AddText(plain, []byte(text))
	}
	return row
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func readFrom(documents []document) ReadRows {
	return func(from, to int, add func(*tokenize.Row) error) error {
		var row tokenize.Row
		for _, d := range documents[from:to] {
			if err := add(d.fill(&row)); err != nil {
				return err
			}
		}
		return nil
	}
}

func buildBytes(tb testing.TB, documents []document, o Options) []byte {
	var file bytes.Buffer
	succeed(tb, Build(tb.Context(), &file, len(documents), o, readFrom(documents)))
	return file.Bytes()
}

func build(tb testing.TB, documents []document) *Reader {
	return must(Open(blob.Bytes(buildBytes(tb, documents, Options{Positions: true})), len(documents)))
}

func parse(text string) query.Query { return must(query.Parse(text, query.Analyzer{Tokenizer: plain})) }

// randomWord draws dense, sparse and single-block lists, both of common words and of others.
func randomWord(random *rand.Rand) string {
	rank := random.IntN(1 << random.IntN(11))
	if rank%2 == 0 && rank < 24 {
		return commonWords[rank/2]
	}
	return fmt.Sprint([]string{"w", "é", "longerthaneight"}[rank%3], rank)
}

func randomText(random *rand.Rand, words int) string {
	text := make([]string, words)
	for i := range text {
		text[i] = randomWord(random)
	}
	return strings.Join(text, " ")
}

func randomDocuments(random *rand.Rand, n, typicalWords int) []document {
	documents := make([]document, n)
	for i := range documents {
		for range []int{1, 1, 1, 1, 1, 1, 0, 3}[random.IntN(8)] {
			words := random.IntN(2 * typicalWords)
			if random.IntN(300) == 0 {
				words = 400
			}
			documents[i] = append(documents[i], randomText(random, words))
		}
	}
	return documents
}

func randomQuery(random *rand.Rand) query.Query {
	q := make(query.Query, 1+random.IntN(1+random.IntN(6)))
	style := random.IntN(4)
	for i := range q {
		c := query.Clause{Role: query.Role(random.IntN(3)), Tokens: []string{randomWord(random)}}
		if style < 2 {
			c.Role = query.Role(style)
		}
		switch kind := query.Kind(random.IntN(12)); kind {
		case query.Phrase, query.Together, 7, 8:
			c.Kind, c.Tokens = kind, strings.Fields(randomText(random, 2+random.IntN(1+random.IntN(4))))
			if kind != query.Together {
				c.Kind, c.Distance = query.Phrase, []int{0, 0, 0, 0, 1, 2, query.MaxSlop}[random.IntN(7)]
			}
		case query.Prefix:
			c.Kind, c.Tokens = kind, append(c.Tokens, randomWord(random))
		case query.Fuzzy, query.Substring:
			c.Kind, c.Distance = kind, 1+random.IntN(2)
		}
		q[i] = c
	}
	return q
}

// randomSet returns nil, or about one row in every.
func randomSet(random *rand.Rand, rows, every int) bitmap.Bitmap {
	if random.IntN(2) == 0 {
		return nil
	}
	set := bitmap.New(rows)
	for row := range uint32(rows) {
		if random.IntN(every) == 0 {
			set.Add(row)
		}
	}
	return set
}

type testPart struct {
	index            *Reader
	rows             []tokenize.Row
	deleted, allowed bitmap.Bitmap
}

func newTestPart(t *testing.T, documents []document) *testPart {
	p := &testPart{index: build(t, documents), rows: make([]tokenize.Row, len(documents))}
	for i, d := range documents {
		d.fill(&p.rows[i])
	}
	return p
}

func TestIndexEqualsScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	// The parts differ in mean length, so that each one's costs are stale for the table.
	parts := []*testPart{
		newTestPart(t, randomDocuments(random, 6000, 4)),
		newTestPart(t, randomDocuments(random, 700, 20)),
		newTestPart(t, randomDocuments(random, 3, 5)),
		newTestPart(t, nil),
	}
	for round := range 400 {
		for _, p := range parts {
			if round%20 == 0 {
				p.deleted = randomSet(random, len(p.rows), 2+random.IntN(20))
			}
			if p.allowed = randomSet(random, len(p.rows), 1+random.IntN(4)); p.deleted != nil {
				if p.allowed == nil {
					p.allowed = bitmap.Full(len(p.rows))
				}
				p.allowed.Subtract(p.deleted)
			}
		}
		q := randomQuery(random)
		for round%50 == 0 && len(q) < 3*prunedClauses {
			q = slices.DeleteFunc(append(q, randomQuery(random)...), func(c query.Clause) bool {
				return c.Role == query.Must || c.Kind == query.Fuzzy || c.Role == query.MustNot && len(c.Tokens[0]) < 4
			})
		}
		scorer := checkStats(t, parts, q, round/20)
		k, keepTies := []int{0, 1, 10, 10, 10, 300}[random.IntN(6)], random.IntN(2) == 0
		top := NewTop(k, keepTies)
		var all []Hit
		for i, p := range parts {
			all = append(all, checkPart(t, p, int32(i), scorer)...)
			succeed(t, p.index.Search(t.Context(), scorer, p.allowed, int32(i), top))
		}
		slices.SortStableFunc(all, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
		n := min(k, len(all))
		for keepTies && n > 0 && n < len(all) && all[n].Score == all[n-1].Score {
			n++
		}
		if got := top.Hits(); !slices.Equal(got, all[:n]) {
			t.Fatalf("top %d of %v:\n got %v\nwant %v", k, q, got, all[:n])
		}
	}
}

func checkStats(t *testing.T, parts []*testPart, q query.Query, version int) *query.Scorer {
	got, want, matcher := query.NewStats(q), query.NewStats(q), query.NewMatcher(q)
	for _, p := range parts {
		succeed(t, p.index.AddStats(t.Context(), got, q, p.deleted, version))
		scanned := query.NewStats(q)
		for row := range p.rows {
			if p.deleted == nil || !p.deleted.Has(uint32(row)) {
				matcher.AddStats(scanned, &p.rows[row])
			}
		}
		want.Add(scanned)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("statistics of %v = %v, want %v", q, got, want)
	}
	return query.NewScorer(q, got)
}

// checkPart compares every answer with a scan's, and returns the allowed hits.
func checkPart(t *testing.T, p *testPart, part int32, scorer *query.Scorer) (hits []Hit) {
	q, n := scorer.Query, len(p.rows)
	rows := bitmap.Full(n).AppendRows(nil, 0, n)
	slices.Reverse(rows[:min(n, 20)])
	scores, want, matcher := make([]float64, n), bitmap.New(n), query.NewMatcher(q)
	succeed(t, p.index.Scores(t.Context(), scorer, rows, scores))
	slices.Reverse(scores[:min(n, 20)])
	for row := range uint32(n) {
		score := matcher.Score(&p.rows[row], scorer)
		if score != scores[row] {
			t.Fatalf("%v scores %v in %q, want %v", q, scores[row], p.rows[row].Strings(), score)
		}
		if score > 0 && (p.allowed == nil || p.allowed.Has(row)) {
			want.Add(row)
			hits = append(hits, Hit{part, row, score})
		}
	}
	if got := must(p.index.Match(t.Context(), q, p.allowed)); !slices.Equal(got, want) {
		t.Fatalf("%v matches %d rows, want %d", q, got.Count(), len(hits))
	}
	if got := must(p.index.Count(t.Context(), q, p.allowed)); got != len(hits) {
		t.Fatalf("%v counts %d rows, want %d", q, got, len(hits))
	}
	if want.Subtract(must(p.index.Match(t.Context(), q.WithoutPositions(), p.allowed))); want.Count() > 0 {
		t.Fatalf("%v loses rows without positions", q)
	}
	return hits
}

func TestMergedEqualsRebuilt(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for round := range 30 {
		o := Options{Positions: round%3 != 0}
		sources := make([]Source, 1+random.IntN(5))
		inputs := make([][]document, len(sources))
		var merged []document
		i, stay := 0, 1+random.IntN(300)
		for _, d := range randomDocuments(random, random.IntN(1<<random.IntN(14)), 6) {
			if random.IntN(stay) == 0 {
				i = random.IntN(len(sources))
			}
			row := uint32(Dropped)
			if random.IntN(5) > 0 {
				row, merged = uint32(len(merged)), append(merged, d)
			}
			inputs[i], sources[i].NewRows = append(inputs[i], d), append(sources[i].NewRows, row)
		}
		for i, documents := range inputs {
			sources[i].Index = must(Open(blob.Bytes(buildBytes(t, documents, o)), len(documents)))
		}
		var got bytes.Buffer
		succeed(t, Merge(t.Context(), &got, len(merged), sources))
		if !bytes.Equal(got.Bytes(), buildBytes(t, merged, o)) {
			t.Fatalf("round %d: merging %d rows differs from building them", round, len(merged))
		}
	}
}

func TestRunsAndWorkersLeaveNoTrace(t *testing.T) {
	documents := randomDocuments(rand.New(rand.NewPCG(3, 3)), 3*batchRows+5, 4)
	want := buildBytes(t, documents, Options{Positions: true})
	for _, o := range []Options{{Workers: 3}, {RunBytes: 100_000}, {Workers: 8, RunBytes: 300_000}} {
		if o.Positions = true; !bytes.Equal(buildBytes(t, documents, o), want) {
			t.Errorf("%+v changes the index", o)
		}
	}
}
