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
	"searchd/internal/topk"
	"searchd/qbit"
	"searchd/quant"
	"searchd/sql/function/vector"
	"searchd/sql/settings"
)

// Search is the K rows that rank first by a distance.
type Search struct {
	Table    *engine.TableView
	Column   engine.ColumnRef
	Ranking  *vector.Ranking
	K        int
	KeepTies bool
	Filtered bool
	Settings *settings.Vector
}

// Method is a way to search a part.
type Method string

// The methods.
const (
	Fetch Method = "fetch"
	Scan  Method = "scan"
	Walk  Method = "walk"
)

// Choice is how one part was searched. Its Method is empty if no row was allowed.
type Choice struct {
	Method Method
	Reads  string // vectors, planes or codes
}

// Result is the hits, nearest first, and what they cost.
type Result struct {
	Hits    []topk.Hit
	Stats   topk.Stats
	Choices []Choice // by part
	Recall  float64  // that was aimed for
}

// planner holds what a search prepares once for all parts.
type planner struct {
	*Search
	declared *engine.VectorColumn // may be nil
	graph    *engine.VectorGraph  // may be nil
	query    *quant.Query
	planes   *qbit.Query
}

// Run searches the allowed rows of each part; a nil bitmap allows all.
func (s *Search) Run(ctx context.Context, allowed []bitmap.Bitmap, threads int) (r Result, err error) {
	p := s.newPlanner()
	parts := make([]topk.Part, len(s.Table.Parts))
	r.Choices, r.Recall = make([]Choice, len(parts)), p.query.Recall
	for i, view := range s.Table.Parts {
		parts[i].Rows, parts[i].Allowed = view.Rows(), allowed[i]
		if r.Choices[i], err = p.choose(view, &parts[i]); err != nil {
			return r, err
		}
	}
	k := s.K
	if r.Recall < 1 { // rows beyond the k-th are measured exactly too, and dropped by the sort that follows
		k = int(min(float64(k)*max(s.Settings.VectorSearchFetchMultiplier, 1), math.MaxInt32))
	}
	r.Hits, r.Stats, err = topk.Search(ctx, parts, topk.Options{K: k, KeepTies: s.KeepTies, Threads: threads})
	for i := range parts {
		if parts[i].Walked {
			r.Choices[i].Method = Walk
		}
	}
	return r, err
}

func (s *Search) newPlanner() *planner {
	p := &planner{Search: s, declared: s.Table.Schema.Vector(s.Column.ID), query: &quant.Query{Query: s.Ranking.Query, Recall: 1}}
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
	tooMany := o.MaxLimitForVectorSearch > 0 && int64(s.K) > o.MaxLimitForVectorSearch
	if mayApproximate && !tooMany && (!s.Filtered || o.VectorSearchFilterStrategy != "prefilter") {
		p.query.Recall = o.VectorSearchRecall
	}
	return p
}

// choose gives a part its source. Sources themselves fetch rather than scan wherever few rows are allowed.
func (p *planner) choose(view engine.PartView, searched *topk.Part) (Choice, error) {
	const fetchShare = 8
	choice := Choice{Scan, "vectors"}
	if searched.Allowed != nil {
		switch count := searched.Allowed.Count(); {
		case count == 0:
			return Choice{}, nil
		case count < view.Rows()/fetchShare:
			choice.Method = Fetch
		}
	}
	if planes, ok := view.Planes(p.Column); ok {
		searched.Source, searched.RowBytes, choice.Reads = planes.Source(p.planes), p.planes.RowBytes(), "planes"
		return choice, nil
	}
	vectors, ok := view.Vectors(p.Column, len(p.query.Values))
	if !ok {
		searched.Source, searched.RowBytes = &decodingSource{view, p.Column, p.Ranking}, view.StoredBytes(p.Column, 1)
		return choice, nil
	}
	searched.Source, searched.RowBytes = vectors.Source(p.query.Query), vectors.RowBytes()
	codes, err := p.codes(view)
	if codes == nil {
		return choice, err
	}
	searched.RowBytes, choice.Reads = codes.RowBytes(p.query), "codes"
	var graph *hnsw.Graph
	if p.graph != nil && p.query.Recall < 1 {
		graph, err = view.Graph(*p.graph)
	}
	if graph != nil {
		searched.Source = graph.Source(p.query, p.Settings.HNSWCandidateListSize)
	} else {
		searched.Source = codes.Source(p.query)
	}
	return choice, err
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
