package qbit

import (
	"math"
	"slices"
	"sync"

	"searchd/internal/bf16"
	"searchd/internal/distance"
	"searchd/internal/simd"
)

// Query is a search prepared for every part of one column. It is safe for concurrent use.
//
// A kernel estimates each row's dot product and norm from at most 16 planes, with a known error. Only
// the rows that the error leaves in reach are decoded and measured, so results are exact for the precision.
type Query struct {
	exact     *distance.Query
	shape     Shape
	precision Precision
	estimator distance.Estimator

	// With one bit: a lookup table per group, and the norm that all rows nearly share.
	signs    []simd.PlaneQuery
	signNorm float32

	// With more: what the scan kernel takes.
	inputs  []int // its planes: a stored plane's number, or zeroInput or oneInput
	groups  []simd.ScanQuery
	table   *simd.CodeTable
	padding float32 // what the padded dimensions add to a squared norm

	meters sync.Pool
}

const zeroInput, oneInput = -1, -2

// halfPrecision bounds the share of a number that is lost when its mantissa is cut to a BFloat16's seven bits.
const halfPrecision = 1.0 / 127

// NewQuery prepares a search on as many leading dimensions as exact has, a multiple of the stride.
func NewQuery(exact *distance.Query, s Shape, p Precision) *Query {
	q := &Query{exact: exact, shape: s, precision: p}
	q.meters.New = func() any { return NewMeter(p) }
	q.estimator = distance.Estimator{Query: exact, Unit: exact.Norm(), NormSlack: distance.Rounding(len(exact.Values))}
	if p.cutsGaps(exact.Metric) {
		q.estimator.Shortfall = halfPrecision
	}
	switch {
	case !exact.Bounded() || s.Element == Float64 && 1 < p.Bits && p.Bits < 5: // nothing that a BFloat16 holds
		return q
	case p.Bits == 1:
		q.prepareSigns()
	default:
		q.prepareInputs()
		q.prepareGroups()
	}
	// A row that is off by a share of its norm is off by as much in its dot product, and in the norm that divides it.
	q.estimator.Slack += 2 * q.estimator.NormSlack * exact.Norm()
	return q
}

func (q *Query) portion() Portion { return Portion{q.precision.Bits, len(q.exact.Values)} }

// RowBytes returns the most that scanning one row reads.
func (q *Query) RowBytes() int {
	return q.shape.StoredBytes(1, Portion{min(q.precision.Bits, 16), len(q.exact.Values)})
}

func (q *Query) prepareSigns() {
	unset, set := float64(q.precision.level(0).Float32()), float64(q.precision.level(0x80).Float32())
	e := &q.estimator
	e.Step = 1
	padded := make([]float32, simd.Lines(q.shape.Stride)*simd.LineDims)
	for group := range slices.Chunk(q.exact.Values, q.shape.Stride) {
		for i, x := range group {
			padded[i] = float32(x / e.Unit * (set - unset))
			e.Base += x / e.Unit * unset
		}
		var lookup simd.PlaneQuery
		lookup.Reset(padded)
		q.signs = append(q.signs, lookup)
		e.Base += lookup.Base
		e.Bias += lookup.Error
	}
	size := (math.Abs(unset) + math.Abs(set)) / 2
	q.signNorm = float32(size * math.Sqrt(float64(len(q.exact.Values))))
	e.NormSlack += math.Abs(math.Abs(set)/size - 1)
}

// prepareInputs chooses the planes that make up a code, or a BFloat16.
func (q *Query) prepareInputs() {
	p := q.precision
	width := 16
	switch {
	case p.Bits <= 4:
		width = 4
	case p.Element == Int8:
		width = 8
	}
	for i := range width {
		number := i
		if p.Element == Float64 && i > 1 {
			number += 3 // in the range of a float32, these exponent bits follow from the one before
		}
		switch {
		case number < p.Bits:
			q.inputs = append(q.inputs, number)
		case number == p.Bits && width == 16 && p.fills():
			q.inputs = append(q.inputs, oneInput)
		default:
			q.inputs = append(q.inputs, zeroInput)
		}
	}
	if width < 16 {
		values := make([]bf16.Value, 1<<width)
		for code := range values {
			values[code] = p.level(byte(code << (8 - width)))
		}
		q.table = simd.NewCodeTable(values)
		padded := (simd.Lines(q.shape.Stride)*simd.LineDims - q.shape.Stride) * len(q.exact.Values) / q.shape.Stride
		q.padding = float32(padded) * values[0].Float32() * values[0].Float32()
	} else if p.Element != BFloat16 && q.inputs[15] >= 0 {
		q.estimator.NormSlack += halfPrecision
	}
}

// prepareGroups rounds the query to BFloat16, scaled by a power of two so that products cannot overflow.
func (q *Query) prepareGroups() {
	e := &q.estimator
	_, exponent := math.Frexp(e.Unit)
	scale := math.Ldexp(1, -exponent)
	e.Step = 1 / (scale * e.Unit)
	var squaredError float64
	rounded := make([]bf16.Value, q.shape.Stride)
	for group := range slices.Chunk(q.exact.Values, q.shape.Stride) {
		for i, x := range group {
			rounded[i] = bf16.Value((math.Float32bits(float32(x*scale)) + 0x8000) >> 16)
			gap := x - float64(rounded[i].Float32())/scale
			squaredError += gap * gap
		}
		q.groups = append(q.groups, simd.NewScanQuery(rounded))
	}
	e.Slack = math.Sqrt(squaredError)
}
