package main

const recordParameters = "dots []float32, records []byte, pitch int, rows []uint32, ahead []uint32, query []int8"

// addDot adds the products of the signed bytes of a and b to the words of sum.
type addDot func(sum, a, b vector)

func (u *unit) nativeDot(sum, a, b vector) { u.encode(sdot, sum, a, b) }

func (u *unit) widenedDot(sum, a, b vector) {
	products := u.take()
	for _, multiply := range []encoding{smull, smull2} {
		u.encode(multiply, products, a, b)
		u.encode(sadalp, sum, products)
	}
	u.release(products)
}

func (u *unit) nibbleDots(set string, dot addDot) {
	u.function("nibbleDots"+set, recordParameters, func() {
		span, nibble, high := u.length("query"), u.filled(0x0F), u.take()
		u.emit("LSR $1, %v", span)
		u.eachRecord(func(record register) vector {
			sums, first, second := u.zeros(8), u.base("query"), u.base("query")
			u.emit("ADD %v, %v", span, second)
			u.countDown(u.move(span), line, func() {
				firsts, seconds := u.load(first, 0, 4), u.load(second, 0, 4)
				for i, codes := range u.load(record, 0, 4) {
					u.shift("VUSHR", b16, high, codes, 4)
					u.lanewise("VAND", b16, codes, codes, nibble)
					dot(sums[i], codes, firsts[i])
					dot(sums[4+i], high, seconds[i])
				}
				u.advance(record, line)
				u.advance(first, line)
				u.advance(second, line)
			})
			return u.totalWords(sums)
		})
	})
}

// byteDots makes the codes signed by taking 128 from each, and makes up for it with what a record of
// zeros then yields.
func (u *unit) byteDots(set string, dot addDot) {
	u.function("byteDots"+set, recordParameters, func() {
		signBit := u.filled(0x80)
		dotQuery := func(nextCodes func() []vector) vector {
			sums, query := u.zeros(4), u.base("query")
			u.countDown(u.length("query"), line, func() {
				queries := u.load(query, 0, 4)
				for i, codes := range nextCodes() {
					dot(sums[i], codes, queries[i])
				}
				u.release(queries...)
				u.advance(query, line)
			})
			return u.totalWords(sums)
		}
		ofZeros := dotQuery(func() []vector { return []vector{signBit, signBit, signBit, signBit} })
		u.eachRecord(func(record register) vector {
			sum := dotQuery(func() []vector {
				codes := u.load(record, 0, 4)
				for _, v := range codes {
					u.lanewise("VEOR", b16, v, v, signBit)
				}
				u.advance(record, line)
				return codes
			})
			u.lanewise("VSUB", s4, sum, sum, ofZeros)
			return sum
		})
	})
}

// totalWords is total for integers.
func (u *unit) totalWords(vs []vector) vector {
	if len(vs) == 1 {
		return vs[0]
	}
	a, b := u.totalWords(vs[:len(vs)/2]), u.totalWords(vs[len(vs)/2:])
	u.lanewise("VADD", s4, a, a, b)
	u.release(b)
	return a
}

// eachRecord sets each record's dot to the sum of the words that sumRecord returns.
func (u *unit) eachRecord(sumRecord func(record register) vector) {
	out, records, pitch, record := u.base("dots"), u.base("records"), u.scalar("pitch"), u.move("ZR")
	next := func(rows register) register {
		u.emit("MOVWU.P 4(%v), %v", rows, record)
		u.emit("MADD %v, %v, %v, %[3]v", pitch, records, record)
		return record
	}

	ahead, unasked := u.base("ahead"), u.length("ahead")
	askForNext := func(otherwise string) {
		u.emit("SUBS $1, %v", unasked)
		u.emit("BLT %s", otherwise)
		u.prefetchRange(next(ahead), pitch)
	}

	rows, left := u.base("rows"), u.length("rows")
	u.emit("CBZ %v, rest", left)
	u.countDown(left, 1, func() {
		askForNext("asked")
		u.label("asked")
		sum := sumRecord(next(rows))
		u.emit("VADDV %s, V%d", sum.as(s4), sum)
		u.encode(scvtf, sum, sum)
		u.emit("FMOVS.P F%d, 4(%v)", sum, out)
	})
	u.label("rest")
	askForNext("done")
	u.emit("B rest")
	u.label("done")
}
