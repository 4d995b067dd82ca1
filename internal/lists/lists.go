// Package lists holds the few operations on slices that the package slices lacks.
package lists

import "slices"

// Map returns f of each item.
func Map[S ~[]A, A, B any](list S, f func(A) B) []B {
	results := make([]B, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

// Resize returns n items of any value, in the memory of s if that is large enough.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Sequence returns the numbers from 0 up to n.
func Sequence(n int) []uint32 {
	numbers := make([]uint32, n)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}
