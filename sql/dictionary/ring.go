package dictionary

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"searchd/internal/errcode"
	"searchd/internal/userfiles"
)

// ring is a file that is written round and round. A position counts all bytes ever written.
// The file has no name, so its space is freed when the ring is garbage or the process ends.
type ring struct {
	file      *os.File
	size, end int64
}

func newRing(l Layout) (*ring, error) {
	root, path, err := userfiles.Open(l.Root, l.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	r, name := &ring{size: l.FileBytes}, filepath.Join(path, rand.Text())
	if err = root.MkdirAll(path, 0o750); err == nil {
		r.file, err = root.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return nil, errcode.CannotOpenFile.Errorf("the file of an SSD cache: %w", err)
	}
	return r, root.Remove(name)
}

// place returns the position for the next n bytes, which never straddle the end of the file, or -1 if they cannot fit.
func (r *ring) place(n int) int64 {
	switch left := r.size - r.end%r.size; {
	case int64(n) > r.size:
		return -1
	case int64(n) > left:
		return r.end + left
	}
	return r.end
}

// overwrites reports whether writing n bytes at a position loses those at an older one.
func (r *ring) overwrites(at int64, n int, older int64) bool { return at+int64(n)-older > r.size }

func (r *ring) write(at int64, data []byte) error {
	r.end = at + int64(len(data))
	_, err := r.file.WriteAt(data, at%r.size)
	return err
}

func (r *ring) appendRead(dst []byte, at int64, n int) ([]byte, error) {
	dst = append(dst, make([]byte, n)...)
	_, err := r.file.ReadAt(dst[len(dst)-n:], at%r.size)
	return dst, err
}
