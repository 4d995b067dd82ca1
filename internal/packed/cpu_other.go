//go:build !amd64

package packed

func unpack(dst []uint32, data []byte, width int) { unpackGeneric(dst, data, width) }

func sums(dst []uint32, data []byte, width int, base uint32) { sumsGeneric(dst, data, width, base) }

func locate(block *Block, first, last uint32, rows, places []uint32) int {
	return locateGeneric(block, first, last, rows, places)
}

func below(y, x *Block, slope, start float32) [2]uint64 { return belowGeneric(y, x, slope, start) }
