// Command lanes writes the AVX-512 kernels of package lanes. The meaning of each is that of the
// loop that follows its call.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const register = 64 // bytes

// letters end the names of instructions, by the bytes of a lane.
var letters = map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}

// instructions holds those that are chosen by name.
var instructions = map[string]func(...Op){
	"BROADCASTB": VPBROADCASTB, "BROADCASTW": VPBROADCASTW, "BROADCASTD": VPBROADCASTD, "BROADCASTQ": VPBROADCASTQ,
	"ADDB": VPADDB, "ADDW": VPADDW, "ADDD": VPADDD, "ADDQ": VPADDQ, "MULD": VPMULLD, "MULQ": VPMULLQ,
	"SHIFTD": VPSRLVD, "SHIFTQ": VPSRLVQ,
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
		members(size)
	}
	for _, sizes := range [][2]int{{4, 1}, {4, 2}, {4, 4}, {8, 4}, {8, 8}} {
		unpack(sizes[0], sizes[1])
	}
	sums()
	nonZero()
	mix()
	lookUp()
	quotients()
	candidates()
	floats()
	Generate()
}

// kernel holds the parameters that every function has.
type kernel struct{ dst, a, b, n, x, y reg.GPVirtual }

func define(name string, body func(k kernel), sizes ...int) {
	for i, size := range sizes {
		name += []string{"", "to"}[i] + fmt.Sprint(8*size)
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

func load(from Mem) reg.VecVirtual {
	v := ZMM()
	VMOVDQU64(from, v)
	return v
}

func broadcast(from reg.GPVirtual, size int) reg.VecVirtual {
	v, word := ZMM(), XMM()
	VMOVQ(from, word)
	instruction("BROADCAST", size)(word, v)
	return v
}

func repeated(value uint64) reg.VecVirtual {
	r := GP64()
	MOVQ(U64(value), r)
	return broadcast(r, 8)
}

// within compares a + x with y, and stores the bytes of b where that is at most y, and their opposite elsewhere.
func within(size int) {
	define("within", func(k kernel) {
		const lessOrEqual = 2
		shift, span, inside, outside := broadcast(k.x, size), broadcast(k.y, size), ZMM(), ZMM()
		VPBROADCASTB(at(k.b, 0), inside)
		VPXORQ(repeated(0x0101010101010101), inside, outside)
		var test func(first, registers int) Op
		test = func(first, registers int) Op {
			mask, v, half := K(), ZMM(), registers/2
			if registers == 1 {
				instruction("ADD", size)(at(k.a, first*register), shift, v)
				instruction("CMP", size)(U8(lessOrEqual), span, v, mask)
			} else {
				join := map[int]func(Op, Op, Op){4: KUNPCKBW, 2: KUNPCKWD, 1: KUNPCKDQ}[size/registers]
				join(test(first, half), test(first+half, half), mask)
			}
			return mask
		}
		k.loop(register, [3]int{register, size * register}, func() {
			flags := ZMM()
			VPBLENDMB(inside, outside, test(0, size), flags)
			VMOVDQU64(flags, at(k.dst, 0))
		})
	}, size)
}

// bounds stores a register of the least values of a, and one of the greatest. Flipping the bit x orders them as unsigned.
func bounds(size int) {
	define("bounds", func(k kernel) {
		sign, least, greatest := broadcast(k.x, size), repeated(1<<64-1), repeated(0)
		k.loop(register, [3]int{0, size * register}, func() {
			for i := range size {
				v := ZMM()
				VPXORQ(at(k.a, i*register), sign, v)
				instruction("MIN", size)(v, least, least)
				instruction("MAX", size)(v, greatest, greatest)
			}
		})
		for i, v := range []Op{least, greatest} {
			VPXORQ(sign, v, v)
			VMOVDQU64(v, at(k.dst, i*register))
		}
	}, size)
}

// compress stores the values of a whose bit is set in b, a whole register at a time.
func compress(size int) {
	define("compress", func(k kernel) {
		values := register / size
		k.loop(values, [3]int{0, register, values / 8}, func() {
			set, mask, v := GP64(), K(), load(at(k.a, 0))
			map[int]func(Op, Op){1: MOVQ, 2: MOVLQZX, 4: MOVWQZX, 8: MOVBQZX}[size](at(k.b, 0), set)
			KMOVQ(set, mask)
			instruction("COMPRESS", size)(v, mask, v)
			VMOVDQU64(v, at(k.dst, 0))
			POPCNTQ(set, set)
			LEAQ(Mem{Base: k.dst, Index: set, Scale: uint8(size)}, k.dst)
		})
	}, size)
}

func widen(how, name string, from, to int) {
	define(name, func(k kernel) {
		k.loop(register/to, [3]int{register, register / to * from}, func() {
			v := ZMM()
			instruction(how, from, to)(at(k.a, 0), v)
			VMOVDQU64(v, at(k.dst, 0))
		})
	}, from, to)
}

func store(v reg.VecVirtual, from, to int, place Mem) {
	if from == to {
		VMOVDQU64(v, place)
	} else {
		instruction("CUT", from, to)(v, place)
	}
}

func cut(from, to int) {
	define("cut", func(k kernel) {
		k.loop(register/from, [3]int{register / from * to, register}, func() { store(load(at(k.a, 0)), from, to, at(k.dst, 0)) })
	}, from, to)
}

func arithmetic(size int) {
	multiply, add := instruction("MUL", size), instruction("ADD", size)
	each := func(name string, compute func(v, x, y reg.VecVirtual, b Mem)) {
		define(name, func(k kernel) {
			x, y := broadcast(k.x, size), broadcast(k.y, size)
			k.loop(register/size, [3]int{register, register, register}, func() {
				v := load(at(k.a, 0))
				compute(v, x, y, at(k.b, 0))
				VMOVDQU64(v, at(k.dst, 0))
			})
		}, size)
	}
	each("scale", func(v, x, y reg.VecVirtual, _ Mem) { multiply(x, v, v); add(y, v, v) })
	each("scaleAdd", func(v, x, _ reg.VecVirtual, b Mem) { multiply(x, v, v); add(b, v, v) })
	each("multiply", func(v, _, _ reg.VecVirtual, b Mem) { multiply(b, v, v) })
}

// unpack spreads values over lanes, and adds a line that starts at y. x is the line's slope<<8 | the bits
// of a value. The registers at b are the bytes that each lane takes, its shift, its mask and its number.
func unpack(lane, size int) {
	define("unpack", func(k kernel) {
		picks, shifts, mask := load(at(k.b, 0)), load(at(k.b, register)), load(at(k.b, 2*register))
		values, add := register/lane, instruction("ADD", lane)
		rise, line, step := GP64(), ZMM(), GP64()
		MOVQ(k.x, rise)
		SARQ(U8(8), rise)
		MOVBQZX(k.x.As8(), step)
		IMUL3Q(U8(values/8), step, step)
		instruction("MUL", lane)(at(k.b, 3*register), broadcast(rise, lane), line)
		add(broadcast(k.y, lane), line, line)
		IMUL3Q(U8(values), rise, rise)
		rises := broadcast(rise, lane)
		k.loop(values, [3]int{values * size}, func() {
			v := ZMM()
			VPERMB(at(k.a, 0), picks, v)
			instruction("SHIFT", lane)(shifts, v, v)
			VPANDQ(mask, v, v)
			add(line, v, v)
			store(v, lane, size, at(k.dst, 0))
			add(rises, line, line)
			ADDQ(step, k.a)
		})
	}, lane, size)
}

// sums store a register of partial sums.
func sums() {
	define("sum", func(k kernel) {
		sums := []reg.VecVirtual{repeated(0), repeated(0)}
		k.loop(16, [3]int{0, 2 * register}, func() {
			for i, sum := range sums {
				VPADDQ(at(k.a, i*register), sum, sum)
			}
		})
		VPADDQ(sums[0], sums[1], sums[0])
		VMOVDQU64(sums[0], at(k.dst, 0))
	})
	// Of the four groups from x on, this stores a register of sums and one of counts for each.
	define("sumGroups", func(k kernel) {
		one := repeated(1)
		var groups, sums, counts [4]reg.VecVirtual
		for g := range groups {
			groups[g], sums[g], counts[g] = broadcast(k.x, 8), repeated(0), repeated(0)
			INCQ(k.x)
		}
		k.loop(8, [3]int{0, register, register / 2}, func() {
			v, own := load(at(k.a, 0)), ZMM()
			VPMOVZXDQ(at(k.b, 0), own)
			for g, group := range groups {
				mask := K()
				VPCMPEQQ(group, own, mask)
				VPADDQ(v, sums[g], mask, sums[g])
				VPADDQ(one, counts[g], mask, counts[g])
			}
		})
		for g := range groups {
			VMOVDQU64(sums[g], at(k.dst, 2*g*register))
			VMOVDQU64(counts[g], at(k.dst, (2*g+1)*register))
		}
	})
}

func nonZero() {
	define("nonZero", func(k kernel) {
		k.loop(register, [3]int{8, register}, func() {
			v, mask := load(at(k.a, 0)), K()
			VPTESTMB(v, v, mask)
			KMOVQ(mask, at(k.dst, 0))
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
			VMOVDQU64(v, at(k.dst, 0))
		})
	})
}

// floats move a and b on by x and y bytes, so that either may be one register of a constant.
func floats() {
	for i, compute := range []func(...Op){VADDPD, VSUBPD, VMULPD, VDIVPD} {
		define([]string{"add", "subtract", "multiply", "divide"}[i]+"Floats", func(k kernel) {
			k.loop(8, [3]int{register}, func() {
				v := load(at(k.a, 0))
				compute(at(k.b, 0), v, v)
				VMOVDQU64(v, at(k.dst, 0))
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
		mask := K()
		k.loop(register, [3]int{0, register}, func() {
			VPCMPEQB(at(k.a, 0), wanted[0], mask)
			VPCMPEQB(Mem{Base: k.a, Index: half, Scale: 1}, wanted[1], mask, mask)
			VPCMPEQB(Mem{Base: k.a, Index: k.y, Scale: 1}, wanted[2], mask, mask)
			KORTESTQ(mask, mask)
			JNZ(LabelRef("done"))
		})
		Label("done")
		MOVQ(k.n, at(k.dst, 0))
		KMOVQ(mask, at(k.dst, 8))
	})
}

// quotients adds the float y to each integer, and multiplies that by the float x.
func quotients() {
	define("quotients", func(k kernel) {
		inverse, half := broadcast(k.x, 8), broadcast(k.y, 8)
		k.loop(8, [3]int{register, register}, func() {
			v := ZMM()
			VCVTUQQ2PD(at(k.a, 0), v)
			VADDPD(half, v, v)
			VMULPD(inverse, v, v)
			VCVTTPD2UQQ(v, v)
			VMOVDQU64(v, at(k.dst, 0))
		})
	})
}

func mix() {
	define("mix", func(k kernel) {
		factors := []reg.VecVirtual{broadcast(k.x, 8), broadcast(k.y, 8), nil}
		k.loop(8, [3]int{register, register}, func() {
			v, high := load(at(k.dst, 0)), ZMM()
			VPXORQ(at(k.a, 0), v, v)
			for i, shift := range []U8{32, 29, 32} {
				VPSRLQ(shift, v, high)
				if VPXORQ(high, v, v); factors[i] != nil {
					VPMULLQ(factors[i], v, v)
				}
			}
			VMOVDQU64(v, at(k.dst, 0))
		})
	})
}
