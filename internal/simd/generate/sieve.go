package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (u *unit) sift() {
	const greater = 0x1E // false for NaN
	u.function("sift", "func(kept []uint16, rows *Estimates, s *Sieve)", func() {
		out, offset := base("kept"), GP64()
		XORQ(offset, offset)
		estimates, sieve := Dereference(Param("rows")), Dereference(Param("s"))
		of := func(name string) Mem {
			return Mem{Base: Load(estimates.Field(name).Base(), GP64()), Index: offset, Scale: 1}
		}
		sums, scales, errors, alongs, norms := of("Sums"), of("Scales"), of("Errors"), of("Alongs"), of("Norms")
		field := map[string]vector{}
		for _, name := range []string{"Need", "NeedPerNorm", "NeedPerInverse", "Along", "Step", "Base", "Room", "Narrowing", "Spread"} {
			field[name] = u.broadcast(address(sieve.Field(name)))
		}
		zero, need, gap, room, t := u.zeros(1)[0], u.take(), u.take(), u.take(), u.take()

		count := length("kept")
		SHLQ(U8(u.halves()-1), count)
		countDown(count, 1, func() {
			VDIVPS(norms, field["NeedPerInverse"], need)
			VFMADD231PS(norms, field["NeedPerNorm"], need)
			VADDPS(field["Need"], need, need)
			VFNMADD231PS(alongs, field["Along"], need)

			VMOVUPS(sums, gap)
			VFMADD213PS(field["Base"], field["Step"], gap)
			VFNMADD132PS(scales, need, gap)

			VMOVUPS(alongs, room)
			VFNMADD213PS(field["Room"], room, room)
			VMAXPS(need, zero, need)
			VMULPS(field["Narrowing"], need, t)
			VFNMADD231PS(need, t, room)
			VMULPS(errors, field["Spread"], t)
			VMULPS(t, t, t)
			VMULPS(t, room, room)

			VMULPS(gap, gap, t)
			dropped := GP32()
			if u.wide() {
				VCMPPS(U8(greater), zero, gap, reg.K1)
				VCMPPS(U8(greater), room, t, reg.K1, reg.K1)
				KMOVW(reg.K1, dropped)
				NOTL(dropped)
				MOVW(dropped.As16(), at(out, 0))
			} else {
				VCMPPS(U8(greater), zero, gap, gap)
				VCMPPS(U8(greater), room, t, t)
				VANDPS(gap, t, t)
				VMOVMSKPS(t, dropped)
				NOTL(dropped)
				MOVB(dropped.As8(), at(out, 0))
			}
			advance(out, u.width/32)
			advance(offset, u.width)
		})
	})
}
