package store

import (
	"errors"
	"io"
	"os"

	"searchd/internal/errcode"
)

// Spooled is a temporary file without a name, which vanishes when it is closed or the process ends.
type Spooled struct {
	*io.SectionReader
	io.Closer
}

// Spool returns what fill writes. An empty dir means the system's.
func Spool(dir string, fill func(io.Writer) error) (Spooled, error) {
	file, err := os.CreateTemp(dir, "spool-*")
	if err != nil {
		return Spooled{}, errcode.CannotOpenFile.Errorf("cannot create a temporary file: %w", err)
	}
	var size int64
	if err = os.Remove(file.Name()); err == nil {
		err = fill(file)
	}
	if err == nil {
		size, err = file.Seek(0, io.SeekCurrent)
	}
	if err != nil {
		return Spooled{}, errors.Join(err, file.Close())
	}
	return Spooled{io.NewSectionReader(file, 0, size), file}, nil
}
