// Package quant keeps short codes beside float vectors, so that a search reads few of the vectors themselves.
//
// Every codec gives an estimate of each row's score and a bound on its error, and package topk does the
// rest. The bound is certain when the recall asked for is 1, and otherwise holds often enough for that
// recall: by a formula for the cascade, and by measurement when the codes are built for the others.
//
// A file of codes is a 64-byte header and then sections that start on cache lines; each codec's file
// describes its own. The package also holds ClickHouse's Int8 quantizer and Hadamard transform.
package quant

import (
	"context"
	"fmt"
	"io"
	"sync"

	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/section"
	"searchd/internal/topk"
)

// Method is a family of codes.
type Method uint8

// The methods.
const (
	// Cascade is Bits bits per dimension after a random rotation. RaBitQ is its 1-bit case.
	Cascade Method = iota
	// Prefix is the first Width dimensions at 8 or 16 Bits, for embeddings that put the most into those.
	Prefix
	// Product is a code of Bits bits for each of Width runs of dimensions, from codebooks trained on the part.
	Product
)

// Codec says how to make codes.
type Codec struct {
	Method      Method
	Bits, Width int
}

// GraphCodec is the default cascade, whose codes a graph walks on.
var GraphCodec = Codec{Method: Cascade, Bits: 4}

// String returns a name that tells codecs apart.
func (c Codec) String() string {
	name := fmt.Sprint([...]string{"cascade", "prefix", "product"}[c.Method], c.Bits)
	if c.Method != Cascade {
		name += fmt.Sprint("x", c.Width)
	}
	return name
}

var format = section.Format{Name: "vector codes", Magic: "SDQC", Version: 1}

func (c Codec) header(v Vectors) []int { return []int{int(c.Method), c.Bits, c.Width, v.Rows, v.Dims} }

// Codes is the codes of one part. It is safe for concurrent use.
type Codes interface {
	// Source returns the search of the part.
	Source(q *Query) topk.Source
	// RowBytes returns what a search reads of every row.
	RowBytes(q *Query) int
	// AppendCode appends one row's code, of the codec's CodeBytes.
	AppendCode(dst []byte, row int) []byte
}

// CodeBytes returns the size of one row's code, without the few factors that go with it.
func (c Codec) CodeBytes(dims int) int {
	switch c.Method {
	case Prefix:
		return c.Width * c.Bits / 8
	case Product:
		return c.Width * ((c.Bits + 7) / 8)
	}
	return newCascadeLayout(c.Bits, dims).codeBytes
}

// BuildBytes returns about the most memory that Build holds: the codes that it cannot write as it goes, and the rows' factors.
func (c Codec) BuildBytes(rows, dims int) int {
	const rowFactorBytes = 32
	held := rows*rowFactorBytes + min(rows, waveRows)*(c.CodeBytes(dims)+factorBytes)
	switch c.Method {
	case Cascade:
		layout := newCascadeLayout(c.Bits, dims)
		held += layout.depth * layout.planeBytes(rows)
	case Product:
		held += rows*c.CodeBytes(dims) + min(rows, c.trainingRows())*dims*4
	}
	return held
}

// Build writes the codes of v, which has at least one row.
func (c Codec) Build(ctx context.Context, dst io.Writer, v Vectors, threads int) error {
	w := format.NewWriter(dst, c.header(v)...)
	build := [...]func(context.Context, *section.Writer, Codec, Vectors, int) error{buildCascade, buildPrefix, buildProduct}[c.Method]
	if err := build(ctx, w, c, v, threads); err != nil {
		return err
	}
	return w.Close()
}

// Open returns the codes that Build wrote for v.
func (c Codec) Open(src blob.Reader, v Vectors) (Codes, error) {
	r, err := format.NewReader(src, c.header(v)...)
	if err != nil {
		return nil, err
	}
	codes := [...]func(*section.Reader, Codec, Vectors) Codes{openCascade, openPrefix, openProduct}[c.Method](r, c, v)
	return codes, r.Close()
}

// Query is a search prepared for all the parts of a column. It is safe for concurrent use.
type Query struct {
	*distance.Query
	// Recall is the share of the true neighbours to find, on average. 1 is exact.
	Recall float64
	// K is the number of neighbours wanted. Left at 0, bounds are those for a lone one.
	K int

	rotate  sync.Once
	rotated []float32
}

// direction returns the query at unit length, padded with zeros.
func (q *Query) direction(dims int) []float32 {
	unit := make([]float32, dims)
	direction(unit, q.Values, q.Norm())
	return unit
}
