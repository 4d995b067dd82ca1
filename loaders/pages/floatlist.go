package pages

import (
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/internal/blob"
	"searchd/internal/errcode"
)

// Element is a float as Parquet stores it: uint16 holds the bits of a half.
type Element interface{ uint16 | float32 | float64 }

// Limits bounds the elements of one list, and the bytes of one Read.
type Limits struct{ Dimension, Bytes int }

// Lists is some rows of the column.
type Lists[T Element] struct {
	Offsets column.Offsets
	Elems   []T
	Nulls   []uint8 // 1 for a null list; nil if there are none
	// NullElems has 1 for each null element, whose place in Elems holds 0. It is nil if there are none.
	NullElems []uint8

	nullElems int // how many
}

// ListReader reads a column of lists of floats through all row groups, at close to the speed of copying it.
//
// A general reader expands two levels for every element. In a column of vectors the levels are long
// runs, so this one steps over them a run at a time, and copies a page's floats in one piece.
type ListReader[T Element] struct {
	file   *file.Reader
	leaf   int
	limits Limits
	// The definition levels of an element and of an empty list. Between them is a null element, below them a null list.
	element, empty uint32

	nextGroup  int
	pages      file.PageReader
	dictionary []T
	page       page[T]
	length     int // of the lists of the last Read on average, as a guess at the next ones
}

// NewListReader returns the reader of a leaf column, which must be the element of a list at the top level.
func NewListReader[T Element](f *file.Reader, leaf int, limits Limits) *ListReader[T] {
	c := f.MetaData().Schema.Column(leaf)
	r := &ListReader[T]{file: f, leaf: leaf, limits: limits, element: uint32(c.MaxDefinitionLevel())}
	if r.empty = r.element - 1; c.SchemaNode().RepetitionType() == parquet.Repetitions.Optional {
		r.empty--
	}
	return r
}

// Read returns the next rows, or fewer at the end. A fault in one of them is a *convert.RowError.
func (r *ListReader[T]) Read(rows int) (lists Lists[T], err error) {
	lists.Offsets = make(column.Offsets, 1, rows+1)
	lists.Elems = make([]T, 0, min(rows*r.length, r.limits.Bytes/sizeOf[T]()))
	for full := false; !full; {
		if r.page.entries == 0 {
			if err := r.nextPage(); errors.Is(err, io.EOF) && r.pages == nil {
				break
			} else if err != nil {
				return lists, err
			}
		}
		if full, err = r.readLevels(&lists, rows); err != nil {
			return lists, err
		}
		missing := lists.Offsets[len(lists.Offsets)-1] - lists.nullElems - len(lists.Elems)
		if lists.Elems, err = r.page.appendValues(lists.Elems, missing, r.dictionary); err != nil {
			return lists, err
		}
	}
	if lists.nullElems > 0 {
		lists.spread()
	}
	if len(lists.Offsets) > 1 {
		r.length = (len(lists.Elems)-1)/(len(lists.Offsets)-1) + 1
	}
	return lists, nil
}

// markNulls notes that the last n elements are null.
func (l *Lists[T]) markNulls(n int) {
	l.flagUpTo(l.Offsets[len(l.Offsets)-1] - n)
	l.NullElems, l.nullElems = append(l.NullElems, slices.Repeat([]uint8{1}, n)...), l.nullElems+n
}

func (l *Lists[T]) flagUpTo(end int) {
	l.NullElems = append(l.NullElems, make([]uint8, end-len(l.NullElems))...)
}

// spread makes room for the null elements, which pages do not store.
func (l *Lists[T]) spread() {
	l.flagUpTo(l.Offsets[len(l.Offsets)-1])
	stored := l.Elems
	l.Elems = make([]T, len(l.NullElems))
	for i, null := range l.NullElems {
		if null == 0 {
			l.Elems[i], stored = stored[0], stored[1:]
		}
	}
}

// readLevels extends the offsets to the end of the page or, if it reports so, to the start of a row past those wanted.
func (r *ListReader[T]) readLevels(lists *Lists[T], rows int) (full bool, err error) {
	for p := &r.page; p.entries > 0; {
		repetition, n, repetitionErr := p.repetition.peek()
		definition, alike, definitionErr := p.definitions.peek()
		if repetitionErr != nil || definitionErr != nil {
			return false, errShortPage
		}
		n = min(n, alike, p.entries)
		row := len(lists.Offsets) - 2
		if repetition == 0 {
			if row++; row == rows {
				return true, nil
			}
			n, lists.Offsets = 1, append(lists.Offsets, lists.Offsets[row])
		}
		switch {
		case row < 0 || definition > r.element || repetition != 0 && definition <= r.empty:
			return false, errors.New("the levels of a page contradict each other")
		case definition > r.empty:
			lists.Offsets[row+1] += n
			if err := r.checkSize(lists.Offsets, row); err != nil {
				return false, &convert.RowError{Row: row, Err: err}
			}
			if definition < r.element {
				lists.markNulls(n)
			}
		case definition < r.empty:
			if lists.Nulls == nil {
				lists.Nulls = make([]uint8, rows)
			}
			lists.Nulls[row] = 1
		}
		p.repetition.skip(n)
		p.definitions.skip(n)
		p.entries -= n
	}
	return false, nil
}

func (r *ListReader[T]) checkSize(offsets column.Offsets, row int) error {
	switch {
	case offsets.Length(row) > r.limits.Dimension:
		return errcode.LimitExceeded.Errorf("the vector has more than %d elements", r.limits.Dimension)
	case offsets[row+1]*sizeOf[T]() > r.limits.Bytes:
		return errcode.LimitExceeded.Errorf("%d rows hold more than %d MiB", row+1, r.limits.Bytes>>20)
	}
	return nil
}

// nextPage moves to the next data page. After the last it returns io.EOF and leaves no page reader.
func (r *ListReader[T]) nextPage() (err error) {
	for {
		if r.pages == nil {
			if r.nextGroup == r.file.NumRowGroups() {
				return io.EOF
			}
			if r.pages, err = r.file.RowGroup(r.nextGroup).GetColumnPageReader(r.leaf); err != nil {
				return err
			}
			r.nextGroup, r.dictionary = r.nextGroup+1, nil
		}
		if !r.pages.Next() {
			if err := errors.Join(r.pages.Err(), r.pages.Close()); err != nil {
				return err
			}
			r.pages = nil
		} else if dictionary, ok := r.pages.Page().(*file.DictionaryPage); ok {
			r.dictionary = make([]T, min(int(dictionary.NumValues()), len(dictionary.Data())/sizeOf[T]()))
			copy(blob.Cast[byte](r.dictionary), dictionary.Data())
		} else {
			r.page, err = openPage[T](r.pages.Page(), r.element)
			return err
		}
	}
}
