package lanes

import (
	"bytes"
	"math/bits"
)

// BitOperator is a step on the bits of two words.
type BitOperator int

// The operators. A shift by 64 or more leaves 0.
const (
	And BitOperator = iota
	Either
	Xor
	ShiftLeft
	ShiftRight
)

// Apply returns x op y.
func (op BitOperator) Apply(x, y uint64) uint64 {
	switch op {
	case And:
		return x & y
	case Either:
		return x | y
	case Xor:
		return x ^ y
	case ShiftLeft:
		return x << y
	}
	return x >> y
}

// Bitwise sets dst to a op b. An operand of one value is a constant.
func Bitwise(op BitOperator, dst, a, b []uint64) {
	a, aStep, aMask := operand(a, len(dst))
	b, bStep, bMask := operand(b, len(dst))
	for i := kernels.bitwise[op].call(start(dst), start(a), start(b), len(dst), aStep, bStep); i < len(dst); i++ {
		dst[i] = op.Apply(a[i&aMask], b[i&bMask])
	}
}

// Tables by half a byte, repeated to fill a register.
var (
	nibbleOnes = bytes.Repeat([]byte{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4}, run/16)
	hexDigits  = bytes.Repeat([]byte("0123456789ABCDEF"), run/16)
)

// OnesCount sets dst to the number of bits set in each word.
func OnesCount(dst []uint8, words []uint64) {
	dst = dst[:len(words)]
	for i := kernels.onesCount.call(start(dst), start(words), start(nibbleOnes), len(words), 0, 0); i < len(words); i++ {
		dst[i] = uint8(bits.OnesCount64(words[i]))
	}
}

// Hex fills dst, which must not overlap src, with two capital digits for each byte.
func Hex(dst, src []byte) {
	dst = dst[:2*len(src)]
	for i := kernels.hex.call(start(dst), start(src), start(hexDigits), len(src), 0, 0); i < len(src); i++ {
		dst[2*i], dst[2*i+1] = hexDigits[src[i]>>4], hexDigits[src[i]&15]
	}
}
