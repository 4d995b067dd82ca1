package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// These kernels look half bytes up in the run at b, which repeats a table of 16.

const lowNibbles = 0x0f0f0f0f0f0f0f0f

func onesCount() {
	define("onesCount", func(k kernel) {
		table, mask, zero, store := load(at(k.b, 0)), repeated(lowNibbles), repeated(0), narrower(8, 1)
		k.loop(register/8, [3]int{register / 8, register}, func() {
			low, high := load(at(k.a, 0)), vector()
			VPSRLQ(U8(4), low, high)
			for _, v := range []Op{low, high} {
				and(mask, v, v)
				VPSHUFB(v, table, v)
			}
			VPADDB(high, low, low)
			VPSADBW(zero, low, low)
			store(low, at(k.dst, 0))
		})
	})
}

func hex() {
	define("hex", func(k kernel) {
		table, mask := load(at(k.b, 0)), repeated(lowNibbles)
		k.loop(register/2, [3]int{register, register / 2}, func() {
			v, second := vector(), vector()
			VPMOVZXBW(at(k.a, 0), v)
			VPSLLW(U8(8), v, second)
			VPSRLW(U8(4), v, v)
			xor(second, v, v)
			and(mask, v, v)
			VPSHUFB(v, table, v)
			move(v, at(k.dst, 0))
		})
	})
}
