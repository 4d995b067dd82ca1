package jointable

import (
	"math/bits"
	"sync/atomic"

	"searchd/engine/column"
)

// isDense reports whether a bit for each word up to span costs no more than hashing so many rows.
func isDense(span uint64, rows int) bool { return span <= uint64(1<<18+256*rows) }

// ranked numbers the distinct words of a dense packing in ascending order.
type ranked []run

// run describes 32 consecutive words.
type run struct {
	present uint32 // a bit each
	before  uint32 // how many are present in earlier runs
}

func rank(p *packing, keys column.Block, nulls []uint8, groups []uint32, w Workers) (_ *ranked, count int, err error) {
	runs := int(p.span/32) + 1
	if err := w.Charge(8 * runs); err != nil {
		return nil, 0, err
	}
	r := make(ranked, runs)
	eachBatch := func(do func(from int, words []uint64)) error {
		return w.eachChunk(keys.Rows, func(from, to int) {
			var scratch [1024]uint64
			for ; from < to; from += len(scratch) {
				words := scratch[:min(len(scratch), to-from)]
				p.pack(keys.Slice(from, from+len(words)), words)
				do(from, words)
			}
		})
	}
	err = eachBatch(func(from int, words []uint64) {
		// Neighbours often share a run, which then takes one atomic operation.
		at, pending := uint64(0), uint32(0)
		for i, word := range words {
			if word/32 != at {
				r.add(at, pending)
				at, pending = word/32, 0
			}
			if nulls == nil || nulls[from+i] == 0 {
				pending |= 1 << (word % 32)
			}
		}
		r.add(at, pending)
	})
	if err != nil {
		return nil, 0, err
	}
	for i := range r {
		r[i].before = uint32(count)
		count += bits.OnesCount32(r[i].present)
	}
	err = eachBatch(func(from int, words []uint64) { r.find(words, groups[from:]) })
	for row, null := range nulls {
		groups[row] |= -uint32(null)
	}
	return &r, count, err
}

func (r ranked) add(at uint64, present uint32) {
	if present&^atomic.LoadUint32(&r[at].present) != 0 {
		atomic.OrUint32(&r[at].present, present)
	}
}

// find sets the rank of each word, or None.
func (r ranked) find(words []uint64, ranks []uint32) {
	ranks = ranks[:len(words)]
	for row, word := range words {
		run := r[word/32]
		upTo := run.present << (31 - word%32)
		ranks[row] = (run.before + uint32(bits.OnesCount32(upTo)) - 1) | (upTo>>31 - 1)
	}
}
