package quant

import (
	"slices"

	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/simd"
)

// Ranker estimates how far rows are from a query, by their records alone. Its distances order as scores
// do: they are the cosine distance, the squared straight-line distance or the negated dot product.
type Ranker struct {
	simd.Ranking
	codes  *CascadeCodes
	metric distance.Metric
	query  []int8
}

// NewRanker returns a Ranker that has no query yet. The codes must be those of GraphCodec.
func (c *CascadeCodes) NewRanker(metric distance.Metric) *Ranker {
	return new(c.newRanker(metric, make([]int8, 2*c.span())))
}

func (c *CascadeCodes) newRanker(metric distance.Metric, query []int8) Ranker {
	r := Ranker{codes: c, metric: metric, query: query}
	if c.codeBytes < c.dims {
		r.Ranking = simd.NewRanking(c.records, c.vectors.Rows, c.pitch, query)
	}
	return r
}

// aim sets the query's norm, and how its dot product with a row's direction follows from the row's record.
func (r *Ranker) aim(step, base, along, norm float32) {
	r.Step, r.Base, r.Along = step, base, along
	switch r.metric {
	case distance.Cosine:
		r.Offset, r.PerDot = 1, -1/norm
	case distance.Dot:
		r.PerDotAndNorm = -1
	default:
		r.Offset, r.PerDotAndNorm, r.PerSquaredNorm = norm*norm, -2, 1
	}
}

// span is the bytes of a record that a kernel reads.
func (l cascadeLayout) span() int { return roundUp(l.codeBytes, simd.LineBytes) }

// SetRow makes a stored row, as its record has it, the query.
func (r *Ranker) SetRow(row uint32) {
	const nibbles, ones, signs = 0x0F0F0F0F0F0F0F0F, 0x0101010101010101, 0x8080808080808080
	c := r.codes
	low, high := blob.Cast[uint64](r.query[:c.codeBytes]), blob.Cast[uint64](r.query[c.span():][:c.codeBytes])
	var total uint64
	for i, word := range blob.Cast[uint64](c.records[int(row)*c.pitch:][:c.codeBytes]) {
		a, b := word&nibbles, word>>4&nibbles
		low[i], high[i] = (a<<1|signs-15*ones)^signs, (b<<1|signs-15*ones)^signs // 2*code - 15 in each byte
		total += (a + b) * ones >> 56
	}
	f := c.factorsOf(row)
	norm := f.Norm
	if r.metric == distance.Cosine {
		norm = 1
	}
	step := norm * f.Scale / 2
	r.aim(step, -step*float32(middle(4))*float32(2*int(total)-15*c.dims), norm*f.Along, norm)
}

func (r *Ranker) sums(sums []float32, rows, ahead []uint32) {
	if c := r.codes; c.codeBytes < c.dims {
		simd.NibbleDots(sums, c.records, c.pitch, rows, ahead, r.query)
	} else {
		simd.ByteDots(sums, c.records, c.pitch, rows, ahead, r.query)
	}
}

// rowsAhead is how far prefetching runs ahead in a long list of rows.
const rowsAhead = 32

// Prefetch asks for the records of the first of the rows, and returns those that remain to be asked for.
func (r *Ranker) Prefetch(rows []uint32) (ahead []uint32) {
	first := min(len(rows), rowsAhead)
	r.sums(nil, nil, rows[:first])
	return rows[first:]
}

// RankAll returns the distance of each of the rows, in room if that is large enough, and meanwhile asks for the records of ahead.
func (r *Ranker) RankAll(room []float32, rows, ahead []uint32) []float32 {
	room = slices.Grow(room[:0], len(rows)+simd.RankRows)
	for from := 0; from < len(rows); from += simd.RankRows {
		asked := min(len(ahead), simd.RankRows)
		r.Rank((*[simd.RankRows]float32)(room[from:from+simd.RankRows]), rows[from:min(from+simd.RankRows, len(rows))], ahead[:asked], 0)
		ahead = ahead[asked:]
	}
	return room[:len(rows)]
}
