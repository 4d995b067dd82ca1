// Command lanes writes the AVX-512 and AVX2 kernels of package lanes. The meaning of each is that of the
// loop that follows its call.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const run = 64 // bytes of an AVX-512 register, by which the callers lay out their tables

// letters end the names of instructions, by the bytes of a lane.
var letters = map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}

// instructions holds those that are chosen by name.
var instructions = map[string]func(...Op){
	"BROADCASTB": VPBROADCASTB, "BROADCASTW": VPBROADCASTW, "BROADCASTD": VPBROADCASTD, "BROADCASTQ": VPBROADCASTQ,
	"ADDB": VPADDB, "ADDW": VPADDW, "ADDD": VPADDD, "ADDQ": VPADDQ, "MULD": VPMULLD, "MULQ": VPMULLQ,
	"SHIFTD": VPSRLVD, "SHIFTQ": VPSRLVQ,
	"GREATERB": VPCMPGTB, "GREATERW": VPCMPGTW, "GREATERD": VPCMPGTD, "GREATERQ": VPCMPGTQ,
	"CMPB": VPCMPUB, "CMPW": VPCMPUW, "CMPD": VPCMPUD, "CMPQ": VPCMPUQ,
	"MINB": VPMINUB, "MINW": VPMINUW, "MIND": VPMINUD, "MINQ": VPMINUQ,
	"MAXB": VPMAXUB, "MAXW": VPMAXUW, "MAXD": VPMAXUD, "MAXQ": VPMAXUQ,
	"COMPRESSB": VPCOMPRESSB, "COMPRESSW": VPCOMPRESSW, "COMPRESSD": VPCOMPRESSD, "COMPRESSQ": VPCOMPRESSQ,
	"ZXBW": VPMOVZXBW, "ZXBD": VPMOVZXBD, "ZXBQ": VPMOVZXBQ, "ZXWD": VPMOVZXWD, "ZXWQ": VPMOVZXWQ, "ZXDQ": VPMOVZXDQ,
	"SXBW": VPMOVSXBW, "SXBD": VPMOVSXBD, "SXBQ": VPMOVSXBQ, "SXWD": VPMOVSXWD, "SXWQ": VPMOVSXWQ, "SXDQ": VPMOVSXDQ,
	"CUTWB": VPMOVWB, "CUTDB": VPMOVDB, "CUTQB": VPMOVQB, "CUTDW": VPMOVDW, "CUTQW": VPMOVQW, "CUTQD": VPMOVQD,
}

func instruction(name string, sizes ...int) func(...Op) {
	for _, size := range sizes {
		name += letters[size]
	}
	return instructions[name]
}

func main() {
	for _, register = range []int{run, run / 2} {
		for size := 1; size <= 8; size *= 2 {
			within(size)
			bounds(size)
			compress(size)
			for narrow := 1; narrow < size; narrow *= 2 {
				widen("ZX", "widen", narrow, size)
				widen("SX", "extend", narrow, size)
				cut(size, narrow)
			}
		}
		for _, size := range []int{4, 8} {
			arithmetic(size)
			if avx512() {
				members(size)
			}
		}
		for _, sizes := range [][2]int{{4, 1}, {4, 2}, {4, 4}, {8, 4}, {8, 8}} {
			unpack(sizes[0], sizes[1])
		}
		sums()
		nonZero()
		mix()
		quotients()
		candidates()
		operators()
		onesCount()
		hex()
		if avx512() {
			lookUp()
		}
	}
	Generate()
}

// kernel holds the parameters that every function has.
type kernel struct{ dst, a, b, n, x, y reg.GPVirtual }

func define(name string, body func(k kernel), sizes ...int) {
	for i, size := range sizes {
		name += []string{"", "to"}[i] + fmt.Sprint(8*size)
	}
	if !avx512() {
		name += "AVX2"
	}
	TEXT(name, NOSPLIT, "func(dst, a, b *byte, n int, x, y uint64)")
	Pragma("noescape")
	load := func(name string) reg.GPVirtual {
		r := GP64()
		Load(Param(name), r)
		return r
	}
	body(kernel{load("dst"), load("a"), load("b"), load("n"), load("x"), load("y")})
	VZEROUPPER()
	RET()
}

