package part

import (
	"context"
	"encoding/binary"
	"math/bits"

	"searchd/engine/vfs"
	"searchd/internal/errcode"
)

// Stored returns the file as it is stored, with its checksums, and verifies nothing.
func (f *File) Stored() []byte { return f.mapping.Bytes() }

// Checksum returns the checksum of the file's checksums, which stands for all its contents.
func (f *File) Checksum() uint32 {
	return binary.LittleEndian.Uint32(f.Stored()[len(f.Stored())-footerBytes+8:])
}

// Verify checks every byte of the file, even those that were checked before. If some are damaged,
// Range no longer trusts any.
func (f *File) Verify(ctx context.Context) error {
	const stepBytes = 256 * chunkBytes
	if f.unreadable != nil {
		return f.unreadable
	}
	fresh, err := newFile(f.name, f.mapping)
	for from := 0; err == nil && from < fresh.Size(); from += stepBytes {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		_, err = fresh.Range(from, min(stepBytes, fresh.Size()-from))
	}
	for i := 0; err != nil && i < len(f.verified); i++ {
		f.unverified.Add(int64(bits.OnesCount64(f.verified[i].Swap(0))))
	}
	return err
}

// CheckFile opens a file anew, and makes sure that it is whole and has the given Checksum.
func CheckFile(ctx context.Context, store vfs.Store, name string, checksum uint32) error {
	f, err := OpenFile(store, name)
	if err != nil {
		return err
	}
	defer f.Close()
	if f.Checksum() != checksum {
		return errcode.ChecksumDoesntMatch.Errorf("file %s is damaged: it holds the contents of another", name)
	}
	return f.Verify(ctx)
}
