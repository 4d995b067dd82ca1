package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func dotAndNorm(x vector, query Mem, sums []vector) {
	VFMADD231PD(query, x, sums[0])
	VFMADD231PD(x, x, sums[1])
}

func squaredGap(x vector, query Mem, sums []vector) {
	VSUBPD(query, x, x)
	VFMADD231PD(x, x, sums[0])
}

// rowSums emits a kernel that keeps that many float64 sums for each row of floats.
func (u *unit) rowSums(name string, bits, outputs int, accumulate func(x vector, query Mem, sums []vector)) {
	const step, chains = 32, 4
	u.function(fmt.Sprint(name, bits), "func(sums []float64, rows []byte, pitch int, query []float64, ahead int)", func() {
		out, rows, pitch := base("sums"), base("rows"), scalar("pitch")
		lanes, size := u.width/8, bits/8
		ahead, left := scalar("ahead"), length("sums")
		countDown(left, outputs, func() {
			sums := u.zeros(chains * outputs)
			row, query := copyOf(rows), base("query")
			countDown(length("query"), step, func() {
				for offset := 0; offset < step*size; offset += line {
					PREFETCHT0(Mem{Base: row, Index: ahead, Scale: 1, Disp: offset})
				}
				for i := range step / lanes {
					x := u.loadDoubles(at(row, i*lanes*size), bits)
					accumulate(x, at(query, i*u.width), sums[i%chains*outputs:])
					u.release(x)
				}
				advance(row, step*size)
				advance(query, step*8)
			})
			for output := range outputs {
				var chain []vector
				for i := range chains {
					chain = append(chain, sums[i*outputs+output])
				}
				sum := u.total(VADDPD, chain)
				u.foldLanes(VADDPD, sum, 8)
				VMOVSD(xmm(sum), at(out, 8*output))
				u.release(sum)
			}
			advance(out, 8*outputs)
			ADDQ(pitch, rows)
		})
	})
}

func (u *unit) loadDoubles(from Mem, bits int) vector {
	x := u.take()
	switch bits {
	case 16:
		singles := sized(x.PhysicalIndex(), u.width/2)
		VPMOVZXWD(from, singles)
		VPSLLD(U8(16), singles, singles)
		VCVTPS2PD(singles, x)
	case 32:
		VCVTPS2PD(from, x)
	default:
		VMOVUPS(from, x)
	}
	return x
}

func (u *unit) hadamard() {
	u.function("hadamard", "func(x []float32)", func() {
		bytes := length("x")
		SHLQ(U8(2), bytes)

		// The first five stages stay within four registers.
		x := base("x")
		countDown(copyOf(bytes), 4*u.width, func() {
			var vs [4]vector
			for i := range vs {
				vs[i] = u.load(at(x, i*u.width))
				u.hadamardWithin(vs[i])
			}
			for _, pair := range [][2]int{{0, 1}, {2, 3}, {0, 2}, {1, 3}} {
				vs[pair[1]] = u.butterfly(vs[pair[0]], vs[pair[1]])
			}
			for i, v := range vs {
				VMOVUPS(v, at(x, i*u.width))
				u.release(v)
			}
			advance(x, 4*u.width)
		})

		span, end := GP64(), x
		MOVQ(U32(4*u.width), span)
		Label("stage")
		CMPQ(span, bytes)
		JGE(LabelRef("done"))
		low := base("x")
		Label("group")
		countDown(copyOf(span), u.width, func() {
			high := Mem{Base: low, Index: span, Scale: 1}
			sum := u.load(at(low, 0))
			difference := u.butterfly(sum, u.load(high))
			VMOVUPS(sum, at(low, 0))
			VMOVUPS(difference, high)
			advance(low, u.width)
		})
		ADDQ(span, low)
		CMPQ(low, end)
		JB(LabelRef("group"))
		ADDQ(span, span)
		JMP(LabelRef("stage"))
		Label("done")
	})
}

// butterfly leaves a+b in a, releases b and returns a-b.
func (u *unit) butterfly(a, b vector) vector {
	difference := u.take()
	VSUBPS(b, a, difference)
	VADDPS(b, a, a)
	u.release(b)
	return difference
}

// hadamardWithin transforms the eight lanes of v: each becomes its partner plus or minus itself.
func (u *unit) hadamardWithin(v vector) {
	partner := u.take()
	for span := 1; span < 8; span *= 2 {
		switch span {
		case 1:
			VPERMILPS(U8(0xB1), v, partner)
		case 2:
			VPERMILPS(U8(0x4E), v, partner)
		default:
			VPERM2F128(U8(1), v, v, partner)
		}
		signs := constant(func(i int) byte { return [2][4]byte{{0, 0, 0x80, 0x3F}, {0, 0, 0x80, 0xBF}}[i/4/span%2][i%4] })
		VFMADD132PS(signs, partner, v)
	}
	u.release(partner)
}
