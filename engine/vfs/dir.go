package vfs

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"searchd/internal/errcode"
)

var errManifestChanged = errcode.Aborted.Errorf("the manifest was changed by another writer")

// Dir is an FS in a folder of the operating system.
type Dir struct {
	path   string
	folder *os.File // holds the lock
	swap   sync.Mutex
}

// OpenDir creates the folder if need be, and locks it against other servers until Close.
func OpenDir(path string) (*Dir, error) {
	if err := makeFolder(filepath.Clean(path)); err != nil {
		return nil, errcode.CannotOpenFile.Errorf("cannot create the data folder: %w", err)
	}
	folder, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, errcode.CannotOpenFile.Errorf("cannot open the data folder: %w", err)
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		folder.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			return nil, errcode.CannotOpenFile.Errorf("the data folder %s is in use by another searchd", path)
		}
		return nil, errcode.CannotOpenFile.Errorf("cannot lock the data folder %s: %w", path, err)
	}
	return &Dir{path: path, folder: folder}, nil
}

// makeFolder is os.MkdirAll, made durable.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	parent, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

// Close implements FS.
func (d *Dir) Close() error { return d.folder.Close() }

// reserveName is the file that takes up the reserved room.
const reserveName = "RESERVE"

// Reserve implements FS.
func (d *Dir) Reserve(bytes int) error {
	f, err := os.OpenFile(filepath.Join(d.path, reserveName), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return classify(err)
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil && size > int64(bytes) {
		err = f.Truncate(int64(bytes))
	} else if err == nil {
		_, err = io.CopyN(f, rand.Reader, int64(bytes)-size) // which no file system can compress
	}
	return classify(errors.Join(err, f.Sync(), f.Close()))
}

// Create implements Store.
func (d *Dir) Create(name string) (File, error) { return d.create(name, os.O_EXCL) }

func (d *Dir) create(name string, flag int) (File, error) {
	f, err := os.OpenFile(filepath.Join(d.path, name), os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if err != nil {
		return nil, classify(err)
	}
	return &diskFile{file: f}, nil
}

// SyncNames implements Store.
func (d *Dir) SyncNames() error { return classify(d.folder.Sync()) }

// Open implements Store.
func (d *Dir) Open(name string) (Mapping, error) {
	f, err := os.Open(filepath.Join(d.path, name))
	if err != nil {
		return nil, errcode.CannotOpenFile.Errorf("%w", err)
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return Memory(nil), err
	}
	data, err := unix.Mmap(int(f.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, errcode.CannotOpenFile.Errorf("cannot map %s: %w", f.Name(), err)
	}
	adviseHugePages(data)
	return mapped(data), nil
}

// Remove implements Store.
func (d *Dir) Remove(name string) error { return os.Remove(filepath.Join(d.path, name)) }

// List implements Store.
func (d *Dir) List() ([]string, error) {
	entries, err := os.ReadDir(d.path)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// Manifest implements Store.
func (d *Dir) Manifest() ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(d.path, ManifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// SwapManifest implements Store.
func (d *Dir) SwapManifest(old, next []byte) error {
	d.swap.Lock()
	defer d.swap.Unlock()
	current, err := d.Manifest()
	if err != nil {
		return err
	}
	if !bytes.Equal(current, old) {
		return errManifestChanged
	}
	const draft = ManifestName + ".new"
	f, err := d.create(draft, os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = f.Write(next)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(d.path, draft), filepath.Join(d.path, ManifestName)); err != nil {
		return classify(err)
	}
	return d.SyncNames()
}

// CreateLog implements Logs.
func (d *Dir) CreateLog(name string) (File, error) {
	f, err := d.Create(name)
	if err != nil {
		return nil, err
	}
	if err := d.SyncNames(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// ReadLog implements Logs.
func (d *Dir) ReadLog(name string) ([]byte, error) {
	f, err := os.Open(filepath.Join(d.path, name))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(f.Name())
}

func classify(err error) error {
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return errcode.NotEnoughSpace.Errorf("%w", err)
	}
	return err
}

// writeBackBytes is how much is written before the disk is asked to start on it, so that Sync has
// little left to wait for.
const writeBackBytes = 8 << 20

type diskFile struct {
	file             *os.File
	written, started int64
}

func (f *diskFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if f.written += int64(n); f.written-f.started >= writeBackBytes {
		startWriteBack(f.file, f.started, f.written-f.started)
		f.started = f.written
	}
	return n, classify(err)
}

func (f *diskFile) Sync() error {
	f.started = f.written
	return classify(f.file.Sync())
}

func (f *diskFile) Close() error { return classify(f.file.Close()) }

type mapped []byte

func (m mapped) Bytes() []byte { return m }
func (m mapped) Close() error  { return unix.Munmap(m) }

func (m mapped) Prefetch(offset, n int) { prefetch(m[offset : offset+n]) }
