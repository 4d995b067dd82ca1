package simd

import "math/bits"

// lineTables is the bytes of tables for one line: 16 entries for the low nibble of each of a row's
// four bytes, then 16 for each high nibble.
const lineTables = 128

// PlaneQuery finds the dot product of a query with the bits of one tiled plane, four dimensions to
// a table lookup. The product is Step*sum + Base, give or take Error.
type PlaneQuery struct {
	Step, Base, Error float64
	tables            []byte
}

// Reset prepares for values, whose length is a whole number of lines.
func (q *PlaneQuery) Reset(values []float32) {
	var widest float32
	for i := 0; i < len(values); i += 4 {
		v := values[i : i+4]
		if width := abs(v[0]) + abs(v[1]) + abs(v[2]) + abs(v[3]); width > widest {
			widest = width
		}
	}
	var perStep float32
	if widest > 0 {
		perStep = 255 / widest
	}
	var base float64
	q.tables = append(q.tables[:0], make([]byte, len(values)*4)...)
	for nibble := range len(values) / 4 {
		v := values[4*nibble : 4*nibble+4]
		lowest := (v[0] - abs(v[0]) + v[1] - abs(v[1]) + v[2] - abs(v[2]) + v[3] - abs(v[3])) / 2
		base += float64(lowest)
		table := q.tables[nibble/8*lineTables+nibble%2*64+nibble%8/2*16:][:16]
		var entries [16]float32
		entries[0] = 0.5 - lowest*perStep
		table[0] = byte(int32(entries[0]))
		for code := uint8(1); code < 16; code++ {
			entries[code] = entries[code&(code-1)] + v[bits.TrailingZeros8(code)]*perStep
			table[code] = byte(int32(entries[code]))
		}
	}
	q.Step, q.Base = float64(widest)/255, base
	q.Error = 0.501 * q.Step * float64(len(values)/4)
}

// AddSums adds weight times each row's sum to sums, for whole tiles.
func (q *PlaneQuery) AddSums(sums []float32, plane []byte, weight float32) {
	const maxTables = 64 * lineTables // more could overflow a 16-bit lane
	tiles, pitch := len(sums)/TileRows, len(q.tables)/lineTables*LineBytes
	_ = plane[tiles*pitch-1]
	for done := 0; done < len(q.tables); done += maxTables {
		tables := q.tables[done:min(done+maxTables, len(q.tables))]
		active.sumNibbleLookups(sums[:tiles*TileRows], plane[done/lineTables*LineBytes:], pitch, tables, weight)
	}
}

func sumNibbleLookupsGeneric(sums []float32, plane []byte, pitch int, tables []byte, weight float32) {
	for row := range sums {
		sum := 0
		for line := range len(tables) / lineTables {
			table := tables[line*lineTables:][:lineTables]
			for place, b := range plane[row/TileRows*pitch+line*LineBytes+row%TileRows*4:][:4] {
				sum += int(table[place*16+int(b&15)]) + int(table[64+place*16+int(b>>4)])
			}
		}
		sums[row] += weight * float32(sum)
	}
}

// ByteTileRows is the number of rows in a tile of one-byte codes. Line s of the tile holds code s of each.
const ByteTileRows = 64

// BytePlace returns where a row's first code lies when rows have that many codes. The next are a line apart.
func BytePlace(row, codes int) int {
	return row/ByteTileRows*codes*LineBytes + row%TileRows*4 + row%ByteTileRows/TileRows
}

// AddByteLookups adds to each row's sum the entry for its code s in the s-th table of 256 bytes, for whole tiles.
func AddByteLookups(sums []float32, codes, tables []byte) {
	const maxTables = 256 * 256 // more could overflow a 16-bit lane
	tiles, pitch := len(sums)/ByteTileRows, len(tables)/256*LineBytes
	_ = codes[tiles*pitch-1]
	for done := 0; done < len(tables); done += maxTables {
		active.sumByteLookups(sums[:tiles*ByteTileRows], codes[done/256*LineBytes:], pitch, tables[done:min(done+maxTables, len(tables))])
	}
}

func sumByteLookupsGeneric(sums []float32, codes []byte, pitch int, tables []byte) {
	for row := range sums {
		sum, first := 0, BytePlace(row, pitch/LineBytes)
		for s := range len(tables) / 256 {
			sum += int(tables[s*256+int(codes[first+s*LineBytes])])
		}
		sums[row] += float32(sum)
	}
}
