package collection

import (
	"cmp"
	"math"
	"slices"

	"searchd/api/jsonscan"
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

const (
	byRank, byScore = "rrf", "weighted"
	// rankConstant is that of the SQL function rrf.
	rankConstant = 60
	// windowGrowth is the step by which a window grows to hold a page, so that neighbouring pages fuse the same rows.
	windowGrowth = 4
)

// Fusion says how the two rankings of a hybrid search become one. A method's name alone stands for its defaults.
type Fusion struct {
	Method string  `json:"method,omitempty" enum:"rrf,weighted" default:"rrf" doc:"rrf adds weight / (60 + rank); weighted adds weight times the score, scaled to lie from 0 to 1."`
	Vector float64 `json:"vector,omitempty" minimum:"0" default:"1" doc:"The weight of the vector search."`
	Text   float64 `json:"text,omitempty" minimum:"0" default:"1" doc:"The weight of the text search."`
	Window int     `json:"window,omitempty" minimum:"1" maximum:"100000" default:"100" doc:"The hits taken from each ranking. Pages within it fit together."`
}

var defaultFusion = Fusion{Method: byRank, Vector: 1, Text: 1, Window: 100}

func (f *Fusion) read(s *jsonscan.Scanner) error {
	if s.Peek() != '{' {
		return f.readMethod(s)
	}
	return s.Object(func(key string) error {
		switch key {
		case "method":
			return f.readMethod(s)
		case "vector":
			return readWeight(s, &f.Vector)
		case "text":
			return readWeight(s, &f.Text)
		case "window":
			return readCount(s, &f.Window, 1, maxWindow)
		}
		return jsonscan.ErrUnknownField
	})
}

func (f *Fusion) readMethod(s *jsonscan.Scanner) error {
	if s.Decode(&f.Method) != nil || f.Method != byRank && f.Method != byScore {
		return errcode.BadArguments.Errorf("expected %s or %s", byRank, byScore)
	}
	return nil
}

func readWeight(s *jsonscan.Scanner, into *float64) error {
	if s.Decode(into) != nil || *into < 0 || *into > maxWeight {
		return errcode.BadArguments.Errorf("expected a number from 0 to %.0f", maxWeight)
	}
	return nil
}

// depth returns how many hits each ranking gives, for a page that ends at that hit.
func (f *Fusion) depth(end int) int {
	depth := f.Window
	for depth < end {
		depth *= windowGrowth
	}
	return depth
}

// shares returns what each hit of a ranking adds to its fused score, before weighting.
func (f *Fusion) shares(metric string, values column.Column) []float64 {
	shares := make([]float64, values.Len())
	if f.Method == byRank {
		for i := range shares {
			shares[i] = 1 / float64(rankConstant+i+1)
		}
		return shares
	}
	least, most := math.Inf(1), math.Inf(-1)
	for i, value := range convert.Numbers[float64](values) {
		if _, shares[i] = measures(metric, value); !math.IsNaN(shares[i]) {
			least, most = min(least, shares[i]), max(most, shares[i])
		}
	}
	for i, score := range shares {
		if score == most {
			shares[i] = 1
		} else if shares[i] = (score - least) / (most - least); math.IsNaN(shares[i]) {
			shares[i] = 0
		}
	}
	return shares
}

// fused is a document, or a group and the document that stands for it.
type fused struct {
	row         uint32 // among the rows of both rankings
	score, best float64
}

// fuse adds up the shares of rows that have the same identity, and returns the sums, best first and then by key.
func fuse(shares []float64, identities *column.Strings, keys []column.Column) []fused {
	hits, places := make([]fused, 0, len(shares)), make(map[string]int, len(shares))
	for row, share := range shares {
		place, known := places[string(identities.At(row))]
		if !known {
			place, hits = len(hits), append(hits, fused{best: -1})
			places[string(identities.At(row))] = place
		}
		hit := &hits[place]
		if hit.score += share; share > hit.best {
			hit.row, hit.best = uint32(row), share
		}
	}
	byKey := column.CompareAll(keys, keys, make([]column.SortKey, len(keys)))
	slices.SortFunc(hits, func(a, b fused) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return byKey(int(a.row), int(b.row))
	})
	return hits
}

// hybrid runs both halves for their keys alone, and reads fields only for the page that fusing them gives.
func (r *searchRun) hybrid() error {
	if len(r.c.order) == 0 {
		return invalid("text", "cannot be fused with a vector search, since the table has no key")
	}
	fusion := cmp.Or(r.q.Fusion, &defaultFusion)
	rankings, err := r.rankings(fusion.depth(r.q.Offset + r.q.Limit))
	if err != nil {
		return err
	}
	var shares []float64
	var rows gathered
	for i, weight := range []float64{fusion.Vector, fusion.Text} {
		p, last := &rankings[i], len(r.c.order)+len(r.group)
		err := r.query(p.query, func(block column.Block) error {
			return rows.add(column.Block{Rows: block.Rows, Columns: append(block.Columns[:last:last], asFloats(block.Columns[last]))})
		})
		if err != nil {
			return err
		}
		if rows.Rows > len(shares) {
			for _, share := range fusion.shares(p.metric, rows.Columns[last].Slice(len(shares), rows.Rows)) {
				shares = append(shares, weight*share)
			}
		}
	}
	if r.q.Explain && fusion.Method == byRank && fusion.Vector == 1 && fusion.Text == 1 && r.group == nil && len(r.c.order) == 1 {
		r.equivalent = r.asRRF(rankings)
	}
	if rows.Rows == 0 {
		return nil
	}
	return r.appendPage(r.fusedPage(rows.Block, shares))
}

func asFloats(c column.Column) column.Column { return column.VectorOf(convert.Numbers[float64](c)...) }

// rankings plans the vector half and the text half. Their columns are the key, the group if any, and the measure.
func (r *searchRun) rankings(depth int) (plans [2]searchPlan, err error) {
	half := page{fields: slices.Concat(r.c.order, r.group), limit: depth}
	if plans[0], err = r.planNearest(half); err == nil {
		plans[1] = r.planText(half)
	}
	r.stats.Estimated = plans[0].estimated
	return plans, err
}

// fusedPage returns the keys and scores of the hits that were asked for.
func (r *searchRun) fusedPage(rows column.Block, shares []float64) column.Block {
	keys := rows.Columns[:len(r.c.order)]
	identity := keys
	if r.group != nil {
		identity = rows.Columns[len(keys) : len(keys)+1]
	}
	hits := fuse(shares, column.Keys(identity, rows.Rows), keys)
	hits = hits[min(r.q.Offset, len(hits)):min(r.q.Offset+r.q.Limit, len(hits))]
	places, scores := make([]uint32, len(hits)), make([]float64, len(hits))
	for i, hit := range hits {
		places[i], scores[i] = hit.row, hit.score
	}
	chosen := column.Block{Columns: keys, Rows: rows.Rows}.Take(places)
	chosen.Columns = append(chosen.Columns, column.VectorOf(scores...))
	return chosen
}

// asRRF returns the one query that gives the same keys and scores.
func (r *searchRun) asRRF(rankings [2]searchPlan) *ast.Query {
	fusion := ast.NewCall("rrf", &ast.Subquery{Query: rankings[0].query}, &ast.Subquery{Query: rankings[1].query})
	return ast.NewQuery(&ast.Select{
		Columns: []ast.Expr{ast.NewIdent("key"), ast.NewIdent("score")}, From: &ast.TableFunction{Call: fusion},
		Limit: number(r.q.Limit), Offset: number(r.q.Offset),
	})
}
