package textindex

import (
	"context"
	"fmt"
	"math/bits"
	"strings"
	"sync"

	"searchd/internal/bitmap"
	"searchd/textindex/query"
)

const cachedCounts = 1 << 14

// liveStats are the statistics of a part less one set of deleted rows.
type liveStats struct {
	version      int
	rows, tokens int64

	mu      sync.Mutex
	holding map[countKey]int64
}

type countKey struct {
	kind query.Kind
	text string
}

// AddStats adds the part's live rows to a query's statistics. deleted may be nil. Counts are kept
// for the next call with the same version, so version must differ whenever deleted does.
func (r *Reader) AddStats(ctx context.Context, stats *query.Stats, q query.Query, deleted bitmap.Bitmap, version int) error {
	return r.search(ctx, func(s *searcher) error {
		live := s.liveStats(deleted, version)
		stats.Rows += live.rows
		stats.Tokens += live.tokens
		holding := stats.Holding
		for _, c := range q {
			for i := range c.Units() {
				unit := c
				if !c.Kind.IsPattern() {
					unit = query.Clause{Tokens: c.Tokens[i : i+1]}
				}
				n, err := s.holding(unit, deleted, live)
				if err != nil {
					return err
				}
				holding[i] += n
			}
			holding = holding[c.Units():]
		}
		return nil
	})
}

func (r *Reader) liveStats(deleted bitmap.Bitmap, version int) *liveStats {
	if live := r.live.Load(); live != nil && live.version == version {
		return live
	}
	live := &liveStats{version: version, rows: int64(r.footer.filledRows), tokens: int64(r.footer.tokens), holding: map[countKey]int64{}}
	if deleted != nil {
		r.lengths.each(deleted, func(_, length uint32) {
			live.rows -= int64(min(length, 1))
			live.tokens -= int64(length)
		})
	}
	r.live.Store(live)
	return live
}

// holding counts the live rows that have a term or a pattern.
func (s *searcher) holding(c query.Clause, deleted bitmap.Bitmap, live *liveStats) (int64, error) {
	key := countKey{c.Kind, c.Tokens[0]}
	if c.Kind.IsPattern() {
		key.text = fmt.Sprintf("%d%q", c.Distance, c.Tokens)
	} else if !s.findToken(key.text) {
		return 0, nil
	} else if deleted == nil {
		return int64(s.keys.entry.count), nil
	}
	live.mu.Lock()
	n, ok := live.holding[key]
	live.mu.Unlock()
	if ok {
		return n, nil
	}
	n, err := s.countLive(c, deleted)
	if err != nil {
		return 0, err
	}
	live.mu.Lock()
	defer live.mu.Unlock()
	if len(live.holding) == cachedCounts {
		clear(live.holding)
	}
	if len(key.text) <= 256 {
		live.holding[countKey{key.kind, strings.Clone(key.text)}] = n // a copy, as a token may be part of a long query
	}
	return n, nil
}

// countLive takes a pattern, or the term that was just found.
func (s *searcher) countLive(c query.Clause, deleted bitmap.Bitmap) (int64, error) {
	if c.Kind.IsPattern() {
		rows := bitmap.New(s.Rows())
		err := s.addRows(rows, c, nil)
		rows.Subtract(deleted)
		return int64(rows.Count()), err
	}
	l := s.openList()
	n := l.count
	for w, word := range l.members {
		n -= bits.OnesCount64(word & deleted[w])
	}
	for block := 0; l.members == nil && block < len(l.lasts); block++ {
		n -= len(keepMembers(append(s.places[:0], l.decode(block)...), deleted))
	}
	return int64(n), nil
}
