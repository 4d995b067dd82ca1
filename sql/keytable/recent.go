package keytable

import (
	"searchd/engine/types"
)

const (
	// recentKeys is how many keys a table holds before it forgets. With one more block they still fit in cache.
	recentKeys = 12 << 10
	// passedWindows follow one in which most rows brought a new key.
	passedWindows = 15
	sampleShift   = 56 // hashes that are 0 above it are sampled
	leastSamples  = 64
)

// recency is what a table needs to forget its keys from time to time.
type recency struct {
	rows    int // since it last forgot
	passing int // rows still to get a new number without a look at the table

	sampled  map[uint64]struct{}
	numbered int // how often the sampled keys have been given a number
}

// NewRecent returns a table that may forget keys, and give them new numbers when they come again, for
// Unite to join. Both steps then work within the CPU's cache, which beats one large table. It stops
// forgetting once the average key has had two numbers, so its memory still follows the distinct keys.
func NewRecent(keyTypes []*types.Type) *Table {
	t := New(keyTypes)
	t.recency = &recency{}
	return t
}

// Repeats reports whether a key may have more than one number.
func (t *Table) Repeats() bool { return t.forgotten > 0 }

// makeRoom forgets the keys if they are many, and reports whether the next rows should pass the table by.
func (t *Table) makeRoom(rows int) bool {
	r := t.recency
	if len(r.sampled) >= leastSamples && r.numbered > 2*len(r.sampled) {
		t.recency = nil
		return false
	}
	if held := t.count - t.forgotten; held >= recentKeys {
		if held > r.rows*3/4 {
			r.passing = passedWindows * held
		}
		clear(t.slots)
		t.stored.forget()
		t.forgotten, r.rows = t.count, 0
	}
	if r.passing > 0 {
		r.passing -= rows
		return true
	}
	r.rows += rows
	return false
}

// sample notes the rows that have been given a number.
func (r *recency) sample(hashes []uint64, fresh []uint32) {
	for _, row := range fresh {
		if hash := hashes[row]; hash>>sampleShift == 0 {
			if r.sampled == nil {
				r.sampled = map[uint64]struct{}{}
			}
			r.sampled[hash] = struct{}{}
			r.numbered++
		}
	}
}
