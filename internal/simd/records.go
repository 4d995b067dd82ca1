package simd

// recordKernel sets dots[i] for the record that starts at rows[i]*pitch. Between rows, of which there
// may be none, it asks for the records of ahead, so that their cache misses overlap with the work.
type recordKernel func(dots []float32, records []byte, pitch int, rows, ahead []uint32, query []int8)

// NibbleDots sets dots[i] to the dot product of query with the 4-bit codes of record rows[i]. The low
// nibbles meet the first half of query and the high ones the second. Each half is padded with zeros to
// a multiple of LineBytes, and that many bytes of every record must be readable. The records of ahead,
// which the caller will want next, are brought into the cache meanwhile.
func NibbleDots(dots []float32, records []byte, pitch int, rows, ahead []uint32, query []int8) {
	recordDots(active.nibbleDots, dots, records, pitch, rows, ahead, query, len(query)/2)
}

// ByteDots is NibbleDots for unsigned 8-bit codes, which meet the whole query.
func ByteDots(dots []float32, records []byte, pitch int, rows, ahead []uint32, query []int8) {
	recordDots(active.byteDots, dots, records, pitch, rows, ahead, query, len(query))
}

func recordDots(kernel recordKernel, dots []float32, records []byte, pitch int, rows, ahead []uint32, query []int8, span int) {
	last := uint32(0)
	for _, row := range rows {
		last = max(last, row)
	}
	_, _ = records[int(last)*pitch+span-1], query[(span-1)|(LineBytes-1)]
	kernel(dots[:len(rows)], records, pitch, rows, ahead, query)
}

func nibbleDotsGeneric(dots []float32, records []byte, pitch int, rows, _ []uint32, query []int8) {
	low, high := query[:len(query)/2], query[len(query)/2:]
	for i, row := range rows {
		var dot int32
		for j, b := range records[int(row)*pitch:][:len(low)] {
			dot += int32(b&15)*int32(low[j]) + int32(b>>4)*int32(high[j])
		}
		dots[i] = float32(dot)
	}
}

func byteDotsGeneric(dots []float32, records []byte, pitch int, rows, _ []uint32, query []int8) {
	for i, row := range rows {
		var dot int32
		for j, b := range records[int(row)*pitch:][:len(query)] {
			dot += int32(b) * int32(query[j])
		}
		dots[i] = float32(dot)
	}
}
