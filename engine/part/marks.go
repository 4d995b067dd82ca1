package part

import (
	"searchd/engine/column"
	"searchd/engine/types"
)

// markedRows is the least size of a part with marks: a smaller one is read as fast as it is pruned.
const markedRows = 64

func hasMarks(t *types.Type) bool {
	t = t.NotNull()
	return t.Bytes() > 0 || t.IsString()
}

// marker finds the least and the greatest value of each granule.
type marker struct {
	marks column.Flat // two rows a granule
	rows  int
}

func (m *marker) append(c column.Flat) {
	compare := column.Compare(c, c, column.SortKey{})
	for from := 0; from < c.Len(); {
		begun := m.rows % GranuleRows
		to := min(c.Len(), from+GranuleRows-begun)
		m.marks.Append(c.Take(extremes(compare, from, to)))
		if n := m.marks.Len(); begun > 0 {
			both := m.marks.Slice(n-4, n)
			merged := both.Take(extremes(column.Compare(both, both, column.SortKey{}), 0, 4))
			m.marks.Truncate(n - 4)
			m.marks.Append(merged)
		}
		m.rows, from = m.rows+to-from, to
	}
}

// extremes returns the least and the greatest of the rows from..to-1.
func extremes(compare column.Comparator, from, to int) []uint32 {
	least, greatest := from, from
	for row := from + 1; row < to; row++ {
		if compare(row, greatest) >= 0 {
			greatest = row
		} else if compare(row, least) < 0 {
			least = row
		}
	}
	return []uint32{uint32(least), uint32(greatest)}
}
