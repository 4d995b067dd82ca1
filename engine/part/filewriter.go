package part

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"sync"

	"searchd/engine/vfs"
	"searchd/internal/blob"
)

// pageBytes is the size and alignment of writes to a file. It lets the kernel cache the file in huge pages.
const pageBytes = 2 << 20

var pages = sync.Pool{New: func() any { return new([pageBytes]byte) }}

// FileWriter writes a checksummed file. It creates none until it holds a page, or is finished.
// Its first error sticks, so that a caller may leave checking to the end.
type FileWriter struct {
	store   vfs.Store // nil keeps the file in memory
	name    string
	file    vfs.File
	pending []byte
	page    *[pageBytes]byte // holds pending, once that has grown
	sums    []byte
	size    int
	err     error
}

// NewFileWriter starts a file in store, or in memory if store is nil. Finish or Abort must follow.
func NewFileWriter(store vfs.Store, name string) *FileWriter {
	return &FileWriter{store: store, name: name}
}

// Write implements io.Writer.
func (w *FileWriter) Write(p []byte) (int, error) {
	if w.add(p); w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

func (w *FileWriter) add(p []byte) {
	w.size += len(p)
	if w.store == nil || w.page == nil && w.size < chunkBytes {
		if len(p) > cap(w.pending)-len(w.pending) {
			w.pending = slices.Grow(w.pending, max(len(p), len(w.pending)))
		}
		w.pending = append(w.pending, p...)
		return
	}
	if w.page == nil {
		w.page = pages.Get().(*[pageBytes]byte)
		w.pending = append(w.page[:0], w.pending...)
	}
	for len(p) > 0 {
		n := min(len(p), pageBytes-len(w.pending))
		if n == pageBytes {
			w.emit(w.checksum(p[:n]))
		} else if w.pending = append(w.pending, p[:n]...); len(w.pending) == pageBytes {
			w.emit(w.checksum(w.pending))
			w.pending = w.pending[:0]
		}
		p = p[n:]
	}
}

func (w *FileWriter) checksum(p []byte) []byte {
	for chunk := range slices.Chunk(p, chunkBytes) {
		w.sums = binary.LittleEndian.AppendUint32(w.sums, crc32.Checksum(chunk, castagnoli))
	}
	return p
}

func (w *FileWriter) emit(p []byte) {
	if w.err == nil && w.file == nil {
		var file vfs.File
		if file, w.err = w.store.Create(w.name); w.err == nil {
			w.file = file
		}
	}
	if w.err == nil {
		_, w.err = w.file.Write(p)
	}
}

// spilled reports whether the contents have outgrown memory.
func (w *FileWriter) spilled() bool { return w.size > len(w.pending) }

// Finish makes the contents durable and opens them for reading. After an error no file is left.
func (w *FileWriter) Finish() (f *File, err error) {
	w.checksum(w.pending)
	tail := binary.LittleEndian.AppendUint64(w.sums, uint64(w.size))
	tail = binary.LittleEndian.AppendUint32(tail, crc32.Checksum(tail, castagnoli))
	tail = append(binary.LittleEndian.AppendUint32(tail, formatVersion), magic...)
	if w.store == nil {
		return memoryFile(w.name, w.pending, tail)
	}
	if w.emit(append(w.pending, tail...)); w.err == nil {
		w.err = w.file.Sync()
	}
	if w.err == nil {
		f, w.err = OpenFile(w.store, w.name)
	}
	if w.err != nil {
		w.Abort()
		return nil, w.err
	}
	if err := w.release(); err != nil {
		return nil, errors.Join(err, f.Close(), w.store.Remove(w.name))
	}
	return f, nil
}

// Abort removes what was written. It does nothing after Finish.
func (w *FileWriter) Abort() {
	created := w.file != nil
	if _ = w.release(); created {
		_ = w.store.Remove(w.name) // what stays behind is swept up at the next start
	}
}

func (w *FileWriter) release() (err error) {
	if w.page != nil {
		pages.Put(w.page)
	}
	if w.file != nil {
		err = w.file.Close()
	}
	w.file, w.page, w.pending = nil, nil, nil
	return err
}

// memoryFile returns the file that consists of the given pieces, copied to a cache line.
func memoryFile(name string, head, tail []byte) (*File, error) {
	all := blob.Aligned(len(head) + len(tail))
	copy(all[copy(all, head):], tail)
	return newFile(name, vfs.Memory(all))
}