// loop runs body for every so many of the n values, and moves dst, a and b on by the given bytes.
func (k kernel) loop(values int, steps [3]int, body func()) {
	Label("loop")
	body()
	for i, pointer := range []reg.GPVirtual{k.dst, k.a, k.b} {
		if steps[i] > 0 {
			ADDQ(U32(steps[i]), pointer)
		}
	}
	SUBQ(U32(values), k.n)
	JG(LabelRef("loop"))
}

func at(pointer reg.Register, offset int) Mem { return Mem{Base: pointer, Disp: offset} }

// within compares a + x with y, and stores the bytes of b where that is at most y, and their opposite elsewhere.
func within(size int) {
	define("within", func(k kernel) {
		flags := k.maskedFlags
		if !avx512() {
			flags = k.packedFlags
		}
		inside := vector()
		VPBROADCASTB(at(k.b, 0), inside)
		next := flags(size, inside, repeated(0x0101010101010101))
		k.loop(register, [3]int{register, size * register}, func() { move(next(), at(k.dst, 0)) })
	}, size)
}

func (k kernel) maskedFlags(size int, inside, ones Op) func() Op {
	const lessOrEqual = 2
	shift, span, outside := broadcast(k.x, size), broadcast(k.y, size), vector()
	xor(ones, inside, outside)
	var test func(first, registers int) Op
	test = func(first, registers int) Op {
		mask, v, half := K(), vector(), registers/2
		if registers == 1 {
			instruction("ADD", size)(at(k.a, first*register), shift, v)
			instruction("CMP", size)(U8(lessOrEqual), span, v, mask)
		} else {
			join := map[int]func(Op, Op, Op){4: KUNPCKBW, 2: KUNPCKWD, 1: KUNPCKDQ}[size/registers]
			join(test(first, half), test(first+half, half), mask)
		}
		return mask
	}
	return func() Op {
		flags := vector()
		VPBLENDMB(inside, outside, test(0, size), flags)
		return flags
	}
}

// packedFlags flips the highest bit of both sides, since AVX2 compares only with a sign.
func (k kernel) packedFlags(size int, inside, ones Op) func() Op {
	BTCQ(U8(8*size-1), k.x)
	BTCQ(U8(8*size-1), k.y)
	shift, span := broadcast(k.x, size), broadcast(k.y, size)
	var beyond func(first, registers int) Op
	beyond = func(first, registers int) Op {
		v, half := vector(), registers/2
		if registers == 1 {
			instruction("ADD", size)(at(k.a, first*register), shift, v)
			instruction("GREATER", size)(span, v, v)
		} else {
			const inOrder = 0b11_01_10_00
			VPACKSSWB(beyond(first+half, half), beyond(first, half), v)
			VPERMQ(U8(inOrder), v, v)
		}
		return v
	}
	return func() Op {
		flags := beyond(0, size)
		and(ones, flags, flags)
		xor(inside, flags, flags)
		return flags
	}
}

// bounds stores a run of bytes with the least values of a, and one with the greatest. Flipping the bit x orders them as unsigned.
func bounds(size int) {
	define("bounds", func(k kernel) {
		bySign := !avx512() && size == 8
		if bySign {
			BTCQ(U8(63), k.x)
		}
		sign, least, greatest := broadcast(k.x, size), vector(), vector()
		xor(at(k.a, 0), sign, least)
		move(least, greatest)
		k.loop(register, [3]int{0, size * register}, func() {
			for i := range size {
				v := vector()
				if xor(at(k.a, i*register), sign, v); bySign {
					replaceIfGreater(least, v, v, least)
					replaceIfGreater(v, greatest, v, greatest)
				} else {
					instruction("MIN", size)(v, least, least)
					instruction("MAX", size)(v, greatest, greatest)
				}
			}
		})
		for i, v := range []Op{least, greatest} {
			xor(sign, v, v)
			for offset := 0; offset < run; offset += register {
				move(v, at(k.dst, i*run+offset))
			}
		}
	}, size)
}

func replaceIfGreater(a, b, with, dst Op) {
	greater := vector()
	VPCMPGTQ(b, a, greater)
	VBLENDVPD(greater, with, dst, dst)
}

func widen(how, name string, from, to int) {
	define(name, func(k kernel) {
		k.loop(register/to, [3]int{register, register / to * from}, func() {
			v := vector()
			instruction(how, from, to)(at(k.a, 0), v)
			move(v, at(k.dst, 0))
		})
	}, from, to)
}

