package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file holds the steps that AVX-512 and AVX2 spell differently.

// register is the bytes of one, in the instruction set that is being written.
var register int

func avx512() bool { return register == run }

func vector() reg.VecVirtual {
	if avx512() {
		return ZMM()
	}
	return YMM()
}

// These instructions on floats only move bits, and have one name in both sets.
func move(from, to Op) { VMOVUPS(from, to) }
func and(a, b, dst Op) { VANDPS(a, b, dst) }
func xor(a, b, dst Op) { VXORPS(a, b, dst) }

func load(from Mem) reg.VecVirtual {
	v := vector()
	move(from, v)
	return v
}

func broadcast(from reg.GPVirtual, size int) reg.VecVirtual {
	v := vector()
	VMOVQ(from, v.AsX())
	instruction("BROADCAST", size)(v.AsX(), v)
	return v
}

func repeated(value uint64) reg.VecVirtual {
	r := GP64()
	MOVQ(U64(value), r)
	return broadcast(r, 8)
}

// multiplier returns the product that wraps around. AVX2 builds that of 8 bytes from halves.
func multiplier(size int) func(...Op) {
	if avx512() || size < 8 {
		return instruction("MUL", size)
	}
	return func(ops ...Op) {
		a, b, dst, cross, other := vector(), ops[1], ops[2], vector(), vector()
		move(ops[0], a)
		VPSRLQ(U8(32), a, cross)
		VPSRLQ(U8(32), b, other)
		VPMULUDQ(b, cross, cross)
		VPMULUDQ(a, other, other)
		VPADDQ(other, cross, cross)
		VPSLLQ(U8(32), cross, cross)
		VPMULUDQ(a, b, dst)
		VPADDQ(cross, dst, dst)
	}
}

// narrower returns the step that stores the low bytes of each lane. It may overwrite the register.
func narrower(from, to int) func(v reg.VecVirtual, place Mem) {
	switch {
	case from == to:
		return func(v reg.VecVirtual, place Mem) { move(v, place) }
	case avx512():
		return func(v reg.VecVirtual, place Mem) { instruction("CUT", from, to)(v, place) }
	}
	kept, order := 16/from*to, uint64(0) // of each half
	for i := range kept {
		order |= uint64(i/to*from+i%to) << (8 * i)
	}
	picks := repeated(order)
	return func(v reg.VecVirtual, place Mem) {
		high := XMM()
		VPSHUFB(picks, v, v)
		VEXTRACTI128(U8(1), v, high)
		map[int]func(...Op){2: VPUNPCKLWD, 4: VPUNPCKLDQ, 8: VPUNPCKLQDQ}[kept](high, v.AsX(), high)
		map[int]func(Op, Op){2: VMOVD, 4: VMOVQ, 8: VMOVDQU}[kept](high, place)
	}
}

// picker returns the step that loads the bytes that picks numbers, counted from a pointer. AVX2 picks
// within halves, so each is loaded from its first pick, and the others must lie within 16 bytes of that.
func picker(pointer reg.Register, picks Mem) func() reg.VecVirtual {
	order := load(picks)
	if avx512() {
		return func() reg.VecVirtual {
			v := vector()
			VPERMB(at(pointer, 0), order, v)
			return v
		}
	}
	low, high, firsts := GP64(), GP64(), vector()
	MOVBQZX(picks, low)
	MOVBQZX(picks.Offset(16), high)
	VPSHUFB(repeated(0), order, firsts)
	VPSUBB(firsts, order, order)
	return func() reg.VecVirtual {
		v := vector()
		VMOVDQU(Mem{Base: pointer, Index: low, Scale: 1}, v.AsX())
		VINSERTI128(U8(1), Mem{Base: pointer, Index: high, Scale: 1}, v, v)
		VPSHUFB(order, v, v)
		return v
	}
}

// allEqual sets a bit for each byte of a run at which every place holds what is wanted there.
func allEqual(places []Mem, wanted []reg.VecVirtual, set reg.GPVirtual) {
	if avx512() {
		mask := K()
		VPCMPEQB(places[0], wanted[0], mask)
		for i := 1; i < len(places); i++ {
			VPCMPEQB(places[i], wanted[i], mask, mask)
		}
		KMOVQ(mask, set)
		return
	}
	high := GP64()
	for half, bits := range []reg.GPVirtual{set, high} {
		all := vector()
		VPCMPEQB(places[0].Offset(half*register), wanted[0], all)
		for i := 1; i < len(places); i++ {
			equal := vector()
			VPCMPEQB(places[i].Offset(half*register), wanted[i], equal)
			and(equal, all, all)
		}
		VPMOVMSKB(all, bits.As32())
	}
	SHLQ(U8(32), high)
	ORQ(high, set)
}
