package floatscan

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"unsafe"
)

// decimal is digits × 10^exponent.
type decimal struct {
	digits   uint64
	exponent int
	sign     uint64 // 1 if negative
}

// tooLong is the exponent of a decimal whose digits or exponent did not fit.
const tooLong = 1 << 20

func (d decimal) isZero() bool { return d.digits == 0 && d.exponent != tooLong }

// scan reads the number at s[start:]. If there is none, it returns zero and start.
func scan(s string, start int) (d decimal, end int) {
	if start >= len(s) {
		return d, start
	}
	// Signs are random in a vector, so they must not cost a branch.
	d.sign = oneIf(s[start] == '-')
	i := start + int(d.sign|oneIf(s[start] == '+'))

	first, overflow := i, false
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		overflow = overflow || d.digits >= 1e18
		d.digits = d.digits*10 + uint64(s[i]-'0')
	}
	count := i - first
	if i < len(s) && s[i] == '.' {
		i++
		first = i
		for {
			values := load8(s, i) ^ 0x3030303030303030
			others := (values + 0x7676767676767676 | values) & 0x8080808080808080
			if others != 0 {
				n := bits.TrailingZeros64(others) / 8 & 7
				overflow = overflow || d.digits >= smallPowers[19-n]
				d.digits = d.digits*smallPowers[n] + combine8(values<<8<<((56-8*n)&63))
				i += n
				break
			}
			overflow = overflow || d.digits >= 1e11
			d.digits = d.digits*1e8 + combine8(values)
			i += 8
		}
		d.exponent = first - i
		count += i - first
	}
	if count == 0 {
		return decimal{}, start
	}
	if i < len(s) && s[i]|0x20 == 'e' {
		var exponent int
		exponent, i = scanExponent(s, i)
		overflow = overflow || exponent >= tooLong || exponent <= -tooLong
		d.exponent += exponent
	}
	if overflow {
		d.exponent = tooLong
	}
	return d, i
}

// scanExponent reads the exponent whose letter is s[start]. Without digits, the letter is no part of the number.
func scanExponent(s string, start int) (exponent, end int) {
	i, sign := start+1, 1
	if i < len(s) && (s[i] == '-' || s[i] == '+') {
		sign -= 2 * int(oneIf(s[i] == '-'))
		i++
	}
	for end = start; i < len(s) && s[i]-'0' <= 9; i++ {
		exponent, end = min(exponent*10+int(s[i]-'0'), tooLong), i+1
	}
	return sign * exponent, end
}

func oneIf(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// load8 returns the eight bytes at s[i:], the first one lowest, with zeros past the end.
func load8(s string, i int) (word uint64) {
	if i+8 <= len(s) {
		return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:])
	}
	for j := len(s) - 1; j >= i; j-- {
		word = word<<8 | uint64(s[j])
	}
	return word
}

// combine8 turns eight digit values, the most significant in the lowest byte, into their number.
func combine8(v uint64) uint64 {
	v = v * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	v = v * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return v * (10000<<32 + 1) >> 32
}

// binary returns d as fraction × 2^(exponent-63), with the top bit of fraction set. The true fraction is
// at most maxError above it. The fraction is 0 if d is zero or out of the range of the table.
func (d decimal) binary() (fraction uint64, exponent int) {
	index := uint(d.exponent - minPower)
	if index >= uint(len(powers)) {
		return 0, 0
	}
	zeros := bits.LeadingZeros64(d.digits)
	fraction, _ = bits.Mul64(d.digits<<(zeros&63), powers[index])
	short := int(^fraction >> 63)
	// 217706 / 2^16 is log2(10), near enough to give the right floor over the table.
	return fraction << (short & 1), d.exponent*217706>>16 + 64 - zeros - short
}

// maxError is one unit for the truncated power and one for the dropped half of the product, doubled by the last shift.
const maxError = 4

// round returns the top width bits of fraction, rounded to nearest, if the error cannot change them.
func round(fraction uint64, width uint) (mantissa uint64, ok bool) {
	half := uint64(1) << (63 - width)
	rest := fraction & (2*half - 1)
	return (fraction>>(63-width) + 1) >> 1, half-rest > maxError
}

// With these powers of ten, any 19 digits make a normal float64.
const minPower, maxPower = -307, 288

// powers holds the leading 64 bits of each power of ten.
var powers = func() (table [maxPower - minPower + 1]uint64) {
	power, ten := new(big.Float).SetPrec(256).SetMode(big.ToZero), big.NewFloat(10)
	record := func(exponent int) {
		table[exponent-minPower], _ = new(big.Float).SetMantExp(power, 64-power.MantExp(nil)).Uint64()
	}
	power.SetInt64(1)
	for exponent := 0; exponent <= maxPower; exponent++ {
		record(exponent)
		power.Mul(power, ten)
	}
	power.SetInt64(1)
	for exponent := -1; exponent >= minPower; exponent-- {
		power.Quo(power, ten)
		record(exponent)
	}
	return table
}()

var smallPowers = [20]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}
