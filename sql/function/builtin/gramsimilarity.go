package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func gramSimilarityFunctions() []definition {
	const parameters = "(s String, needle String)"
	return slices.Concat(
		inEveryMode("ngramDistance"+parameters, comparingGrams(func(shared, a, b int) float32 { return float32(a+b-2*shared) / float32(max(a+b, 1)) }),
			"The share of the runs of 4 bytes, or of 3 code points, that only one of the two has.", "'vector', 'search'", "1"),
		inEveryMode("ngramSearch"+parameters, comparingGrams(func(shared, _, b int) float32 { return 1 - float32(b-shared)/float32(max(b, 1)) }),
			"The share of the needle's runs of 4 bytes, or of 3 code points, that s has.", "'a search', 'search'", "1"))
}

// sortedGrams returns the runs of s, each packed into a number.
func (u textUnit) sortedGrams(grams []uint64, s []rune) []uint64 {
	length, bits := 4, 8
	if u == inCodePoints {
		length, bits = 3, 21
	}
	var gram uint64
	for i, r := range s {
		if gram = (gram<<bits | uint64(r)) & (1<<(length*bits) - 1); i+1 >= length {
			grams = append(grams, gram)
		}
	}
	slices.Sort(grams)
	return grams
}

func comparingGrams(score func(shared, a, b int) float32) func(searchMode) function.Bind {
	return func(m searchMode) function.Bind {
		return returns(types.Float32, func(in []column.Column, rows int) (column.Column, error) {
			s, needles := m.read(in[0]), m.read(in[1])
			var units []rune
			var a, b []uint64
			return eachRow(rows, func(row int) float32 {
				if row == row&needles.mask { // a constant is read once
					units = m.unit.decode(units[:0], needles.at(row))
					b = m.unit.sortedGrams(b[:0], units)
				}
				units = m.unit.decode(units[:0], s.at(row))
				a = m.unit.sortedGrams(a[:0], units)
				return score(countShared(a, b), len(a), len(b))
			}), nil
		})
	}
}

// countShared returns the size of the intersection of two sorted lists, repeats included.
func countShared(a, b []uint64) (shared int) {
	for len(a) > 0 && len(b) > 0 {
		x, y := a[0], b[0]
		a, b, shared = a[flag(x <= y):], b[flag(y <= x):], shared+int(flag(x == y))
	}
	return shared
}
