package executor

import (
	"sync/atomic"

	"searchd/engine/column"
	"searchd/sql/plan"
)

// seenEntries is the entries of a part's dictionary that one worker has met. Its tasks come in order,
// so a row with such an entry is never the first.
type seenEntries struct {
	dictionary column.Flat
	seen       []bool
	count      int
}

// dropSeenEntries thins the stream of a scan ahead of a DISTINCT of the column at place, without
// hashing, and leaves the rest of a part unread once every entry of its dictionary has been met.
func (e *Execution) dropSeenEntries(s stream, marked *plan.Marked, place int) stream {
	parts, claim := marked.Scan.Table.Parts, s.claim
	exhausted, workers := make([]atomic.Bool, len(parts)), newPerWorker(e, func() *seenEntries { return &seenEntries{} })
	s.claim = func(t *task, rows int) (bool, error) {
		for {
			if claimed, err := claim(t, rows); !claimed || err != nil || !exhausted[t.part].Load() {
				return claimed, err
			}
			rows = maxBlockRows
		}
	}
	return s.through(func(t *task, b column.Block, push pusher) error {
		dictionary, err := parts[t.part].Dictionary(marked.Keys[0])
		if err != nil {
			return err
		}
		key, ok := b.Columns[place].(*column.Indexed)
		if !ok || key.Values != dictionary || key.Indexes == nil {
			return push(b)
		}
		own := workers.of(t.worker)
		if own.dictionary != dictionary {
			*own = seenEntries{dictionary: dictionary, seen: make([]bool, dictionary.Len())}
		}
		var fresh []uint32
		seen := own.seen
		for row, entry := range key.Indexes {
			if !seen[entry] {
				seen[entry], fresh = true, append(fresh, uint32(row))
			}
		}
		if own.count += len(fresh); own.count == len(seen) {
			exhausted[t.part].Store(true)
		}
		if len(fresh) == 0 {
			return nil
		}
		return push(keep(b, fresh))
	})
}
