// Package nearest finds the rows of a table that are nearest to a vector. For each part it chooses how:
// by fetching the few rows that a filter leaves, by scanning codes, planes or vectors, or by walking a graph.
package nearest

import (
	"context"
	"math"

	"searchd/engine"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/hnsw"
	"searchd/internal/bitmap"
	"searchd/internal/distance"
	"searchd/internal/topk"
	"searchd/qbit"
	"searchd/quant"
	"searchd/sql/function/vector"
	"searchd/sql/plan"
	"searchd/sql/settings"
)

// Search ranks a table by one distance. It implements plan.Ranker.
type Search struct {
	Table    *engine.TableView
	Column   engine.ColumnRef
	Ranking  *vector.Ranking
	Filtered bool
	Settings *settings.Vector

	choices []choice // by part
	recall  float64
}

// Ranker returns the search for a call that measures a stored column against a constant, nearest first; or nil.
func Ranker(scan *plan.Scan, call *plan.Call, descending bool) plan.Ranker {
	ranking, ok := vector.RankingOf(call.Function.Name, plan.Args(call.Args))
	if !ok || descending != (ranking.Query.Metric == distance.Dot) || !scan.Settings.TryUseVectorSearch {
		return nil
	}
	stored, ok := scan.Stored(call.Args[ranking.Arg])
	if !ok {
		return nil
	}
	return &Search{Table: scan.Table, Column: stored, Ranking: ranking, Filtered: scan.Filter != nil, Settings: &scan.Settings.Vector}
}

// planner holds what a search prepares once for all parts.
type planner struct {
	*Search
	declared *engine.VectorColumn // may be nil
	graph    *engine.VectorGraph  // may be nil
	query    *quant.Query
	planes   *qbit.Query
}

// Rank implements plan.Ranker.
func (s *Search) Rank(ctx context.Context, allowed []bitmap.Bitmap, o topk.Options) (_ []topk.Hit, _ topk.Stats, err error) {
	p := s.newPlanner(o.K)
	parts := make([]topk.Part, len(s.Table.Parts))
	s.choices, s.recall = make([]choice, len(parts)), p.query.Recall
	for i, view := range s.Table.Parts {
		parts[i].Rows, parts[i].Allowed = view.Rows(), allowed[i]
		if s.choices[i], err = p.choose(view, &parts[i]); err != nil {
			return nil, topk.Stats{}, err
		}
	}
	if s.recall < 1 {
		o.K = int(min(float64(o.K)*max(s.Settings.VectorSearchFetchMultiplier, 1), math.MaxInt32))
	}
	hits, stats, err := topk.Search(ctx, parts, o)
	for i := range parts {
		if parts[i].Walked {
			s.choices[i].method = walk
		}
	}
	return hits, stats, err
}

func (s *Search) newPlanner(k int) *planner {
	p := &planner{Search: s, declared: s.Table.Schema.Vector(s.Column.ID), query: &quant.Query{Query: s.Ranking.Query, Recall: 1, K: k}}
	if s.Column.Type.Kind == types.KindQBit {
		p.planes = qbit.NewQuery(s.Ranking.Query, part.ShapeOf(s.Column.Type), s.Ranking.Precision)
	}
	if p.declared == nil {
		return p
	}
	o := s.Settings
	for i, g := range p.declared.Graphs {
		if o.UseSkipIndexes && hnsw.Serves(g.Options.Metric, s.Ranking.Query.Metric) {
			p.graph = &p.declared.Graphs[i]
		}
	}
	mayApproximate := p.graph != nil || o.VectorSearchUseQuantizedCodes && p.declared.Codec != nil
	tooMany := o.MaxLimitForVectorSearch > 0 && int64(k) > o.MaxLimitForVectorSearch
	if mayApproximate && !tooMany && (!s.Filtered || o.VectorSearchFilterStrategy != "prefilter") {
		p.query.Recall = o.VectorSearchRecall
	}
	return p
}

// choose gives a part its source. Sources themselves fetch rather than scan wherever few rows are allowed.
func (p *planner) choose(view engine.PartView, searched *topk.Part) (choice, error) {
	const fetchShare = 8
	chosen := choice{scan, "vectors"}
	if searched.Allowed != nil {
		switch count := searched.Allowed.Count(); {
		case count == 0:
			return choice{}, nil
		case count < view.Rows()/fetchShare:
			chosen.method = fetch
		}
	}
	if planes, ok := view.Planes(p.Column); ok {
		searched.Source, searched.RowBytes, chosen.reads = planes.Source(p.planes), p.planes.RowBytes(), "planes"
		return chosen, nil
	}
	vectors, ok := view.Vectors(p.Column, len(p.query.Values))
	if !ok {
		searched.Source, searched.RowBytes = &decodingSource{view, p.Column, p.Ranking}, view.StoredBytes(p.Column, 1)
		return chosen, nil
	}
	searched.Source, searched.RowBytes = vectors.Source(p.query.Query), vectors.RowBytes()
	codes, err := p.codes(view)
	if codes == nil {
		return chosen, err
	}
	searched.RowBytes, chosen.reads = codes.RowBytes(p.query), "codes"
	var graph *hnsw.Graph
	if p.graph != nil && p.query.Recall < 1 {
		graph, err = view.Graph(*p.graph)
	}
	if graph != nil {
		searched.Source = graph.Source(p.query, p.Settings.HNSWCandidateListSize)
	} else {
		searched.Source = codes.Source(p.query)
	}
	return chosen, err
}

// codes returns the best codes that the part has, if it is large enough for them to pay.
func (p *planner) codes(view engine.PartView) (quant.Codes, error) {
	const minRows = 128
	if p.declared == nil || view.Rows() < minRows {
		return nil, nil
	}
	if p.Settings.UseSkipIndexes {
		if codes, err := view.GraphCodes(p.declared); codes != nil || err != nil {
			return codes, err
		}
	}
	return view.Codes(p.declared)
}
