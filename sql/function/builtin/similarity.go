package builtin

import (
	"math"
	"math/bits"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func similarityFunctions() []definition {
	const pair = "(a String, b String)"
	edits := func(swaps bool) func(*comparer, []rune, []rune) (uint64, error) {
		return func(c *comparer, a, b []rune) (uint64, error) { return editDistance(&c.cells, a, b, swaps) }
	}
	return []definition{
		define("editDistance"+pair, returns(types.UInt64, evalEditDistance), "The fewest insertions, deletions and changes of a byte that turn a into b.").
			example("editDistance('flour', 'flower')", "2").alias("levenshteinDistance").canFail(),
		define("editDistanceUTF8"+pair, comparing(inCodePoints, types.UInt64, edits(false)), "editDistance in code points.").
			example("editDistanceUTF8('żal', 'zal')", "1").alias("levenshteinDistanceUTF8").canFail(),
		define("damerauLevenshteinDistance"+pair, comparing(inBytes, types.UInt64, edits(true)), "editDistance, where swapping two neighbours is one edit.").
			example("damerauLevenshteinDistance('form', 'from')", "1").canFail(),
		define("byteHammingDistance"+pair, comparing(inBytes, types.UInt64, (*comparer).mismatches), "The number of positions at which the bytes differ.").
			example("byteHammingDistance('abc', 'axcd')", "2").alias("mismatches"),
		define("jaroSimilarity"+pair, comparing(inBytes, types.Float64, (*comparer).jaro), "The Jaro similarity of the bytes, from 0 to 1.").
			example("round(jaroSimilarity('marta', 'martha'), 4)", "0.9444").canFail(),
		define("jaroWinklerSimilarity"+pair, comparing(inBytes, types.Float64, (*comparer).jaroWinkler), "jaroSimilarity, raised for a common prefix.").
			example("round(jaroWinklerSimilarity('marta', 'martha'), 4)", "0.9667").canFail(),
		define("stringJaccardIndex"+pair, comparing(inBytes, types.Float64, (*comparer).jaccard), "The share of the distinct bytes that both have.").example("stringJaccardIndex('abc', 'bcd')", "0.5"),
		define("stringJaccardIndexUTF8"+pair, comparing(inCodePoints, types.Float64, (*comparer).jaccard), "stringJaccardIndex in code points.").example("stringJaccardIndexUTF8('żó', 'ż')", "0.5"),
		define("stringBytesUniq(s String)", measuring(types.UInt16, distinctBytes), "The number of distinct bytes.").example("stringBytesUniq('hello')", "4"),
		define("stringBytesEntropy(s String)", measuring(types.Float64, byteEntropy), "Shannon's entropy of the bytes, in bits.").example("stringBytesEntropy('abab')", "1"),
		define("soundex(s String)", rewriting(appendSoundex), "The code of how an English name sounds.").example("soundex('Robertson')", "R163").anyCase(),
	}
}

// comparer is the scratch memory of comparisons.
type comparer struct {
	cells   []int
	matched []rune
}

// comparing is the Bind of a measure of two strings, which it may overwrite.
func comparing[T column.Element](u textUnit, t *types.Type, measure func(c *comparer, a, b []rune) (T, error)) function.Bind {
	return returns(t, func(in []column.Column, rows int) (_ column.Column, err error) {
		left, right, results := textsOf(in[0]), textsOf(in[1]), make([]T, rows)
		var c comparer
		var a, b []rune
		for row := range results {
			a, b = u.decode(a[:0], left.at(row)), u.decode(b[:0], right.at(row))
			if results[row], err = measure(&c, a, b); err != nil {
				return nil, err
			}
		}
		return column.VectorOf(results...), nil
	})
}

// maxComparedPairs bounds a comparison that takes each item of one value against each of another.
const maxComparedPairs = 1 << 28

func checkComparedPairs(a, b int) error {
	if a*b > maxComparedPairs {
		return errcode.TooLargeStringSize.Errorf("cannot compare values of lengths %d and %d: the product is limited to %d", a, b, maxComparedPairs)
	}
	return nil
}

func zeroedCells(cells *[]int, n int) []int {
	*cells = append((*cells)[:0], make([]int, n)...)
	return *cells
}

func editDistance[T comparable](scratch *[]int, a, b []T, swaps bool) (uint64, error) {
	if err := checkComparedPairs(len(a), len(b)); err != nil {
		return 0, err
	}
	if len(a) == 0 || len(b) == 0 {
		return uint64(len(a) + len(b)), nil
	}
	width := len(b) + 1
	cells := zeroedCells(scratch, 3*width)
	older, previous, current := cells[:width], cells[width:2*width], cells[2*width:]
	for j := range current {
		current[j] = j
	}
	for i, x := range a {
		older, previous, current = previous, current, older
		current[0] = i + 1
		for j, y := range b {
			cost := min(previous[j]+int(flag(x != y)), previous[j+1]+1, current[j]+1)
			if swaps && i > 0 && j > 0 && x == b[j-1] && y == a[i-1] {
				cost = min(cost, older[j-1]+1)
			}
			current[j+1] = cost
		}
	}
	return uint64(current[len(b)]), nil
}

func evalEditDistance(in []column.Column, rows int) (_ column.Column, err error) {
	left, right, arena := textsOf(in[0]), textsOf(in[1]), column.ArenaOf(in...)
	results := column.Make[uint64](arena, rows)
	var cells []int
	var places [256]uint64
	for row := range results {
		short, long := left.at(row), right.at(row)
		if len(short) > len(long) {
			short, long = long, short
		}
		switch {
		case len(short) == 0:
			results[row] = uint64(len(long))
		case len(short) <= 64:
			results[row] = shortEditDistance(&places, short, long)
		default:
			if results[row], err = editDistance(&cells, short, long, false); err != nil {
				return nil, err
			}
		}
	}
	return column.VectorIn(arena, results), nil
}

// shortEditDistance is Myers's method for 1 to 64 bytes: a column of the table is two words, which
// say where it rises and falls. It takes places empty, and leaves it so.
func shortEditDistance(places *[256]uint64, short, long []byte) uint64 {
	for i, b := range short {
		places[b] |= 1 << (i & 63)
	}
	rises, falls := ^uint64(0), uint64(0)
	for _, b := range long {
		equal := places[b] | falls
		same := (equal&rises + rises) ^ rises | equal
		gains, losses := (falls|^(same|rises))<<1|1, (rises&same)<<1
		rises, falls = losses|^(same|gains), gains&same
	}
	for _, b := range short {
		places[b] = 0
	}
	unused := 64 - len(short)
	return uint64(len(long) + bits.OnesCount64(rises<<unused) - bits.OnesCount64(falls<<unused))
}

func (*comparer) mismatches(a, b []rune) (uint64, error) {
	n := uint64(max(len(a), len(b)))
	for i := range min(len(a), len(b)) {
		n -= uint64(flag(a[i] == b[i]))
	}
	return n, nil
}

func (c *comparer) jaro(a, b []rune) (float64, error) {
	if err := checkComparedPairs(len(a), len(b)); err != nil {
		return 0, err
	}
	taken, reach := zeroedCells(&c.cells, len(b)), max(max(len(a), len(b))/2-1, 0)
	c.matched = c.matched[:0]
	for i, x := range a {
		for j := max(i-reach, 0); j < min(i+reach+1, len(b)); j++ {
			if taken[j] == 0 && b[j] == x {
				taken[j], c.matched = 1, append(c.matched, x)
				break
			}
		}
	}
	if len(c.matched) == 0 {
		return 0, nil
	}
	misplaced, rest := 0.0, c.matched
	for j, y := range b {
		if taken[j] != 0 {
			misplaced, rest = misplaced+float64(flag(rest[0] != y)), rest[1:]
		}
	}
	m := float64(len(c.matched))
	return 1.0 / 3 * (m/float64(len(a)) + m/float64(len(b)) + (m-misplaced/2)/m), nil
}

func (c *comparer) jaroWinkler(a, b []rune) (float64, error) {
	const threshold, maxPrefix, weight = 0.7, 4, 0.1
	similarity, err := c.jaro(a, b)
	prefix := 0
	for similarity > threshold && prefix < min(maxPrefix, len(a), len(b)) && a[prefix] == b[prefix] {
		prefix++
	}
	return similarity + float64(float64(prefix)*weight*(1-similarity)), err
}

func (*comparer) jaccard(a, b []rune) (float64, error) { return jaccardIndex(a, b), nil }

// jaccardIndex reorders a and b.
func jaccardIndex(a, b []rune) float64 {
	slices.Sort(a)
	slices.Sort(b)
	a, b = slices.Compact(a), slices.Compact(b)
	shared := 0
	for _, x := range a {
		_, found := slices.BinarySearch(b, x)
		shared += int(flag(found))
	}
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}

func distinctBytes(s []byte) (n uint16) {
	var seen byteSet
	for _, b := range s {
		n, seen[b] = n+uint16(flag(!seen[b])), true
	}
	return n
}

func byteEntropy(s []byte) (entropy float64) {
	var counts [256]int
	for _, b := range s {
		counts[b]++
	}
	for _, count := range &counts {
		if count > 0 {
			share := float64(count) / float64(len(s))
			entropy -= share * math.Log2(share)
		}
	}
	return entropy
}

func appendSoundex(dst, s []byte) []byte {
	const codes, length = "01230120022455012623010202", 4
	start, last := len(dst), byte(0)
	for _, b := range s {
		if !letterBytes[b] || len(dst) == start+length {
			continue
		}
		capital := b &^ 0x20
		code := codes[capital-'A']
		if len(dst) == start {
			dst = append(dst, capital)
		} else if code != '0' && code != last {
			dst = append(dst, code)
		}
		last = code
	}
	for len(dst) < start+length {
		dst = append(dst, '0')
	}
	return dst
}
