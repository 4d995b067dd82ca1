// Package filelog reads the lines that were added to files since some offsets, as rows.
//
// It keeps no state: the caller stores a Batch's offsets in the commit that stores its rows.
package filelog

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/userfiles"
	"searchd/sql/blocks"
)

const (
	batchBytes   = 16 << 20 // and so the longest line
	sampledBytes = 1024
)

// Log is a file, or the files of a folder, with a record on each line.
type Log struct {
	Root, Path string
	Format     string
	Columns    []types.Field
	KeepErrors bool // a line that does not parse becomes a row
}

// Offset is how far a file has been read.
type Offset struct {
	Bytes uint64
	// Checksum covers the start and the end of what was read, and so tells when a file was rewritten.
	Checksum uint64
}

// Offsets go by inode, so that a file keeps its offset when it is renamed.
type Offsets map[uint64]Offset

// Batch is rows of the Header, and the offsets that they move.
type Batch struct {
	Rows  column.Block
	Moved Offsets
}

// Header returns the columns and then the virtual ones.
func (l *Log) Header() []types.Field {
	header := append(slices.Clone(l.Columns), types.Field{Name: "_filename", Type: types.String}, types.Field{Name: "_offset", Type: types.UInt64})
	if text := types.Nullable(types.String); l.KeepErrors {
		header = append(header, types.Field{Name: "_raw_record", Type: text}, types.Field{Name: "_error", Type: text})
	}
	return header
}

// Check returns why the log cannot be read.
func (l *Log) Check() error {
	if !slices.Contains(lineFormats, l.Format) {
		return errcode.BadArguments.Errorf("FileLog needs a format with a record on each line, one of %v, and not %s", lineFormats, l.Format)
	}
	for _, virtual := range l.Header()[len(l.Columns):] {
		if slices.ContainsFunc(l.Columns, func(c types.Field) bool { return c.Name == virtual.Name }) {
			return errcode.DuplicateColumn.Errorf("FileLog has a column %s of its own", virtual.Name)
		}
	}
	root, relative, err := userfiles.Open(l.Root, l.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err = root.Stat(relative); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return errcode.CannotOpenFile.Errorf("%w", err)
	}
	return nil
}

// Read returns some of the whole lines after the offsets. A path that does not exist yet has none.
func (l *Log) Read(from Offsets) (Batch, error) {
	batch := Batch{Rows: blocks.Empty(l.Header()), Moved: Offsets{}}
	root, relative, err := userfiles.Open(l.Root, l.Path)
	if err != nil {
		return batch, err
	}
	defer root.Close()
	names := []string{relative}
	if info, err := root.Stat(relative); err == nil && info.IsDir() {
		entries, err := fs.ReadDir(root.FS(), relative)
		if err != nil {
			return batch, errcode.CannotOpenFile.Errorf("%w", err)
		}
		names = nil
		for _, entry := range entries {
			names = append(names, path.Join(relative, entry.Name()))
		}
	}
	for _, name := range names {
		if err := l.readFile(root, name, from, &batch); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return batch, errcode.Of(err).Errorf("file %s: %w", name, err)
		}
		if batch.Rows.Size() >= batchBytes {
			break
		}
	}
	return batch, nil
}

func (l *Log) readFile(root *os.Root, name string, from Offsets, batch *Batch) error {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a pipe would block
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	inode := info.Sys().(*syscall.Stat_t).Ino
	if _, linked := batch.Moved[inode]; linked {
		return nil
	}
	start := int64(from[inode].Bytes)
	if sum, err := checksum(file, start); err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if err != nil || sum != from[inode].Checksum {
		start = 0
	}
	data := make([]byte, min(max(0, info.Size()-start), batchBytes))
	n, err := file.ReadAt(data, start)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if data = data[:bytes.LastIndexByte(data[:n], '\n')+1]; len(data) == 0 && n == batchBytes {
		return errcode.LimitExceeded.Errorf("the line at offset %d is longer than %d bytes", start, batchBytes)
	}
	end := start + int64(len(data))
	sum, err := checksum(file, end)
	if next := (Offset{uint64(end), sum}); err != nil || next == from[inode] {
		return err
	}
	batch.Moved[inode] = Offset{uint64(end), sum}
	return l.parse(path.Base(name), linesOf(data, uint64(start)), &batch.Rows)
}

func checksum(file *os.File, end int64) (uint64, error) {
	var sum uint32
	sample := make([]byte, min(end, sampledBytes))
	for _, at := range []int64{0, end - int64(len(sample))} {
		if _, err := file.ReadAt(sample, at); err != nil {
			return 0, err
		}
		sum = crc32.Update(sum, crc32.IEEETable, sample)
	}
	return uint64(sum), nil
}
