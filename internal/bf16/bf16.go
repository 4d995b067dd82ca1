// Package bf16 is the BFloat16 number: the upper half of a float32.
package bf16

import "math"

// Value holds the bits of a BFloat16. Go's arithmetic and conversions on it act on those bits.
type Value uint16

// From truncates f, as ClickHouse does, rather than rounding it.
func From(f float32) Value {
	const quietBit = 0x0040
	v := Value(math.Float32bits(f) >> 16)
	if math.IsNaN(float64(f)) {
		v |= quietBit // a payload in the lower half alone would leave an infinity
	}
	return v
}

// Float32 returns the value exactly.
func (v Value) Float32() float32 { return math.Float32frombits(uint32(v) << 16) }
