package lanes

import "math"

// Members sets dst to the bit that set has for each value, counted from least. Whatever lies outside
// the span from there reads the bit just past it.
func Members[T Integer](dst []uint8, values []T, set []uint64, least T, span uint64) {
	dst, set = dst[:len(values)], set[:span/64+1]
	i := 0
	if span <= math.MaxInt32 {
		i = kernels.members[sizeOf[T]()].call(start(dst), start(values), start(set), len(values), -uint64(least), span)
	}
	mask := uint64(math.MaxUint64) >> (64 - 8*sizeOf[T]())
	for ; i < len(values); i++ {
		offset := min(uint64(values[i]-least)&mask, span)
		dst[i] = uint8(set[offset/64]>>(offset%64)) & 1
	}
}
