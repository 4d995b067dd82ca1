package simd

import (
	"unsafe"

	"searchd/internal/bf16"
	"searchd/internal/blob"
)

type half = bf16.Value

// Float is an element of a stored vector.
type Float interface {
	bf16.Value | float32 | float64
}

// Widen returns x exactly.
func Widen[T Float](x T) float64 {
	if unsafe.Sizeof(x) == 2 {
		return float64(half(x).Float32())
	}
	return float64(x)
}

// floatIndex numbers the Floats by size.
func floatIndex[T Float]() int { return int(unsafe.Sizeof(*new(T))) / 4 }

// rowKernel sums over the first len(query) elements, a multiple of rowStep, of rows that are pitch
// bytes apart. Sums are float64: that costs nothing at memory speed, and they never overflow.
// For each line that it reads, it asks for the one that lies ahead bytes away, which need not exist.
type rowKernel func(sums []float64, rows []byte, pitch int, query []float64, ahead int)

const rowStep = 32

// ScanAhead is the ahead for rows that are read in order.
const ScanAhead = 8192

// DotsAndNorms sets sums[2i] to the dot product of row i with query, and sums[2i+1] to its squared norm.
func DotsAndNorms[T Float](sums []float64, rows []T, query []float64, ahead int) {
	sumRows(active.dotsAndNorms[floatIndex[T]()], addDotsAndNorms[T], sums[:len(sums)&^1], len(sums)/2, rows, query, ahead)
}

// SquaredDistances sets sums[i] to the squared distance from row i to query.
func SquaredDistances[T Float](sums []float64, rows []T, query []float64, ahead int) {
	sumRows(active.squaredDistances[floatIndex[T]()], addSquaredDistances[T], sums, len(sums), rows, query, ahead)
}

func sumRows[T Float](kernel rowKernel, addTail func([]float64, []T, int, []float64), sums []float64, count int, rows []T, query []float64, ahead int) {
	dims := len(query)
	rows = rows[:count*dims]
	body := dims / rowStep * rowStep
	if body == 0 || count == 0 {
		clear(sums)
	} else {
		kernel(sums, blob.Cast[byte](rows), dims*int(unsafe.Sizeof(rows[0])), query[:body], ahead)
	}
	if body < dims && count > 0 {
		addTail(sums, rows[body:], dims, query[body:])
	}
}

func addDotsAndNorms[T Float](sums []float64, rows []T, pitch int, query []float64) {
	for i := range len(sums) / 2 {
		var dot, norm float64
		for j, element := range rows[i*pitch:][:len(query)] {
			x := Widen(element)
			dot += x * query[j]
			norm += x * x
		}
		sums[2*i] += dot
		sums[2*i+1] += norm
	}
}

func addSquaredDistances[T Float](sums []float64, rows []T, pitch int, query []float64) {
	for i := range sums {
		var sum float64
		for j, element := range rows[i*pitch:][:len(query)] {
			gap := Widen(element) - query[j]
			sum += gap * gap
		}
		sums[i] += sum
	}
}

func dotsAndNormsGeneric[T Float](sums []float64, rows []byte, pitch int, query []float64, _ int) {
	clear(sums)
	addDotsAndNorms(sums, blob.Cast[T](rows), pitch/int(unsafe.Sizeof(*new(T))), query)
}

func squaredDistancesGeneric[T Float](sums []float64, rows []byte, pitch int, query []float64, _ int) {
	clear(sums)
	addSquaredDistances(sums, blob.Cast[T](rows), pitch/int(unsafe.Sizeof(*new(T))), query)
}
