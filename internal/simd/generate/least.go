package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// laneNumbers returns a constant of 32-bit words, each made from the number of its lane.
func laneNumbers(of func(lane int) int) Mem {
	return constant(func(i int) byte { return byte(of(i/4) >> (8 * (i % 4))) })
}

// keepLeast inserts without searching: each place takes the least of what it has, and the greater of the value
// and what the place before had.
func (u *unit) keepLeast() {
	u.function("keepLeast", "func(sorted, values []float32)", func() {
		lanes := u.width / 4
		back, lowest := u.load(laneNumbers(func(lane int) int { return (lane + lanes - 1) % lanes })), u.load(repeated(math.Float32bits(float32(math.Inf(-1)))))
		values := base("values")
		countDown(length("values"), 1, func() {
			sorted, value, before := base("sorted"), u.broadcast(at(values, 0)), u.load(lowest)
			countDown(length("sorted"), lanes, func() {
				old, shifted := u.load(at(sorted, 0)), u.take()
				if u.wide() {
					VALIGND(U8(lanes-1), before, old, shifted)
					VMOVUPS(old, before)
				} else {
					turned := u.take()
					VPERMPS(old, back, turned)
					VBLENDPS(U8(1), before, turned, shifted)
					VMOVUPS(turned, before)
				}
				VMAXPS(value, shifted, shifted)
				VMINPS(shifted, old, old)
				VMOVUPS(old, at(sorted, 0))
				advance(sorted, u.width)
			})
			advance(values, 4)
		})
	})
}

// least keeps the least value of each lane and its place, in one pass with no exit to mispredict.
func (u *unit) least() {
	const less, lanes = 0x11, 16
	u.function("least", "func(values []float32) int", func() {
		values, count := base("values"), Load(Param("values").Len(), GP64())
		end, step := u.take(), u.load(repeated(lanes))
		VPBROADCASTD(count.(reg.GP).As32(), end)
		places := u.load(laneNumbers(func(lane int) int { return lane }))
		least, best, x := u.load(repeated(math.Float32bits(float32(math.Inf(1))))), u.load(places), u.take()
		countDown(count, lanes, func() {
			VPCMPGTD(places, end, reg.K1)
			VMOVUPS_Z(at(values, 0), reg.K1, x)
			VCMPPS(U8(less), least, x, reg.K1, reg.K2)
			VMINPS(x, least, reg.K1, least)
			VMOVDQU32(places, reg.K2, best)
			VPADDD(step, places, places)
			advance(values, line)
		})
		VMOVUPS(least, x)
		u.foldLanes(VMINPS, x, 4)
		VBROADCASTSS(xmm(x), x)
		VCMPPS(U8(0), x, least, reg.K1)
		VMOVDQU32(best, reg.K1, end)
		u.foldLanes(VPMINSD, end, 4)
		place := GP64()
		VMOVD(xmm(end), place.As32())
		Store(place, ReturnIndex(0))
	})
}
