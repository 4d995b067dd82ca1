package part

import (
	"encoding/binary"
	"encoding/json"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

// Column is a column to be written.
type Column struct {
	ColumnRef
	Codec Codec
}

// Header is what a part says of itself.
type Header struct {
	Rows          int
	Partition     string `json:",omitempty"`
	SchemaVersion int
}

// directory ends the main file, as JSON followed by its length in four bytes.
type directory struct {
	Header
	Columns []ColumnID
	Streams map[string]streamInfo
	Numbers map[string]int `json:",omitempty"` // what an encoder noted in place of a stream
}

type streamInfo struct {
	File        int `json:",omitempty"` // 0 is the main file
	Offset      int `json:",omitempty"`
	Size        int
	Compression Compression `json:",omitempty"`
	Length      int         `json:",omitempty"` // before compression
}

type stream struct {
	streamInfo
	path string
	out  FileWriter
}

var zeros [64]byte

func columnPath(id ColumnID) string { return strconv.Itoa(int(id)) }

// Every file of a part begins with the part's name and a dot.
func mainFileName(name string) string { return name + ".part" }

func streamFileName(name string, file int) string { return name + "." + strconv.Itoa(file) + ".col" }

// Writer streams rows into a new part. Columns are appended to one by one, in any order.
type Writer struct {
	store     vfs.Store
	name      string
	directory directory
	columns   []columnWriter
	streams   []*stream
	keys      []uint64
	finished  []*File
}

type columnWriter struct {
	Column
	values encoder
	marker *marker // nil if the type has no marks
	rows   int
}

// NewWriter starts a part in store, or in memory if store is nil. Finish or Abort must follow.
func NewWriter(store vfs.Store, name string, schemaVersion int, columns []Column) *Writer {
	w := &Writer{store: store, name: name, columns: make([]columnWriter, len(columns))}
	w.directory = directory{Header: Header{SchemaVersion: schemaVersion}, Streams: map[string]streamInfo{}, Numbers: map[string]int{}}
	for i, c := range columns {
		w.directory.Columns = append(w.directory.Columns, c.ID)
		w.columns[i] = columnWriter{Column: c, values: w.newColumnEncoder(c)}
		if hasMarks(c.Type) {
			w.columns[i].marker = &marker{marks: column.New(c.Type)}
		}
	}
	return w
}

func (w *Writer) newStream(path string) *stream {
	s := &stream{path: path, out: FileWriter{store: w.store}}
	if w.streams = append(w.streams, s); w.store != nil {
		s.out.name = streamFileName(w.name, len(w.streams))
	}
	return s
}

// Append adds rows to the i-th column. It does not keep c.
func (w *Writer) Append(i int, c column.Column) error {
	target, flat := &w.columns[i], column.Flatten(c)
	w.directory.Numbers[rawBytesKey(target.ID)] += flat.Size()
	if target.rows += flat.Len(); target.marker != nil {
		target.marker.append(flat)
	}
	if err := target.values.append(flat); err != nil {
		return err
	}
	return w.failure()
}

func (w *Writer) failure() error {
	for _, s := range w.streams {
		if s.out.err != nil {
			return s.out.err
		}
	}
	return nil
}

// Finish makes the part durable, but for the names of its files, and opens it. After an error
// nothing of it is left.
func (w *Writer) Finish() (r *Reader, err error) {
	defer func() {
		if err != nil {
			w.Abort()
		}
	}()
	w.directory.Rows = w.columns[0].rows
	for i := range w.columns {
		if err := w.finishColumn(&w.columns[i]); err != nil {
			return nil, err
		}
	}
	if w.keys != nil {
		w.writeKeyIndex()
	}
	files, err := w.writeFiles()
	if err != nil {
		return nil, err
	}
	w.finished = nil
	return newReader(w.directory, files), nil
}

func (w *Writer) finishColumn(c *columnWriter) error {
	if c.rows != w.directory.Rows {
		return errcode.LogicalError.Errorf("column %d has %d rows in a part of %d", c.ID, c.rows, w.directory.Rows)
	}
	if c.marker == nil || c.rows < markedRows {
		return c.values.finish()
	}
	path := columnPath(c.ID) + "/marks"
	w.directory.Numbers[path] = c.marker.marks.Len()
	marks := w.newEncoder(path, c.Type.Plain(), Codec{})
	if err := marks.append(c.marker.marks); err != nil {
		return err
	}
	return finishAll(c.values, marks)
}

// writeFiles finishes the streams that have files of their own, and packs the rest into the main one.
func (w *Writer) writeFiles() (map[int]*File, error) {
	main := NewFileWriter(w.store, mainFileName(w.name))
	defer main.Abort()
	files := map[int]*File{}
	finish := func(number int, out *FileWriter) (err error) {
		if files[number], err = out.Finish(); err == nil {
			w.finished = append(w.finished, files[number])
		}
		return err
	}
	for i, s := range w.streams {
		if s.Size = s.out.size; s.Compression == Default {
			s.Length = 0
		}
		if s.out.spilled() {
			s.File = i + 1
			if err := finish(s.File, &s.out); err != nil {
				return nil, err
			}
		} else {
			main.add(zeros[:-main.size&(len(zeros)-1)])
			s.Offset = main.size
			main.add(s.out.pending)
			s.out.Abort()
		}
		w.directory.Streams[s.path] = s.streamInfo
	}
	listing, err := json.Marshal(&w.directory)
	if err != nil {
		return nil, err
	}
	main.add(binary.LittleEndian.AppendUint32(listing, uint32(len(listing))))
	return files, finish(0, main)
}

// Abort removes what was written. It does nothing after Finish.
func (w *Writer) Abort() {
	for _, s := range w.streams {
		s.out.Abort()
	}
	for _, f := range w.finished {
		_, _ = f.Close(), w.store.Remove(f.name) // what stays behind is swept up at the next start
	}
	w.finished = nil
}
