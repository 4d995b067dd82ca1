package main

import "fmt"

func (u *unit) dotAndNorm(x, query vector, sums []vector) {
	u.lanewise("VFMLA", d2, sums[0], x, query)
	u.lanewise("VFMLA", d2, sums[1], x, x)
}

func (u *unit) squaredGap(x, query vector, sums []vector) {
	u.encode(fsubDoubles, x, x, query)
	u.lanewise("VFMLA", d2, sums[0], x, x)
}

// rowSums emits a kernel that keeps that many float64 sums for each row of floats.
func (u *unit) rowSums(name string, bits, outputs int, accumulate func(x, query vector, sums []vector)) {
	const step, chains = 32, 8
	u.function(fmt.Sprint(name, bits, "NEON"), "sums []float64, rows []byte, pitch int, query []float64, ahead int", func() {
		out, rows, pitch, size := u.base("sums"), u.base("rows"), u.scalar("pitch"), bits/8
		ahead, left, wanted := u.scalar("ahead"), u.length("sums"), u.move("ZR")
		u.countDown(left, outputs, func() {
			sums := u.zeros(chains * outputs)
			row, query := u.move(rows), u.base("query")
			u.countDown(u.length("query"), step, func() {
				u.emit("ADD %v, %v, %v", ahead, row, wanted)
				for offset := 0; offset < step*size; offset += line {
					u.prefetch(wanted, offset)
				}
				for dim := 0; dim < step; dim += 8 {
					queries := u.load(query, dim*8, 4)
					for i, x := range u.loadDoubles(row, dim*size, bits) {
						accumulate(x, queries[i], sums[(dim/2+i)%chains*outputs:])
						u.release(x, queries[i])
					}
				}
				u.advance(row, step*size)
				u.advance(query, step*8)
			})
			for output := range outputs {
				chain := make([]vector, chains)
				for i := range chain {
					chain[i] = sums[i*outputs+output]
				}
				sum := u.total(faddDoubles, chain)
				u.encode(faddpDoubles, sum, sum)
				u.emit("FMOVD.P F%d, 8(%v)", sum, out)
			}
			u.emit("ADD %v, %v", pitch, rows)
		})
	})
}

// loadDoubles reads eight floats of that many bits.
func (u *unit) loadDoubles(from register, offset, bits int) []vector {
	vs := u.load(from, offset, bits/16)
	if bits == 64 {
		return vs
	}
	if bits == 16 {
		vs = u.zip(h8, []vector{u.filled(0), vs[0]})
	}
	var doubles []vector
	for _, singles := range vs {
		low := u.take()
		u.encode(fcvtl, low, singles)
		u.encode(fcvtl2, singles, singles)
		doubles = append(doubles, low, singles)
	}
	return doubles
}

func (u *unit) hadamard() {
	const block = 8 * width
	u.function("hadamardNEON", "x []float32", func() {
		size, end := u.length("x"), u.base("x")
		u.emit("LSL $2, %v", size)
		u.countDown(u.move(size), block, func() {
			u.store(end, u.hadamardWithin(u.load(end, 0, block/width))...)
			u.advance(end, block)
		})

		span := u.move(immediate(block))
		u.label("stage")
		u.emit("CMP %v, %v", size, span)
		u.emit("BGE done")
		low := u.base("x")
		u.label("group")
		high := u.move(low)
		u.emit("ADD %v, %v", span, high)
		u.countDown(u.move(span), line, func() {
			lows, highs := u.load(low, 0, 4), u.load(high, 0, 4)
			u.butterflies(lows, highs)
			u.store(low, lows...)
			u.store(high, highs...)
			u.advance(low, line)
			u.advance(high, line)
		})
		u.emit("MOVD %v, %v", high, low)
		u.emit("CMP %v, %v", end, low)
		u.emit("BLO group")
		u.emit("LSL $1, %v", span)
		u.emit("B stage")
		u.label("done")
	})
}

// hadamardWithin transforms the lanes of vs. In a pair of vectors, each unzip brings the partners of
// the next stage face to face, and the third restores the order.
func (u *unit) hadamardWithin(vs []vector) []vector {
	half := len(vs) / 2
	if half == 1 {
		for range 3 {
			vs = u.unzip(s4, vs)
			u.butterflies(vs[:1], vs[1:])
		}
		return vs
	}
	vs = append(u.hadamardWithin(vs[:half:half]), u.hadamardWithin(vs[half:])...)
	u.butterflies(vs[:half], vs[half:])
	return vs
}

// butterflies replaces lows with the sums and highs with the differences.
func (u *unit) butterflies(lows, highs []vector) {
	for i, low := range lows {
		lows[i] = u.take()
		u.encode(fadd, lows[i], low, highs[i])
		u.encode(fsub, highs[i], low, highs[i])
		u.release(low)
	}
}
