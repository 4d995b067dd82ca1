package textindex

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"searchd/internal/bitmap"
	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/textindex/query"
	"searchd/textindex/tokenize"
)

func matching(t *testing.T, index *Reader, text string) []uint32 {
	return must(index.Match(t.Context(), parse(text), nil)).AppendRows(nil, 0, index.Rows())
}

func best(ctx context.Context, index *Reader, q query.Query) ([]Hit, error) {
	stats, top := query.NewStats(q), NewTop(10, false)
	err := index.AddStats(ctx, stats, q, nil, 0)
	if err == nil {
		err = index.Search(ctx, query.NewScorer(q, stats), nil, 0, top)
	}
	return top.Hits(), err
}

func TestPhrasesStayInOneElement(t *testing.T) {
	index := build(t, []document{{"new", "york"}, {"new york"}, {"of", "", "the"}, {"york", "new"}})
	for text, want := range map[string][]uint32{
		`"new york"`: {1}, `"new york"~5`: {1}, `"new york"~99999999999999999999`: {1}, `"of the"`: nil, `+new +york`: {0, 1, 3},
	} {
		if got := matching(t, index, text); !slices.Equal(got, want) {
			t.Errorf("%s matches %v, want %v", text, got, want)
		}
	}
}

func TestPlantedPhrase(t *testing.T) {
	documents := slices.Repeat([]document{{"needle the of golden"}}, 200_000)
	var want []uint32
	for i := range uint32(25) { // both sides of the ends of blocks and batches
		want = append(want, i*batchRows, i*batchRows+blockRows-1)
	}
	for _, row := range want {
		documents[row] = document{"of the golden needle"}
	}
	index := must(Open(blob.Bytes(buildBytes(t, documents, Options{Positions: true, Workers: 2, RunBytes: 4 << 20})), len(documents)))
	for _, text := range []string{`"golden needle"`, `"of the golden needle"`, `"of the"`} {
		if got := matching(t, index, text); !slices.Equal(got, want) {
			t.Errorf("%s matches %v, want %v", text, got, want)
		}
	}
}

func TestLongRow(t *testing.T) {
	documents := []document{{"a b"}, {strings.Repeat("x the y ", 30_000) + "a b"}}
	p := newTestPart(t, documents)
	for _, text := range []string{`"a b"`, `"x the y x"`, `"y the"~2 b`} {
		checkPart(t, p, 0, checkStats(t, []*testPart{p}, parse(text), 0))
	}
}

func TestWidePatternIsRefused(t *testing.T) {
	documents := make([]document, query.MaxExpansion+1)
	matcher, row := query.NewMatcher(parse("w*")), new(tokenize.Row)
	for i := range documents {
		documents[i] = document{fmt.Sprint("w", i)}
		matcher.Matches(documents[i].fill(row))
	}
	index := build(t, documents)
	_, matchErr := index.Match(t.Context(), parse("w*"), nil)
	_, rankErr := best(t.Context(), index, parse("w*"))
	for _, err := range []error{matchErr, rankErr, matcher.Err()} {
		if !errors.Is(err, errcode.LimitExceeded) {
			t.Errorf("got %v", err)
		}
	}
	if got := len(matching(t, index, "w4999*")); got != 11 {
		t.Errorf("a narrower pattern matches %d rows", got)
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestFailuresReachTheCaller(t *testing.T) {
	documents := randomDocuments(rand.New(rand.NewPCG(4, 4)), 500, 5)
	index, ctx := build(t, documents), t.Context()
	stopped, stop := context.WithCancel(ctx)
	stop()
	full := func(write func(io.Writer) error) (blob.Reader, error) { return nil, write(failingWriter{}) }
	newer := buildBytes(t, documents, Options{})
	bare := must(Open(blob.Bytes(slices.Clone(newer)), 500))
	newer[4]++
	errorOf := func(_ any, err error) error { return err }
	for name, c := range map[string][2]error{
		"write":        {Build(ctx, failingWriter{}, 500, Options{}, readFrom(documents)), io.ErrShortWrite},
		"spill":        {Build(ctx, io.Discard, 500, Options{RunBytes: 1, Spill: full}, readFrom(documents)), io.ErrShortWrite},
		"build":        {Build(stopped, io.Discard, 500, Options{}, readFrom(documents)), context.Canceled},
		"search":       {errorOf(best(stopped, index, parse("the"))), context.Canceled},
		"order":        {Merge(ctx, io.Discard, 500, []Source{{index, make([]uint32, 500)}}), errcode.LogicalError},
		"no positions": {errorOf(bare.Count(ctx, parse(`"a b"`), nil)), errcode.LogicalError},
		"version":      {errorOf(Open(blob.Bytes(newer), 500)), errcode.UnknownFormatVersion},
		"rows":         {errorOf(Open(blob.Bytes(buildBytes(t, documents, Options{})), 499)), errcode.CorruptedData},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

// FuzzReader overwrites part of an index, or cuts it short. Whatever follows is an answer or a
// corruption error.
func FuzzReader(f *testing.F) {
	const rows = 400
	random := rand.New(rand.NewPCG(5, 5))
	file := buildBytes(f, randomDocuments(random, rows, 5), Options{Positions: true})
	for range 400 {
		f.Add(uint(random.IntN(len(file))), bytes.Repeat([]byte{byte(random.Uint32())}, random.IntN(9)))
	}
	f.Fuzz(func(t *testing.T, at uint, patch []byte) {
		damaged := slices.Clone(file)
		if at %= uint(len(file)); copy(damaged[at:], patch) == 0 {
			damaged = damaged[:at]
		}
		tolerate := func(_ any, err error) {
			if err != nil && !errors.Is(err, errcode.CorruptedData) && !errors.Is(err, errcode.UnknownFormatVersion) {
				t.Fatal(err)
			}
		}
		index, err := Open(blob.Bytes(damaged), rows)
		if tolerate(nil, err); err != nil {
			return
		}
		for _, text := range []string{`the of é1`, `+the +é1 -w3`, `"the é1"`, `"of the the" "é1 the"~2`, `w*`, `thy~1`} {
			tolerate(index.Count(t.Context(), parse(text), nil))
			hits, err := best(t.Context(), index, parse(text))
			if tolerate(nil, err); slices.ContainsFunc(hits, func(h Hit) bool { return h.Row >= rows }) {
				t.Fatalf("%s found %v", text, hits)
			}
		}
		tolerate(nil, Merge(t.Context(), io.Discard, rows, []Source{{index, bitmap.Full(rows).AppendRows(nil, 0, rows)}}))
	})
}

func BenchmarkBuild(b *testing.B) {
	documents := randomDocuments(rand.New(rand.NewPCG(6, 6)), 100_000, 16)
	for b.Loop() {
		buildBytes(b, documents, Options{Positions: true})
	}
}

func BenchmarkSearch(b *testing.B) {
	index := build(b, randomDocuments(rand.New(rand.NewPCG(6, 6)), 100_000, 16))
	for _, text := range []string{`the é1 w33`, `+the +é1 +w33`, `"the w33"`, `"of the to"`, `w3*`, `w33~1`} {
		b.Run(text, func(b *testing.B) {
			b.ReportAllocs()
			for q := parse(text); b.Loop(); {
				must(best(b.Context(), index, q))
			}
		})
	}
}
