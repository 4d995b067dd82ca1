package quant

import (
	"searchd/internal/section"
	"searchd/internal/simd"
)

// The cascade splits each rotated vector into its norm, its component along the part's mean direction
// (the axis), and the rest. The rest is quantized twice:
//
//	up to 3 bits  as tiled planes. A scan reads one more for as long as many rows are in reach
//	3 to 8 bits   as a record per row, for the rows that a scan leaves and for graphs
//
// The record, and each number of planes, has a scale that leaves its error orthogonal to the rest.
//
// The sections are the axis, the records, the rows' alongs and norms, then each plane with its rows'
// scales and errors, and last the length of the longest code among the records.

// cascadeLayout is the sizes that follow from a number of bits and dimensions.
type cascadeLayout struct {
	bits, dims int // dims is padded to whole lines
	depth      int // the number of planes
	codeBytes  int
	pitch      int // of the records; 0 if there are none
}

const factorBytes, maxDepth = simd.FactorBytes, 3

func newCascadeLayout(bits, dims int) cascadeLayout {
	l := cascadeLayout{bits: bits, dims: roundUp(dims, simd.LineDims), depth: min(bits, maxDepth)}
	switch {
	case bits <= 2:
		l.codeBytes = l.dims * bits / 8
		return l
	case bits <= 4: // the first half of the dimensions in the low nibbles
		l.codeBytes = l.dims / 2
	default:
		l.codeBytes = l.dims
	}
	l.pitch = l.codeBytes + factorBytes
	return l
}

func (l cascadeLayout) planeBytes(rows int) int { return rows * l.dims / 8 }

// middle is the code that would stand for zero.
func middle(bits int) float64 { return (float64(int(1)<<bits) - 1) / 2 }

// stage is a plane, with the factors for it and the planes before it together.
type stage struct {
	plane          []byte
	scales, errors []float32
}

// CascadeCodes is the cascade of one part.
type CascadeCodes struct {
	cascadeLayout
	vectors       Vectors
	rotation      *rotation
	axis          []float32
	records       []byte
	alongs, norms []float32
	stages        []stage
	longestCode   float64
}

func openCascade(r *section.Reader, codec Codec, v Vectors) Codes {
	c := &CascadeCodes{cascadeLayout: newCascadeLayout(codec.Bits, v.Dims), vectors: v}
	rows := paddedRows(v.Rows)
	c.rotation, c.axis = newRotation(c.dims), section.Take[float32](r, c.dims)
	c.records = section.Take[byte](r, v.Rows*c.pitch)
	c.records = c.records[:cap(c.records)]
	c.alongs, c.norms = section.Take[float32](r, rows), section.Take[float32](r, rows)
	for range c.depth {
		c.stages = append(c.stages, stage{section.Take[byte](r, c.planeBytes(rows)), section.Take[float32](r, rows), section.Take[float32](r, rows)})
	}
	for _, longest := range section.Take[float32](r, 1) {
		c.longestCode = float64(longest)
	}
	return c
}

// Vectors returns the vectors that the codes stand for.
func (c *CascadeCodes) Vectors() Vectors { return c.vectors }

// RecordBytes returns what ranking one row reads.
func (c *CascadeCodes) RecordBytes() int { return c.pitch }

func (c *CascadeCodes) factorsOf(row uint32) *simd.Factors {
	return simd.FactorsBefore(c.records, int(row+1)*c.pitch)
}

// AppendCode implements Codes.
func (c *CascadeCodes) AppendCode(dst []byte, row int) []byte {
	if c.pitch > 0 {
		return append(dst, c.records[row*c.pitch:][:c.codeBytes]...)
	}
	for _, s := range c.stages {
		for line := range c.dims / simd.LineDims {
			dst = append(dst, s.plane[c.planeBytes(row/simd.TileRows*simd.TileRows)+line*simd.LineBytes+row%simd.TileRows*4:][:4]...)
		}
	}
	return dst
}
