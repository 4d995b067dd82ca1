package quant

import (
	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/simd"
)

// Ranker estimates how far rows are from a query, by their records alone. Its distances order as scores
// do: they are the cosine distance, the squared straight-line distance or the negated dot product.
type Ranker struct {
	codes  *CascadeCodes
	metric distance.Metric
	query  []int8
	// The query's dot product with a row's direction is along*row.along + row.scale*(step*sum + base).
	step, base, along float32
	norm              float32
}

// NewRanker returns a Ranker that has no query yet. The codes must be those of GraphCodec.
func (c *CascadeCodes) NewRanker(metric distance.Metric) *Ranker {
	return &Ranker{codes: c, metric: metric, query: make([]int8, 2*c.span())}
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
	r.norm = f.norm
	if r.metric == distance.Cosine {
		r.norm = 1
	}
	r.step, r.along = r.norm*f.scale/2, r.norm*f.along
	r.base = -r.step * float32(middle(4)) * float32(2*int(total)-15*c.dims)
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

// Rank sets the distance of each of the rows, and meanwhile asks for the records of ahead.
func (r *Ranker) Rank(distances []float32, rows, ahead []uint32) {
	distances = distances[:len(rows)]
	r.sums(distances, rows, ahead)
	pitch, allFactors := r.codes.pitch, r.codes.records[r.codes.codeBytes:]
	along, step, base := r.along, r.step, r.base
	switch r.metric {
	case distance.Cosine:
		perNorm := 1 / r.norm
		for i, row := range rows {
			distances[i] = 1 - perNorm*factorsAt(allFactors, int(row)*pitch).dot(along, step*distances[i]+base)
		}
	case distance.Dot:
		for i, row := range rows {
			f := factorsAt(allFactors, int(row)*pitch)
			distances[i] = -f.norm * f.dot(along, step*distances[i]+base)
		}
	default:
		squared := r.norm * r.norm
		for i, row := range rows {
			f := factorsAt(allFactors, int(row)*pitch)
			distances[i] = squared + f.norm*(f.norm-2*f.dot(along, step*distances[i]+base))
		}
	}
}

// dot returns a query's dot product with a row's direction, from its component along the axis and the product of the rests' codes.
func (f *factors) dot(along, rest float32) float32 { return along*f.along + f.scale*rest }
