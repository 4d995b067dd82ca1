// Package keytable hashes rows of key columns, a block at a time, for grouping.
//
// Tables are open-addressed and hold no pointers. Keys of fixed width are packed into words, and one
// that fits in a single word is never stored, since its hash is reversible. NULL equals NULL, and
// floats compare by their bits.
package keytable

import (
	"math/bits"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lists"
)

// slot is a place in a table.
type slot struct {
	hash  uint64
	entry uint32 // one more than the key's number; 0 if the slot is free
}

const slotSize = 16

// slots is a table whose length is a power of two, and which is never full.
type slots []slot

func newSlots(keys int) slots { return make(slots, 1<<bits.Len(uint(keys+keys/2))) }

// seek returns the first place from start that is free or holds hash.
func (s slots) seek(hash, start uint64) uint64 {
	mask := uint64(len(s) - 1)
	for at := start & mask; ; at = (at + 1) & mask {
		if s[at].hash == hash || s[at].entry == 0 {
			return at
		}
	}
}

// confirm goes on from the place that seek found, to the one that is free or holds this very key.
func (s slots) confirm(at uint64, k *keys, row int, stored *keys) uint64 {
	for s[at].entry != 0 {
		if k.equal(row, stored, int(s[at].entry-1)) {
			break
		}
		at = s.seek(k.hashes[row], at+1)
	}
	return at
}

// Table numbers distinct keys from 0, in order of first appearance.
type Table struct {
	layout layout
	slots  slots
	stored keys
	count  int

	forgotten int      // the numbers that the slots no longer hold
	recency   *recency // nil unless it forgets

	block          keys
	numbers, fresh []uint32
	repeats        repeats
	runs           *runs // nil unless made by NewRuns
}

// New returns an empty table for keys of the given types.
func New(keyTypes []*types.Type) *Table {
	l := newLayout(keyTypes)
	return &Table{layout: l, slots: newSlots(32), stored: newStored(l)}
}

// Len returns how many numbers have been given.
func (t *Table) Len() int { return t.count }

// Size returns the bytes that grow with Len.
func (t *Table) Size() int { return slotSize*len(t.slots) + t.stored.size() }

// Insert returns the number of each row's key, and the rows that brought a new one. Both are valid
// until the next call.
func (t *Table) Insert(block column.Block) (numbers, fresh []uint32) {
	if t.runs != nil && block.Rows > 0 {
		return t.insertRuns(block)
	}
	if !t.repeats.find(block) || len(t.repeats.firsts) == block.Rows {
		return t.insert(block)
	}
	numbers, fresh = t.insert(block.Take(t.repeats.firsts))
	for i, row := range fresh {
		fresh[i] = t.repeats.firsts[row]
	}
	return t.repeats.expand(numbers), fresh
}

func (t *Table) insert(block column.Block) (numbers, fresh []uint32) {
	k := &t.block
	k.encode(t.layout, block.Columns, block.Rows)
	t.numbers, t.fresh = lists.Resize(t.numbers, block.Rows), lists.Resize(t.fresh, block.Rows)[:0]
	if t.recency != nil && t.makeRoom(block.Rows) {
		t.fresh = t.fresh[:block.Rows]
		for row := range t.numbers {
			t.numbers[row], t.fresh[row] = uint32(t.count+row), uint32(row)
		}
		t.count += block.Rows
		t.forgotten = t.count
	} else {
		const run, cachedSlots = 256, 1 << 14
		for from := 0; from < block.Rows; from += run {
			to := min(from+run, block.Rows)
			if len(t.slots) > cachedSlots {
				t.slots.touch(k.hashes[from:to])
			}
			t.insertRun(from, to)
		}
	}
	if t.recency != nil {
		t.recency.sample(k.hashes, t.fresh)
	}
	return t.numbers, t.fresh
}

// touch loads the slots of some hashes. With no branch between them, their cache misses overlap.
//
//go:noinline
func (s slots) touch(hashes []uint64) (sum uint32) {
	mask := uint64(len(s) - 1)
	for _, hash := range hashes {
		sum += s[hash&mask].entry
	}
	return sum
}

func (t *Table) insertRun(from, to int) {
	k, s, numbers, base := &t.block, t.slots, t.numbers, uint32(t.forgotten)
	for row := from; row < to; row++ {
		hash := k.hashes[row]
		at := s.seek(hash, hash)
		if k.stride != 1 && s[at].entry != 0 {
			at = s.confirm(at, k, row, &t.stored)
		}
		if entry := s[at].entry; entry != 0 {
			numbers[row] = base + entry - 1
			continue
		}
		numbers[row], t.fresh = uint32(t.count), append(t.fresh, uint32(row))
		t.count++
		held := t.count - t.forgotten
		if s[at] = (slot{hash, uint32(held)}); k.stride != 1 {
			t.stored.keep(k, row)
		}
		if held > max(len(s)/8, len(s)/2-sparseSlots) {
			s = s.doubled()
			t.slots = s
		}
	}
}

// sparseSlots keeps small tables emptier than large ones: in cache, a mispredicted probe is the main cost.
const sparseSlots = 4096

func (s slots) doubled() slots {
	larger := make(slots, 2*len(s))
	for _, old := range s {
		if old.entry != 0 {
			at := larger.seek(old.hash, old.hash)
			for larger[at].entry != 0 {
				at = larger.seek(old.hash, at+1)
			}
			larger[at] = old
		}
	}
	return larger
}
