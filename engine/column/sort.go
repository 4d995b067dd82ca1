package column

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"searchd/internal/bf16"
)

// ranked is a row, and an integer that has the place of its value in the order.
type ranked struct {
	rank uint64
	row  uint32
}

// SortedRows returns the row numbers of columns in key order. Equal rows keep their order.
func SortedRows(columns []Column, keys []SortKey, count int) []uint32 {
	columns, keys = splitTuples(columns, keys)
	s := sorter{columns: columns, keys: keys, flat: make([]Flat, len(keys)), comparators: make([]Comparator, len(keys))}
	items := numbered(count)
	s.sort(items, 0, 0)
	rows := make([]uint32, count)
	for i, item := range items {
		rows[i] = item.row
	}
	return rows
}

func numbered(count int) []ranked {
	items := make([]ranked, count)
	for i := range items {
		items[i].row = uint32(i)
	}
	return items
}

// Ranks returns an integer for each row. Rows whose integers differ are in that order.
func Ranks(c Column, key SortKey) []uint64 {
	items, ranks := numbered(c.Len()), make([]uint64, c.Len())
	values, nulls := SplitNulls(Flatten(c))
	switch c := values.(type) {
	case Numbers:
		c.rank(items, key)
	case *Strings:
		c.rank(items, key, 0)
	}
	for i, item := range items {
		ranks[i] = item.rank
	}
	for i, isNull := range nulls {
		if isNull != 0 {
			ranks[i] = key.nullRank()
		}
	}
	return ranks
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

type sorter struct {
	columns     []Column
	keys        []SortKey
	flat        []Flat // made when first needed, as are the comparators
	comparators []Comparator
	scratch     []ranked
}

const (
	rankedBytes = 7   // of a string go into a rank, above a byte for how many it has
	mostRanked  = 256 // bytes, past which strings are compared
)

// sort orders items that are tied on the keys before k, and on the first bytes of that one.
func (s *sorter) sort(items []ranked, k, skipped int) {
	if k == len(s.keys) {
		return
	}
	if s.flat[k] == nil {
		s.flat[k] = Flatten(s.columns[k])
	}
	values, nulls := SplitNulls(s.flat[k])
	if nulls != nil && skipped == 0 {
		if items = s.sortNulls(items, k, nulls); len(items) == 0 {
			return
		}
	}
	text, isText := values.(*Strings)
	if numbers, ok := values.(Numbers); ok {
		numbers.rank(items, s.keys[k])
	} else if isText && skipped < mostRanked {
		text.rank(items, s.keys[k], skipped)
	} else {
		s.sortByComparing(items, k)
		return
	}
	s.sortRanks(items)
	for start, end := 0, 1; end < len(items) && (isText || k+1 < len(s.keys)); start, end = end, end+1 {
		for end < len(items) && items[end].rank == items[start].rank {
			end++
		}
		switch tied := items[start:end]; {
		case len(tied) == 1:
		case isText && text.Offsets.Length(int(tied[0].row)) > skipped+rankedBytes:
			s.sort(tied, k, skipped+rankedBytes)
		default:
			s.sort(tied, k+1, 0)
		}
	}
}

// sortNulls puts the items whose key k is NULL at their end and in order, and returns the others.
func (s *sorter) sortNulls(items []ranked, k int, nulls []uint8) []ranked {
	others := items[:0]
	s.scratch = s.scratch[:0]
	for _, item := range items {
		if nulls[item.row] == 0 {
			others = append(others, item)
		} else {
			s.scratch = append(s.scratch, item)
		}
	}
	absent := items[len(others):]
	if s.keys[k].NullsFirst {
		absent = items[:len(absent)]
		copy(items[len(absent):], others)
		others = items[len(absent):]
	}
	if copy(absent, s.scratch) > 1 {
		s.sort(absent, k+1, 0)
	}
	return others
}

func (s *sorter) sortByComparing(items []ranked, k int) {
	if s.comparators[k] == nil {
		s.comparators[k] = Compare(s.flat[k], s.flat[k], s.keys[k])
	}
	compare := func(a, b ranked) int { return s.comparators[k](int(a.row), int(b.row)) }
	slices.SortFunc(items, func(a, b ranked) int { return cmp.Or(compare(a, b), cmp.Compare(a.row, b.row)) })
	for start, end := 0, 1; end < len(items) && k+1 < len(s.keys); start, end = end, end+1 {
		for end < len(items) && compare(items[start], items[end]) == 0 {
			end++
		}
		if end-start > 1 {
			s.sort(items[start:end], k+1, 0)
		}
	}
}

func (k SortKey) flip() uint64 {
	if k.Descending {
		return math.MaxUint64
	}
	return 0
}

// nullRank is also that of NaN.
func (k SortKey) nullRank() uint64 {
	if k.NullsFirst {
		return 0
	}
	return math.MaxUint64
}

func (v *Vector[T]) rank(items []ranked, key SortKey) {
	flip := key.flip()
	switch values := any(v).(type) {
	case *Vector[bf16.Value]:
		for i, item := range items {
			items[i].rank = floatRank(float64(values.Values[item.row].Float32()), flip, key)
		}
		return
	case *Vector[float32], *Vector[float64]:
		for i, item := range items {
			items[i].rank = floatRank(float64(v.Values[item.row]), flip, key)
		}
		return
	case *Vector[uint64]:
		flip ^= 1 << 63
	}
	for i, item := range items {
		items[i].rank = uint64(int64(v.Values[item.row])) ^ 1<<63 ^ flip
	}
}

// rank goes by the bytes after the skipped ones, which every row must have.
func (s *Strings) rank(items []ranked, key SortKey, skipped int) {
	flip := key.flip()
	for i, item := range items {
		var word [8]byte
		rest := s.At(int(item.row))[skipped:]
		if len(rest) >= len(word) {
			word = [8]byte(rest)
		} else {
			copy(word[:], rest)
		}
		items[i].rank = (binary.BigEndian.Uint64(word[:])&^0xff | uint64(min(len(rest), rankedBytes+1))) ^ flip
	}
}

// floatRank maps x to an integer with the same place in the order.
func floatRank(x float64, flip uint64, key SortKey) uint64 {
	switch {
	case math.IsNaN(x):
		return key.nullRank()
	case x < 0:
		return ^math.Float64bits(x) ^ flip
	}
	return (math.Float64bits(x) | 1<<63) ^ flip
}

const (
	fewItems  = 24
	digitBits = 11
)

// sortRanks is a stable radix sort, from the highest digit in which ranks differ.
func (s *sorter) sortRanks(items []ranked) {
	if len(items) > fewItems && !s.dealByDigit(items) {
		return
	}
	for i := 1; i < len(items); i++ {
		item, at := items[i], i
		for ; at > 0 && items[at-1].rank > item.rank; at-- {
			items[at] = items[at-1]
		}
		items[at] = item
	}
}

// dealByDigit sorts items but for short runs, and reports whether it has left any.
func (s *sorter) dealByDigit(items []ranked) bool {
	least, greatest, falls := items[0].rank, items[0].rank, uint64(0)
	for _, item := range items {
		least, greatest = min(least, item.rank), max(greatest, item.rank)
		falls |= greatest ^ item.rank
	}
	if falls == 0 {
		return false
	}
	shift := uint(max(bits.Len64(greatest-least)-min(bits.Len(uint(len(items))), digitBits), 0))
	var room [1<<digitBits + 1]uint32
	ends := room[:(greatest-least)>>shift+2]
	for _, item := range items {
		ends[(item.rank-least)>>shift+1]++
	}
	for digit := 1; digit < len(ends); digit++ {
		ends[digit] += ends[digit-1]
	}
	s.scratch = append(s.scratch[:0], items...)
	for _, item := range s.scratch {
		end := &ends[(item.rank-least)>>shift]
		items[*end] = item
		*end++
	}
	for start, digit := uint32(0), 0; shift > 0 && digit < len(ends)-1; start, digit = ends[digit], digit+1 {
		if ends[digit]-start > fewItems {
			s.dealByDigit(items[start:ends[digit]])
		}
	}
	return shift > 0
}
