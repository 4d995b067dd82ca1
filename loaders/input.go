package loaders

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"

	"searchd/internal/errcode"
)

const maxWindowBytes = 128 << 20

// codec is a kind of compressed stream, known by its first bytes.
type codec struct {
	extensions []string
	magic      *regexp.Regexp // over hexadecimal digits
	open       func(io.Reader) (io.Reader, error)
}

var codecs = []codec{
	{[]string{".gz", ".gzip"}, regexp.MustCompile(`^1f8b08`), func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{[]string{".zst", ".zstd"}, regexp.MustCompile(`^(28b52ffd|5.2a4d18)`), func(r io.Reader) (io.Reader, error) {
		// With a concurrency of one the decoder starts no goroutines, and needs no closing.
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	}},
	{[]string{".xz"}, regexp.MustCompile(`^fd377a585a00`), func(r io.Reader) (io.Reader, error) {
		return xz.ReaderConfig{DictCap: maxWindowBytes}.NewReader(r)
	}},
	{[]string{".bz2"}, regexp.MustCompile(`^425a683.(314159|177245)`), func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{[]string{".lz4"}, regexp.MustCompile(`^04224d18`), func(r io.Reader) (io.Reader, error) { return lz4.NewReader(r), nil }},
}

// input is the decompressed bytes of a source.
type input struct {
	*bufio.Reader
	stream  *meter
	file    *io.SectionReader // the same bytes, if they can be read in any order
	tempDir string
	spool   *os.File
}

func openInput(src io.Reader, o ReadOptions) (*input, error) {
	in := &input{stream: &meter{src: src, limit: o.MaxBytes}, file: section(src), tempDir: o.TempDir}
	in.Reader = bufio.NewReader(in.stream)
	head, _ := in.Peek(8) // the meter repeats an error to the next read
	magic := fmt.Sprintf("%x", head)
	for _, c := range codecs {
		if o.verbatim || !c.magic.MatchString(magic) {
			continue
		}
		plain, err := c.open(bufio.NewReaderSize(in.Reader, 64<<10))
		if err != nil {
			return nil, in.blame(errcode.CannotReadAllData.Errorf("cannot decompress the input: %w", err))
		}
		in.stream, in.file = &meter{src: plain, limit: o.MaxBytes}, nil
		in.Reader = bufio.NewReader(in.stream)
		break
	}
	return in, nil
}

// section returns the rest of src if it offers random access, which a pipe opened as a file does not.
func section(src io.Reader) *io.SectionReader {
	file, ok := src.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	end, err := file.Seek(0, io.SeekEnd)
	if _, back := file.Seek(start, io.SeekStart); err != nil || back != nil {
		return nil
	}
	return io.NewSectionReader(file, start, end-start)
}

// randomAccess returns the whole input as a file, copying it to a temporary one if need be.
func (in *input) randomAccess() (*io.SectionReader, error) {
	if in.file != nil {
		return in.file, nil
	}
	var err error
	if in.spool, err = os.CreateTemp(in.tempDir, "load-*"); err == nil {
		err = os.Remove(in.spool.Name()) // the open file lives on, and a crash leaves nothing behind
	}
	if err != nil {
		return nil, errcode.CannotOpenFile.Errorf("cannot create a temporary file: %w", err)
	}
	if head, _ := in.Peek(len(piecesMagic)); string(head) == piecesMagic {
		return openPieces(in, in.spool)
	}
	// Hiding ReadFrom and WriteTo makes the copy use this buffer rather than a small one.
	size, err := io.CopyBuffer(struct{ io.Writer }{in.spool}, struct{ io.Reader }{in}, make([]byte, spoolStepBytes))
	if err != nil {
		return nil, spoolError(err)
	}
	return io.NewSectionReader(in.spool, 0, size), nil
}

func spoolError(err error) error {
	return errcode.NotEnoughSpace.Errorf("cannot copy the input to a temporary file: %w", err)
}

// blame replaces a format's complaint with the failure to read that caused it, if there was one.
func (in *input) blame(err error) error {
	if cause := in.stream.ended.Load(); err != nil && cause != nil && !errors.Is(*cause, io.EOF) {
		return *cause
	}
	return err
}

// finish reads any pieces that no column needed: an upload that was cut short must store nothing.
func (in *input) finish() {
	if in.spool != nil {
		_, _ = io.Copy(io.Discard, in) // blame reports a failure
	}
}

func (in *input) close() error {
	if in.spool == nil {
		return nil
	}
	spool := in.spool
	in.spool = nil
	return spool.Close()
}

// meter limits the length of a stream, and remembers how it ended.
type meter struct {
	src         io.Reader
	read, limit int64
	ended       atomic.Pointer[error] // a format may read ahead on another goroutine
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ended.Load(); err != nil {
		return 0, *err
	}
	n, err := m.src.Read(p)
	switch m.read += int64(n); {
	case m.limit > 0 && m.read > m.limit:
		err = errcode.LimitExceeded.Errorf("the input is larger than the limit of %d bytes", m.limit)
	case err != nil && err != io.EOF && errcode.Of(err) == errcode.Unknown: //nolint:errorlint // a wrapped EOF is a failure
		err = errcode.CannotReadAllData.Errorf("cannot read the input: %w", err)
	}
	if err != nil {
		m.ended.Store(new(err))
	}
	return n, err
}
