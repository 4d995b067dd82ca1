package hnsw

import (
	"math"
	"slices"

	"searchd/internal/distance"
	"searchd/quant"
)

// linker is one thread of a build.
type linker struct {
	*builder
	walker          walker
	ranker          *quant.Ranker
	candidates      []entry
	rows, chosen    []uint32
	distances, gaps []float32
}

// link gives a new row its links.
func (l *linker) link(row uint32, layers []layer) {
	l.ranker.SetRow(row)
	w := &l.walker
	w.prepare(l.builder.rows(), l.ranker, goal{k: l.options.Beam})
	w.descend(layers)
	w.finish(math.MaxInt)
	slices.Sort(w.expanded)
	l.choose(row, w.expanded[:min(len(w.expanded), l.options.Beam)])
}

func (l *linker) linkBack(old, row uint32) {
	if links := l.links(old); len(links) < l.growing.pitch {
		l.growing.linksOf(old)[len(links)] = row
		l.counts[old]++
	} else {
		l.rows = append(append(l.rows[:0], links...), row)
		l.relink(old, l.rows)
	}
}

// relink chooses a row's links from among the given rows.
func (l *linker) relink(row uint32, among []uint32) {
	l.ranker.SetRow(row)
	l.candidates = l.candidates[:0]
	for i, d := range l.rank(among, l.ranker.Prefetch(among)) {
		l.candidates = append(l.candidates, newEntry(d, among[i]))
	}
	slices.Sort(l.candidates)
	l.choose(row, l.candidates)
}

func (l *linker) rank(rows, ahead []uint32) []float32 {
	l.gaps = l.ranker.RankAll(l.gaps, rows, ahead)
	return l.gaps
}

// choose links a row to its nearest candidates, passing over those that an earlier choice is much nearer to:
// a walk gets there through that one, and the link is better spent on another direction.
func (l *linker) choose(row uint32, candidates []entry) {
	muchNearer := float32(1.04)
	if l.options.Metric == distance.Dot { // negated products have no zero to take a ratio from
		muchNearer = 1
	}
	l.rows, l.distances, l.chosen = l.rows[:0], l.distances[:0], l.chosen[:0]
	for _, c := range candidates {
		l.rows, l.distances = append(l.rows, c.row()), append(l.distances, c.distance())
	}
	rows, distances := l.rows, l.distances
	for len(rows) > 0 && len(l.chosen) < l.options.Degree {
		l.chosen = append(l.chosen, rows[0])
		l.ranker.SetRow(rows[0])
		rows, distances = rows[1:], distances[1:]
		left := 0
		for i, gap := range l.rank(rows, nil) {
			rows[left], distances[left] = rows[i], distances[i]
			if muchNearer*gap > distances[i] {
				left++
			}
		}
		rows, distances = rows[:left], distances[:left]
	}
	l.setLinks(row, l.chosen)
}
