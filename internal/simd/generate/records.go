package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// addProducts adds one register of codes to two sums. The query's second half, if any, lies span bytes on.
type addProducts func(sums []vector, codes Mem, query, span reg.Register)

// recordDots emits a kernel over records that hold perByte codes in a byte.
func (u *unit) recordDots(name string, perByte int, add addProducts) {
	const window = 32 // records asked for ahead of the one being read
	u.function(name, "func(dots []float32, records []byte, pitch int, rows []uint32, query []int8)", func() {
		out, records, pitch, span := base("dots"), base("records"), scalar("pitch"), length("query")
		SHRQ(U8(perByte-1), span)
		locate := func(row Mem) reg.Register { return locateRecord(records, pitch, row) }

		ahead, limit := length("rows"), GP64()
		MOVQ(U32(window), limit)
		CMPQ(ahead, limit)
		CMOVQGT(limit, ahead)
		askFor(records, pitch, ahead)

		rows, left := base("rows"), length("rows")
		countDown(left, 1, func() {
			CMPQ(left, U32(window))
			JLE(LabelRef("asked"))
			prefetchRange(locate(at(rows, 4*window)), pitch)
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
	})
}

func (u *unit) addNibbleProducts(sums []vector, codes Mem, query, span reg.Register) {
	low, high := u.load(codes), u.take()
	VPSRLW(U8(4), low, high)
	halves := []Mem{at(query, 0), {Base: query, Index: span, Scale: 1}}
	for i, nibbles := range []vector{low, high} {
		VANDPS(repeated(0x0F0F0F0F), nibbles, nibbles)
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

func locateRecord(records, pitch reg.Register, row Mem) reg.Register {
	record := GP64()
	MOVL(row, record.As32())
	IMULQ(pitch, record)
	ADDQ(records, record)
	return record
}

// askFor prefetches the records of the first count rows.
func askFor(records, pitch, count reg.Register) {
	rows := base("rows")
	countDown(count, 1, func() {
		prefetchRange(locateRecord(records, pitch, at(rows, 0)), pitch)
		advance(rows, 4)
	})
}

func prefetchRecords() {
	TEXT("prefetchRecords", NOSPLIT, "func(records []byte, pitch int, rows []uint32)")
	Pragma("noescape")
	askFor(base("records"), scalar("pitch"), length("rows"))
	RET()
}
