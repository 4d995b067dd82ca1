package engine

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/hnsw"
	"searchd/internal/bf16"
	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/internal/simd"
	"searchd/quant"
)

// VectorColumn is what a schema declares for searching an array of floats.
type VectorColumn struct {
	Dims   int
	Codec  *quant.Codec // nil without CODEC(Quantized)
	Graphs []VectorGraph

	ref                   ColumnRef
	codesFile, graphCodes string // the same file, if the codec is the one that graphs walk on
}

// VectorGraph is a vector_similarity index.
type VectorGraph struct {
	Name    string
	Options hnsw.Options
	file    string
}

// Vector returns what is declared for searching a column, or nil.
func (s *Schema) Vector(id ColumnID) *VectorColumn {
	for _, v := range s.vectors {
		if v.ref.ID == id {
			return v
		}
	}
	return nil
}

// Below these numbers of rows, reading every vector, and then every code, is as fast as the alternative.
const minCodedRows, minGraphRows = 128, 8192

func planVectorFiles(s *Schema) (files []IndexFile, err error) {
	if err := s.declareCodecs(); err != nil {
		return nil, err
	}
	if err := s.declareGraphs(); err != nil {
		return nil, err
	}
	for _, v := range s.vectors {
		s.stored[slices.IndexFunc(s.stored, func(c part.Column) bool { return c.ID == v.ref.ID })].Codec = part.Codec{} // rescoring reads rows in place
		first := len(files)
		if v.Codec != nil {
			files = append(files, v.codes(*v.Codec, ""))
			v.codesFile = files[first].ID
		}
		if len(v.Graphs) > 0 {
			codes := v.codes(quant.GraphCodec, v.Graphs[0].Name)
			if v.graphCodes = codes.ID; codes.ID != v.codesFile {
				files = append(files, codes)
			}
		}
		for _, g := range v.Graphs {
			files = append(files, v.graph(g))
		}
		files[first].Column, files[first].Check = v.ref.ID, v.check
	}
	return files, nil
}

// Vectors returns an array column in place, if it is stored so and all its rows have that many floats.
func (p PartView) Vectors(ref ColumnRef, dims int) (quant.Vectors, bool) {
	data, length, ok := p.Reader.Vectors(ref)
	return quant.Vectors{Data: data, Element: part.ShapeOf(ref.Type).Element, Rows: p.Rows(), Dims: dims}, ok && length == dims && dims > 0
}

// codes describes a file of codes. Rows from before the declaration may have other lengths; the file of their part is then empty.
func (v *VectorColumn) codes(codec quant.Codec, index string) IndexFile {
	trained := codec.Method != quant.Cascade
	return IndexFile{
		ID: fmt.Sprintf("codes/%d/%d/%s", v.ref.ID, v.Dims, codec), Index: index, Background: trained,
		Wanted:     func(rows int, inMemory bool) bool { return rows >= minCodedRows || !inMemory },
		BuildBytes: func(p PartView) int { return codec.BuildBytes(p.Rows(), v.Dims) },
		Build: func(ctx context.Context, w io.Writer, p PartView, _ []Source) error {
			if vectors, ok := p.Vectors(v.ref, v.Dims); ok {
				return codec.Build(ctx, w, vectors, Threads(ctx))
			}
			return nil
		},
		Open: func(data blob.Reader, p PartView) (any, error) {
			if vectors, ok := p.Vectors(v.ref, v.Dims); ok {
				return codec.Open(data, vectors)
			}
			return nil, nil
		},
	}
}

func (v *VectorColumn) graph(g VectorGraph) IndexFile {
	return IndexFile{
		ID: g.file, Index: g.Name, Needs: []string{v.graphCodes}, Background: true, Inherits: true,
		Wanted:     func(rows int, _ bool) bool { return rows >= minGraphRows },
		BuildBytes: func(p PartView) int { return g.Options.BuildBytes(p.Rows()) },
		Build: func(ctx context.Context, w io.Writer, p PartView, sources []Source) error {
			codes, err := openAs[*quant.CascadeCodes](p, v.graphCodes)
			if codes == nil {
				return err
			}
			var earlier []hnsw.Earlier
			for _, source := range sources {
				if graph, _ := source.Part.Graph(g); graph != nil { // one that is damaged is only built anew
					earlier = append(earlier, hnsw.Earlier{Graph: graph, NewRows: source.NewRows})
				}
			}
			return hnsw.Build(ctx, w, codes, g.Options, earlier, Threads(ctx))
		},
		Open: func(data blob.Reader, p PartView) (any, error) {
			codes, err := openAs[*quant.CascadeCodes](p, v.graphCodes)
			if codes == nil {
				return nil, err
			}
			return hnsw.Open(data, codes, g.Options)
		},
	}
}

// openAs returns the zero value if the part lacks the file.
func openAs[T any](p PartView, id string) (T, error) {
	opened, err := p.Index(id)
	typed, _ := opened.(T)
	return typed, err
}

// Codes returns the part's codes for the column's codec, or nil if it has none.
func (p PartView) Codes(v *VectorColumn) (quant.Codes, error) {
	return openAs[quant.Codes](p, v.codesFile)
}

// GraphCodes returns the codes that the column's graphs walk on, or nil.
func (p PartView) GraphCodes(v *VectorColumn) (quant.Codes, error) {
	return openAs[quant.Codes](p, v.graphCodes)
}

// Graph returns the part's graph, or nil if it has none.
func (p PartView) Graph(g VectorGraph) (*hnsw.Graph, error) { return openAs[*hnsw.Graph](p, g.file) }

// check refuses vectors that no distance can be measured to.
func (v *VectorColumn) check(values column.Column) (row int, err error) {
	vectors := column.Flatten(values).(*column.Array)
	if row := vectors.Offsets.FirstUneven(v.Dims); row >= 0 {
		return row, errcode.SizesOfArraysDontMatch.Errorf("the vector has %d elements, not %d", vectors.Offsets.Length(row), v.Dims)
	}
	switch elems := vectors.Elems.(type) {
	case *column.Vector[bf16.Value]:
		return checkFinite(elems.Values, v.Dims)
	case *column.Vector[float32]:
		return checkFinite(elems.Values, v.Dims)
	}
	return checkFinite(column.Values[float64](vectors.Elems), v.Dims)
}

// checkFinite finds NaN and infinity by their product with zero, which is NaN.
func checkFinite[T simd.Float](elems []T, dims int) (row int, err error) {
	sums := make([]float64, 2*len(elems)/dims)
	simd.DotsAndNorms(sums, elems, make([]float64, dims), simd.ScanAhead)
	for row := range len(sums) / 2 {
		if math.IsNaN(sums[2*row]) {
			return row, errcode.IncorrectData.Errorf("the vector holds NaN or infinity")
		}
	}
	return 0, nil
}
