package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// addProducts adds one register of codes to two sums. The query's second half, if any, lies span bytes on.
type addProducts func(sums []vector, codes Mem, query, span reg.Register)

// recordDots emits a kernel over records that hold perByte codes in a byte.
func (u *unit) recordDots(name string, perByte int, newAdder func() addProducts) {
	u.function(name, "func(dots []float32, records []byte, pitch int, rows, ahead []uint32, query []int8)", func() {
		out, records, pitch, span := base("dots"), base("records"), scalar("pitch"), length("query")
		SHRQ(U8(perByte-1), span)
		locate := func(row Mem) reg.Register {
			record := GP64()
			MOVL(row, record.As32())
			IMULQ(pitch, record)
			ADDQ(records, record)
			return record
		}
		ahead, unasked := base("ahead"), length("ahead")
		askForNext := func(otherwise string) {
			DECQ(unasked)
			JL(LabelRef(otherwise))
			prefetchRange(locate(at(ahead, 0)), pitch)
			advance(ahead, 4)
		}
		add := newAdder()

		rows, left := base("rows"), length("rows")
		TESTQ(left, left)
		JZ(LabelRef("rest"))
		countDown(left, 1, func() {
			askForNext("asked")
			Label("asked")
			record, query, sums := locate(at(rows, 0)), base("query"), u.zeros(2)
			countDown(copyOf(span), u.width, func() {
				add(sums, at(record, 0), query, span)
				advance(record, u.width)
				advance(query, u.width)
			})
			sum := u.total(VPADDD, sums)
			u.foldLanes(VPADDD, sum, 4)
			VCVTDQ2PS(xmm(sum), xmm(sum))
			VMOVSS(xmm(sum), at(out, 0))
			advance(out, 4)
			advance(rows, 4)
		})
		Label("rest")
		askForNext("done")
		JMP(LabelRef("rest"))
		Label("done")
	})
}

func (u *unit) nibbleAdder() addProducts {
	mask := u.load(repeated(0x0F0F0F0F))
	return func(sums []vector, codes Mem, query, span reg.Register) {
		u.addNibbleProducts(sums, mask, codes, query, span)
	}
}

func (u *unit) addNibbleProducts(sums []vector, mask vector, codes Mem, query, span reg.Register) {
	low, high := u.load(codes), u.take()
	VPSRLW(U8(4), low, high)
	halves := []Mem{at(query, 0), {Base: query, Index: span, Scale: 1}}
	for i, nibbles := range []vector{low, high} {
		VANDPS(mask, nibbles, nibbles)
		if u.wide() {
			VPDPBUSD(halves[i], nibbles, sums[i])
		} else {
			VPMADDUBSW(halves[i], nibbles, nibbles)
		}
	}
	if !u.wide() {
		VPADDW(high, low, low)
		VPMADDWD(repeated(0x00010001), low, low)
		VPADDD(low, sums[0], sums[0])
	}
	u.release(low, high)
}

func (u *unit) addByteProducts(sums []vector, codes Mem, query, _ reg.Register) {
	x, q := u.take(), u.take()
	defer u.release(x, q)
	if u.wide() {
		VMOVUPS(codes, x)
		VPDPBUSD(at(query, 0), x, sums[0])
		return
	}
	for i, sum := range sums { // widened first, since byte products would saturate
		VPMOVZXBW(codes.Offset(16*i), x)
		VPMOVSXBW(at(query, 16*i), q)
		VPMADDWD(q, x, x)
		VPADDD(x, sum, sum)
	}
}
