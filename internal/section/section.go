// Package section lays out an index file as a versioned header and runs of numbers, each starting on a
// cache line, that are read in place. The reader must ask for the sections in the order they were written.
package section

import (
	"bytes"
	"encoding/binary"
	"io"
	"unsafe"

	"searchd/internal/blob"
	"searchd/internal/errcode"
)

const line = 64

// Format identifies a kind of file.
type Format struct {
	Name    string
	Magic   string // four bytes
	Version uint32
}

// header holds up to seven parameters, which tie a file to what it was built from.
func (f Format) header(parameters []int) []byte {
	header := binary.LittleEndian.AppendUint32([]byte(f.Magic), f.Version)
	for _, parameter := range parameters {
		header = binary.LittleEndian.AppendUint64(header, uint64(parameter))
	}
	return append(header, make([]byte, line-len(header))...)
}

// Writer writes a file. Its first error stops it, and comes from every later Write and from Close.
type Writer struct {
	dst     io.Writer
	written int
	err     error
}

// NewWriter starts a file.
func (f Format) NewWriter(dst io.Writer, parameters ...int) *Writer {
	w := &Writer{dst: dst}
	Put(w, f.header(parameters))
	return w
}

// Write adds to the current section.
func (w *Writer) Write(b []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.dst.Write(b)
		w.written += n
	}
	return n, w.err
}

// End ends the current section.
func (w *Writer) End() { _, _ = w.Write(make([]byte, -w.written&(line-1))) }

// Put writes a whole section.
func Put[T any](w *Writer, values []T) {
	_, _ = w.Write(blob.Cast[byte](values))
	w.End()
}

// Close adds a spare line, so that kernels may read whole lines from anywhere in a section.
func (w *Writer) Close() error {
	Put(w, make([]byte, line))
	return w.err
}

// Reader reads a file. After a section that is not there it returns empty ones, and Close fails.
type Reader struct {
	format Format
	rest   []byte
}

// NewReader verifies a whole file, since searches reach all over it.
func (f Format) NewReader(src blob.Reader, parameters ...int) (*Reader, error) {
	data, err := src.Range(0, src.Size())
	if err != nil {
		return nil, err
	}
	if len(data) >= line && string(data[:4]) == f.Magic {
		if version := binary.LittleEndian.Uint32(data[4:]); version != f.Version {
			return nil, errcode.UnknownFormatVersion.Errorf("%s: format version %d is not %d, which this searchd reads", f.Name, version, f.Version)
		}
	}
	if !bytes.HasPrefix(data, f.header(parameters)) {
		return nil, errcode.CorruptedData.Errorf("%s: the header does not match the part", f.Name)
	}
	return &Reader{f, data[line:]}, nil
}

// Take returns the next section, of n values. The slice's capacity includes a spare line.
func Take[T any](r *Reader, n int) []T {
	width := int(unsafe.Sizeof(*new(T)))
	if n < 0 || len(r.rest) < line || n > (len(r.rest)-line)/width {
		r.rest = nil
		return nil
	}
	values := blob.Cast[T](r.rest[:n*width+line])[:n]
	r.rest = r.rest[(n*width+line-1)&^(line-1):]
	return values
}

// Close checks that the sections taken are exactly those in the file.
func (r *Reader) Close() error {
	if len(r.rest) != line {
		return errcode.CorruptedData.Errorf("%s: the size does not match the part", r.format.Name)
	}
	return nil
}
