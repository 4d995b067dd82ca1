package qbit

import (
	"math"
	"slices"

	"searchd/internal/bf16"
	"searchd/internal/blob"
	"searchd/internal/distance"
	"searchd/internal/simd"
)

// Levels gives the value that each Int8 element stands for, indexed by its bits.
type Levels [256]bf16.Value

// integers are the levels of elements that stand for themselves.
var integers = func() (levels Levels) {
	for code := range levels {
		levels[code] = bf16.From(float32(int8(code)))
	}
	return levels
}()

// Precision says what elements read as when only their leading bits are known.
//
// The highest unknown bit reads as 1, the middle of the range left open, and the others as 0. But for
// floats, zero and infinity stay themselves, and a partly known exponent is filled with zeros.
type Precision struct {
	Element Element
	Bits    int
	Levels  *Levels // for Int8; nil if elements are plain integers
}

func (p Precision) exponentBits() int {
	if p.Element == Float64 {
		return 11
	}
	return 8
}

// fills reports whether the highest unknown bit reads as 1.
func (p Precision) fills() bool {
	return p.Bits < p.Element.Bits() && (p.Element == Int8 || p.Bits == 1 || p.Bits > p.exponentBits())
}

// level returns the value of an element of Int8, or of the top half of a float32, whose top byte is given.
func (p Precision) level(top byte) bf16.Value {
	if p.Element != Int8 {
		value := []bf16.Value{bf16.Value(top) << 8}
		cutFloats(value, Precision{Element: BFloat16, Bits: p.Bits})
		return value[0]
	}
	levels := p.Levels
	if levels == nil {
		levels = &integers
	}
	return levels[top&^(0xFF>>p.Bits)|0x80>>p.Bits]
}

// cutFloats replaces the bits of floats with what they read as.
func cutFloats[T ~uint16 | uint32 | uint64](floats []T, p Precision) {
	width := p.Element.Bits()
	if p.Bits == width {
		return
	}
	known, magnitude := ^T(0)<<(width-p.Bits), ^T(0)>>1
	infinity := magnitude &^ (magnitude >> p.exponentBits())
	var fill T
	if p.fills() {
		fill = 1 << (width - p.Bits - 1)
	}
	for i, x := range floats {
		x &= known
		if rest := x & magnitude; p.Bits == 1 || rest != 0 && rest != infinity {
			x |= fill
		}
		floats[i] = x
	}
}

// Meter measures rows of elements at one precision. It holds buffers, so each goroutine needs its own.
type Meter struct {
	precision Precision
	levels    []bf16.Value
	values    []byte
	room      [distance.Room]float64
}

// NewMeter returns a Meter.
func NewMeter(p Precision) *Meter {
	m := &Meter{precision: p}
	if p.Element == Int8 {
		m.levels = make([]bf16.Value, 256)
		for code := range m.levels {
			m.levels[code] = p.level(byte(code))
		}
	}
	return m
}

// Distance returns the distance from q to as many leading elements of a row as q has.
func (m *Meter) Distance(q *distance.Query, row []byte) float64 {
	p, dims := m.precision, len(q.Values)
	if p.Element == Int8 {
		m.values = slices.Grow(m.values[:0], 2*dims)[:2*dims]
		values, levels := blob.Cast[bf16.Value](m.values), (*Levels)(m.levels)
		for i, code := range row[:dims] {
			values[i] = levels[code]
		}
		return distance.Measure(q, m.room[:], values)[0]
	}
	m.values = append(m.values[:0], row[:dims*p.Element.Size()]...)
	switch p.Element {
	case BFloat16:
		cutFloats(blob.Cast[uint16](m.values), p)
		if p.cutsGaps(q.Metric) {
			return cutGapDistance(blob.Cast[bf16.Value](m.values), q.Values)
		}
		return distance.Measure(q, m.room[:], blob.Cast[bf16.Value](m.values))[0]
	case Float32:
		cutFloats(blob.Cast[uint32](m.values), p)
		return distance.Measure(q, m.room[:], blob.Cast[float32](m.values))[0]
	}
	cutFloats(blob.Cast[uint64](m.values), p)
	return distance.Measure(q, m.room[:], blob.Cast[float64](m.values))[0]
}

// cutsGaps reports whether each difference from the query is cut to a BFloat16 before it is squared, as in ClickHouse.
func (p Precision) cutsGaps(metric distance.Metric) bool {
	return p.Element == BFloat16 && metric == distance.L2
}

func cutGapDistance(row []bf16.Value, query []float64) float64 {
	var sum float64
	for i, x := range row {
		gap := simd.Widen(bf16.From(x.Float32() - float32(query[i])))
		sum += gap * gap
	}
	return math.Sqrt(sum)
}
