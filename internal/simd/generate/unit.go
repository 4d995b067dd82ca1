package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecPhysical

// unit is an instruction set. It hands out vector registers itself, because an instruction that the
// assembler lacks must be encoded here, with real register numbers.
type unit struct {
	name  string
	width int // bytes in a register
	free  []vector
}

func (u *unit) wide() bool { return u.width == 64 }

// halves is how many registers hold a line.
func (u *unit) halves() int { return line / u.width }

// function emits one kernel.
func (u *unit) function(name, signature string, body func()) {
	TEXT(name+u.name, 0, signature)
	Pragma("noescape")
	u.free = nil
	for i := range u.width / 2 {
		u.free = append(u.free, sized(reg.Index(i), u.width))
	}
	body()
	VZEROUPPER()
	RET()
}

func sized(index reg.Index, bytes int) vector {
	return reg.Vector.Lookup(index, map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[bytes]).(vector)
}

func xmm(v vector) vector { return sized(v.PhysicalIndex(), 16) }
func ymm(v vector) vector { return sized(v.PhysicalIndex(), 32) }

// take returns the lowest free register.
func (u *unit) take() vector {
	slices.SortFunc(u.free, func(a, b vector) int { return int(a.PhysicalIndex()) - int(b.PhysicalIndex()) })
	v := u.free[0]
	u.free = u.free[1:]
	return v
}

func (u *unit) release(vs ...vector) { u.free = append(u.free, vs...) }

func (u *unit) zeros(n int) []vector {
	vs := make([]vector, n)
	for i := range vs {
		vs[i] = u.take()
		VXORPS(vs[i], vs[i], vs[i])
	}
	return vs
}

func (u *unit) load(from Op) vector {
	v := u.take()
	VMOVUPS(from, v)
	return v
}

func (u *unit) broadcast(from Op) vector {
	v := u.take()
	VBROADCASTSS(from, v)
	return v
}

// total adds registers into the first, and releases the others.
func (u *unit) total(add func(...Op), vs []vector) vector {
	for len(vs) > 1 {
		half := len(vs) / 2
		for i := range half {
			add(vs[half+i], vs[i], vs[i])
		}
		u.release(vs[half:]...)
		vs = vs[:half]
	}
	return vs[0]
}

// foldLanes adds the lanes of v, each of laneBytes, into its lowest.
func (u *unit) foldLanes(add func(...Op), v vector, laneBytes int) {
	t := u.take()
	if u.wide() {
		VEXTRACTF64X4(U8(1), v, ymm(t))
		add(ymm(t), ymm(v), ymm(v))
	}
	VEXTRACTF128(U8(1), ymm(v), xmm(t))
	add(xmm(t), xmm(v), xmm(v))
	for shift := 8; shift >= laneBytes; shift /= 2 {
		VPSRLDQ(U8(shift), xmm(v), xmm(t))
		add(xmm(t), xmm(v), xmm(v))
	}
	u.release(t)
}

// interchange swaps the bits of a that lie outside mask with the bits of b that lie shift places
// lower, inside it. It is one step of transposing bits across registers.
func (u *unit) interchange(a, b vector, mask Op, shift int) {
	t := u.take()
	VPSRLW(U8(shift), a, t)
	if u.wide() {
		const secondWhereMasked, firstWhereMasked = 0xD8, 0xE4
		s := u.take()
		VPSLLW(U8(shift), b, s)
		VPTERNLOGD(U8(secondWhereMasked), mask, t, b)
		VPTERNLOGD(U8(firstWhereMasked), mask, s, a)
		u.release(s)
	} else {
		VXORPS(b, t, t)
		VANDPS(mask, t, t)
		VXORPS(t, b, b)
		VPSLLW(U8(shift), t, t)
		VXORPS(t, a, a)
	}
	u.release(t)
}

// lookup returns the bytes of a 256-entry table at the bytes of codes, all of which are below entries.
func (u *unit) lookup(codes vector, table Mem, entries int) vector {
	found := u.take()
	t := u.take()
	defer u.release(t)
	if u.wide() {
		// Each half of the table replaces only its own codes, so the second still finds its indexes.
		VPMOVB2M(codes, reg.K1)
		KNOTQ(reg.K1, reg.K2)
		VMOVUPS(codes, found)
		for half, mask := range []Op{reg.K2, reg.K1} {
			VMOVUPS(table.Offset(128*half), t)
			VPERMI2B(table.Offset(128*half+line), t, mask, found)
		}
		return found
	}
	VBROADCASTI128(table, found)
	if entries == 16 {
		VPSHUFB(codes, found, found)
		return found
	}
	index := u.take()
	defer u.release(index)
	VXORPS(found, found, found)
	for row := range entries / 16 {
		// Codes of other rows get their top bit set, which makes the shuffle give zero.
		VXORPS(repeated(0x10101010*uint32(row)), codes, index)
		VPADDUSB(repeated(0x70707070), index, index)
		VBROADCASTI128(table.Offset(16*row), t)
		VPSHUFB(index, t, t)
		VORPS(t, found, found)
	}
	return found
}

// vdpbf16ps adds the products of the BFloat16 pairs in a and b to sum.
func vdpbf16ps(a, b, sum vector) {
	rm, v, r := uint32(a.PhysicalIndex()), uint32(b.PhysicalIndex()), uint32(sum.PhysicalIndex())
	p0 := ^r>>3&1<<7 | ^rm>>4&1<<6 | ^rm>>3&1<<5 | ^r>>4&1<<4 | 0b10 // map 0F38
	p1 := ^v&15<<3 | 0b110                                           // prefix F3
	p2 := 0b10<<5 | ^v>>4&1<<3                                       // 512 bits
	Commentf("VDPBF16PS %s, %s, %s", a.Asm(), b.Asm(), sum.Asm())
	Instruction(&ir.Instruction{Opcode: "LONG", Operands: []Op{U32(0x62 | p0<<8 | p1<<16 | p2<<24)}})
	Instruction(&ir.Instruction{Opcode: "WORD", Operands: []Op{U16(0x52 | (0xC0|r&7<<3|rm&7)<<8)}})
}

// addTo adds v to the floats in memory, and releases it.
func (u *unit) addTo(floats Mem, v vector) {
	VADDPS(floats, v, v)
	VMOVUPS(v, floats)
	u.release(v)
}
