package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const lookupPrefetchAhead = 8192

func (u *unit) sumNibbleLookups() {
	u.function("sumNibbleLookups", "func(sums []float32, plane []byte, pitch int, tables []byte, weight float32)", func() {
		out, plane, pitch := base("sums"), base("plane"), scalar("pitch")
		address, err := Param("weight").Resolve()
		if err != nil {
			panic(err)
		}
		weight, nibble := u.broadcast(address.Addr), u.load(repeated(0x0F0F0F0F))
		addLine, finish := u.nibbleShuffles(nibble)
		if u.wide() {
			addLine, finish = u.nibblePermutes(nibble)
		}
		countDown(length("sums"), 16, func() {
			sums := u.zeros(2)
			codes, tables := copyOf(plane), base("tables")
			countDown(length("tables"), 2*line, func() {
				PREFETCHT0(at(codes, lookupPrefetchAhead))
				addLine(sums, at(codes, 0), at(tables, 0))
				advance(codes, line)
				advance(tables, 2*line)
			})
			for half, sum := range finish(sums) {
				VCVTDQ2PS(sum, sum)
				VMULPS(weight, sum, sum)
				u.addTo(at(out, half*u.width), sum)
			}
			advance(out, line)
			ADDQ(pitch, plane)
		})
	})
}

// nibblePermutes looks up a whole line at once: a byte's place in its word picks one of four tables.
func (u *unit) nibblePermutes(nibble vector) (addLine func(sums []vector, codes, tables Mem), finish func([]vector) []vector) {
	places, ones := u.load(repeated(0x30201000)), u.load(repeated(0x01010101))
	addLine = func(sums []vector, codes, tables Mem) {
		const maskThenSet = 0xEA
		low, high := u.load(codes), u.take()
		VPSRLW(U8(4), low, high)
		for i, index := range []vector{low, high} {
			VPTERNLOGD(U8(maskThenSet), places, nibble, index)
			VPERMB(tables.Offset(i*line), index, index)
			VPDPBUSD(ones, index, sums[i])
		}
		u.release(low, high)
	}
	return addLine, func(sums []vector) []vector { return []vector{u.total(VPADDD, sums)} }
}

// nibbleShuffles first regroups a line so that each 16-byte lane holds one byte of every row, since a
// shuffle has one table per lane. The rows are then in the order 0-3, 8-11, 4-7, 12-15.
func (u *unit) nibbleShuffles(nibble vector) (addLine func(sums []vector, codes, tables Mem), finish func([]vector) []vector) {
	byPlace := constant(func(i int) byte { return byte(i%4*4 + i%16/4) })
	addLine = func(sums []vector, codes, tables Mem) {
		first, second := u.load(codes), u.load(codes.Offset(u.width))
		VPSHUFB(byPlace, first, first)
		VPSHUFB(byPlace, second, second)
		bytes, index := u.take(), u.take()
		for pair, interleave := range []func(...Op){VPUNPCKLDQ, VPUNPCKHDQ} {
			interleave(second, first, bytes)
			VPERMQ(U8(0xD8), bytes, bytes)
			for side := range 2 {
				VPSRLW(U8(4*side), bytes, index)
				VANDPS(nibble, index, index)
				found := u.load(tables.Offset(side*line + pair*u.width))
				VPSHUFB(index, found, found)
				u.addBytes(sums, found)
			}
		}
		u.release(first, second, bytes, index)
	}
	finish = func(sums []vector) []vector {
		even, odd := u.separateBytes(sums)
		halves := []vector{u.take(), u.take()}
		VPUNPCKLWD(odd, even, halves[0]) // rows 0-3 and 8-11
		VPUNPCKHWD(odd, even, halves[1]) // rows 4-7 and 12-15
		VPUNPCKLQDQ(halves[1], halves[0], even)
		VPUNPCKHQDQ(halves[1], halves[0], odd)
		for i, words := range []vector{even, odd} {
			VPMOVZXWD(xmm(words), halves[i])
			VEXTRACTI128(U8(1), words, xmm(words))
			VPMOVZXWD(xmm(words), words)
			VPADDD(words, halves[i], halves[i])
		}
		u.release(even, odd)
		return halves
	}
	return addLine, finish
}

// addBytes adds found to sums[0] as whole words, and its odd bytes to sums[1]. It releases found.
func (u *unit) addBytes(sums []vector, found vector) {
	VPADDW(found, sums[0], sums[0])
	VPSRLW(U8(8), found, found)
	VPADDW(found, sums[1], sums[1])
	u.release(found)
}

// separateBytes turns what addBytes gathered into the sums of the even and of the odd bytes.
func (u *unit) separateBytes(sums []vector) (even, odd vector) {
	t := u.take()
	VPSLLW(U8(8), sums[1], t)
	VPSUBW(t, sums[0], sums[0])
	u.release(t)
	return sums[0], sums[1]
}

func (u *unit) sumByteLookups() {
	u.function("sumByteLookups", "func(sums []float32, codes []byte, pitch int, tables []byte)", func() {
		out, tile, pitch := base("sums"), base("codes"), scalar("pitch")
		countDown(length("sums"), 64, func() {
			sums := u.zeros(2 * u.halves())
			codes, tables := copyOf(tile), base("tables")
			countDown(length("tables"), 256, func() {
				PREFETCHT0(at(codes, lookupPrefetchAhead))
				for half := range u.halves() {
					index := u.load(at(codes, half*u.width))
					u.addBytes(sums[2*half:], u.lookup(index, at(tables, 0), 256))
					u.release(index)
				}
				advance(codes, line)
				advance(tables, 256)
			})
			for half := range u.halves() {
				even, odd := u.separateBytes(sums[2*half:])
				for place, words := range []vector{even, odd, even, odd} {
					sum := u.take()
					if place < 2 {
						VANDPS(repeated(0xFFFF), words, sum)
					} else {
						VPSRLD(U8(16), words, sum)
					}
					VCVTDQ2PS(sum, sum)
					u.addTo(at(out, place*line+half*u.width), sum)
				}
			}
			advance(out, 4*line)
			ADDQ(pitch, tile)
		})
	})
}
