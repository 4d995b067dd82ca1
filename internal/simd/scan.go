package simd

import (
	"searchd/internal/bf16"
	"searchd/internal/blob"
)

// CodeTable gives the value of each code of 4 or 8 bits, in the forms that shuffles take.
type CodeTable struct {
	low, high [256]byte
	words     [32]bf16.Value // the first 16 values twice, so that a fifth index bit is harmless
}

// NewCodeTable returns the table in which code i is values[i].
func NewCodeTable(values []bf16.Value) *CodeTable {
	t := &CodeTable{}
	for code, value := range values {
		t.low[code], t.high[code] = byte(value), byte(value>>8)
	}
	copy(t.words[:16], values)
	copy(t.words[16:], values)
	return t
}

// ScanQuery is a query laid out for ScanPlanes: in each line, dimensions j and j+16 are neighbours.
type ScanQuery []bf16.Value

// NewScanQuery lays out values, padded with zeros to whole lines.
func NewScanQuery(values []bf16.Value) ScanQuery {
	query := make(ScanQuery, Lines(len(values))*LineDims)
	for dim, value := range values {
		query[scanPlace(dim)] = value
	}
	return query
}

func scanPlace(dim int) int { return dim&^31 | dim&15<<1 | dim>>4&1 }

type scanKernel func(dots, norms []float32, planes [][]byte, query ScanQuery, table *CodeTable)

// ScanPlanes adds each row's dot product with query to dots, and its squared norm to norms, for whole
// tiles. Planes come most significant first: 4 or 8 make codes into table, and 16 make a BFloat16.
// Denormal numbers may count as zero.
func ScanPlanes(dots, norms []float32, planes [][]byte, query ScanQuery, table *CodeTable) {
	tiles := len(dots) / TileRows
	for _, plane := range planes {
		_ = plane[tiles*len(query)/LineDims*LineBytes-1]
	}
	kernel := active.scanWords
	switch len(planes) {
	case 4:
		kernel = active.scanNibbles
	case 8:
		kernel = active.scanBytes
	default:
		_ = planes[15]
	}
	kernel(dots[:tiles*TileRows], norms[:tiles*TileRows], planes, query, table)
}

func scanGeneric(dots, norms []float32, planes [][]byte, query ScanQuery, table *CodeTable) {
	size, spare := 2, 0
	if len(planes) < 16 {
		size, spare = 1, 8-len(planes)
		planes = append(planes[:len(planes):len(planes)], planes[:spare]...) // whole bytes; shifted out below
	}
	elements := make([]byte, len(query)*size)
	words := blob.Cast[half](elements)
	for row := range dots {
		unpackGeneric(elements, planes, row/TileRows*len(query)/LineDims*LineBytes+row%TileRows*4)
		for dim := range query {
			var value half
			if size == 2 {
				value = words[dim]
			} else {
				code := elements[dim] >> spare
				value = half(table.high[code])<<8 | half(table.low[code])
			}
			x := value.Float32()
			dots[row] += x * query[scanPlace(dim)].Float32()
			norms[row] += x * x
		}
	}
}
