package part

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sync/atomic"
	"unsafe"

	"searchd/engine/vfs"
	"searchd/internal/blob"
	"searchd/internal/errcode"
)

// Every file of a part is its contents, a CRC32C of each chunk of them, and a footer:
//
//	size of the contents uint64 | CRC32C of the checksums and that size | format version uint32 | magic
const (
	formatVersion = 2
	magic         = "sdPT"
	footerBytes   = 20
	chunkBytes    = 64 << 10
	prefetchBytes = 4 * chunkBytes // the least range worth a system call
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func chunksOf(size int) int { return (size + chunkBytes - 1) / chunkBytes }

// File is a blob.Reader that verifies each chunk the first time it is touched.
type File struct {
	name       string
	mapping    vfs.Mapping
	data, sums []byte
	verified   []atomic.Uint64 // a bit for each chunk
	unverified atomic.Int64
	unreadable error
}

// Unreadable returns a File without contents, which stands for one that could not be opened.
func Unreadable(name string, cause error) *File {
	return &File{name: name, mapping: vfs.Memory(nil), unreadable: cause}
}

// Err returns the cause that Unreadable was given, or nil.
func (f *File) Err() error { return f.unreadable }

// OpenFile maps a file that a FileWriter wrote.
func OpenFile(store vfs.Store, name string) (*File, error) {
	mapping, err := store.Open(name)
	if err != nil {
		return nil, err
	}
	f, err := newFile(name, mapping)
	if err != nil {
		mapping.Close()
	}
	return f, err
}

func newFile(name string, mapping vfs.Mapping) (*File, error) {
	all := mapping.Bytes()
	end := len(all) - footerBytes
	if end < 0 || string(all[end+16:]) != magic {
		return nil, errcode.CorruptedData.Errorf("file %s is cut short or is not a searchd part", name)
	}
	if version := binary.LittleEndian.Uint32(all[end+12:]); version != formatVersion {
		return nil, errcode.UnknownFormatVersion.Errorf("file %s has format version %d, and this searchd reads version %d", name, version, formatVersion)
	}
	size := int(binary.LittleEndian.Uint64(all[end:]))
	if size < 0 || size > end || size+4*chunksOf(size) != end ||
		crc32.Checksum(all[size:end+8], castagnoli) != binary.LittleEndian.Uint32(all[end+8:]) {
		return nil, errcode.ChecksumDoesntMatch.Errorf("file %s is damaged: its footer does not match its checksum", name)
	}
	f := &File{name: name, mapping: mapping, data: all[:size], sums: all[size:end]}
	f.verified = make([]atomic.Uint64, (chunksOf(size)+63)/64)
	f.unverified.Store(int64(chunksOf(size)))
	return f, nil
}

// Name returns the file's name in its store.
func (f *File) Name() string { return f.name }

// Size implements blob.Reader.
func (f *File) Size() int { return len(f.data) }

// Close unmaps the file. Nothing that was read from it may be used afterwards.
func (f *File) Close() error { return f.mapping.Close() }

// Range implements blob.Reader.
func (f *File) Range(offset, n int) ([]byte, error) {
	if offset < 0 || n < 0 || n > len(f.data)-offset {
		return nil, f.outside(offset, n)
	}
	if f.unverified.Load() != 0 {
		for chunk, end := offset/chunkBytes, chunksOf(offset+n); chunk < end; chunk++ {
			if !f.isVerified(chunk) {
				return f.verify(offset, n, chunk)
			}
		}
	}
	return f.data[offset : offset+n : offset+n], nil
}

func (f *File) isVerified(chunk int) bool {
	return f.verified[uint(chunk)/64].Load()>>(uint(chunk)%64)&1 != 0
}

// verify is Range for bytes of which those from chunk on may be untouched.
func (f *File) verify(offset, n, chunk int) ([]byte, error) {
	if cold := offset + n - chunk*chunkBytes; cold >= prefetchBytes {
		f.mapping.Prefetch(chunk*chunkBytes, cold)
	}
	for ; chunk < chunksOf(offset+n); chunk++ {
		if f.isVerified(chunk) {
			continue
		}
		from, to := chunk*chunkBytes, min((chunk+1)*chunkBytes, len(f.data))
		if crc32.Checksum(f.data[from:to], castagnoli) != binary.LittleEndian.Uint32(f.sums[4*chunk:]) {
			return nil, errcode.ChecksumDoesntMatch.Errorf("file %s is damaged: bytes %d to %d do not match their checksum", f.name, from, to)
		}
		if bit := uint64(1) << (chunk % 64); f.verified[chunk/64].Or(bit)&bit == 0 {
			f.unverified.Add(-1)
		}
	}
	return f.data[offset : offset+n : offset+n], nil
}

func (f *File) outside(offset, n int) error {
	return f.corrupt("%d bytes at offset %d lie outside their stream", n, offset)
}

func (f *File) corrupt(format string, args ...any) error {
	return errcode.CorruptedData.Errorf("file %s is damaged: %w", f.name, fmt.Errorf(format, args...))
}

// section is the blob.Reader of one stream.
type section struct {
	file         *File
	offset, size int
}

func (s *section) Size() int { return s.size }

func (s *section) Range(offset, n int) ([]byte, error) {
	if offset < 0 || n < 0 || n > s.size-offset {
		return nil, s.file.outside(offset, n)
	}
	return s.file.Range(s.offset+offset, n)
}

// items returns n values of a stream that is an array of T.
func items[T any](s *section, from, n int) ([]T, error) {
	width := int(unsafe.Sizeof(*new(T)))
	raw, err := s.Range(from*width, n*width)
	return blob.Cast[T](raw), err
}
