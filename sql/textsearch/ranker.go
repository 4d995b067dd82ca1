package textsearch

import (
	"context"
	"reflect"
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/internal/bitmap"
	"searchd/internal/parallel"
	"searchd/internal/topk"
	"searchd/sql/function/fulltext"
	"searchd/sql/plan"
	"searchd/textindex"
)

// Ranker returns the search for a bm25 of an indexed text, best first; or nil. It takes over a condition of
// the scan that asks for the same query, since finding every match first would leave nothing to prune.
func Ranker(scan *plan.Scan, call *plan.Call, descending bool) plan.Ranker {
	s, _ := searchIn(call, scan)
	if s == nil || !s.indexed || s.Result != fulltext.Score || !descending {
		return nil
	}
	conditions := plan.Conjuncts(scan.Filter)
	others := slices.DeleteFunc(slices.Clone(conditions), func(condition plan.Expr) bool {
		other, _ := searchIn(condition, scan)
		return other != nil && other.Result != fulltext.Snippet && other.Analyzer == s.Analyzer && reflect.DeepEqual(other.Query, s.Query)
	})
	return &ranker{search: s, onlyMatches: len(others) < len(conditions) && scan.SetFilter(others) == nil}
}

type ranker struct {
	*search
	onlyMatches bool
}

// Rank implements plan.Ranker.
func (r *ranker) Rank(ctx context.Context, allowed []bitmap.Bitmap, o topk.Options) (hits []topk.Hit, stats topk.Stats, err error) {
	const rowsPerThread = 4 << 20 // a search of fewer is over before another thread wakes
	top, parts := textindex.NewTop(o.K, o.KeepTies), r.table.Parts
	err = parallel.For(ctx, min(o.Threads, 1+r.table.Rows()/rowsPerThread), len(parts), func(_, i int) error {
		return r.searchPart(ctx, parts[i], int32(i), allowed[i], top)
	})
	for _, hit := range top.Hits() {
		hits = append(hits, topk.Hit{Part: hit.Part, Row: hit.Row, Score: -hit.Score})
	}
	if !r.onlyMatches && len(hits) < o.K {
		hits = r.appendUnmatched(hits, allowed, o)
	}
	return hits, topk.Stats{Rows: len(hits)}, err
}

func (r *ranker) searchPart(ctx context.Context, p engine.PartView, number int32, allowed bitmap.Bitmap, top *textindex.Top) error {
	reader, err := r.wholeReader(p)
	if reader != nil {
		return reader.Search(ctx, r.Scorer, allowed, number, top)
	}
	if err != nil {
		return err
	}
	return r.index.scan(ctx, p, allowed, func(rows []uint32, texts column.Column) error {
		scores, err := r.Scores(texts)
		for i, score := range scores {
			if score > 0 {
				top.Add(textindex.Hit{Part: number, Row: rows[i], Score: score})
			}
		}
		return err
	})
}

// appendUnmatched fills up the hits with rows that score 0.
func (r *ranker) appendUnmatched(hits []topk.Hit, allowed []bitmap.Bitmap, o topk.Options) []topk.Hit {
	matched := map[topk.Hit]bool{}
	for _, hit := range hits {
		matched[topk.Hit{Part: hit.Part, Row: hit.Row}] = true
	}
	for i, p := range r.table.Parts {
		for row := uint32(0); int(row) < p.Rows() && (o.KeepTies || len(hits) < o.K); row++ {
			if hit := (topk.Hit{Part: int32(i), Row: row}); (allowed[i] == nil || allowed[i].Has(row)) && !matched[hit] {
				hits = append(hits, hit)
			}
		}
	}
	return hits
}

// Method implements plan.Ranker.
func (r *ranker) Method() string { return "text" }

// Describe implements plan.Ranker.
func (r *ranker) Describe() []string { return []string{"Method: text index " + r.index.name} }
