package main

import (
	"fmt"
	"math/bits"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// compress stores the values of a whose bit is set in b, a whole register at a time.
func compress(size int) {
	define("compress", func(k kernel) {
		if !avx512() {
			k.compressByTable(size)
			return
		}
		values := register / size
		k.loop(values, [3]int{0, register, values / 8}, func() {
			set, mask, v := GP64(), K(), load(at(k.a, 0))
			map[int]func(Op, Op){1: MOVQ, 2: MOVLQZX, 4: MOVWQZX, 8: MOVBQZX}[size](at(k.b, 0), set)
			KMOVQ(set, mask)
			instruction("COMPRESS", size)(v, mask, v)
			move(v, at(k.dst, 0))
			k.pass(set, size)
		})
	}, size)
}

// pass moves dst on by a value for each bit of set.
func (k kernel) pass(set reg.GPVirtual, size int) {
	POPCNTQ(set, set)
	LEAQ(Mem{Base: k.dst, Index: set, Scale: uint8(size)}, k.dst)
}

// compressByTable moves lanes of 4 bytes. A narrower value is widened to one, and a wider one takes two.
func (k kernel) compressByTable(size int) {
	lanes := max(size/4, 1)
	values, table, store := 8/lanes, GP64(), narrower(4, min(size, 4))
	LEAQ(orders[lanes](), table)
	k.loop(8, [3]int{0, 8 * size, 1}, func() {
		for first := 0; first < 8; first += values {
			set, order, v := GP64(), vector(), vector()
			if MOVBQZX(at(k.b, 0), set); first > 0 {
				SHRQ(U8(first), set)
			} else if values < 8 {
				ANDQ(U8(1<<values-1), set)
			}
			if size < 4 {
				instruction("ZX", size, 4)(at(k.a, 0), v)
			} else {
				move(at(k.a, first*size), v)
			}
			VPMOVZXBD(Mem{Base: table, Index: set, Scale: 8}, order)
			VPERMD(v, order, v)
			store(v, at(k.dst, 0))
			k.pass(set, size)
		}
	})
}

// orders lists the lanes that each set of values keeps, by the lanes of a value.
var orders = map[int]func() Mem{1: orderTable(1), 2: orderTable(2)}

func orderTable(lanes int) func() Mem {
	return sync.OnceValue(func() Mem {
		table := GLOBL(fmt.Sprint("orders", lanes), RODATA|NOPTR)
		for set := range uint(1) << (8 / lanes) {
			order, kept := uint64(0), 0
			for left := set; left != 0; left &= left - 1 {
				for lane := range lanes {
					order, kept = order|uint64(bits.TrailingZeros(left)*lanes+lane)<<(8*kept), kept+1
				}
			}
			DATA(8*int(set), U64(order))
		}
		return table
	})
}
