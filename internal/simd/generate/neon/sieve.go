package main

import "fmt"

func (u *unit) sift() {
	u.function("siftNEON", "kept []uint16, rows *Estimates, s *Sieve", func() {
		out, estimates, sieve, scratch := u.base("kept"), u.scalar("rows"), u.scalar("s"), u.move("ZR")
		columns, fields := map[string]register{}, map[string]vector{}
		for _, name := range []string{"Sums", "Scales", "Errors", "Alongs", "Norms"} {
			columns[name] = u.move(fmt.Sprintf("Estimates_%s(%v)", name, estimates))
		}
		for _, name := range []string{"Need", "NeedPerNorm", "NeedPerInverse", "Along", "Step", "Base", "Room", "Narrowing", "Spread"} {
			fields[name] = u.take()
			u.emit("ADD $Sieve_%s, %v, %v", name, sieve, scratch)
			u.emit("VLD1R (%v), [%s]", scratch, fields[name].as(s4))
		}
		var rowBits [4]vector
		for quarter := range rowBits {
			rowBits[quarter] = u.constant((1|2<<32)<<(4*quarter), (4|8<<32)<<(4*quarter))
		}
		zero := u.filled(0)
		u.countDown(u.length("kept"), 1, func() {
			bits := u.filled(0)
			for quarter, own := range rowBits {
				dropped := u.dropped(fields, zero, func(name string) vector { return u.load(columns[name], quarter*width, 1)[0] })
				u.lanewise("VBIT", b16, bits, dropped, own)
				u.release(dropped)
			}
			u.emit("VADDV %s, V%d", bits.as(s4), bits)
			u.emit("VMOV %s, %v", bits.word(0), scratch)
			u.emit("MVN %v, %[1]v", scratch)
			u.emit("MOVH.P %v, 2(%v)", scratch, out)
			for column := columns["Sums"]; column <= columns["Norms"]; column++ {
				u.advance(column, line)
			}
		})
	})
}

// dropped returns all ones for each of four rows that fails the sieve. A NaN compares false, so its row stays.
func (u *unit) dropped(fields map[string]vector, zero vector, load func(column string) vector) vector {
	sum, scale, spread, along, norm := load("Sums"), load("Scales"), load("Errors"), load("Alongs"), load("Norms")
	need, reach, room, t := u.take(), u.take(), u.take(), u.take()
	defer u.release(sum, scale, spread, along, norm, need, reach, room)

	u.encode(fdiv, t, fields["NeedPerInverse"], norm)
	u.lanewise("VMOV", b16, need, fields["Need"])
	u.lanewise("VFMLA", s4, need, fields["NeedPerNorm"], norm)
	u.encode(fadd, need, need, t)
	u.lanewise("VFMLS", s4, need, fields["Along"], along)
	u.encode(fmax, reach, need, zero)

	gap := need
	u.lanewise("VMOV", b16, t, fields["Base"])
	u.lanewise("VFMLA", s4, t, fields["Step"], sum)
	u.lanewise("VFMLS", s4, gap, scale, t)

	u.lanewise("VMOV", b16, room, fields["Room"])
	u.lanewise("VFMLS", s4, room, along, along)
	u.encode(fmul, t, fields["Narrowing"], reach)
	u.lanewise("VFMLS", s4, room, t, reach)
	u.encode(fmul, spread, fields["Spread"], spread)
	u.encode(fmul, spread, spread, spread)
	u.encode(fmul, room, spread, room)

	u.encode(fmul, t, gap, gap)
	u.encode(fcmgt, t, t, room)
	u.encode(fcmgt, gap, gap, zero)
	u.lanewise("VAND", b16, t, t, gap)
	return t
}
