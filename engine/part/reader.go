package part

import (
	"encoding/binary"
	"encoding/json"
	"strconv"
	"strings"
	"sync/atomic"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/vfs"
	"searchd/internal/blob"
	"searchd/internal/errcode"
	"searchd/internal/lanes"
	"searchd/qbit"
)

// Reader reads one part. It is safe for concurrent use. What it returns may lie in the part's
// files, and lasts until they are closed.
type Reader struct {
	directory directory
	files     map[int]*File
	streams   map[string]*section
	columns   map[ColumnID]*storedColumn
	bytes     int
	commit    uint64
}

type storedColumn struct {
	bytes, markBytes int
	decoder          atomic.Pointer[decoder]
	marks            atomic.Pointer[column.Flat]
}

// Open opens a part in store.
func Open(store vfs.Store, name string) (*Reader, error) {
	main, err := OpenFile(store, mainFileName(name))
	if err != nil {
		return nil, err
	}
	return open(main, func(number int) (*File, error) { return OpenFile(store, streamFileName(name, number)) })
}

// OpenImage opens a copy of what Image returned.
func OpenImage(name string, image []byte) (*Reader, error) {
	main, err := memoryFile(name, image, nil)
	if err != nil {
		return nil, err
	}
	return open(main, func(int) (*File, error) { return nil, main.corrupt("it refers to another file") })
}

func open(main *File, openFile func(number int) (*File, error)) (*Reader, error) {
	files := map[int]*File{0: main}
	listing, err := readDirectory(main)
	for _, s := range listing.Streams {
		if err == nil && files[s.File] == nil {
			var f *File
			if f, err = openFile(s.File); err == nil {
				files[s.File] = f
			}
		}
	}
	if err != nil {
		for _, f := range files {
			f.Close()
		}
		return nil, err
	}
	return newReader(listing, files), nil
}

func readDirectory(main *File) (listing directory, err error) {
	length, err := main.Range(main.Size()-4, 4)
	if err != nil {
		return listing, err
	}
	size := int(binary.LittleEndian.Uint32(length))
	text, err := main.Range(main.Size()-4-size, size)
	if err != nil {
		return listing, err
	}
	if err := json.Unmarshal(text, &listing); err != nil {
		return listing, main.corrupt("its directory cannot be read: %w", err)
	}
	return listing, nil
}

func newReader(listing directory, files map[int]*File) *Reader {
	r := &Reader{directory: listing, files: files, streams: map[string]*section{}, columns: map[ColumnID]*storedColumn{}}
	for _, id := range listing.Columns {
		r.columns[id] = &storedColumn{}
	}
	for path, s := range listing.Streams {
		r.streams[path] = &section{files[s.File], s.Offset, s.Size}
		owner, rest, _ := strings.Cut(path, "/")
		if id, err := strconv.Atoi(owner); err == nil && r.columns[ColumnID(id)] != nil {
			if c := r.columns[ColumnID(id)]; strings.HasPrefix(rest, "marks/") {
				c.markBytes += s.Size
			} else {
				c.bytes += s.Size
			}
		}
	}
	for _, f := range files {
		r.bytes += len(f.mapping.Bytes())
	}
	return r
}

// opener finds the streams of a decoder, and remembers the first failure.
type opener struct {
	*Reader
	err error
}

func (o *opener) section(path string) *section {
	if s := o.streams[path]; s != nil {
		return s
	}
	if o.err == nil {
		o.err = o.files[0].corrupt("it has no stream %s", path)
	}
	return &section{file: o.files[0]}
}

// Rows returns the number of rows, deleted or not.
func (r *Reader) Rows() int { return r.directory.Rows }

// Header returns what the part says of itself.
func (r *Reader) Header() Header { return r.directory.Header }

// Bytes returns the size of the part's files.
func (r *Reader) Bytes() int { return r.bytes }

// ColumnBytes returns the stored size of a column, with its marks.
func (r *Reader) ColumnBytes(id ColumnID) int {
	if c := r.columns[id]; c != nil {
		return c.bytes + c.markBytes
	}
	return 0
}

// Files returns the part's files, which are the caller's to close.
func (r *Reader) Files() []*File {
	files := make([]*File, 0, len(r.files))
	for _, f := range r.files {
		files = append(files, f)
	}
	return files
}

// Image returns all the bytes of a part that was written in memory.
func (r *Reader) Image() []byte { return r.files[0].mapping.Bytes() }

// SetCommit gives the value of Commits to a part that was written before its commit had a number.
// It must be called before the Reader is shared.
func (r *Reader) SetCommit(commit uint64) { r.commit = commit }

