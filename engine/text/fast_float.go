package text

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// tens holds the powers of ten that appendFloat32 scales by, shifted up to fill a word.
var tens = func() (table [14]uint64) {
	for i := range table {
		table[i] = uint64(pow10(i)) << bits.LeadingZeros64(uint64(pow10(i)))
	}
	return table
}()

// appendFloat32 is AppendFloat for the sizes that vectors have, by Giulietti's Schubfach method.
func appendFloat32(dst []byte, f float32, s Style) []byte {
	raw := math.Float32bits(f)
	fraction, exponent := uint64(raw&(1<<23-1)), int(raw>>23&0xFF)-150
	if exponent < -42 || exponent > -24 || fraction == 0 { // not between 2^-19 and 1, or with neighbours at unequal distances
		return AppendFloat(dst, float64(f), 32, s)
	}
	places := -(exponent * 1262611 >> 22) // the fewest that tell neighbouring floats apart
	shift := exponent + places*1741647>>19 + 1
	// scale multiplies quarters of the last bit by 10^places, and makes an inexact result odd.
	scale := func(quarters uint64) uint64 {
		high, low := bits.Mul64(tens[places], quarters<<shift)
		return high | min(low, 1)
	}
	quarters, odd := 4*(fraction|1<<23), fraction&1
	lowest, exact, highest := scale(quarters-2)+odd, scale(quarters), scale(quarters+2)-odd
	digits := exact / 4
	switch short := digits / 10 * 10; {
	case lowest <= 4*short:
		digits = short
	case 4*(short+10) <= highest:
		digits = short + 10
	case 4*digits < lowest || 4*digits+4 <= highest && exact&3+digits&1 > 2:
		digits++
	}
	// Sixteen digits, of which the last places follow the point.
	var text [32]byte
	high, low := eightDigits(digits/1e8), eightDigits(digits%1e8)
	binary.LittleEndian.PutUint64(text[:], high|allZeroes)
	binary.LittleEndian.PutUint64(text[8:], low|allZeroes)
	zeros := bits.LeadingZeros64(low) / 8
	if low == 0 {
		zeros += bits.LeadingZeros64(high) / 8
	}
	first := 16 - places - 3
	text[first], text[first+2] = '-', '.'
	first += 1 - int(raw>>31)
	return append(dst, text[first:first+16]...)[:len(dst)+16-zeros-first]
}
