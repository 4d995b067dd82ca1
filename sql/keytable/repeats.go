package keytable

import (
	"searchd/engine/column"
	"searchd/internal/blob"
	"searchd/internal/lanes"
	"searchd/internal/lists"
)

// repeats finds the equal rows of columns that each take few values, being Indexed or integers that
// lie close together, so that each combination is hashed once.
type repeats struct {
	kinds        []uint32 // each row's combination, in which every column is a digit
	combinations int
	firsts       []uint32 // the first row of each combination that occurs
	numbers      []uint32 // by combination
	digits       []uint32
}

// find reports whether block is such, and if so fills in r.
func (r *repeats) find(block column.Block) bool {
	const leastRows = 16
	if block.Rows < leastRows {
		return false
	}
	r.kinds, r.combinations = lists.Resize(r.kinds, block.Rows), 1
	clear(r.kinds)
	for _, c := range block.Columns {
		if !r.add(c) {
			return false
		}
	}
	seen := lists.Resize(r.numbers, r.combinations)
	clear(seen)
	firsts, count := lists.Resize(r.firsts, r.combinations+1), 0
	const run = 256
	for from := 0; from < block.Rows && count < len(seen); from += run {
		kinds := r.kinds[from:min(from+run, block.Rows)]
		if count > 0 && count < from/8 { // new ones have become rare, so a branch is foreseen
			for row, kind := range kinds {
				if seen[kind] == 0 {
					firsts[count], seen[kind] = uint32(from+row), 1
					count++
				}
			}
			continue
		}
		for row, kind := range kinds {
			firsts[count] = uint32(from + row)
			count += int(1 - seen[kind])
			seen[kind] = 1
		}
	}
	r.firsts, r.numbers = firsts[:count], seen
	return true
}

// add appends a column's digit to each row's combination, unless that would make more of them than rows.
func (r *repeats) add(c column.Column) bool {
	switch c := c.(type) {
	case *column.Indexed:
		if c.Indexes == nil {
			return true
		}
		return r.addDigits(c.Indexes, uint64(c.Values.Len()-1))
	case *column.Nullable:
		return r.add(c.Values) && addIntegers(r, c.Nulls)
	case column.Numbers:
		switch raw := c.Bytes(); len(raw) / c.Len() {
		case 1:
			return addIntegers(r, raw)
		case 2:
			return addIntegers(r, blob.Cast[int16](raw))
		case 4:
			return addIntegers(r, blob.Cast[int32](raw))
		default:
			return addIntegers(r, blob.Cast[int64](raw))
		}
	}
	return false
}

func (r *repeats) allows(greatest uint64) bool {
	return greatest < uint64(len(r.kinds)/r.combinations)
}

func addIntegers[T lanes.Integer](r *repeats, values []T) bool {
	least, greatest := lanes.Bounds(values)
	span := uint64(greatest) - uint64(least)
	if !r.allows(span) {
		return false
	}
	r.digits = lists.Resize(r.digits, len(values))
	lanes.Convert(r.digits, values)
	lanes.Scale(r.digits, r.digits, 1, -uint32(least))
	return r.addDigits(r.digits, span)
}

func (r *repeats) addDigits(digits []uint32, greatest uint64) bool {
	if !r.allows(greatest) {
		return false
	}
	lanes.ScaleAdd(r.kinds, r.kinds, uint32(greatest+1), digits)
	r.combinations *= int(greatest + 1)
	return true
}

// expand turns a number for each of firsts into one for each row.
func (r *repeats) expand(numbers []uint32) []uint32 {
	for i, row := range r.firsts {
		r.numbers[r.kinds[row]] = numbers[i]
	}
	lanes.LookUp(r.kinds, r.numbers)
	return r.kinds
}
