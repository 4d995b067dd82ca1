package aggregate

import (
	"math"
	"math/bits"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/internal/blob"
	"searchd/internal/lanes"
)

// longMean is a sum of 128 bits, and a count.
type longMean struct{ low, high, count uint64 }

func (m *longMean) merge(other longMean) {
	var carry uint64
	m.low, carry = bits.Add64(m.low, other.low, 0)
	m.high, m.count = m.high+other.high+carry, m.count+other.count
}

func (m *longMean) add(sum int64, count uint64) {
	m.merge(longMean{uint64(sum), uint64(sum >> 63), count})
}

// longMeanRules adds up signed integers of at most 64 bits, such as those inside most decimals.
var longMeanRules = cellRules[longMean]{
	add: func(means []longMean, b Batch) {
		values := convert.Numbers[int64](b.Args.Columns[0])
		if hasFewGroups(b) {
			least, greatest := lanes.Bounds(values)
			if limit := math.MaxInt64 / int64(len(values)); least >= -limit && greatest <= limit {
				for group, t := range totalsOf(blob.Cast[uint64](values), b) {
					means[group].add(int64(t.Sum), t.Count)
				}
				return
			}
		}
		for row, group := range b.Groups[:len(values)] {
			means[group].add(values[row], 1)
		}
	},
	merge: (*longMean).merge,
	result: func(means []longMean) column.Flat {
		highs, lows, counts := make([]int64, len(means)), make([]uint64, len(means)), make([]uint64, len(means))
		for i, m := range means {
			highs[i], lows[i], counts[i] = int64(m.high), m.low, m.count
		}
		sums := &column.Tuple{Fields: []column.Flat{column.VectorOf(highs...), column.VectorOf(lows...)}}
		return &column.Tuple{Fields: []column.Flat{sums, column.VectorOf(counts...)}}
	},
}
