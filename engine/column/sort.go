package column

import (
	"cmp"
	"math"
	"slices"

	"searchd/internal/bf16"
)

// SortedRows returns the row numbers of columns in key order. Equal rows keep their order.
func SortedRows(columns []Column, keys []SortKey, count int) []uint32 {
	rows := make([]uint32, count)
	for i := range rows {
		rows[i] = uint32(i)
	}
	columns, keys = splitTuples(columns, keys)
	runs := [][]uint32{rows} // rows that the keys so far leave tied
	for k := 0; k < len(keys) && len(runs) > 0; k++ {
		c := Flatten(columns[k])
		compare := Compare(c, c, keys[k])
		var tied [][]uint32
		for _, run := range runs {
			sortRun(c, run, keys[k], compare)
			if k+1 < len(keys) {
				tied = appendTies(tied, run, compare)
			}
		}
		runs = tied
	}
	return rows
}

// splitTuples makes a key of each field of a Tuple, so that the words of a wide number get the radix sort.
func splitTuples(columns []Column, keys []SortKey) ([]Column, []SortKey) {
	for k := len(keys) - 1; k >= 0; k-- {
		if tuple, ok := columns[k].(*Tuple); ok {
			fields := make([]Column, len(tuple.Fields))
			for i, field := range tuple.Fields {
				fields[i] = field
			}
			columns = slices.Concat(columns[:k], fields, columns[k+1:])
			keys = slices.Concat(keys[:k], slices.Repeat(keys[k:k+1], len(fields)), keys[k+1:])
		}
	}
	return columns, keys
}

// radixThreshold is the run length from which counting passes beat comparisons.
const radixThreshold = 256

func sortRun(c Flat, rows []uint32, key SortKey, compare Comparator) {
	order := func(a, b uint32) int { return cmp.Or(compare(int(a), int(b)), cmp.Compare(a, b)) }
	if slices.IsSortedFunc(rows, order) {
		return
	}
	if numbers, ok := c.(Numbers); ok && len(rows) >= radixThreshold {
		numbers.sort(rows, key)
		return
	}
	slices.SortFunc(rows, order)
}

func appendTies(runs [][]uint32, sorted []uint32, compare Comparator) [][]uint32 {
	for start, end := 0, 1; start < len(sorted); start, end = end, end+1 {
		for end < len(sorted) && compare(int(sorted[start]), int(sorted[end])) == 0 {
			end++
		}
		if end-start > 1 {
			runs = append(runs, sorted[start:end])
		}
	}
	return runs
}

func (v *Vector[T]) sort(rows []uint32, key SortKey) {
	var flip uint64
	if key.Descending {
		flip = math.MaxUint64
	}
	ranks := make([]uint64, len(rows))
	for i, row := range rows {
		switch x := any(v.Values[row]).(type) {
		case bf16.Value:
			ranks[i] = floatRank(float64(x.Float32()), flip, key)
		case float32, float64:
			ranks[i] = floatRank(float64(v.Values[row]), flip, key)
		case uint64:
			ranks[i] = x ^ flip
		default:
			ranks[i] = uint64(int64(v.Values[row])) ^ 1<<63 ^ flip
		}
	}
	radixSort(ranks, rows)
}

// floatRank maps x to an integer with the same place in the order.
func floatRank(x float64, flip uint64, key SortKey) uint64 {
	switch {
	case math.IsNaN(x) && key.NullsFirst:
		return 0
	case math.IsNaN(x):
		return math.MaxUint64
	case x < 0:
		return ^math.Float64bits(x) ^ flip
	}
	return (math.Float64bits(x) | 1<<63) ^ flip
}

// radixSort sorts rows by ranks, stably, passing over the bytes in which no two ranks differ.
func radixSort(ranks []uint64, rows []uint32) {
	var differing uint64
	for _, rank := range ranks {
		differing |= rank ^ ranks[0]
	}
	result := rows
	nextRanks, nextRows := make([]uint64, len(ranks)), make([]uint32, len(rows))
	for shift := 0; shift < 64; shift += 8 {
		if uint8(differing>>shift) == 0 {
			continue
		}
		var place [256]int
		for _, rank := range ranks {
			place[uint8(rank>>shift)]++
		}
		total := 0
		for digit, count := range place {
			place[digit], total = total, total+count
		}
		for i, rank := range ranks {
			at := &place[uint8(rank>>shift)]
			nextRanks[*at], nextRows[*at] = rank, rows[i]
			*at++
		}
		ranks, nextRanks, rows, nextRows = nextRanks, ranks, nextRows, rows
	}
	copy(result, rows)
}
