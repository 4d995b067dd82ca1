// Package blob is how index libraries reach stored bytes without knowing about files.
package blob

import (
	"unsafe"

	"searchd/internal/errcode"
)

// Reader is an immutable run of bytes that starts on a 64-byte boundary. It is safe for concurrent use.
type Reader interface {
	// Size returns the number of bytes.
	Size() int
	// Range returns n verified bytes from offset, in place. They must not be written to, and last as
	// long as the Reader. A range outside the blob is a corruption error.
	Range(offset, n int) ([]byte, error)
}

// Bytes is a Reader over memory.
type Bytes []byte

// Size implements Reader.
func (b Bytes) Size() int { return len(b) }

// Range implements Reader.
func (b Bytes) Range(offset, n int) ([]byte, error) {
	if offset < 0 || n < 0 || n > len(b)-offset {
		return nil, errcode.CorruptedData.Errorf("%d bytes at offset %d lie outside a blob of %d", n, offset, len(b))
	}
	return b[offset : offset+n : offset+n], nil
}

// Cast views a slice of one pointer-free type as a slice of another. Every supported CPU is
// little-endian, so this is also the stored form.
func Cast[To, From any](s []From) []To {
	size := len(s) * int(unsafe.Sizeof(*new(From))) / int(unsafe.Sizeof(*new(To)))
	if size == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), size)
}

// Aligned returns n zero bytes that start on a cache line.
func Aligned(n int) []byte {
	const line = 64
	b := make([]byte, n+line-1)
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(b))) % line)
	return b[skip : skip+n : skip+n]
}
