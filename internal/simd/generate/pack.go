package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// In both directions, the low lanes of the registers hold a line's first 16 elements and the high
// lanes the other 16, so no shuffle crosses lanes.

const (
	sliceHeader = 24
	zeroByte    = 0x80 // in a shuffle
)

// shuffleTogether ORs a shuffle of each source. pick names the source and byte for each place in a lane.
func (u *unit) shuffleTogether(sources []vector, pick func(place int) (source, index int)) vector {
	merged, t := u.zeros(1)[0], u.take()
	for s, source := range sources {
		VPSHUFB(constant(func(i int) byte {
			if from, index := pick(i % 16); from == s {
				return byte(index)
			}
			return zeroByte
		}), source, t)
		VORPS(t, merged, merged)
	}
	u.release(t)
	return merged
}

func (u *unit) pack(size int) {
	u.function(fmt.Sprint("pack", 8*size), "func(planes []byte, pitch int, elements []byte)", func() {
		planes, pitch, elements := base("planes"), scalar("pitch"), base("elements")
		countDown(length("elements"), 32*size, func() {
			sources := make([]vector, size)
			for i := range sources {
				sources[i] = u.take()
				VMOVUPS(at(elements, 16*i), xmm(sources[i]))
				VINSERTI128(U8(1), at(elements, 16*(size+i)), sources[i], sources[i])
			}
			plane, word := copyOf(planes), GP32()
			for b := size - 1; b >= 0; b-- {
				column := u.shuffleTogether(sources, func(element int) (int, int) {
					return (element*size + b) / 16, (element*size + b) % 16
				})
				for range 8 {
					VPMOVMSKB(column, word)
					MOVL(word, at(plane, 0))
					VPADDB(column, column, column)
					ADDQ(pitch, plane)
				}
				u.release(column)
			}
			advance(planes, line)
			advance(elements, 32*size)
		})
	})
}

func (u *unit) unpack(size int) {
	u.function(fmt.Sprint("unpack", 8*size), "func(elements []byte, planes [][]byte, offset int)", func() {
		elements, planes, offset := base("elements"), base("planes"), scalar("offset")
		spread := u.load(constant(func(i int) byte { return byte(i / 8) }))
		ownBit := u.load(constant(func(i int) byte { return 1 << (i % 8) }))
		countDown(length("elements"), 32*size, func() {
			columns := u.zeros(size)
			for p := range 8 * size {
				plane, column := GP64(), columns[size-1-p/8]
				MOVQ(at(planes, sliceHeader*p), plane)
				set := u.broadcast(Mem{Base: plane, Index: offset, Scale: 1})
				VPSHUFB(spread, set, set)
				VANDPS(ownBit, set, set)
				VPCMPEQB(ownBit, set, set)
				VPADDB(column, column, column)
				VPSUBB(set, column, column)
				u.release(set)
			}
			for i := range size {
				out := u.shuffleTogether(columns, func(place int) (int, int) { return (16*i + place) % size, (16*i + place) / size })
				VMOVUPS(xmm(out), at(elements, 16*i))
				VEXTRACTI128(U8(1), out, at(elements, 16*(size+i)))
				u.release(out)
			}
			advance(offset, line)
			advance(elements, 32*size)
		})
	})
}
