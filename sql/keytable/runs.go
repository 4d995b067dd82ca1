package keytable

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
)

// runs numbers keys whose equal rows are adjacent, by comparing each with the one before.
type runs struct {
	last uint64 // the hash of the last key
}

// NewRuns returns a table for keys whose equal rows are adjacent. If they fit in a word, it holds only the last.
func NewRuns(keyTypes []*types.Type) *Table {
	t := New(keyTypes)
	if len(t.layout.words) == 1 && len(t.layout.texts) == 0 {
		t.runs = &runs{}
	}
	return t
}

func (t *Table) insertRuns(block column.Block) (numbers, fresh []uint32) {
	t.block.encode(t.layout, block.Columns, block.Rows)
	t.numbers, t.fresh = lists.Resize(t.numbers, block.Rows), lists.Resize(t.fresh, block.Rows)
	numbers, fresh = t.numbers, t.fresh
	last, before, count := t.runs.last, t.count, 0
	if before == 0 {
		last = ^t.block.hashes[0]
	}
	for row, hash := range t.block.hashes {
		fresh[count] = uint32(row)
		if hash != last {
			count++
		}
		numbers[row], last = uint32(before+count-1), hash
	}
	t.runs.last, t.count = last, before+count
	return numbers, fresh[:count]
}
