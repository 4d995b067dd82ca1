// Package signatures mirrors the types in the kernels' arguments, since package simd does not
// compile until its kernels are generated. The tests of package simd hold the two together.
package signatures

// ScanQuery mirrors simd.ScanQuery.
type ScanQuery []uint16

// CodeTable is only ever pointed to.
type CodeTable struct{}

// Estimates mirrors simd.Estimates.
type Estimates struct{ Sums, Scales, Errors, Alongs, Norms []float32 }

// Sieve mirrors simd.Sieve.
type Sieve struct{ Need, NeedPerNorm, NeedPerInverse, Along, Step, Base, Room, Narrowing, Spread float32 }

// Ranking mirrors simd.Ranking.
type Ranking struct {
	Step, Base, Along, Offset, PerDot, PerDotAndNorm, PerSquaredNorm float32

	records []byte //nolint:unused // the kernels read it
	query   []int8 //nolint:unused // likewise
	pitch   int    //nolint:unused // likewise
	lastRow uint32 //nolint:unused // likewise
}
