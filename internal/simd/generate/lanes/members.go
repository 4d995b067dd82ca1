package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// members stores, as a byte, the bit of b that the least of a + x and y numbers.
func members(size int) {
	define("members", func(k kernel) {
		shift, span, one := broadcast(k.x, size), broadcast(k.y, size), repeated(map[int]uint64{4: 1<<32 | 1, 8: 1}[size])
		toWord, gather, rotate := VPSRLD, VPGATHERDD, VPRORVD
		if size == 8 {
			toWord, gather, rotate = VPSRLQ, VPGATHERQQ, VPRORVQ
		}
		k.loop(register/size, [3]int{register / size, register}, func() {
			offsets, places, words, all := vector(), vector(), vector(), K()
			instruction("ADD", size)(at(k.a, 0), shift, offsets)
			instruction("MIN", size)(span, offsets, offsets)
			toWord(U8(bits.TrailingZeros(uint(8*size))), offsets, places)
			KXNORW(all, all, all)
			VPXORQ(words, words, words)
			gather(Mem{Base: k.b, Index: places, Scale: uint8(size)}, all, words)
			rotate(offsets, words, words)
			VPANDQ(one, words, words)
			instruction("CUT", size, 1)(words, at(k.dst, 0))
		})
	}, size)
}
