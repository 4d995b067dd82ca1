// Package hnsw is a hierarchical navigable small-world graph over the cascade codes of one part.
//
// A search descends through ever denser layers, walks the last one by the rows' 4-bit records, and leaves
// the rescoring to package topk. How far a walk must go for each recall is measured when the graph is built.
// Where the graph cannot promise the recall for less than a scan would cost, it declines, and the part is scanned.
//
// The file holds the layers' sizes; for each layer from the sparsest, its rows (but for the last, which
// has all) and their links; and the measured recall. It is read in place.
package hnsw

import (
	"io"
	"slices"

	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/errcode"
	"searchd/internal/section"
	"searchd/quant"
)

// Options describes a graph.
type Options struct {
	Metric distance.Metric
	Degree int // links per row
	Beam   int // candidates kept while a row's links are chosen
}

// The defaults.
const (
	DefaultDegree = 32
	DefaultBeam   = 112
)

var format = section.Format{Name: "vector graph", Magic: "SDHN", Version: 1}

const maxLayers = 16

// layer is a graph over some rows. Each has pitch links, and unused ones lead back to the row itself.
type layer struct {
	rows  []uint32 // ascending; nil in the last layer
	links []uint32
	pitch int
}

func (l *layer) linksOf(row uint32) []uint32 {
	place := int(row)
	if l.rows != nil {
		place, _ = slices.BinarySearch(l.rows, row)
	}
	return l.links[place*l.pitch:][:l.pitch]
}

// Graph is safe for concurrent use.
type Graph struct {
	options Options
	codes   *quant.CascadeCodes
	layers  []layer // the first has one row, where every search starts
	recall  recallTable
}

func (g *Graph) rows() int { return g.codes.Vectors().Rows }

func (g *Graph) header() []int { return []int{int(g.options.Metric), g.options.Degree, g.rows()} }

func (g *Graph) write(dst io.Writer) error {
	w := format.NewWriter(dst, g.header()...)
	sizes := make([]uint32, maxLayers)
	for i, l := range g.layers {
		sizes[i] = uint32(len(l.rows))
	}
	section.Put(w, sizes)
	for _, l := range g.layers {
		section.Put(w, l.rows)
		section.Put(w, l.links)
	}
	section.Put(w, g.recall)
	return w.Close()
}

// Open returns the graph that Build wrote for these codes.
func Open(src blob.Reader, codes *quant.CascadeCodes, o Options) (*Graph, error) {
	g := &Graph{options: o, codes: codes}
	r, err := format.NewReader(src, g.header()...)
	if err != nil {
		return nil, err
	}
	for _, size := range section.Take[uint32](r, maxLayers) {
		if size > 0 {
			g.layers = append(g.layers, layer{section.Take[uint32](r, int(size)), section.Take[uint32](r, int(size)*o.Degree), o.Degree})
		}
	}
	g.layers = append(g.layers, layer{nil, section.Take[uint32](r, g.rows()*o.Degree), o.Degree})
	g.recall = section.Take[measurement](r, len(measuredKs)*measuredSlacks)
	if len(g.layers) < 2 {
		return nil, errcode.CorruptedData.Errorf("%s: there is no row to start from", format.Name)
	}
	return g, r.Close()
}
