package client

import (
	"errors"
	"io"
	"os"
)

// Input is a file to load, wherever it lies.
type Input struct {
	Name string
	Size int64
	// Open returns the content, and what releases it.
	Open func() (content io.ReaderAt, release func(), err error)
}

// LocalInput returns a file on this machine.
func LocalInput(path string) (Input, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return Input{}, errors.Unwrap(err) // the caller names the path
	}
	if !stat.Mode().IsRegular() {
		return Input{}, errors.New("not a regular file")
	}
	return Input{path, stat.Size(), func() (io.ReaderAt, func(), error) {
		file, err := os.Open(path)
		return file, func() { _ = file.Close() }, err // it was only read
	}}, nil
}
