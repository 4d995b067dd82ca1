// Package simd holds the hot loops of vector search.
//
// Each has a portable twin, which defines its answer, and assembly that is chosen at start-up.
// Integer kernels agree with their twins exactly; float kernels add in another order. Call them
// once per block of rows, or per hop of a graph.
//
// # Tiled planes
//
// A bit plane is stored in tiles of 16 rows. A tile is a run of 64-byte lines, and a line holds 32
// dimensions: little-endian word r belongs to row r, and its bit j to dimension j. One register
// lane so serves one row from start to finish, and no sum crosses lanes.
package simd

import "github.com/viterin/vek/vek32"

//go:generate go run -C generate . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd
//go:generate go run -C generate ./neon -out ../kernels_arm64.s -stubs ../kernels_arm64.go

// The geometry of a tiled plane.
const (
	TileRows  = 16
	LineDims  = 32
	LineBytes = 64
)

// Lines returns the number of lines in a tile of that many dimensions.
func Lines(dims int) int { return (dims + LineDims - 1) / LineDims }

// Tiles returns the number of tiles that hold that many rows.
func Tiles(rows int) int { return (rows + TileRows - 1) / TileRows }

// kernels is one instruction set's version of every loop. The exported functions check lengths,
// so a kernel may trust them, and is never given zero work.
type kernels struct {
	name string

	dotsAndNorms, squaredDistances [3]rowKernel // by floatIndex

	pack   [4]func(planes []byte, pitch int, elements []byte) // by log2 of the element's bytes
	unpack [4]func(elements []byte, planes [][]byte, offset int)

	scanNibbles, scanBytes, scanWords scanKernel

	sumNibbleLookups func(sums []float32, plane []byte, pitch int, tables []byte, weight float32)
	sumByteLookups   func(sums []float32, codes []byte, pitch int, tables []byte)
	nibbleDots       recordKernel
	byteDots         recordKernel
	rank             rankKernel
	keepLeast        func(sorted, values []float32)
	least            func(values []float32) int
	sift             func(kept []uint16, rows *Estimates, s *Sieve)
	hadamard         func(x []float32)
	prefetch         func(b []byte)
}

var portable = kernels{
	name:             "portable",
	dotsAndNorms:     [3]rowKernel{dotsAndNormsGeneric[half], dotsAndNormsGeneric[float32], dotsAndNormsGeneric[float64]},
	squaredDistances: [3]rowKernel{squaredDistancesGeneric[half], squaredDistancesGeneric[float32], squaredDistancesGeneric[float64]},
	pack:             [4]func([]byte, int, []byte){packGeneric(1), packGeneric(2), packGeneric(4), packGeneric(8)},
	unpack:           [4]func([]byte, [][]byte, int){unpackGeneric, unpackGeneric, unpackGeneric, unpackGeneric},
	scanNibbles:      scanGeneric,
	scanBytes:        scanGeneric,
	scanWords:        scanGeneric,
	sumNibbleLookups: sumNibbleLookupsGeneric,
	sumByteLookups:   sumByteLookupsGeneric,
	nibbleDots:       nibbleDotsGeneric,
	byteDots:         byteDotsGeneric,
	rank:             rankAfter(nibbleDotsGeneric),
	keepLeast:        keepLeastGeneric,
	least:            vek32.ArgMin,
	sift:             siftGeneric,
	hadamard:         hadamardGeneric[float32],
	prefetch:         func([]byte) {},
}

// active is the fastest set that this CPU runs.
var active = append(accelerated(), portable)[0]

// Prefetch asks for b to be brought into the cache.
func Prefetch(b []byte) {
	if len(b) > 0 {
		active.prefetch(b)
	}
}