func cut(from, to int) {
	define("cut", func(k kernel) {
		store := narrower(from, to)
		k.loop(register/from, [3]int{register / from * to, register}, func() { store(load(at(k.a, 0)), at(k.dst, 0)) })
	}, from, to)
}

func arithmetic(size int) {
	multiply, add := multiplier(size), instruction("ADD", size)
	each := func(name string, compute func(v, x, y reg.VecVirtual, b Mem)) {
		define(name, func(k kernel) {
			x, y := broadcast(k.x, size), broadcast(k.y, size)
			k.loop(register/size, [3]int{register, register, register}, func() {
				v := load(at(k.a, 0))
				compute(v, x, y, at(k.b, 0))
				move(v, at(k.dst, 0))
			})
		}, size)
	}
	each("scale", func(v, x, y reg.VecVirtual, _ Mem) { multiply(x, v, v); add(y, v, v) })
	each("scaleAdd", func(v, x, _ reg.VecVirtual, b Mem) { multiply(x, v, v); add(b, v, v) })
	each("multiply", func(v, _, _ reg.VecVirtual, b Mem) { multiply(b, v, v) })
}

// unpack spreads values over lanes, and adds a line that starts at y. x is the line's slope<<8 | the bits
// of a value. The runs at b are the bytes that each lane takes, its shift, its mask and its number.
func unpack(lane, size int) {
	define("unpack", func(k kernel) {
		values, add, store := max(register/lane, 8), instruction("ADD", lane), narrower(lane, size) // 8 values end with a byte
		mask, rise, step := load(at(k.b, 2*run)), GP64(), GP64()
		MOVQ(k.x, rise)
		SARQ(U8(8), rise)
		MOVBQZX(k.x.As8(), step)
		IMUL3Q(U8(values/8), step, step)
		var parts []func(rises Op)
		for offset := 0; offset < values*lane; offset += register {
			pick, shifts, line := picker(k.a, at(k.b, offset)), load(at(k.b, run+offset)), vector()
			multiplier(lane)(at(k.b, 3*run+offset), broadcast(rise, lane), line)
			add(broadcast(k.y, lane), line, line)
			parts = append(parts, func(rises Op) {
				v := pick()
				instruction("SHIFT", lane)(shifts, v, v)
				and(mask, v, v)
				add(line, v, v)
				store(v, at(k.dst, offset/lane*size))
				add(rises, line, line)
			})
		}
		IMUL3Q(U8(values), rise, rise)
		rises := broadcast(rise, lane)
		k.loop(values, [3]int{values * size}, func() {
			for _, part := range parts {
				part(rises)
			}
			ADDQ(step, k.a)
		})
	}, lane, size)
}

// sums store a register of partial sums.
func sums() {
	define("sum", func(k kernel) {
		sums := []reg.VecVirtual{repeated(0), repeated(0)}
		k.loop(2*register/8, [3]int{0, 2 * register}, func() {
			for i, sum := range sums {
				VPADDQ(at(k.a, i*register), sum, sum)
			}
		})
		VPADDQ(sums[0], sums[1], sums[0])
		move(sums[0], at(k.dst, 0))
	})
	// Of the four groups from x on, this stores a register of sums and one of counts for each.
	define("sumGroups", func(k kernel) {
		one := repeated(1)
		var groups, sums, counts [4]reg.VecVirtual
		for g := range groups {
			groups[g], sums[g], counts[g] = broadcast(k.x, 8), repeated(0), repeated(0)
			INCQ(k.x)
		}
		k.loop(register/8, [3]int{0, register, register / 2}, func() {
			v, own := load(at(k.a, 0)), vector()
			VPMOVZXDQ(at(k.b, 0), own)
			for g, group := range groups {
				if avx512() {
					mask := K()
					VPCMPEQQ(group, own, mask)
					VPADDQ(v, sums[g], mask, sums[g])
					VPADDQ(one, counts[g], mask, counts[g])
					continue
				}
				mask := vector()
				VPCMPEQQ(group, own, mask)
				VPSUBQ(mask, counts[g], counts[g])
				and(v, mask, mask)
				VPADDQ(mask, sums[g], sums[g])
			}
		})
		for g := range groups {
			move(sums[g], at(k.dst, 2*g*run))
			move(counts[g], at(k.dst, (2*g+1)*run))
		}
	})
}

