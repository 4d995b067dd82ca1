package keytable

import "searchd/engine/column"

// repeats finds the equal rows of columns that are all Indexed over few values, so that each
// combination is hashed once.
type repeats struct {
	firsts []uint32 // the first row of each combination
	kinds  []uint32 // for each row, its place in firsts
	places []uint32 // by combination, one more than its place in firsts
}

// find reports whether block is such, and if so fills in r.
func (r *repeats) find(block column.Block) bool {
	combinations := 1
	for _, c := range block.Columns {
		indexed, ok := c.(*column.Indexed)
		if !ok {
			return false
		}
		if combinations *= indexed.Values.Len(); combinations > block.Rows/2 {
			return false
		}
	}
	kinds, places := resize(r.kinds, block.Rows), resize(r.places, combinations)
	clear(kinds)
	clear(places)
	for _, c := range block.Columns {
		indexed := c.(*column.Indexed)
		base := uint32(indexed.Values.Len())
		for row, index := range indexed.Indexes {
			kinds[row] = kinds[row]*base + index
		}
	}
	r.firsts = r.firsts[:0]
	for row, combination := range kinds {
		if places[combination] == 0 {
			r.firsts = append(r.firsts, uint32(row))
			places[combination] = uint32(len(r.firsts))
		}
		kinds[row] = places[combination] - 1
	}
	r.kinds, r.places = kinds, places
	return true
}

// expand turns a number for each of firsts into one for each row.
func (r *repeats) expand(numbers []uint32) []uint32 {
	for row, kind := range r.kinds {
		r.kinds[row] = numbers[kind]
	}
	return r.kinds
}
