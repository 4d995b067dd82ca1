package hnsw

import (
	"context"
	"math"
	"slices"

	"searchd/internal/bitmap"
	"searchd/internal/parallel"
	"searchd/quant"
)

// The numbers of neighbours, and the slacks, at which recall is measured. They are part of the format.
var measuredKs = []int{1, 3, 10, 30, 100}

const measuredSlacks = 56

// slackAt grows by about a twelfth at each step, from 0.01 to 0.9. A slack below zero would suit some data, but a
// query unlike the rows finds them all about equally far, and its walk would end at once.
func slackAt(step int) float32 { return float32(0.01 * math.Pow(1.085, float64(step))) }

// measurement is a recall that walks very likely reach on average, and the mean number of rows that they rank.
type measurement struct{ recall, ranked float32 }

// recallTable holds a measurement for each k and then each slack.
type recallTable []measurement

// need returns the least slack that reaches a recall for any number of neighbours from fewest to most, if
// one was measured to, and the rows that a walk then ranks for most.
func (t recallTable) need(fewest, most int, recall float64) (slack float32, ranked float64, ok bool) {
	first, exact := slices.BinarySearch(measuredKs, fewest)
	if !exact {
		first--
	}
	last, _ := slices.BinarySearch(measuredKs, most)
	last = min(last, len(measuredKs)-1) // more neighbours need less slack, so this errs on the safe side
	step := 0
	for i := first; i <= last; i++ {
		enough := slices.IndexFunc(t[i*measuredSlacks:][:measuredSlacks], func(m measurement) bool { return float64(m.recall) >= recall })
		if enough < 0 {
			return 0, 0, false
		}
		step = max(step, enough)
	}
	growth := float64(most) / float64(measuredKs[last]) // fewer neighbours save less than their share
	return slackAt(step), float64(t[last*measuredSlacks+step].ranked) * max(growth, math.Sqrt(growth)), true
}

// rowsPerQuery is how many rows there are for each that recall is measured with, within limits.
const rowsPerQuery = 20

func sampleQueries(rows int) []uint32 {
	const minQueries, maxQueries = 200, 1500
	return quant.SampleRows(rows, min(max(rows/rowsPerQuery, minQueries), maxQueries))
}

// measure fills the recall table, from rows that look for their neighbours among those that are linked.
//
// A row that is not linked yet is as hard to answer as any new query. One that is must do without its own
// links, which leaves a hole just where it looks, and so errs on the safe side.
func (g *Graph) measure(ctx context.Context, queries []uint32, linked bitmap.Bitmap, threads int) error {
	const confidence = 2.5
	const costedShare = 8 // of the queries walk on after finding everything, to show what that costs
	samples := make([]recallTable, len(queries))
	err := parallel.For(ctx, threads, len(queries), func(_, i int) (err error) {
		samples[i], err = g.measureQuery(ctx, queries[i], linked, i%costedShare == 0)
		return err
	})
	g.recall = make(recallTable, len(measuredKs)*measuredSlacks)
	for cell := range g.recall {
		var n, sum, squares, costed, ranked float64
		for i, sample := range samples {
			if sample == nil {
				continue
			}
			m := sample[cell]
			n, sum, squares = n+1, sum+float64(m.recall), squares+float64(m.recall*m.recall)
			if i%costedShare == 0 {
				costed, ranked = costed+1, ranked+float64(m.ranked)
			}
		}
		if mean := sum / n; costed > 0 {
			// Even a sample without a miss allows that the next query fails.
			g.recall[cell] = measurement{float32(mean - confidence*math.Sqrt(max(squares/n-mean*mean, 0)/n) - 0.5/n), float32(ranked / costed)}
		}
	}
	return err
}

// measureQuery takes one walk, and notes how things stand as it meets each goal: every goal expands rows in the same order.
func (g *Graph) measureQuery(ctx context.Context, self uint32, linked bitmap.Bitmap, costed bool) (recallTable, error) {
	most := slices.Max(measuredKs)
	q, truth, err := g.codes.Vectors().Neighbours(ctx, self, g.options.Metric, most, linked, g.codes.Source)
	if err != nil || len(truth) < most || self == g.layers[0].rows[0] {
		return nil, err
	}
	ranker := g.codes.NewSearch(q).Ranker()
	estimates := ranker.RankAll(nil, truth, ranker.Prefetch(truth))
	w := walkers.Get().(*walker)
	defer w.release()
	w.prepare(g.rows(), ranker, goal{k: most, slack: slackAt(measuredSlacks - 1)})
	w.unseen([]uint32{self})
	w.descend(g.layers)

	found := func(k int, horizon float32) (n int) {
		for i, row := range truth[:k] {
			if w.seen.Has(row) && estimates[i] <= horizon {
				n++
			}
		}
		return n
	}
	// A walk that passes its budget gives way to a scan, which finds everything.
	table := slices.Repeat(recallTable{{recall: 1, ranked: float32(2 * g.scanCost())}}, len(measuredKs)*measuredSlacks)
	steps, slacks := make([]int, len(measuredKs)), make([]float32, measuredSlacks)
	for step := range slacks {
		slacks[step] = slackAt(step)
	}
	for slices.Min(steps) < measuredSlacks && w.ranked() <= g.budget() {
		for i, k := range measuredKs {
			for ; steps[i] < measuredSlacks; steps[i]++ {
				horizon := reach(w.nearest[k-1], slacks[steps[i]])
				if w.next() < horizon {
					break
				}
				hits := found(k, horizon)
				if table[i*measuredSlacks+steps[i]] = (measurement{float32(hits) / float32(k), float32(w.ranked())}); hits == k && !costed {
					steps[i] = measuredSlacks - 1
				}
			}
		}
		if len(w.frontier) > 0 {
			w.step()
		}
	}
	return table, nil
}
