package hnsw

import (
	"cmp"
	"math"
	"slices"

	"searchd/internal/bitmap"
)

// Gone is the new number of a row that a merge dropped.
const Gone = math.MaxUint32

// Earlier is the graph of a merge's input, with the new number of each of its rows.
type Earlier struct {
	Graph   *Graph
	NewRows []uint32
}

// survivors returns how many rows are left, or 0 if so many are gone that the links would be too thin.
func (e Earlier) survivors() (n int) {
	for _, row := range e.NewRows {
		if row != Gone {
			n++
		}
	}
	if n < len(e.NewRows)*9/10 {
		return 0
	}
	return n
}

// adopt starts from the largest earlier graph, if it holds enough of the rows to guide the others in. It
// returns all rows, those already linked first.
func (b *builder) adopt(earlier []Earlier) (order []uint32) {
	waiting := bitmap.Full(b.rows())
	if len(earlier) > 0 {
		largest := slices.MaxFunc(earlier, func(a, b Earlier) int { return cmp.Compare(a.survivors(), b.survivors()) })
		if largest.survivors() > b.rows()/8 && largest.Graph.options == b.options && b.adoptLayers(largest) {
			order = slices.DeleteFunc(slices.Clone(largest.NewRows), func(row uint32) bool { return row == Gone })
		}
	}
	adopted := bitmap.New(b.rows())
	for _, row := range order {
		adopted.Add(row)
	}
	waiting.Subtract(adopted)
	b.linked = len(order)
	return waiting.AppendRows(order, 0, b.rows())
}

// adoptLayers renumbers the layers of a graph, and reports whether any but the last has a row left.
func (b *builder) adoptLayers(e Earlier) bool {
	old := e.Graph.layers
	for _, l := range old[1 : len(old)-1] {
		kept := layer{pitch: l.pitch}
		rows := slices.DeleteFunc(slices.Clone(l.rows), func(row uint32) bool { return e.NewRows[row] == Gone })
		slices.SortFunc(rows, func(a, b uint32) int { return cmp.Compare(e.NewRows[a], e.NewRows[b]) })
		for _, row := range rows {
			b.setLinks(e.NewRows[row], e.renumber(nil, &l, row))
			kept.rows = append(kept.rows, e.NewRows[row])
			kept.links = append(kept.links, b.growing.linksOf(e.NewRows[row])[:l.pitch]...)
		}
		if len(rows) > 0 {
			b.layers = append(b.layers, kept)
		}
	}
	if len(b.layers) == 0 {
		return false
	}
	start := b.layers[0].rows[:1]
	b.layers = slices.Insert(b.layers, 0, layer{start, slices.Repeat(start, b.options.Degree), b.options.Degree})
	var links []uint32
	for row, newRow := range e.NewRows {
		if newRow != Gone {
			links = e.renumber(links[:0], &old[len(old)-1], uint32(row))
			b.setLinks(newRow, links)
		}
	}
	return true
}

// renumber appends the links of a row that are left.
func (e Earlier) renumber(links []uint32, l *layer, row uint32) []uint32 {
	for _, link := range l.linksOf(row) {
		if link != row && e.NewRows[link] != Gone {
			links = append(links, e.NewRows[link])
		}
	}
	return links
}