func nonZero() {
	define("nonZero", func(k kernel) {
		zero, zeros := repeated(0), GP64()
		k.loop(run, [3]int{8, run}, func() {
			allEqual([]Mem{at(k.a, 0)}, []reg.VecVirtual{zero}, zeros)
			NOTQ(zeros)
			MOVQ(zeros, at(k.dst, 0))
		})
	})
}

// lookUp replaces each value of dst with that entry of the 32 at a.
func lookUp() {
	define("lookUp", func(k kernel) {
		low, high := load(at(k.a, 0)), load(at(k.a, register))
		k.loop(16, [3]int{register}, func() {
			v := load(at(k.dst, 0))
			VPERMI2D(high, low, v)
			move(v, at(k.dst, 0))
		})
	})
}

// operators move a and b on by x and y bytes for each run of bytes, so that either may be one run of a constant.
func operators() {
	for _, op := range []struct {
		name    string
		compute func(...Op)
	}{
		{"addFloats", VADDPD}, {"subtractFloats", VSUBPD}, {"multiplyFloats", VMULPD}, {"divideFloats", VDIVPD},
		{"andBits", VANDPD}, {"orBits", VORPD}, {"xorBits", VXORPD}, {"shiftLeft", VPSLLVQ}, {"shiftRight", VPSRLVQ},
	} {
		define(op.name, func(k kernel) {
			k.loop(run/8, [3]int{run}, func() {
				for offset := 0; offset < run; offset += register {
					v := load(at(k.a, offset))
					op.compute(at(k.b, offset), v, v)
					move(v, at(k.dst, offset))
				}
				ADDQ(k.x, k.a)
				ADDQ(k.y, k.b)
			})
		})
	}
}

// candidates looks through a for the three bytes of x, at no distance, half of y, and y. It stores the
// number of bytes left where it first finds any, and a bit for each place there.
func candidates() {
	define("candidates", func(k kernel) {
		half, wanted := GP64(), make([]reg.VecVirtual, 3)
		MOVQ(k.y, half)
		SHRQ(U8(1), half)
		for i := range wanted {
			wanted[i] = broadcast(k.x, 1)
			SHRQ(U8(8), k.x)
		}
		found, places := GP64(), []Mem{at(k.a, 0), {Base: k.a, Index: half, Scale: 1}, {Base: k.a, Index: k.y, Scale: 1}}
		k.loop(run, [3]int{0, run}, func() {
			allEqual(places, wanted, found)
			TESTQ(found, found)
			JNZ(LabelRef("done"))
		})
		Label("done")
		MOVQ(k.n, at(k.dst, 0))
		MOVQ(found, at(k.dst, 8))
	})
}

// quotients adds the float y to each integer, and multiplies that by the float x.
func quotients() {
	define("quotients", func(k kernel) {
		const down = 0b1001
		// Added to 2⁵², a small integer is the low bits of the float.
		inverse, half, large := broadcast(k.x, 8), broadcast(k.y, 8), repeated(math.Float64bits(1<<52))
		k.loop(register/8, [3]int{register, register}, func() {
			v := vector()
			xor(at(k.a, 0), large, v)
			VSUBPD(large, v, v)
			VADDPD(half, v, v)
			VMULPD(inverse, v, v)
			if avx512() {
				VCVTTPD2UQQ(v, v)
			} else {
				VROUNDPD(U8(down), v, v)
				VADDPD(large, v, v)
				xor(large, v, v)
			}
			move(v, at(k.dst, 0))
		})
	})
}

func mix() {
	define("mix", func(k kernel) {
		factors := []reg.VecVirtual{broadcast(k.x, 8), broadcast(k.y, 8), nil}
		k.loop(register/8, [3]int{register, register}, func() {
			v, high := load(at(k.dst, 0)), vector()
			xor(at(k.a, 0), v, v)
			for i, shift := range []U8{32, 29, 32} {
				VPSRLQ(shift, v, high)
				if xor(high, v, v); factors[i] != nil {
					multiplier(8)(factors[i], v, v)
				}
			}
			move(v, at(k.dst, 0))
		})
	})
}
