package textindex

import (
	"bytes"
	"context"
	"io"
	"math"
	"slices"
	"sort"

	"searchd/internal/bitmap"
	"searchd/internal/errcode"
	"searchd/internal/packed"
)

// Dropped stands for a row that a merge leaves out.
const Dropped = math.MaxUint32

// Source is one input of a merge.
type Source struct {
	Index *Reader
	// NewRows has, for each row of Index, its row in the merged part or Dropped. The rows of one
	// source keep their order.
	NewRows []uint32
}

// input is a Source, or a run, which has no NewRows and moves all its rows by shift.
type input struct {
	Source
	shift uint32
}

func (in *input) newRow(row uint32) uint32 {
	if in.NewRows != nil {
		return in.NewRows[row]
	}
	return row + in.shift
}

// Merge writes the index of a part that is made of the sources' rows: byte for byte what Build
// would write. There is at least one source, and either all keep positions or none does.
func Merge(ctx context.Context, w io.Writer, rows int, sources []Source) error {
	if err := checkRows(rows); err != nil {
		return err
	}
	inputs := make([]input, len(sources))
	for i, s := range sources {
		if !s.keepsOrder(rows) || s.Index.HasPositions() != sources[0].Index.HasPositions() {
			return errcode.LogicalError.Errorf("text index: source %d does not fit the merge", i)
		}
		inputs[i].Source = s
	}
	if len(inputs) == 0 {
		return errcode.LogicalError.Errorf("text index: a merge needs a source")
	}
	return merge(ctx, w, rows, inputs)
}

func (s Source) keepsOrder(rows int) bool {
	next := uint32(0)
	for _, row := range s.NewRows {
		if row != Dropped {
			if row < next {
				return false
			}
			next = row + 1
		}
	}
	return len(s.NewRows) == s.Index.Rows() && int(next) <= rows
}

func merge(ctx context.Context, dst io.Writer, rows int, inputs []input) (err error) {
	defer catchDamage(&err)
	w := newWriter(dst, mergedLengths(rows, inputs), inputs[0].Index.HasPositions())
	var byKey, byRow []*stream
	for _, in := range inputs {
		s := &stream{input: in}
		if s.keys.seek(in.Index, nil) {
			byKey = enqueue(byKey, s, keyBefore)
		}
	}
	for current := []*stream(nil); len(byKey) > 0; {
		key := byKey[len(byKey)-1].keys.key
		for current = current[:0]; len(byKey) > 0 && bytes.Equal(byKey[len(byKey)-1].keys.key, key); byKey = byKey[:len(byKey)-1] {
			s := byKey[len(byKey)-1]
			if current = append(current, s); s.open() {
				byRow = enqueue(byRow, s, rowBefore)
			}
		}
		byRow = joinLists(w, byRow)
		if err := w.endKey(key); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for _, s := range current {
			if s.keys.next() {
				byKey = enqueue(byKey, s, keyBefore)
			}
		}
	}
	return w.close()
}

func mergedLengths(rows int, inputs []input) []uint32 {
	merged := make([]uint32, rows)
	for _, in := range inputs {
		in.Index.lengths.each(bitmap.Full(in.Index.Rows()), func(old, length uint32) {
			if row := in.newRow(old); row != Dropped {
				merged[row] = length
			}
		})
	}
	return merged
}

func keyBefore(a, b *stream) bool { return bytes.Compare(a.keys.key, b.keys.key) < 0 }
func rowBefore(a, b *stream) bool { return a.row < b.row }

// enqueue keeps a queue in falling order, so that its first stream is taken from the end.
func enqueue(queue []*stream, s *stream, before func(a, b *stream) bool) []*stream {
	return slices.Insert(queue, sort.Search(len(queue), func(i int) bool { return before(queue[i], s) }), s)
}

// joinLists empties a queue of lists, taking rows from each for as long as it stays ahead.
func joinLists(w *writer, queue []*stream) []*stream {
	for len(queue) > 0 {
		s, limit := queue[len(queue)-1], uint32(Dropped)
		if queue = queue[:len(queue)-1]; len(queue) > 0 {
			limit = queue[len(queue)-1].row
		}
		if s.copyUpTo(w, limit) {
			queue = enqueue(queue, s, rowBefore)
		}
	}
	return queue
}

// stream walks all the postings of one input.
type stream struct {
	input
	keys      keyScanner
	list      list
	block, at int
	row       uint32   // the new row of posting at
	rows      []uint32 // the block's, which are old
	positions []uint32
}

// open starts on the current key's list, and reports whether any of its rows is kept.
func (s *stream) open() bool {
	s.list.open(s.Index.body, s.keys.entry, s.Index.Rows())
	s.block, s.at, s.rows = -1, 0, nil
	return s.settle()
}

// settle moves on to a posting that is kept, if there is one.
func (s *stream) settle() bool {
	for ; ; s.at++ {
		if s.at == len(s.rows) {
			if s.block++; s.block == len(s.list.lasts) {
				return false
			}
			s.load()
		}
		if s.row = s.newRow(s.rows[s.at]); s.row != Dropped {
			return true
		}
	}
}

func (s *stream) load() {
	l := &s.list
	s.rows, s.at = l.decode(s.block), 0
	l.locatePositions(s.block)
	if s.Index.HasPositions() {
		n := int(l.ends[len(s.rows)])
		check(l.positionBits > 0 && n <= 8*len(l.data))
		s.positions = slices.Grow(s.positions[:0], n+8)[:n]
		packed.Unpack(s.positions, l.data[l.positionsAt>>3:], l.positionBits)
	}
}

// copyUpTo writes the postings up to a new row, and reports whether any remain.
func (s *stream) copyUpTo(w *writer, limit uint32) bool {
	for positions := s.Index.HasPositions(); s.row <= limit; {
		from, to := s.list.ends[s.at], s.list.ends[s.at+1]
		if positions {
			if w.positions = append(w.positions, s.positions[from]); to-from > 1 { // most rows spare a call to copy
				w.positions = append(w.positions, s.positions[from+1:to]...)
			}
		}
		w.add(s.row, to-from)
		if s.at++; !s.settle() {
			return false
		}
	}
	return true
}
