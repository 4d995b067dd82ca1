package store

import (
	"cmp"
	"context"
	"io"
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync"

	"searchd/internal/parallel"
)

const (
	segmentBytes  = 8 << 20   // of one request
	maxGapBytes   = 128 << 10 // that is cheaper to read than to ask around
	prefetchBytes = 32 << 20
	maxPrefetches = 16
)

// Range is a part of a file.
type Range = struct{ Offset, Length int64 }

// Ranges reads an object of which some parts are known to be needed, each once and from start to end. It asks for
// them ahead of time in a few large requests, and lets go of what has been read. Other reads go to the store.
type Ranges struct {
	ctx    context.Context
	object Object

	mutex    sync.Mutex
	segments []*segment // ascending
	failure  error
}

// segment is the bytes of one request.
type segment struct {
	Range
	unread  int64         // of the bytes that are needed
	arrived chan struct{} // nil until it is asked for
	data    *[]byte
	err     error
}

// buffers holds the memory of segments that have been read, by the power of two of its size.
var buffers [bits.UintSize]sync.Pool

// NewRanges asks for nothing yet. The requests end with ctx.
func NewRanges(ctx context.Context, o Object, needed ...Range) *Ranges {
	r := &Ranges{ctx: ctx, object: o}
	var last *segment
	for _, n := range slices.SortedFunc(slices.Values(needed), func(a, b Range) int { return cmp.Compare(a.Offset, b.Offset) }) {
		for from, end := n.Offset, n.Offset+n.Length; from < end; from += segmentBytes {
			to := min(from+segmentBytes, end)
			if last == nil || from-(last.Offset+last.Length) > maxGapBytes || to-last.Offset > segmentBytes {
				last = &segment{Range: Range{Offset: from}}
				r.segments = append(r.segments, last)
			}
			last.Length, last.unread = max(last.Length, to-last.Offset), last.unread+to-from
		}
	}
	return r
}

// Keep lets the bytes be read more than once.
func (r *Ranges) Keep() {
	for _, s := range r.segments {
		s.unread = math.MaxInt64
	}
}

// Prefetch asks for the first of the needed bytes.
func (r *Ranges) Prefetch() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var asked int64
	for _, s := range r.segments[:min(len(r.segments), maxPrefetches)] {
		if asked += s.Length; asked <= prefetchBytes {
			r.fetch(s)
		}
	}
}

func (r *Ranges) fetch(s *segment) {
	if s.arrived != nil {
		return
	}
	s.arrived = make(chan struct{})
	go func() {
		defer close(s.arrived)
		s.err = parallel.Guard(func() error {
			class := bits.Len64(uint64(s.Length - 1))
			if s.data, _ = buffers[class].Get().(*[]byte); s.data == nil {
				s.data = new(make([]byte, 1<<class))
			}
			return r.readDirectly((*s.data)[:s.Length], s.Offset)
		})
	}()
}

func (r *Ranges) readDirectly(p []byte, offset int64) error {
	body := r.object.NewReader(r.ctx, offset, int64(len(p)))
	defer body.Close()
	_, err := io.ReadFull(body, p)
	return err
}

// ReadAt implements io.ReaderAt.
func (r *Ranges) ReadAt(p []byte, offset int64) (n int, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	wanted := int(max(0, min(int64(len(p)), r.object.Size-offset)))
	for n < wanted && r.failure == nil {
		var count int
		count, r.failure = r.readSome(p[n:wanted], offset+int64(n))
		n += count
	}
	if r.failure == nil && n < len(p) {
		return n, io.EOF
	}
	return n, r.failure
}

func (r *Ranges) readSome(p []byte, offset int64) (int, error) {
	i := sort.Search(len(r.segments), func(i int) bool { return r.segments[i].Offset+r.segments[i].Length > offset })
	if i == len(r.segments) || offset < r.segments[i].Offset || r.segments[i].unread <= 0 {
		if err := r.readDirectly(p, offset); err != nil {
			return 0, err
		}
		return len(p), nil
	}
	s := r.segments[i]
	if r.fetch(s); i+1 < len(r.segments) {
		r.fetch(r.segments[i+1])
	}
	if <-s.arrived; s.err != nil {
		return 0, s.err
	}
	n := copy(p, (*s.data)[offset-s.Offset:s.Length])
	if s.unread -= int64(n); s.unread <= 0 {
		buffers[bits.Len64(uint64(s.Length-1))].Put(s.data)
		s.data = nil
	}
	return n, nil
}

// Blame replaces a format's complaint with the failure to read that caused it, if there was one.
func (r *Ranges) Blame(err error) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err != nil && r.failure != nil {
		return r.failure
	}
	return err
}
