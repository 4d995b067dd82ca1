package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Offsets in simd.CodeTable.
const lowBytes, highBytes, wordValues = 0, 256, 512

var interchangeMasks = map[int]uint32{1: 0x55555555, 2: 0x33333333, 4: 0x0F0F0F0F, 8: 0x00FF00FF}

// scanner emits ScanPlanes for one number of planes. Transposing a line of each plane leaves, in
// field f of register j, the code of dimension f*planes + j. Those become pairs of BFloat16 for
// dimensions t and t+16, which is how the query is laid out.
type scanner struct {
	*unit
	planes       int
	query, table reg.Register
	masks        map[int]Op
	dots, norms  []vector
	added        int
}

func (u *unit) scan(name string, planes int) {
	prefetchAhead := 16384 / planes // the same bytes are on their way, however many planes share them
	u.function(name, "func(dots, norms []float32, planes [][]byte, query ScanQuery, table *CodeTable)", func() {
		s := &scanner{unit: u, planes: planes, table: scalar("table"), masks: map[int]Op{}}
		chains := 1
		var spill Mem
		for shift := 1; shift <= 8; shift *= 2 {
			s.masks[shift] = repeated(interchangeMasks[shift])
			if u.wide() {
				s.masks[shift] = u.load(s.masks[shift])
			}
		}
		if u.wide() {
			chains = map[int]int{4: 8, 8: 4, 16: 4}[planes]
		} else {
			spill = AllocLocal(planes * u.width)
		}
		dots, norms, headers, offset := base("dots"), base("norms"), base("planes"), GP64()
		XORQ(offset, offset)
		countDown(length("dots"), 16, func() {
			sums := u.zeros(2 * chains * u.halves())
			s.query = base("query")
			countDown(length("query"), 32, func() {
				for half := range u.halves() {
					s.dots, s.norms = sums[2*half*chains:][:chains], sums[(2*half+1)*chains:][:chains]
					s.addLine(spill, func(bit int) vector {
						plane := GP64()
						MOVQ(at(headers, sliceHeader*(planes-1-bit)), plane)
						from := Mem{Base: plane, Index: offset, Scale: 1, Disp: half * u.width}
						if half == 0 {
							PREFETCHT0(from.Offset(prefetchAhead))
						}
						return u.load(from)
					})
				}
				advance(offset, line)
				advance(s.query, line)
			})
			for half := range u.halves() {
				u.addTo(at(dots, half*u.width), u.total(VADDPS, sums[2*half*chains:][:chains]))
				u.addTo(at(norms, half*u.width), u.total(VADDPS, sums[(2*half+1)*chains:][:chains]))
			}
			advance(dots, line)
			advance(norms, line)
		})
	})
}

// addLine transposes one register of each plane and adds up its values. AVX2 has too few registers
// for that, so there they wait in spill.
func (s *scanner) addLine(spill Mem, loadPlane func(bit int) vector) {
	held := make([]vector, s.planes)
	get := func(i int) vector { return held[i] }
	put := func(i int, v vector) { held[i] = v }
	if !s.wide() {
		get = func(i int) vector { return s.load(spill.Offset(i * s.width)) }
		put = func(i int, v vector) {
			VMOVUPS(v, spill.Offset(i*s.width))
			s.release(v)
		}
	}
	for shift, source := 1, loadPlane; shift < s.planes; shift, source = 2*shift, get {
		for i := range s.planes {
			if i&shift == 0 {
				a, b := source(i), source(i+shift)
				s.interchange(a, b, s.masks[shift], shift)
				put(i, a)
				put(i+shift, b)
			}
		}
	}
	for j := range s.planes {
		codes := get(j)
		s.addCodes(codes, j)
		s.release(codes)
	}
}

func (s *scanner) addCodes(codes vector, j int) {
	switch {
	case s.planes == 16:
		s.addPairs(codes, j)
	case s.planes == 8:
		s.addByteCodes(codes, j, 256)
	case s.wide():
		values, pairs := s.load(at(s.table, wordValues)), s.take()
		for field := range 4 {
			if field > 0 {
				VPSRLW(U8(4), codes, codes)
			}
			VPERMW(values, codes, pairs)
			s.addPairs(pairs, 4*field+j)
		}
		s.release(values, pairs)
	default:
		nibbles := s.take()
		for field := range 2 {
			VPSRLW(U8(4*field), codes, nibbles)
			VANDPS(s.masks[4], nibbles, nibbles)
			s.addByteCodes(nibbles, 4*field+j, 16)
		}
		s.release(nibbles)
	}
}

// addByteCodes adds codes whose even bytes are dimensions t and t+16, and whose odd bytes lie 8 further.
func (s *scanner) addByteCodes(codes vector, t, entries int) {
	even, odd := s.lookup(codes, at(s.table, lowBytes), entries), s.lookup(codes, at(s.table, highBytes), entries)
	s.interchange(even, odd, s.masks[8], 8)
	s.addPairs(even, t)
	s.addPairs(odd, t+8)
	s.release(even, odd)
}

func (s *scanner) addPairs(pairs vector, t int) {
	dot, norm := s.dots[s.added%len(s.dots)], s.norms[s.added%len(s.dots)]
	s.added++
	query := s.broadcast(at(s.query, 4*t))
	defer s.release(query)
	if s.wide() {
		vdpbf16ps(query, pairs, dot)
		vdpbf16ps(pairs, pairs, norm)
		return
	}
	// Both halves are summed first, which shortens the chain through dot and norm.
	x, product, square := s.take(), s.take(), s.take()
	VPSLLD(U8(16), pairs, x)
	VPSLLD(U8(16), query, product)
	VMULPS(x, product, product)
	VMULPS(x, x, square)
	VANDPS(repeated(0xFFFF0000), pairs, x)
	VANDPS(repeated(0xFFFF0000), query, query)
	VFMADD231PS(x, query, product)
	VFMADD231PS(x, x, square)
	VADDPS(product, dot, dot)
	VADDPS(square, norm, norm)
	s.release(x, product, square)
}
