package main

const lookupPrefetchAhead = 2048

// lookup returns the entry of a 256-byte table for every byte of indexes. One instruction reaches a
// quarter of the table and skips indexes past it, so they go down a quarter at a time, and come full circle.
func (u *unit) lookup(indexes []vector, table register) []vector {
	found, quarter := u.takeRun(len(indexes)), u.filled(line)
	for part, name := range []string{"VTBL", "VTBX", "VTBX", "VTBX"} {
		entries := u.load(table, part*line, 4)
		for i, index := range indexes {
			u.op(name, found[i].as(b16), list(entries, b16), index.as(b16))
			u.lanewise("VSUB", b16, index, index, quarter)
		}
		u.release(entries...)
	}
	u.release(quarter)
	return found
}

// floats converts the sum of vectors of 16-bit lanes to two vectors of float32, and releases them.
func (u *unit) floats(vs ...vector) []vector {
	low, high := u.take(), u.take()
	u.op("VUXTL", low.as(s4), vs[0].as(h4))
	u.op("VUXTL2", high.as(s4), vs[0].as(h8))
	for _, v := range vs[1:] {
		u.op("VUADDW", low.as(s4), low.as(s4), v.as(h4))
		u.op("VUADDW2", high.as(s4), high.as(s4), v.as(h8))
	}
	u.release(vs...)
	u.encode(scvtf, low, low)
	u.encode(scvtf, high, high)
	return []vector{low, high}
}

// sumNibbleLookups works on vectors that hold two bytes of each of eight rows. The high nibble of an
// index says which of the two it is, and so picks one of two tables; only its low nibble ever changes.
func (u *unit) sumNibbleLookups() {
	const oddBytes = 0x1000100010001000
	u.function("sumNibbleLookupsNEON", "sums []float32, plane []byte, pitch int, tables []byte, weight float32", func() {
		out, plane, pitch := u.base("sums"), u.base("plane"), u.scalar("pitch")
		weight, nibble := u.take(), u.filled(0x0F)
		u.emit("FMOVS %s, F%d", u.argument("weight", "", 0), weight)
		indexes := make([]vector, 8)
		for i := range indexes {
			indexes[i] = u.constant(oddBytes, oddBytes)
		}
		u.countDown(u.length("sums"), 16, func() {
			sums := u.zeros(len(indexes))
			codes, tables := u.move(plane), u.base("tables")
			u.countDown(u.length("tables"), 2*line, func() {
				u.prefetch(codes, lookupPrefetchAhead)
				entries := u.load(tables, 0, 8)
				u.addNibbleLookups(sums[:4], indexes[:4], entries, nibble, codes)
				u.addNibbleLookups(sums[4:], indexes[4:], entries, nibble, codes)
				u.release(entries...)
				u.advance(tables, 2*line)
			})
			for _, s := range [][]vector{sums[:4], sums[4:]} {
				// Half of a row's sum fits 16 bits.
				u.lanewise("VADD", h8, s[0], s[0], s[2])
				u.lanewise("VADD", h8, s[1], s[1], s[3])
				totals := u.load(out, 0, 2)
				for i, sum := range u.floats(s[0], s[1]) {
					u.encode(fmlaByLane(0), totals[i], sum, weight)
				}
				u.store(out, totals...)
				u.advance(out, 2*width)
			}
			u.emit("ADD %v, %v", pitch, plane)
		})
	})
}

// addNibbleLookups serves the next eight rows of codes, with a sum and an index for each pair of tables.
func (u *unit) addNibbleLookups(sums, indexes, entries []vector, nibble vector, codes register) {
	for pair, both := range u.deal(codes, 2, h8) {
		u.lanewise("VBIT", b16, indexes[pair], both, nibble)
		u.shift("VSRI", b16, indexes[2+pair], both, 4)
		u.release(both)
	}
	found := u.take()
	for i, index := range indexes {
		u.op("VTBL", found.as(b16), list(entries[2*i:][:2], b16), index.as(b16))
		u.encode(uadalp, sums[i], found)
	}
	u.release(found)
}

func (u *unit) sumByteLookups() {
	u.function("sumByteLookupsNEON", "sums []float32, codes []byte, pitch int, tables []byte", func() {
		out, tile, pitch := u.base("sums"), u.base("codes"), u.scalar("pitch")
		u.countDown(u.length("sums"), 64, func() {
			sums := u.zeros(8)
			codes, tables := u.move(tile), u.base("tables")
			u.countDown(u.length("tables"), 256, func() {
				u.prefetch(codes, lookupPrefetchAhead)
				indexes := u.deal(codes, 4, b16) // which puts the rows in order
				for i, found := range u.lookup(indexes, tables) {
					low, high := sums[2*i].as(h8), sums[2*i+1].as(h8)
					u.op("VUADDW", low, low, found.as(b8))
					u.op("VUADDW2", high, high, found.as(b16))
					u.release(found, indexes[i])
				}
				u.advance(tables, 256)
			})
			for _, sum := range sums {
				u.addTo(out, u.floats(sum)...)
			}
			u.emit("ADD %v, %v", pitch, tile)
		})
	})
}
