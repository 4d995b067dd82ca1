// Package distance measures vectors against a query: exactly, and by bounds from estimates.
//
// Searches rank by score, which is smaller for nearer rows: the distance itself, or the negated dot product.
package distance

import (
	"math"

	"searchd/internal/simd"
)

// Metric is a measure that searches can rank by.
type Metric uint8

// The metrics.
const (
	L2 Metric = iota
	L2Squared
	Cosine
	Dot
)

// String returns the name of the metric's SQL function.
func (m Metric) String() string {
	return [...]string{"L2Distance", "L2SquaredDistance", "cosineDistance", "dotProduct"}[m]
}

// Score turns a distance into a score, or back.
func (m Metric) Score(distance float64) float64 {
	if m == Dot {
		return -distance
	}
	return distance
}

// Query is a vector to measure rows against. It is safe for concurrent use.
type Query struct {
	Metric Metric
	Values []float64
	// Single rounds distances to float32.
	Single bool
	// FiniteCosine gives a zero vector the cosine distance 0 from another and 1 from the rest, not NaN.
	FiniteCosine bool

	squaredNorm float64
}

// NewQuery returns a query that keeps values.
func NewQuery(metric Metric, values []float64) *Query {
	sums := make([]float64, 2)
	simd.DotsAndNorms(sums, values, values, 0)
	return &Query{Metric: metric, Values: values, squaredNorm: sums[1]}
}

// Norm returns the query's length.
func (q *Query) Norm() float64 { return math.Sqrt(q.squaredNorm) }

// Bounded reports whether estimates can say anything about distances from q.
func (q *Query) Bounded() bool { return q.squaredNorm > 1e-24 && q.squaredNorm < 1e24 }

// Room is how many numbers Measure needs for each row.
const Room = 2

// Measure returns the distance of each of the rows, which lie end to end. The result is the start of
// room, which has Room numbers for each row.
func Measure[T simd.Float](q *Query, room []float64, rows []T) []float64 {
	if len(room) == Room { // what follows a lone row is not wanted
		return MeasureAhead(q, room, rows, 0)
	}
	return MeasureAhead(q, room, rows, simd.ScanAhead)
}

// MeasureAhead is Measure, and meanwhile asks for the memory that lies ahead bytes from the rows.
func MeasureAhead[T simd.Float](q *Query, room []float64, rows []T, ahead int) []float64 {
	distances := room[:len(room)/Room]
	if q.Metric == L2 || q.Metric == L2Squared {
		simd.SquaredDistances(distances, rows, q.Values, ahead)
	} else {
		simd.DotsAndNorms(room, rows, q.Values, ahead)
	}
	for i, d := range distances {
		switch q.Metric {
		case L2:
			d = math.Sqrt(d)
		case Cosine:
			d = q.cosine(room[2*i], room[2*i+1])
		case Dot:
			d = room[2*i]
		}
		if q.Single {
			d = float64(float32(d))
		}
		distances[i] = d
	}
	return distances
}

func (q *Query) cosine(dot, squaredNorm float64) float64 {
	if q.FiniteCosine && (squaredNorm == 0 || q.squaredNorm == 0) {
		if squaredNorm == q.squaredNorm {
			return 0
		}
		return 1
	}
	return 1 - dot/math.Sqrt(squaredNorm*q.squaredNorm)
}
