package hnsw

import (
	"context"
	"math"
	"slices"

	"searchd/internal/parallel"
	"searchd/quant"
)

// The numbers of neighbours, and the widths of walk, at which recall is measured. They are part of the format.
var (
	measuredKs     = []int{1, 3, 10, 30, 100}
	measuredWidths = []int{
		8, 10, 12, 14, 16, 18, 20, 23, 26, 29, 32, 36, 40, 45, 51, 57, 64, 72, 81, 90, 100, 114, 128, 144,
		161, 181, 203, 228, 256, 287, 322, 362, 406, 456, 512, 575, 645, 724, 813, 912, 1024,
	}
)

// recallTable holds, for each k and then each width, a recall that a walk very likely reaches on average.
type recallTable []float32

// width returns the narrowest walk that reaches a recall for k neighbours, if any was measured to.
func (t recallTable) width(k int, recall float64) (width int, ok bool) {
	above, exact := slices.BinarySearch(measuredKs, k)
	below := max(above-1, 0)
	if exact {
		below = above
	}
	for i := below; i <= min(above, len(measuredKs)-1); i++ {
		place := slices.IndexFunc(t[i*len(measuredWidths):][:len(measuredWidths)], func(r float32) bool { return float64(r) >= recall })
		if place < 0 {
			return 0, false
		}
		width = max(width, measuredWidths[place])
	}
	if largest := measuredKs[len(measuredKs)-1]; k > largest {
		width = width * k / largest // wider walks need less to spare, so this errs on the safe side
	}
	return max(width, k), true
}

// measure fills the recall table, from sample rows that look for their neighbours without the help of their own links.
func (g *Graph) measure(ctx context.Context, threads int) error {
	const rowsPerQuery, minQueries, maxQueries, confidence = 20, 200, 1500, 3
	queries := quant.SampleRows(g.rows(), min(max(g.rows()/rowsPerQuery, minQueries), maxQueries))
	found := make([]recallTable, len(queries))
	err := parallel.For(ctx, threads, len(queries), func(_, i int) (err error) {
		found[i], err = g.measureQuery(ctx, queries[i])
		return err
	})
	found = slices.DeleteFunc(found, func(t recallTable) bool { return t == nil })
	g.recall = make(recallTable, len(measuredKs)*len(measuredWidths))
	for cell := 0; cell < len(g.recall) && len(found) > 0; cell++ {
		var sum, squares float64
		for _, t := range found {
			sum, squares = sum+float64(t[cell]), squares+float64(t[cell]*t[cell])
		}
		n := float64(len(found))
		mean := sum / n
		// Even a sample without a miss allows that the next query fails.
		g.recall[cell] = float32(mean - confidence*math.Sqrt(max(squares/n-mean*mean, 0)/n) - 1/n)
	}
	return err
}

// measureQuery widens one walk step by step, which visits what a walk of each width would.
func (g *Graph) measureQuery(ctx context.Context, self uint32) (recallTable, error) {
	q, truth, err := g.codes.Vectors().Neighbours(ctx, self, g.options.Metric, slices.Max(measuredKs), g.codes.Source)
	if err != nil || len(truth) == 0 || self == g.layers[0].rows[0] {
		return nil, err
	}
	ranks := make(map[uint32]int, len(truth))
	for rank, row := range truth {
		ranks[row] = rank
	}
	w := walkers.Get().(*walker)
	defer w.release()
	w.prepare(g.rows())
	w.unseen([]uint32{self})
	w.descend(g.codes.NewSearch(q).Ranker(), g.layers, slices.Max(measuredWidths))

	found := make(recallTable, len(measuredKs)*len(measuredWidths))
	hits := make([]int, len(measuredKs))
	for column, width := range measuredWidths {
		if hits[len(hits)-1] < len(truth) { // once all are found, a wider walk loses none
			w.widen(width)
			clear(hits)
			for _, e := range w.beam[:min(width, len(w.beam))] {
				rank, ok := ranks[e.row()]
				for i := len(hits) - 1; ok && i >= 0 && rank < measuredKs[i]; i-- {
					hits[i]++
				}
			}
		}
		for i, k := range measuredKs {
			found[i*len(measuredWidths)+column] = float32(hits[i]) / float32(min(k, len(truth)))
		}
	}
	return found, nil
}
