// Package lanes holds the loops over whole columns of numbers that queries spend their time in.
//
// Each function hands whole runs of 64 values to a kernel, if the CPU has one, and does the rest in a
// plain loop, which defines the answer. Arithmetic wraps around. A result may replace an operand.
package lanes

//go:generate go run -C ../simd/generate ./lanes -out ../../lanes/kernels_amd64.s -stubs ../../lanes/kernels_amd64.go -pkg lanes

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// Integer is any Go integer of a fixed size.
type Integer interface {
	uint8 | uint16 | uint32 | uint64 | int8 | int16 | int32 | int64
}

const run = 64 // values, and also the bytes of the widest register

// kernel works on n values, a multiple of run. It is nil if the CPU lacks it.
type kernel func(dst, a, b *byte, n int, x, y uint64)

// bySize has a kernel for values of 1, 2, 4 and 8 bytes.
type bySize [9]kernel

type kernelSet struct {
	members                                             bySize
	within, bounds, compress, scale, scaleAdd, multiply bySize
	unsigned, signed, unpack                            [9]bySize // from one size to another
	sum, sumGroups, nonZero, mix, lookUp                kernel
	candidates                                          kernel
	quotients, onesCount, hex                           kernel
	floats                                              [4]kernel
	bitwise                                             [5]kernel
}

var (
	kernels   kernelSet   // the best that the CPU has
	supported []kernelSet // all that it has
)

// call returns how many of the n values the kernel has done.
func (k kernel) call(dst, a, b *byte, n int, x, y uint64) int {
	if n &^= run - 1; k == nil || n == 0 {
		return 0
	}
	k(dst, a, b, n, x, y)
	return n
}

