// Package pages decodes the commonest columns of Parquet straight into their form in memory: flat ones, and lists of floats.
package pages

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
)

// maxSharedEntries is the size of dictionary up to which strings are handed on as indexes into it.
const maxSharedEntries = 4096

// FlatReader reads one chunk of a column that is neither nested nor repeated.
type FlatReader struct {
	pages    file.PageReader
	optional bool
	plain    Plain
	to       *types.Type
	cast     convert.Func // to the type inside to

	dictionary column.Flat // cast already
	entries    int         // left in the page
	indexed    bool
	levels     runs
	indexes    runs
	values     []byte
}

// IsFlat reports whether a FlatReader knows a chunk's encodings.
func IsFlat(encodings []parquet.Encoding) bool {
	known := []parquet.Encoding{parquet.Encodings.Plain, parquet.Encodings.PlainDict, parquet.Encodings.RLEDict, parquet.Encodings.RLE, parquet.Encodings.BitPacked}
	return !slices.ContainsFunc(encodings, func(e parquet.Encoding) bool { return !slices.Contains(known, e) })
}

// NewFlatReader returns a reader of values of the type to. If that is not Nullable, a null becomes its default.
func NewFlatReader(pages file.PageReader, c *schema.Column, plain Plain, to *types.Type) (*FlatReader, error) {
	cast, err := convert.NewExact(plain.Type, to.NotNull())
	return &FlatReader{pages: pages, optional: c.MaxDefinitionLevel() > 0, plain: plain, to: to, cast: cast}, err
}

// LeftInPage returns how many rows can be read without joining two pages. There must be some.
func (r *FlatReader) LeftInPage() (rows int, err error) {
	for r.entries == 0 && err == nil {
		err = r.nextPage()
	}
	return r.entries, err
}

// Read returns the next rows, which must be there. They may lie in the arena.
func (r *FlatReader) Read(a *column.Arena, rows int) (column.Column, error) {
	var pieces []column.Column
	for rows > 0 {
		n, err := r.LeftInPage()
		if err != nil {
			return nil, err
		}
		n = min(n, rows)
		piece, err := r.readFromPage(a, n)
		if err != nil {
			return nil, err
		}
		pieces, rows, r.entries = append(pieces, piece), rows-n, r.entries-n
	}
	if !slices.ContainsFunc(pieces, isSpelledOut) {
		return r.joinIndexed(a, pieces), nil
	}
	for i, piece := range pieces {
		pieces[i] = r.withNoNulls(column.Flatten(piece))
	}
	return column.Concat(r.to, pieces), nil
}

func isSpelledOut(c column.Column) bool {
	_, indexed := c.(*column.Indexed)
	return !indexed
}

func (r *FlatReader) joinIndexed(a *column.Arena, pieces []column.Column) column.Column {
	indexes := pieces[0].(*column.Indexed).Indexes
	for _, piece := range pieces[1:] {
		indexes = append(indexes, piece.(*column.Indexed).Indexes...)
	}
	return column.PickIn(a, r.withNoNulls(r.dictionary), indexes)
}

var zeros = make([]uint8, 1<<16)

// withNoNulls makes c Nullable if it has to be and is not.
func (r *FlatReader) withNoNulls(c column.Flat) column.Flat {
	if _, is := c.(*column.Nullable); is || !r.to.IsNullable() {
		return c
	}
	if c.Len() > len(zeros) {
		return &column.Nullable{Nulls: make([]uint8, c.Len()), Values: c}
	}
	return &column.Nullable{Nulls: zeros[:c.Len():c.Len()], Values: c}
}

func (r *FlatReader) readFromPage(a *column.Arena, rows int) (column.Column, error) {
	present, err := r.presentRows(a, rows)
	if err != nil {
		return nil, err
	}
	if present == nil {
		return r.readValues(a, rows)
	}
	values, err := r.readValues(a, len(present))
	if err != nil {
		return nil, err
	}
	return column.Spread(r.withNoNulls(column.Flatten(values)), r.to, present, rows), nil
}

// presentRows returns those of the next rows that are not null, or nil if that is all of them.
func (r *FlatReader) presentRows(a *column.Arena, rows int) ([]uint32, error) {
	if !r.optional {
		return nil, nil
	}
	level, alike, err := r.levels.peek()
	if err != nil || level == 1 && alike >= rows {
		r.levels.skip(rows)
		return nil, err
	}
	levels, count := column.Make[uint32](a, rows), 0
	err = r.levels.read(levels)
	for row, level := range levels {
		levels[count] = uint32(row)
		count += int(level & 1)
	}
	if count == rows {
		return nil, err
	}
	return levels[:count], err
}

func (r *FlatReader) readValues(a *column.Arena, count int) (_ column.Column, err error) {
	if !r.indexed {
		var values column.Flat
		if values, r.values, err = r.plain.Decode(a, r.values, count); err != nil {
			return nil, err
		}
		return r.cast(values)
	}
	if count == 0 {
		return r.dictionary.Take([]uint32{}), nil
	}
	share, ofIndexes := r.to.NotNull().IsString() && r.dictionary.Len() <= maxSharedEntries, a
	if !share {
		ofIndexes = column.NewArena()
		defer ofIndexes.Release()
	}
	indexes := column.Make[uint32](ofIndexes, count)
	if err := r.indexes.read(indexes); err != nil {
		return nil, err
	}
	if _, greatest := lanes.Bounds(indexes); int(greatest) >= r.dictionary.Len() {
		return nil, errPastDictionary
	}
	if share {
		return column.PickIn(a, r.dictionary, indexes), nil
	}
	return column.TakeIn(a, r.dictionary, indexes), nil
}

func (r *FlatReader) nextPage() (err error) {
	if !r.pages.Next() {
		return cmp.Or(r.pages.Err(), io.ErrUnexpectedEOF)
	}
	source := r.pages.Page()
	if source.NumValues() < 0 {
		return errShortPage
	}
	r.values, r.levels = source.Data(), runs{width: 1}
	switch page := source.(type) {
	case *file.DictionaryPage:
		return r.readDictionary(int(page.NumValues()))
	case *file.DataPageV1:
		if r.optional && page.DefinitionLevelEncoding() != parquet.Encodings.RLE {
			return errBitPackedLevels
		} else if r.optional {
			r.values, err = r.levels.cutSized(r.values)
		}
	case *file.DataPageV2:
		if r.values, err = new(runs).cut(r.values, int(page.RepetitionLevelByteLen())); err == nil {
			r.values, err = r.levels.cut(r.values, int(page.DefinitionLevelByteLen()))
		}
	}
	switch encoding := parquet.Encoding(source.Encoding()); {
	case encoding == parquet.Encodings.Plain:
		r.indexed = false
	case encoding != parquet.Encodings.RLEDict && encoding != parquet.Encodings.PlainDict:
		return errcode.NotImplemented.Errorf("a page is in the %s encoding, which its column does not declare", encoding)
	case r.dictionary == nil:
		return errors.New("a page refers to a dictionary, and there is none")
	default:
		r.indexed, r.indexes = true, indexesOf(r.values)
	}
	r.entries = int(source.NumValues())
	return err
}

func (r *FlatReader) readDictionary(entries int) error {
	if r.dictionary != nil {
		return errors.New("a column has two dictionaries")
	}
	stored, _, err := r.plain.Decode(nil, r.values, entries)
	if err != nil {
		return err
	}
	cast, err := r.cast(stored)
	if err == nil {
		r.dictionary = column.Flatten(cast)
	}
	return err
}
