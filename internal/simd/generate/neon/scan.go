package main

import "slices"

// decoder turns one vector of each plane, least significant first, into the low and the high bytes of
// BFloat16s. A word serves one row, and its byte b in the j-th vector is of dimension 8b+j.
type decoder func(planes []vector) (low, high []vector)

// scan emits ScanPlanes for one number of planes. The registers hold a quarter of a line of each, so
// the sums go to memory after every line; that also leaves the quarters free to overlap.
func (u *unit) scan(name string, planes int, decode decoder) {
	const prefetchAhead = 512
	u.function(name, "dots []float32, norms []float32, planes [][]byte, query ScanQuery, table *CodeTable", func() {
		tileDots, tileNorms, headers := u.base("dots"), u.base("norms"), u.base("planes")
		offset, plane := u.move("ZR"), u.move("ZR")
		locate := func(bit int) register {
			u.emit("MOVD %d(%v), %v", sliceHeader*(planes-1-bit), headers, plane)
			u.emit("ADD %v, %v", offset, plane)
			return plane
		}
		u.countDown(u.length("dots"), 16, func() {
			query := u.base("query")
			u.countDown(u.length("query"), 32, func() {
				for bit := range planes {
					u.prefetch(locate(bit), prefetchAhead)
				}
				dots, norms := u.move(tileDots), u.move(tileNorms)
				u.countDown(u.move(immediate(line)), width, func() {
					bits := make([]vector, planes)
					for bit := range bits {
						bits[bit] = u.load(locate(bit), 0, 1)[0]
					}
					low, high := decode(bits)
					dot, norm := u.sumLine(low, high, query)
					u.addTo(dots, dot)
					u.addTo(norms, norm)
					u.advance(offset, width)
				})
				u.advance(query, line)
			})
			u.advance(tileDots, line)
			u.advance(tileNorms, line)
		})
	})
}

func (u *unit) decodeWords(planes []vector) (low, high []vector) {
	u.transposePlanes(planes[:8])
	u.transposePlanes(planes[8:])
	return planes[:8], planes[8:]
}

func (u *unit) decodeBytes(planes []vector) (low, high []vector) {
	u.transposePlanes(planes)
	low, high = u.lookup(planes, u.codeTable("low")), u.lookup(planes, u.codeTable("high"))
	u.release(planes...)
	return low, high
}

func (u *unit) decodeNibbles(planes []vector) (low, high []vector) {
	u.transposePlanes(planes)
	codes, nibble := slices.Concat(planes, u.takeRun(4)), u.filled(0x0F)
	for j, both := range planes {
		u.shift("VUSHR", b16, codes[4+j], both, 4)
		u.lanewise("VAND", b16, both, both, nibble)
	}
	lows, highs := u.load(u.codeTable("low"), 0, 1), u.load(u.codeTable("high"), 0, 1)
	low = u.takeRun(len(codes))
	for j, code := range codes {
		u.op("VTBL", low[j].as(b16), list(lows, b16), code.as(b16))
		u.op("VTBL", code.as(b16), list(highs, b16), code.as(b16))
	}
	u.release(nibble, lows[0], highs[0])
	return low, codes
}

// codeTable returns the address of a field of the table argument.
func (u *unit) codeTable(field string) register {
	table := u.scalar("table")
	u.emit("ADD $CodeTable_%s, %v", field, table)
	return table
}

// transposePlanes takes n planes, 4 or 8, and leaves in field f of the j-th the code of dimension f*n + j.
func (u *unit) transposePlanes(planes []vector) {
	masks := map[int]int{1: 0x55, 2: 0x33, 4: 0x0F}
	for distance := 1; distance < len(planes); distance *= 2 {
		mask, up, down := u.filled(masks[distance]), u.take(), u.take()
		for i, a := range planes {
			if i&distance == 0 {
				b := planes[i+distance]
				u.shift("VSHL", b16, up, b, distance)
				u.shift("VUSHR", b16, down, a, distance)
				u.lanewise("VBIF", b16, a, up, mask)
				u.lanewise("VBIT", b16, b, down, mask)
			}
		}
		u.release(mask, up, down)
	}
}

// sumLine consumes what a decoder made, and returns its dot products with a line of query and its squared norms.
func (u *unit) sumLine(low, high []vector, query register) (dot, norm vector) {
	const chains = 4
	var pairs [16]vector // dimensions t and t+16, as in the query
	for j := range low {
		pairs[j], pairs[j+8] = u.permute("VTRN", b16, low[j], high[j])
	}
	dots, norms, zero := u.zeros(chains), u.zeros(chains), u.filled(0)
	widen := func(pair vector) []vector {
		first := u.take()
		u.lanewise("VTRN1", h8, first, zero, pair)
		u.lanewise("VTRN2", h8, pair, zero, pair)
		return []vector{first, pair}
	}
	for t := 0; t < len(pairs); t += 4 {
		queries := widen(u.load(query, 4*t, 1)[0])
		for lane := range 4 {
			for side, x := range widen(pairs[t+lane]) {
				chain := (2*lane + side) % chains
				u.encode(fmlaByLane(lane), dots[chain], x, queries[side])
				u.lanewise("VFMLA", s4, norms[chain], x, x)
				u.release(x)
			}
		}
		u.release(queries...)
	}
	u.release(zero)
	return u.total(fadd, dots), u.total(fadd, norms)
}
