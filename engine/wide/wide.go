// Package wide computes with integers of up to 256 bits, and with decimals, which are scaled integers.
//
// Load widens a column of any such type to Int, the caller computes, and Store narrows the results.
// In a column the words of a value lie apart, one field of a Tuple each, so that they sort, hash and
// compress as ordinary integers.
package wide

import (
	"math"
	"math/big"

	"github.com/holiman/uint256"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/blob"
)

// Int is 256 bits in two's complement, the least significant word first. Add, Sub, Mul and Neg wrap and
// serve both signs; Div, Mod and Lt are unsigned, and SDiv, SMod, Slt and Sign signed.
type Int = uint256.Int

// FromInt64 extends the sign of x.
func FromInt64(x int64) Int {
	sign := uint64(x >> 63)
	return Int{uint64(x), sign, sign, sign}
}

var powersOfTen = func() (powers [types.MaxPrecision + 2]Int) {
	powers[0] = Int{1}
	for i := 1; i < len(powers); i++ {
		powers[i].Mul(&powers[i-1], &Int{10})
	}
	return powers
}()

// Pow10 returns 10^n for n up to 77. The caller must not change it.
func Pow10(n int) *Int { return &powersOfTen[n] }

// Load returns the integers in a column of t, whose Underlying type is an integer of any width. A Decimal stays scaled.
func Load(c column.Column, t *types.Type) []Int {
	values := make([]Int, c.Len())
	switch c := column.Flatten(c).(type) {
	case *column.Tuple:
		loadWords(values, c, t.Plain().Underlying().IsSigned())
	case *column.Vector[uint8]:
		widen(values, c.Values)
	case *column.Vector[uint16]:
		widen(values, c.Values)
	case *column.Vector[uint32]:
		widen(values, c.Values)
	case *column.Vector[uint64]:
		widen(values, c.Values)
	case *column.Vector[int8]:
		widen(values, c.Values)
	case *column.Vector[int16]:
		widen(values, c.Values)
	case *column.Vector[int32]:
		widen(values, c.Values)
	case *column.Vector[int64]:
		widen(values, c.Values)
	}
	return values
}

func widen[T column.Integer](dst []Int, src []T) {
	for i, x := range src {
		if dst[i][0] = uint64(x); x < 0 {
			dst[i] = FromInt64(int64(x))
		}
	}
}

// Word returns one field of a column of words in place, whatever its sign. Field 0 is the most significant.
func Word(c *column.Tuple, field int) []uint64 {
	return blob.Cast[uint64](c.Fields[field].(column.Numbers).Bytes())
}

func loadWords(dst []Int, c *column.Tuple, signed bool) {
	for field := range c.Fields {
		for i, word := range Word(c, field) {
			dst[i][len(c.Fields)-1-field] = word
		}
	}
	for i := 0; signed && len(c.Fields) == 2 && i < len(dst); i++ {
		sign := uint64(int64(dst[i][1]) >> 63)
		dst[i][2], dst[i][3] = sign, sign
	}
}

// Store undoes Load. What t cannot hold wraps around.
func Store(values []Int, t *types.Type) column.Flat {
	c := column.New(t)
	Append(c, values...)
	return c
}

// Append adds the low bits of each value to a column of integers of any width.
func Append(c column.Flat, values ...Int) {
	if tuple, ok := c.(*column.Tuple); ok {
		for field, words := range tuple.Fields {
			appendWord(words, values, len(tuple.Fields)-1-field)
		}
		return
	}
	appendWord(c, values, 0)
}

func appendWord(c column.Flat, values []Int, word int) {
	switch raw := c.(column.Numbers).Extend(len(values)); len(raw) / max(len(values), 1) {
	case 1:
		narrow(raw, values, word)
	case 2:
		narrow(blob.Cast[uint16](raw), values, word)
	case 4:
		narrow(blob.Cast[uint32](raw), values, word)
	case 8:
		narrow(blob.Cast[uint64](raw), values, word)
	}
}

func narrow[T column.Integer](dst []T, src []Int, word int) {
	for i := range dst {
		dst[i] = T(src[i][word])
	}
}

// Fits reports whether the Underlying integer of t holds x, which is read as signed or not.
func Fits(x *Int, signed bool, t *types.Type) bool {
	bits, size := 8*t.Bytes(), *x
	negative := signed && x.Sign() < 0
	if !t.Underlying().IsSigned() {
		return !negative && x.BitLen() <= bits
	}
	if negative {
		size.Not(x)
	}
	return size.BitLen() < bits
}

// HasDigits reports whether the signed x has at most the given number of decimal digits.
func HasDigits(x *Int, digits int) bool { return new(Int).Abs(x).Lt(Pow10(digits)) }

// Rescale changes the signed x from one number of fractional digits to another, cutting off toward zero.
// It returns false if the result needs more than 256 bits.
func Rescale(x *Int, from, to int) bool {
	if to == from {
		return true
	}
	if to < from {
		x.SDiv(x, Pow10(from-to))
		return true
	}
	negative := x.Sign() < 0
	_, overflow := x.MulOverflow(x.Abs(x), Pow10(to-from))
	overflow = overflow || x.Sign() < 0
	if negative {
		x.Neg(x)
	}
	return !overflow
}

// Float returns x as a float.
func Float(x *Int, signed bool) float64 {
	if signed && x.Sign() < 0 {
		return -Float(new(Int).Neg(x), false)
	}
	shift := max(x.BitLen()-64, 0)
	return math.Ldexp(float64(new(Int).Rsh(x, uint(shift)).Uint64()), shift)
}

// FromFloat returns the low 256 bits of the whole part of a finite f.
func FromFloat(f float64) (x Int) {
	if math.Abs(f) < 1<<63 {
		return FromInt64(int64(f))
	}
	whole, _ := big.NewFloat(f).Int(nil)
	x.SetFromBig(whole)
	return x
}
