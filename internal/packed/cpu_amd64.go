package packed

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// layouts has, for each width whose values lie within four bytes, a byte shuffle and then the
// shifts that bring a group of values into the lanes of a register. The register's upper half is
// loaded from byte width/2 of the group.
var layouts = func() (layouts [26][2 * group]uint32) {
	for width := range layouts {
		for lane := range group {
			bit := lane*width - lane/4*(width/2)*8
			layouts[width][lane] = uint32(bit/8)*0x01010101 + 0x03020100
			layouts[width][group+lane] = uint32(bit % 8)
		}
	}
	return layouts
}()

// fitsKernel reports whether whole groups can be read and written.
func fitsKernel(dst []uint32, data []byte, width int) bool {
	groups := (len(dst) + group - 1) / group
	return hasAVX2 && uint(width) < uint(len(layouts)) && groups > 0 && groups*group <= cap(dst) && groups*width+16 <= len(data)
}

func unpack(dst []uint32, data []byte, width int) {
	if fitsKernel(dst, data, width) {
		unpackAVX2(dst, &data[0], width, &layouts[width])
	} else {
		unpackGeneric(dst, data, width)
	}
}

func sums(dst []uint32, data []byte, width int, base uint32) {
	if fitsKernel(dst, data, width) {
		sumsAVX2(dst, &data[0], width, &layouts[width], base)
	} else {
		sumsGeneric(dst, data, width, base)
	}
}

func locate(block *Block, first, last uint32, rows, places []uint32) int {
	if hasAVX2 {
		return locateAVX2(block, first, last, rows, &places[0])
	}
	return locateGeneric(block, first, last, rows, places)
}

func below(y, x *Block, slope, start float32) (mask [2]uint64) {
	if !hasAVX2 {
		return belowGeneric(y, x, slope, start)
	}
	mask[0], mask[1] = belowAVX2(y, x, slope, start)
	return mask
}
