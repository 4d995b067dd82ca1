package textindex

import (
	"context"
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"searchd/internal/blob"
	"searchd/internal/packed"
	"searchd/internal/section"
)

// Reader searches an index in place. It is safe for concurrent use.
//
// Where a method takes a bitmap of allowed rows, nil allows all. A query with a phrase needs an
// index with positions.
type Reader struct {
	footer  footer
	body    []byte // with room for a load at its end
	lengths lengths
	heads   []uint64
	blocks  []uint64

	live atomic.Pointer[liveStats]
}

// Open reads the index of a part of that many rows.
func Open(data blob.Reader, rows int) (*Reader, error) {
	file, err := format.NewReader(data, rows)
	if err != nil {
		return nil, err
	}
	const line = int(unsafe.Sizeof(footer{}))
	tail, err := data.Range(data.Size()-2*line, line)
	if err != nil {
		return nil, err
	}
	f := blob.Cast[footer](tail)[0]
	if f.lengthBytes > 4 || bits.OnesCount64(f.lengthBytes) != 1 || f.keys > f.bodyBytes {
		return nil, errDamaged
	}
	r := &Reader{footer: f, body: section.Take[byte](file, int(f.bodyBytes))}
	r.body = r.body[:cap(r.body)]
	r.lengths = newLengths(section.Take[byte](file, rows*int(f.lengthBytes)), rows, f)
	r.heads = section.Take[uint64](file, blocksOf(int(f.keys), keysPerBlock))
	r.blocks = section.Take[uint64](file, len(r.heads))
	section.Take[footer](file, 1)
	if err := file.Close(); err != nil {
		return nil, err
	}
	return r, nil
}

// Rows returns the number of rows in the part.
func (r *Reader) Rows() int { return r.lengths.rows }

// HasPositions reports whether the index can answer phrases.
func (r *Reader) HasPositions() bool { return r.footer.positions != 0 }

// searcher is the memory of one call. It is pooled, so a search allocates little but its results.
type searcher struct {
	*Reader
	ctx  context.Context
	keys keyScanner
	key  []byte

	lists    arena[list]
	operands arena[operand]
	places   packed.Block
	phrases  phraseScratch
	counts   []uint32 // by row, and zero between uses
	ranker   ranker
}

var searchers = sync.Pool{New: func() any { return new(searcher) }}

// search runs do with a searcher. One that failed is not used again, as it may be in any state.
func (r *Reader) search(ctx context.Context, do func(*searcher) error) (err error) {
	defer catchDamage(&err)
	s := searchers.Get().(*searcher)
	s.Reader, s.ctx, s.lists.used, s.operands.used = r, ctx, 0, 0
	if err = do(s); err == nil {
		searchers.Put(s)
	}
	return err
}

func (s *searcher) cancelled() error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return nil
}

// arena hands out values that keep their buffers from one search to the next.
type arena[T any] struct {
	values []*T
	used   int
}

func (a *arena[T]) take() *T {
	if a.used == len(a.values) {
		a.values = append(a.values, new(T))
	}
	a.used++
	return a.values[a.used-1]
}

// seekToken moves to the first key at or after a token's, and reports whether there is one.
func (s *searcher) seekToken(token string) bool {
	s.key = append(append(s.key[:0], tokenKey), token...)
	return s.keys.seek(s.Reader, s.key)
}

// findToken moves to a token's key, and reports whether the part has it.
func (s *searcher) findToken(token string) bool {
	return s.seekToken(token) && string(s.keys.key) == string(s.key)
}

func (s *searcher) findPair(first, second byte) bool {
	s.key = append(s.key[:0], pairKey, first, second)
	return s.keys.seek(s.Reader, s.key) && string(s.keys.key) == string(s.key)
}

// openList opens the list of the key just found.
func (s *searcher) openList() *list {
	l := s.lists.take()
	l.open(s.body, s.keys.entry, s.Rows())
	return l
}
