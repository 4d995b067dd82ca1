package simd

import "slices"

// SortedLanes is what the length of a list for KeepLeast is a multiple of.
const SortedLanes = 16

// KeepLeast puts each of the values into its place in sorted, whose greatest falls off the end. Nothing is NaN.
func KeepLeast(sorted, values []float32) {
	if _ = sorted[(len(sorted)-1)|(SortedLanes-1)]; len(values) > 0 {
		active.keepLeast(sorted, values)
	}
}

func keepLeastGeneric(sorted, values []float32) {
	for _, x := range values {
		if place, _ := slices.BinarySearch(sorted, x); place < len(sorted) {
			copy(sorted[place+1:], sorted[place:])
			sorted[place] = x
		}
	}
}

// Least returns the place of the first of the least values. There is at least one, and none is NaN.
func Least(values []float32) int {
	_ = values[0]
	return active.least(values)
}
