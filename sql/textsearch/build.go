package textsearch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"searchd/engine"
	"searchd/internal/blob"
	"searchd/textindex"
	"searchd/textindex/tokenize"
)

// runBytesPerRow is a generous guess at a row's postings, until there are enough to spill.
const runBytesPerRow = 1 << 10

// minIndexedRows is the size below which a part in memory is tokenized as fast as its index is opened.
const minIndexedRows = 16

func (ix *index) describeFile(tempDir string) engine.IndexFile {
	return engine.IndexFile{
		ID: ix.file, Index: ix.name, Detail: ix,
		Wanted:     func(rows int, inMemory bool) bool { return rows >= minIndexedRows || !inMemory },
		BuildBytes: func(p engine.PartView) int { return min(p.Rows()*runBytesPerRow, textindex.DefaultRunBytes) },
		Open:       func(data blob.Reader, p engine.PartView) (any, error) { return textindex.Open(data, p.Rows()) },
		Build: func(ctx context.Context, w io.Writer, p engine.PartView, sources []engine.Source) error {
			if inputs := ix.mergeInputs(ctx, sources); inputs != nil {
				return textindex.Merge(ctx, w, p.Rows(), inputs)
			}
			return ix.build(ctx, w, p, tempDir)
		},
	}
}

// reader returns a part's index, or nil.
func (ix *index) reader(p engine.PartView) (*textindex.Reader, error) {
	opened, err := p.Index(ix.file)
	reader, _ := opened.(*textindex.Reader)
	return reader, err
}

// mergeInputs returns the indexes of a merge's inputs, or nil if one that is not tiny has none.
func (ix *index) mergeInputs(ctx context.Context, sources []engine.Source) (inputs []textindex.Source) {
	for _, source := range sources {
		reader, _ := ix.reader(source.Part) // one that is damaged is only built anew
		if reader == nil && source.Part.Rows() < minIndexedRows {
			var built bytes.Buffer
			if ix.build(ctx, &built, source.Part, "") == nil {
				reader, _ = textindex.Open(blob.Bytes(built.Bytes()), source.Part.Rows())
			}
		}
		if reader == nil {
			return nil
		}
		inputs = append(inputs, textindex.Source{Index: reader, NewRows: source.NewRows})
	}
	return inputs
}

func (ix *index) build(ctx context.Context, w io.Writer, p engine.PartView, tempDir string) error {
	runs := &spilledRuns{dir: tempDir}
	defer runs.free()
	o := textindex.Options{Positions: ix.positions, Workers: engine.Threads(ctx), Spill: runs.spill}
	return textindex.Build(ctx, w, p.Rows(), o, func(from, to int, add func(*tokenize.Row) error) error {
		texts, err := ix.fetch(p, engine.RowsBetween(from, to))
		if err != nil {
			return err
		}
		return ix.analyzer.EachRow(texts, func(_ int, tokens *tokenize.Row) error { return add(tokens) })
	})
}

// spilledRuns keeps the runs of a build in mapped files that have no name, so a crash leaves nothing behind.
type spilledRuns struct {
	dir      string
	mu       sync.Mutex
	mappings [][]byte
}

func (s *spilledRuns) spill(write func(io.Writer) error) (blob.Reader, error) {
	file, err := os.CreateTemp(s.dir, "text-run-")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffered := bufio.NewWriterSize(file, 1<<20)
	if err := errors.Join(os.Remove(file.Name()), write(buffered), buffered.Flush()); err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	mapping, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mappings = append(s.mappings, mapping)
	return blob.Bytes(mapping), nil
}

func (s *spilledRuns) free() {
	for _, mapping := range s.mappings {
		_ = unix.Munmap(mapping) // it fails only for a range that is not mapped
	}
}
