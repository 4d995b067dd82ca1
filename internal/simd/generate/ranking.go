package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rankedTogether rows share their loops, and one register for their sums and for each of their factors.
const rankedTogether = 4

func address(c gotypes.Component) Mem {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func (u *unit) rank() {
	u.function("rank", "func(r *Ranking, distances *[64]float32, rows, ahead []uint32, cutoff float32) uint64", func() {
		r := Dereference(Param("r"))
		pitch := address(r.Field("pitch"))
		// locate returns the records of the next rows. If fewer are left, the last stands in for the others.
		locate := func(rows, left reg.Register, clamp bool) (records []reg.Register) {
			for i := range rankedTogether {
				record := GP64()
				if i == 0 {
					MOVL(at(rows, 0), record.As32())
				} else {
					MOVL(U32(i+1), record.As32())
					CMPQ(left, record)
					CMOVQLT(left, record)
					MOVL(Mem{Base: rows, Index: record, Scale: 4, Disp: -4}, record.As32())
				}
				if clamp {
					CMPL(record.As32(), address(r.Field("lastRow")))
					CMOVLHI(address(r.Field("lastRow")), record.As32())
				}
				IMULQ(pitch, record)
				ADDQ(address(r.Field("records").Base()), record)
				records = append(records, record)
			}
			advance(rows, 4*rankedTogether)
			SUBQ(U8(rankedTogether), left)
			return records
		}
		ahead, unasked := base("ahead"), length("ahead")
		askForNext := func(otherwise string) {
			TESTQ(unasked, unasked)
			JLE(LabelRef(otherwise))
			records, offset := locate(ahead, unasked, false), GP64()
			MOVQ(pitch, offset)
			countDown(offset, line, func() {
				for _, record := range records {
					PREFETCHT0(Mem{Base: record, Index: offset, Scale: 1, Disp: -1})
				}
			})
			for _, record := range records {
				PREFETCHT0(at(record, 0))
			}
		}

		add := u.nibbleAdder()
		rows, left, out, near := base("rows"), length("rows"), scalar("distances"), GP64()
		XORL(near.As32(), near.As32())
		Label("next")
		TESTQ(left, left)
		JLE(LabelRef("rest"))
		askForNext("asked")
		Label("asked")
		records := locate(rows, left, true)
		distances := u.distances(r, records, u.sumRecords(r, records, add))
		VMOVUPS(xmm(distances), at(out, 0))
		advance(out, 4*rankedTogether)
		const less = 0x11 // false for NaN
		cutoff, bits := u.broadcast(address(Param("cutoff"))), GP64()
		VCMPPS(U8(less), xmm(cutoff), xmm(distances), xmm(distances))
		VMOVMSKPS(xmm(distances), bits.As32())
		ORQ(bits, near)
		RORQ(U8(rankedTogether), near)
		JMP(LabelRef("next"))

		Label("rest")
		askForNext("done")
		JMP(LabelRef("rest"))
		Label("done")
		Load(Param("rows").Len(), reg.RCX)
		SUBQ(left, reg.RCX)
		ROLQ(reg.CL, near)
		Store(near, ReturnIndex(0))
	})
}

// sumRecords returns a register whose first lanes are the records' sums, as floats.
func (u *unit) sumRecords(r gotypes.Component, records []reg.Register, add addProducts) vector {
	query, span, offset := Load(r.Field("query").Base(), GP64()), Load(r.Field("query").Len(), GP64()), GP64()
	SHRQ(U8(1), span)
	XORL(offset.As32(), offset.As32())
	sums := u.zeros(rankedTogether)
	Label("codes")
	for i, record := range records {
		add([]vector{sums[i], sums[i]}, Mem{Base: record, Index: offset, Scale: 1}, query, span)
	}
	advance(query, u.width)
	advance(offset, u.width)
	CMPQ(offset, span)
	JL(LabelRef("codes"))

	pair := func(low, high func(...Op), a, b vector) vector {
		t := u.take()
		high(b, a, t)
		low(b, a, a)
		VPADDD(t, a, a)
		u.release(t, b)
		return a
	}
	sum := pair(VPUNPCKLQDQ, VPUNPCKHQDQ, pair(VPUNPCKLDQ, VPUNPCKHDQ, sums[0], sums[1]), pair(VPUNPCKLDQ, VPUNPCKHDQ, sums[2], sums[3]))
	u.foldLanes(VPADDD, sum, 16)
	VCVTDQ2PS(xmm(sum), xmm(sum))
	return sum
}

// distances turns the records' sums into their distances.
func (u *unit) distances(r gotypes.Component, records []reg.Register, sums vector) vector {
	const factorBytes = 16
	pitch, f := Load(r.Field("pitch"), GP64()), make([]vector, rankedTogether)
	for i, record := range records {
		f[i] = xmm(u.take())
		VMOVUPS(Mem{Base: record, Index: pitch, Scale: 1, Disp: -factorBytes}, f[i])
	}
	scales, alongs, norms, t := xmm(u.take()), f[0], f[1], xmm(u.take())
	VUNPCKLPS(f[1], f[0], scales)
	VUNPCKLPS(f[3], f[2], t)
	VUNPCKLPD(t, scales, scales)
	VUNPCKHPS(f[1], f[0], f[0])
	VUNPCKHPS(f[3], f[2], t)
	VUNPCKHPD(t, f[0], norms)
	VUNPCKLPD(t, f[0], alongs)

	field := func(name string, into vector) vector {
		VBROADCASTSS(address(r.Field(name)), into)
		return into
	}
	x, a, b := xmm(sums), f[2], f[3]
	VFMADD213PS(field("Base", a), field("Step", b), x)
	VMULPS(field("Along", a), alongs, alongs)
	VFMADD213PS(alongs, scales, x)
	VMULPS(field("PerSquaredNorm", a), norms, t)
	VFMADD231PS(field("PerDotAndNorm", a), x, t)
	VFMADD213PS(field("Offset", a), field("PerDot", b), x)
	VFMADD231PS(norms, t, x)
	return sums
}
