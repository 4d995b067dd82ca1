package main

const infinities, signs = 0x7F800000_7F800000, 0x80000000_80000000

// keepLeast inserts without searching, as the kernel of that name for amd64 does.
func (u *unit) keepLeast() {
	u.function("keepLeastNEON", "sorted []float32, values []float32", func() {
		values, lowest, value, before, shifted := u.base("values"), u.constant(infinities|signs, infinities|signs), u.take(), u.take(), u.take()
		u.countDown(u.length("values"), 1, func() {
			u.emit("VLD1R.P 4(%v), [%s]", values, value.as(s4))
			u.lanewise("VMOV", b16, before, lowest)
			sorted := u.base("sorted")
			u.countDown(u.length("sorted"), line/4, func() {
				kept := u.load(sorted, 0, line/width)
				for _, old := range kept {
					u.op("VEXT", shifted.as(b16), before.as(b16), old.as(b16), immediate(width-4))
					u.lanewise("VMOV", b16, before, old)
					u.encode(fmax, shifted, shifted, value)
					u.encode(fmin, old, old, shifted)
				}
				u.store(sorted, kept...)
				u.advance(sorted, line)
			})
		})
	})
}

// least keeps the least value of each lane and its place. It needs a whole vector, since its last load overlaps the one before.
func (u *unit) least() {
	const lanes = width / 4
	u.function("leastNEON", "values []float32 -> place int", func() {
		values, last, at, address := u.base("values"), u.length("values"), u.move("ZR"), u.move("ZR")
		u.emit("SUB $%d, %v", lanes, last)
		numbers, least, best, places, mask := u.constant(1<<32, 2|3<<32), u.constant(infinities, infinities), u.take(), u.take(), u.take()
		u.lanewise("VMOV", b16, best, numbers)
		u.countDown(u.length("values"), lanes, func() {
			u.emit("CMP %v, %v", last, at)
			u.emit("CSEL LT, %v, %v, %[1]v", at, last)
			u.emit("ADD %v<<2, %v, %v", at, values, address)
			x := u.load(address, 0, 1)[0]
			u.emit("VDUP %v, %s", at, places.as(s4))
			u.lanewise("VADD", s4, places, places, numbers)
			u.encode(fcmgt, mask, least, x)
			u.encode(fmin, least, least, x)
			u.lanewise("VBIT", b16, best, places, mask)
			u.advance(at, lanes)
		})
		u.encode(fminv, mask, least)
		u.emit("VDUP %s, %s", mask.word(0), mask.as(s4))
		u.encode(fcmgt, mask, least, mask)
		u.lanewise("VORR", b16, best, best, mask)
		u.encode(uminv, best, best)
		u.emit("VMOV %s, %v", best.word(0), at)
		u.emit("MOVD %v, %s", at, u.argument("place", "", 0))
	})
}