// decoder returns nil for a column that the part lacks.
func (r *Reader) decoder(ref ColumnRef) (decoder, error) {
	c := r.columns[ref.ID]
	if c == nil {
		return nil, nil
	}
	if d := c.decoder.Load(); d != nil {
		return *d, nil
	}
	o := opener{Reader: r}
	d := o.decoder(columnPath(ref.ID), ref.Type)
	if o.err != nil {
		return nil, o.err
	}
	c.decoder.CompareAndSwap(nil, &d)
	return *c.decoder.Load(), nil
}

// Read returns the rows from..to-1 of a column. One that the part lacks reads as ref.Absent.
func (r *Reader) Read(ref ColumnRef, from, to int) (column.Column, error) {
	return r.read(ref, []RowRange{{from, to}})
}

// Fetch returns the given rows of a column. They should ascend.
func (r *Reader) Fetch(ref ColumnRef, rows []uint32) (column.Column, error) {
	d, _ := r.decoder(ref) // read reports the error
	if p, ok := d.(picker); ok && len(rows) > 0 {
		if _, last := lanes.Bounds(rows); int(last) < r.Rows() {
			return p.pick(rows, reading{ref.Portion, ref.Arena})
		}
	}
	return r.read(ref, runsOf(rows))
}

// FetchAll is Fetch for several columns.
func (r *Reader) FetchAll(refs []ColumnRef, rows []uint32) (_ []column.Column, err error) {
	columns := make([]column.Column, len(refs))
	for i, ref := range refs {
		if columns[i], err = r.Fetch(ref, rows); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func runsOf(rows []uint32) []RowRange {
	runs := make([]RowRange, 0, min(len(rows), 16))
	for _, row := range rows {
		if n := len(runs); n > 0 && runs[n-1].To == int(row) {
			runs[n-1].To++
		} else {
			runs = append(runs, RowRange{int(row), int(row) + 1})
		}
	}
	return runs
}

func (r *Reader) read(ref ColumnRef, ranges []RowRange) (column.Column, error) {
	for _, rows := range ranges {
		if rows.From < 0 || rows.To < rows.From || rows.To > r.Rows() {
			return nil, errcode.LogicalError.Errorf("rows %d to %d lie outside a part of %d", rows.From, rows.To, r.Rows())
		}
	}
	d, err := r.decoder(ref)
	switch {
	case err != nil:
		return nil, err
	case d == nil && ref.ID == Commits().ID:
		return column.Constant(column.VectorOf(r.commit), countRows(ranges)), nil
	case d == nil && ref.Absent != nil:
		return column.Constant(ref.Absent, countRows(ranges)), nil
	case d == nil:
		return column.Defaults(ref.Type, countRows(ranges)), nil
	}
	if documents, ok := d.(*documentDecoder); ok {
		return documents.readPaths(ranges, dynamic.Needed(ref.Paths))
	}
	c, err := d.read(ranges, reading{ref.Portion, ref.Arena})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// StoredBytes estimates how many stored bytes it takes to read that many rows of a column.
func (r *Reader) StoredBytes(ref ColumnRef, rows int) int {
	c := r.columns[ref.ID]
	if c == nil || r.Rows() == 0 {
		return 0
	}
	if _, ok := r.Planes(ref); ok {
		return ShapeOf(ref.Type).StoredBytes(rows, ref.Portion)
	}
	return c.bytes * rows / r.Rows()
}

// Vectors returns an Array of floats in place, row after row, if all of the part's rows have one
// length and the column is not compressed.
func (r *Reader) Vectors(ref ColumnRef) (data blob.Reader, length int, ok bool) {
	d, _ := r.decoder(ref) // Read reports the error
	array, ok := d.(*arrayDecoder)
	if !ok || array.offsets.ends != nil || !ref.Type.Elem.IsFloat() {
		return nil, 0, false
	}
	values := array.elems.(*rawDecoder).values
	if values.ends != nil {
		return nil, 0, false
	}
	return values.data, array.offsets.length, true
}

// Planes returns the bit planes of a QBit column, if the part has it.
func (r *Reader) Planes(ref ColumnRef) (*qbit.Reader, bool) {
	d, _ := r.decoder(ref) // Read reports the error
	if planes, ok := d.(*planeDecoder); ok {
		return planes.planes, true
	}
	return nil, false
}

// Marks returns the least and the greatest value of granule g as rows 2g and 2g+1, in the order of
// column.Compare; or nil if the column has no marks.
func (r *Reader) Marks(ref ColumnRef) (column.Flat, error) {
	c := r.columns[ref.ID]
	if c == nil || c.markBytes == 0 {
		return nil, nil
	}
	if marks := c.marks.Load(); marks != nil {
		return *marks, nil
	}
	o, path := opener{Reader: r}, columnPath(ref.ID)+"/marks"
	d := o.decoder(path, ref.Type.Plain())
	if o.err != nil {
		return nil, o.err
	}
	marks, err := readFlat(d, []RowRange{{0, r.directory.Numbers[path]}}, reading{})
	if err == nil {
		c.marks.Store(&marks)
	}
	return marks, err
}