func start[T any](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

func sizeOf[T Integer]() int { return int(unsafe.Sizeof(T(0))) }

func isSigned[T Integer]() bool { return ^T(0) < 0 }

// signBit is what turns the order of T into that of its unsigned twin.
func signBit[T Integer]() uint64 {
	if isSigned[T]() {
		return 1 << (8*sizeOf[T]() - 1)
	}
	return 0
}

// Limits returns the least and the greatest T.
func Limits[T Integer]() (least, greatest T) { return T(signBit[T]()), ^T(signBit[T]()) }

// Fill sets every value.
func Fill[T any](dst []T, value T) {
	if len(dst) > 0 {
		dst[0] = value
	}
	for done := 1; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// Convert is Go's conversion of each value.
func Convert[To, From Integer](dst []To, src []From) {
	table := &kernels.unsigned
	if isSigned[From]() {
		table = &kernels.signed
	}
	dst = dst[:len(src)]
	for i := table[sizeOf[From]()][sizeOf[To]()].call(start(dst), start(src), nil, len(src), 0, 0); i < len(src); i++ {
		dst[i] = To(src[i])
	}
}

// Within gives inside, which is 0 or 1, to the values from low to high, and the opposite to the rest. low <= high.
func Within[T Integer](dst []uint8, values []T, low, high T, inside uint8) {
	dst = dst[:len(values)]
	span := uint64(high) - uint64(low)
	for i := kernels.within[sizeOf[T]()].call(start(dst), start(values), &flags[inside], len(values), -uint64(low), span); i < len(values); i++ {
		_, outside := bits.Sub64(span, uint64(values[i])-uint64(low), 0)
		dst[i] = inside ^ uint8(outside)
	}
}

var flags = [2]uint8{0, 1}

// Bounds returns the least and the greatest of at least one value.
func Bounds[T Integer](values []T) (least, greatest T) {
	if k := kernels.bounds[sizeOf[T]()]; k != nil && len(values) >= 4*run {
		lanes := make([]T, 2*run/sizeOf[T](), 2*run/sizeOf[T]()+len(values)%run)
		values = append(lanes, values[k.call(start(lanes), start(values), nil, len(values), signBit[T](), 0):]...)
	}
	least, greatest = values[0], values[0]
	for _, v := range values {
		least, greatest = min(least, v), max(greatest, v)
	}
	return least, greatest
}

// Scale sets dst to values*factor + term.
func Scale[T Integer](dst, values []T, factor, term T) {
	dst = dst[:len(values)]
	for i := kernels.scale[sizeOf[T]()].call(start(dst), start(values), nil, len(values), uint64(factor), uint64(term)); i < len(values); i++ {
		dst[i] = values[i]*factor + term
	}
}

// ScaleAdd sets dst to values*factor + terms.
func ScaleAdd[T Integer](dst, values []T, factor T, terms []T) {
	dst, terms = dst[:len(values)], terms[:len(values)]
	for i := kernels.scaleAdd[sizeOf[T]()].call(start(dst), start(values), start(terms), len(values), uint64(factor), 0); i < len(values); i++ {
		dst[i] = values[i]*factor + terms[i]
	}
}

// Multiply sets dst to a*b.
func Multiply[T Integer](dst, a, b []T) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i := kernels.multiply[sizeOf[T]()].call(start(dst), start(a), start(b), len(a), 0, 0); i < len(a); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Quotients sets dst to values/divisor, rounded down. It multiplies, which is several times faster.
func Quotients(dst, values []uint64, divisor uint64) {
	const exactInFloats = 1 << 50
	dst, i := dst[:len(values)], 0
	if kernels.quotients != nil && len(values) >= run {
		if _, greatest := Bounds(values); greatest < exactInFloats {
			i = kernels.quotients.call(start(dst), start(values), nil, len(values), math.Float64bits(1/float64(divisor)), math.Float64bits(0.5))
		}
	}
	for inverse := ^uint64(0) / divisor; i < len(values); i++ {
		quotient, _ := bits.Mul64(values[i], inverse) // at most one too small
		_, below := bits.Sub64(values[i]-quotient*divisor, divisor, 0)
		dst[i] = quotient + 1 - below
	}
}

// Sum adds values up.
func Sum(values []uint64) (sum uint64) {
	if kernels.sum != nil && len(values) >= run {
		lanes := make([]uint64, run/8)
		values, sum = values[kernels.sum.call(start(lanes), start(values), nil, len(values), 0, 0):], Sum(lanes)
	}
	for _, v := range values {
		sum += v
	}
	return sum
}

// Total is the sum of some values, and their number.
type Total struct{ Sum, Count uint64 }

// FewGroups is the most for which SumGroups has a kernel.
const FewGroups = 8

// SumGroups adds each value to the total of its group.
func SumGroups(totals []Total, values []uint64, groups []uint32) {
	// A pass serves a few groups. It pays because a plain loop waits for each total that it has just stored.
	const together, words = 4, run / 8
	done := 0
	if groups = groups[:len(values)]; kernels.sumGroups != nil && len(totals) <= FewGroups && len(values) >= 4*run {
		lanes := make([]uint64, 2*together*words)
		for first := 0; first < len(totals); first += together {
			done = kernels.sumGroups.call(start(lanes), start(values), start(groups), len(values), uint64(first), 0)
			for g := range min(together, len(totals)-first) {
				totals[first+g].Sum += Sum(lanes[2*g*words:][:words])
				totals[first+g].Count += Sum(lanes[(2*g+1)*words:][:words])
			}
		}
	}
	for i := done; i < len(values); i++ {
		total := &totals[groups[i]]
		total.Sum += values[i]
		total.Count++
	}
}

// NonZero sets a bit of set for each byte that is not 0, and clears the others.
func NonZero(set []uint64, bytes []uint8) {
	const low, high, gather = 0x7f7f7f7f7f7f7f7f, 0x8080808080808080, 0x0002040810204081
	set = set[:(len(bytes)+63)/64]
	at := kernels.nonZero.call(start(set), start(bytes), nil, len(bytes), 0, 0)
	clear(set[at/64:])
	for ; at+8 <= len(bytes); at += 8 {
		x := binary.LittleEndian.Uint64(bytes[at:])
		set[at/64] |= ((x&low + low | x) & high) * gather >> 56 << (at % 64)
	}
	for ; at < len(bytes); at++ {
		set[at/64] |= uint64(min(bytes[at], 1)) << (at % 64)
	}
}

// Or sets the bits of dst that are set in other.
func Or(dst, other []uint8) {
	at := 0
	for other = other[:len(dst)]; at+8 <= len(dst); at += 8 {
		binary.LittleEndian.PutUint64(dst[at:], binary.LittleEndian.Uint64(dst[at:])|binary.LittleEndian.Uint64(other[at:]))
	}
	for ; at < len(dst); at++ {
		dst[at] |= other[at]
	}
}

// Compress fills dst with the values whose bit is in set, which must be as many.
func Compress[T Integer](dst, values []T, set []uint64) {
	// The kernel stores whole registers, so it stops where the last of them still fits.
	words, left := len(set), 0
	for words > 0 && left < run {
		words--
		left += bits.OnesCount64(set[words])
	}
	done, at := kernels.compress[sizeOf[T]()].call(start(dst), start(values[:run*words]), start(set), run*words, 0, 0), len(dst)
	for w, word := range slices.Backward(set[done/run:]) {
		at -= bits.OnesCount64(word)
		for i, from := at, values[done+run*w:]; word != 0; i, word = i+1, word&(word-1) {
			dst[i] = from[bits.TrailingZeros64(word)]
		}
	}
}

// LookUp replaces each index, which must lie in table, with that entry.
func LookUp(indexes, table []uint32) {
	const short = 32
	if kernels.lookUp != nil && len(table) <= short {
		padded := make([]uint32, short)
		copy(padded, table)
		indexes = indexes[kernels.lookUp.call(start(indexes), start(padded), nil, len(indexes), 0, 0):]
	}
	for i, index := range indexes {
		indexes[i] = table[index]
	}
}

// Operator is a step of arithmetic on floats.
type Operator int

// The operators.
const (
	Add Operator = iota
	Subtract
	Times
	Divide
)

// operand returns what a kernel reads for n values, and how the kernel and the plain loop move through it.
func operand[T any](values []T, n int) (padded []T, step uint64, mask int) {
	if len(values) == 1 && n > 1 {
		return slices.Repeat(values, run/8), 0, 0
	}
	return values[:n], run, -1
}

// Floats sets dst to a op b. An operand of one value is a constant.
func Floats(op Operator, dst, a, b []float64) {
	a, aStep, aMask := operand(a, len(dst))
	b, bStep, bMask := operand(b, len(dst))
	for i := kernels.floats[op].call(start(dst), start(a), start(b), len(dst), aStep, bStep); i < len(dst); i++ {
		switch x, y := a[i&aMask], b[i&bMask]; op {
		case Add:
			dst[i] = x + y
		case Subtract:
			dst[i] = x - y
		case Times:
			dst[i] = x * y
		default:
			dst[i] = x / y
		}
	}
}

// Mix scrambles each hash together with a word. Given either, the result tells the other.
func Mix(hashes, words []uint64) {
	const first, second = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9
	hashes = hashes[:len(words)]
	for i := kernels.mix.call(start(hashes), start(words), nil, len(words), first, second); i < len(words); i++ {
		x := hashes[i] ^ words[i]
		x = (x ^ x>>32) * first
		x = (x ^ x>>29) * second
		hashes[i] = x ^ x>>32
	}
}
