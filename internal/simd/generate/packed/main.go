// Command packed writes the AVX2 kernels of package packed. The meaning of each is that of its
// portable twin.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	unpack()
	sums()
	locate()
	below()
	Generate()
}

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func broadcast(from reg.Register) reg.VecVirtual {
	v := YMM()
	VMOVD(from, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func repeated(value uint32) reg.VecVirtual {
	r := GP32()
	MOVL(U32(value), r)
	return broadcast(r)
}

// eachGroup unpacks eight values at a time, and stores what finish leaves of them.
func eachGroup(finish func(values reg.VecVirtual)) {
	dst, left := Load(Param("dst").Base(), GP64()), Load(Param("dst").Len(), GP64())
	data, layout := Load(Param("data"), GP64()), Load(Param("layout"), GP64())
	width, half := GP64(), GP64()
	Load(Param("width"), width)
	MOVQ(width, half)
	SHRQ(U8(1), half)
	shuffle, shifts, ones, mask, values := YMM(), YMM(), YMM(), YMM(), YMM()
	VMOVDQU(Mem{Base: layout}, shuffle)
	VMOVDQU(Mem{Base: layout, Disp: 32}, shifts)
	VPCMPEQD(shifts, shifts, ones)
	VPSLLVD(broadcast(width.As32()), ones, mask)

	Label("group")
	VMOVDQU(Mem{Base: data}, values.AsX())
	VINSERTI128(U8(1), Mem{Base: data, Index: half, Scale: 1}, values, values)
	VPSHUFB(shuffle, values, values)
	VPSRLVD(shifts, values, values)
	VPANDN(values, mask, values)
	finish(values)
	VMOVDQU(values, Mem{Base: dst})
	ADDQ(width, data)
	ADDQ(U8(32), dst)
	SUBQ(U8(8), left)
	JG(LabelRef("group"))
	VZEROUPPER()
	RET()
}

func unpack() {
	function("unpackAVX2", "func(dst []uint32, data *byte, width int, layout *[16]uint32)")
	eachGroup(func(reg.VecVirtual) {})
}

func sums() {
	function("sumsAVX2", "func(dst []uint32, data *byte, width int, layout *[16]uint32, base uint32)")
	carry, one, top := broadcast(Load(Param("base"), GP32())), repeated(1), repeated(7)
	eachGroup(func(values reg.VecVirtual) {
		moved := YMM()
		VPADDD(one, values, values)
		for _, bytes := range []U8{4, 8} {
			VPSLLDQ(bytes, values, moved)
			VPADDD(moved, values, values)
		}
		VPSHUFD(U8(0xff), values, moved)
		VPERM2I128(U8(0x08), moved, moved, moved)
		VPADDD(moved, values, values)
		VPERMD(values, top, moved)
		VPADDD(carry, values, values)
		VPADDD(moved, carry, carry)
	})
}

// locate picks one of a block's eight lines by their last rows, and then compares with all of it.
func locate() {
	function("locateAVX2", "func(block *[128]uint32, first, last uint32, rows []uint32, places *uint32) int")
	block, places := Load(Param("block"), GP64()), Load(Param("places"), GP64())
	first, last := Load(Param("first"), GP32()), Load(Param("last"), GP32())
	rows, count := Load(Param("rows").Base(), GP64()), Load(Param("rows").Len(), GP64())
	pivots, upper := YMM(), YMM()
	for half, v := range []reg.VecVirtual{pivots, upper} {
		VMOVD(Mem{Base: block, Disp: 256*half + 60}, v.AsX())
		for lane := 1; lane < 4; lane++ {
			VPINSRD(U8(lane), Mem{Base: block, Disp: 256*half + 64*lane + 60}, v.AsX(), v.AsX())
		}
	}
	VINSERTI128(U8(1), upper.AsX(), pivots, pivots)
	i, absent := GP64(), GP32()
	XORQ(i, i)
	MOVL(U32(1<<32-1), absent)

	Label("row")
	row, low, high := YMM(), YMM(), YMM()
	line, found, foundHigh := GP64(), GP32(), GP32()
	VPBROADCASTD(Mem{Base: rows, Index: i, Scale: 4}, row)
	VPCMPGTD(pivots, row, low)
	VMOVMSKPS(low, line.As32())
	ANDL(U8(0x7f), line.As32())
	POPCNTL(line.As32(), line.As32())
	SHLL(U8(4), line.As32())
	VPCMPEQD(Mem{Base: block, Index: line, Scale: 4}, row, low)
	VPCMPEQD(Mem{Base: block, Index: line, Scale: 4, Disp: 32}, row, high)
	VMOVMSKPS(low, found)
	VMOVMSKPS(high, foundHigh)
	SHLL(U8(8), foundHigh)
	ORL(found, foundHigh)
	ADDL(first, line.As32())
	TZCNTL(foundHigh, found)
	ADDL(line.As32(), found)
	TESTL(foundHigh, foundHigh)
	CMOVLEQ(absent, found)
	MOVL(found, Mem{Base: places, Index: i, Scale: 4})
	INCQ(i)
	CMPQ(i, count)
	JGE(LabelRef("done"))
	CMPL(Mem{Base: rows, Index: i, Scale: 4}, last)
	JLS(LabelRef("row"))

	Label("done")
	Store(i, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func below() {
	function("belowAVX2", "func(y, x *[128]uint32, slope, start float32) (low, high uint64)")
	y, x := Load(Param("y"), GP64()), Load(Param("x"), GP64())
	slope, start := YMM(), YMM()
	VBROADCASTSS(Load(Param("slope"), XMM()), slope)
	VBROADCASTSS(Load(Param("start"), XMM()), start)
	for half := range 2 {
		mask := GP64()
		XORQ(mask, mask)
		for group := 7; group >= 0; group-- {
			line, value, found := YMM(), YMM(), GP64()
			VCVTDQ2PS(Mem{Base: x, Disp: 256*half + 32*group}, line)
			VCVTDQ2PS(Mem{Base: y, Disp: 256*half + 32*group}, value)
			VMULPS(slope, line, line)
			VADDPS(start, line, line)
			VCMPPS(U8(2), line, value, value) // less or equal
			VMOVMSKPS(value, found.As32())
			SHLQ(U8(8), mask)
			ORQ(found, mask)
		}
		Store(mask, ReturnIndex(half))
	}
	VZEROUPPER()
	RET()
}
