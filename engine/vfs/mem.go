package vfs

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"searchd/internal/blob"
	"searchd/internal/errcode"
)

// Memory is a Mapping of bytes on the heap.
type Memory []byte

// Bytes implements Mapping.
func (m Memory) Bytes() []byte { return m }

// Prefetch implements Mapping.
func (Memory) Prefetch(int, int) {}

// Close implements Mapping.
func (Memory) Close() error { return nil }

// Op is a kind of call that Mem can be made to fail.
type Op string

// The calls that can fail.
const (
	OpCreate    Op = "create"
	OpWrite     Op = "write" // half of the bytes are written all the same
	OpSync      Op = "sync"
	OpSyncNames Op = "sync names"
	OpRename    Op = "rename"
	OpOpen      Op = "open"
	OpRemove    Op = "remove"
)

// Mem is an FS in memory. It may be used again after Close.
type Mem struct {
	mu      sync.Mutex
	files   map[string]*memFile
	durable map[string]*memFile // the names as they were last synced
	fault   func(Op, string) error

	capacity, reserved int // no limit if capacity is zero
}

type memFile struct {
	fs     *Mem
	name   string
	data   []byte
	synced int
}

// NewMem returns an empty FS.
func NewMem() *Mem { return &Mem{files: map[string]*memFile{}} }

// SetFault has every later call ask fault, one at a time, whether to fail. Nil ends that.
func (m *Mem) SetFault(fault func(op Op, name string) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fault = fault
}

var errFull = errcode.NotEnoughSpace.Errorf("no space left on device")

// LeaveRoom shrinks or grows the disk so that it has that many bytes free.
func (m *Mem) LeaveRoom(bytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.capacity = m.used() + bytes
}

func (m *Mem) used() int {
	n := m.reserved
	for _, f := range m.files {
		n += len(f.data)
	}
	return n
}

// fit returns how many of some more bytes there is room for, and an error unless that is all.
func (m *Mem) fit(bytes int) (int, error) {
	if m.capacity > 0 && m.used()+bytes > m.capacity {
		return m.capacity - m.used(), errFull
	}
	return bytes, nil
}

// Reserve implements FS.
func (m *Mem) Reserve(bytes int) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reserved = 0
	m.reserved, err = m.fit(bytes)
	return err
}

// Crash returns what a power cut now would leave. With a nil source that is only what was synced;
// otherwise chance decides which of the other names and how many of the other bytes survive.
func (m *Mem) Crash(chance *rand.Rand) *Mem {
	m.mu.Lock()
	defer m.mu.Unlock()
	left := NewMem()
	names := slices.AppendSeq(slices.Collect(maps.Keys(m.files)), maps.Keys(m.durable))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		f := m.durable[name]
		if chance != nil && chance.IntN(2) == 0 {
			f = m.files[name]
		}
		if f == nil {
			continue
		}
		size := f.synced
		if chance != nil {
			size = min(len(f.data), size+chance.IntN(2*(len(f.data)-size)+1))
		}
		left.files[name] = &memFile{left, name, bytes.Clone(f.data[:size]), size}
	}
	left.durable = maps.Clone(left.files)
	return left
}

// Edit replaces the contents of a file, as a bad disk might.
func (m *Mem) Edit(name string, edit func([]byte) []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f := m.files[name]
	f.data = edit(f.data)
	f.synced = len(f.data)
}

// do runs action under the lock, unless the call is to fail.
func (m *Mem) do(op Op, name string, action func() error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.fault != nil {
		if err := m.fault(op, name); err != nil {
			return err
		}
	}
	return action()
}

// Close implements FS.
func (m *Mem) Close() error { return nil }

// Create implements Store.
func (m *Mem) Create(name string) (File, error) {
	f := &memFile{fs: m, name: name}
	return f, m.do(OpCreate, name, func() error {
		if m.files[name] != nil {
			return &fs.PathError{Op: "create", Path: name, Err: fs.ErrExist}
		}
		m.files[name] = f
		return nil
	})
}

// SyncNames implements Store.
func (m *Mem) SyncNames() error {
	return m.do(OpSyncNames, "", func() error {
		m.durable = maps.Clone(m.files)
		return nil
	})
}

// with runs action on a file that must exist.
func (m *Mem) with(op Op, name string, action func(*memFile)) error {
	return m.do(op, name, func() error {
		if m.files[name] == nil {
			return errcode.CannotOpenFile.Errorf("%s %s: %w", op, name, fs.ErrNotExist)
		}
		action(m.files[name])
		return nil
	})
}

// Open implements Store. Closing the mapping spoils its bytes, so that a late reader is found out.
func (m *Mem) Open(name string) (Mapping, error) {
	var data []byte
	err := m.with(OpOpen, name, func(f *memFile) {
		data = blob.Aligned(len(f.data))
		copy(data, f.data)
	})
	return memMapping{data}, err
}

type memMapping struct{ Memory }

func (m memMapping) Close() error {
	clear(m.Memory)
	return nil
}

// Remove implements Store.
func (m *Mem) Remove(name string) error {
	return m.with(OpRemove, name, func(*memFile) { delete(m.files, name) })
}

// List implements Store.
func (m *Mem) List() ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.files)), nil
}

// Manifest implements Store.
func (m *Mem) Manifest() (data []byte, err error) {
	err = m.do(OpOpen, ManifestName, func() error {
		data = bytes.Clone(m.manifest())
		return nil
	})
	return data, err
}

func (m *Mem) manifest() []byte {
	if f := m.files[ManifestName]; f != nil {
		return f.data
	}
	return nil
}

// SwapManifest implements Store.
func (m *Mem) SwapManifest(old, next []byte) error {
	err := m.do(OpRename, ManifestName, func() error {
		if !bytes.Equal(m.manifest(), old) {
			return errManifestChanged
		}
		if _, err := m.fit(len(next)); err != nil {
			return err
		}
		m.files[ManifestName] = &memFile{m, ManifestName, bytes.Clone(next), len(next)}
		return nil
	})
	if err != nil {
		return err
	}
	return m.SyncNames()
}

// CreateLog implements Logs.
func (m *Mem) CreateLog(name string) (File, error) {
	f, err := m.Create(name)
	if err != nil {
		return nil, err
	}
	return f, m.SyncNames()
}

// ReadLog implements Logs.
func (m *Mem) ReadLog(name string) (data []byte, err error) {
	err = m.with(OpSync, name, func(f *memFile) { data, f.synced = bytes.Clone(f.data), len(f.data) })
	return data, err
}

func (f *memFile) Write(p []byte) (int, error) {
	n := len(p)
	err := f.fs.do(OpWrite, f.name, func() error { return nil })
	if err != nil {
		n /= 2
	}
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	n, full := f.fs.fit(n)
	f.data = append(f.data, p[:n]...)
	return n, cmp.Or(err, full)
}

func (f *memFile) Sync() error {
	return f.fs.do(OpSync, f.name, func() error {
		f.synced = len(f.data)
		return nil
	})
}

func (f *memFile) Close() error { return nil }
