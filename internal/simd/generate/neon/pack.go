package main

import "fmt"

// A column is two vectors that hold the same byte of each of a line's 32 elements. Transposing its four
// squares of 8 by 8 bits, and interleaving those, leaves in word k the line of the plane for bit k.

func (u *unit) pack(size int) {
	u.function(fmt.Sprint("pack", 8*size, "NEON"), "planes []byte, pitch int, elements []byte", func() {
		planes, pitch, elements := u.base("planes"), u.scalar("pitch"), u.base("elements")
		transpose := u.squareTransposer()
		u.countDown(u.length("elements"), 32*size, func() {
			columns, plane := u.load(elements, 0, 2*size), u.move(planes)
			for n := 1; n < size; n *= 2 {
				columns = u.unzip(b16, columns)
			}
			for b := size - 1; b >= 0; b-- {
				words := u.zip(b16, u.zip(b16, transpose(columns[2*b:][:2])))
				for bit := 7; bit >= 0; bit-- {
					u.emit("VST1 %s, (%v)", words[bit/4].word(bit%4), plane)
					u.emit("ADD %v, %v", pitch, plane)
				}
				u.release(words...)
			}
			u.advance(planes, line)
			u.advance(elements, 32*size)
		})
	})
}

func (u *unit) unpack(size int) {
	u.function(fmt.Sprint("unpack", 8*size, "NEON"), "elements []byte, planes [][]byte, offset int", func() {
		elements, headers, offset, plane := u.base("elements"), u.base("planes"), u.scalar("offset"), u.move("ZR")
		transpose := u.squareTransposer()
		u.countDown(u.length("elements"), 32*size, func() {
			var columns []vector
			for b := range size {
				words := u.zeros(2) // so that loading a lane does not wait for the register's last use
				for bit := range 8 {
					u.emit("MOVD %d(%v), %v", sliceHeader*(8*(size-b)-1-bit), headers, plane)
					u.emit("ADD %v, %v", offset, plane)
					u.emit("VLD1 (%v), %s", plane, words[bit/4].word(bit%4))
				}
				columns = append(columns, transpose(u.unzip(b16, u.unzip(b16, words)))...)
			}
			for n := 1; n < size; n *= 2 {
				columns = u.zip(b16, columns)
			}
			u.store(elements, columns...)
			u.advance(offset, line)
			u.advance(elements, 32*size)
		})
	})
}

// squareTransposer loads its masks, and returns what emits transposeBits for every 64-bit lane, in place.
func (u *unit) squareTransposer() func([]vector) []vector {
	var lower, upper [3]vector
	for step, mask := range [...]uint64{0x00AA00AA00AA00AA, 0x0000CCCC0000CCCC, 0x00000000F0F0F0F0} {
		lower[step], upper[step] = u.constant(mask, mask), u.take()
		u.shift("VSHL", d2, upper[step], lower[step], 7<<step)
	}
	return func(vs []vector) []vector {
		down, up := u.take(), u.take()
		for step := range lower {
			for _, v := range vs {
				u.shift("VUSHR", d2, down, v, 7<<step)
				u.shift("VSHL", d2, up, v, 7<<step)
				u.lanewise("VBIT", b16, v, down, lower[step])
				u.lanewise("VBIT", b16, v, up, upper[step])
			}
		}
		u.release(down, up)
		return vs
	}
}
