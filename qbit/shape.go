// Package qbit stores a vector column as bit planes, so that each query picks its precision.
//
// Plane 0 holds the top bit of every element, plane 1 the next, and so on. The dimensions are cut
// into groups of one stride, and each group has its own planes. A search that asks for some leading
// planes of some leading groups never reads the others.
//
// The stored form is a run of blocks, then a summary of each:
//
//	block    for each group, for each plane: the block's rows, tiled as package simd describes
//	summary  a byte per plane: whether its bits vary or are all the same, and so need not be read
//	         a byte: whether some Float64 element lies outside the range of a float32
//
// The format's version is that of the part that holds it. The caller owns the bytes and their lifetime.
package qbit

import (
	"cmp"
	"math/bits"
	"slices"

	"searchd/internal/simd"
)

// Element is the type of a vector's elements.
type Element uint8

// The elements, in order of size.
const (
	Int8 Element = iota
	BFloat16
	Float32
	Float64
)

// Size returns the bytes of one element.
func (e Element) Size() int { return 1 << e }

// Bits returns the bits of one element, which is the number of planes in a group.
func (e Element) Bits() int { return 8 << e }

// Shape describes a column. Stride divides Dimension.
type Shape struct {
	Element           Element
	Dimension, Stride int
}

// Portion is the leading planes and dimensions to read. Dims is a multiple of the stride, and zero means all.
type Portion struct {
	Bits, Dims int
}

func (s Shape) resolve(p Portion) Portion {
	return Portion{cmp.Or(p.Bits, s.Element.Bits()), cmp.Or(p.Dims, s.Dimension)}
}

func (s Shape) groups() int    { return s.Dimension / s.Stride }
func (s Shape) planes() int    { return s.groups() * s.Element.Bits() }
func (s Shape) rowBytes() int  { return s.Dimension * s.Element.Size() }
func (s Shape) tileBytes() int { return simd.Lines(s.Stride) * simd.LineBytes }

// blockRows is a power of two that keeps planes long and the writer's buffer small.
func (s Shape) blockRows() int {
	const maxRows, minRows, maxBytes = 2048, 64, 32 << 20
	return min(maxRows, 1<<(bits.Len(uint(max(minRows, maxBytes/s.rowBytes())))-1))
}

// planePitch is the distance between the planes of a block of that many rows. Planes that are read side
// by side must not fall on the same cache sets, so a round size is made uneven.
func (s Shape) planePitch(rows int) int {
	size := simd.Tiles(rows) * s.tileBytes()
	if size%2048 == 0 {
		size += 5 * simd.LineBytes
	}
	return size
}

// rowOffset returns where a row of a block starts within each plane.
func (s Shape) rowOffset(row int) int {
	return row/simd.TileRows*s.tileBytes() + row%simd.TileRows*4
}

// StoredBytes returns the most that reading a portion of that many rows touches.
func (s Shape) StoredBytes(rows int, p Portion) int {
	p = s.resolve(p)
	return rows * p.Bits * (p.Dims / s.Stride) * s.tileBytes() / simd.TileRows
}

// AppendPlane appends one plane of each row of elements in ClickHouse's form: a big-endian integer whose
// bit j belongs to element j of the group. Planes are numbered group by group.
func (s Shape) AppendPlane(dst, elements []byte, plane int) []byte {
	size, width := s.Element.Size(), (s.Stride+7)/8
	group, bit := plane/s.Element.Bits(), s.Element.Bits()-1-plane%s.Element.Bits()
	for row := range slices.Chunk(elements, s.rowBytes()) {
		dst = append(dst, make([]byte, width)...)
		for j := range s.Stride {
			dst[len(dst)-1-j/8] |= row[(group*s.Stride+j)*size+bit/8] >> (bit % 8) & 1 << (j % 8)
		}
	}
	return dst
}

// What a block's summary says of a plane.
const (
	varying = iota
	allZeros
	allOnes
)

func (s Shape) summaryBytes() int { return s.planes() + 1 }
