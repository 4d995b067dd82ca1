package loaders

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// The size of blocks, and the limits that docs/loading.md states.
const (
	blockBytes = 4 << 20
	blockRows  = 65536

	maxRowBytes   = 64 << 20 // of text
	maxBatchBytes = 1 << 30  // of one buffer or record batch in a binary file
	maxDimension  = 1 << 20  // of a vector in a binary file
	maxColumns    = 10000
	maxNesting    = 32
)

// Reader yields the rows of one input.
type Reader interface {
	// Header returns the columns of every block.
	Header() []types.Field
	// Next returns some more rows, which the caller may keep, or io.EOF.
	Next() (column.Block, error)
	// Omitted tells which rows of the last block gave no value for a column, or a null that its type
	// cannot hold, and so have the type's default. Each column has nil, or a flag for every row.
	Omitted() [][]uint8
	// Close frees the reader and deletes its temporary file. It does not close the source.
	Close() error
}

// ReadOptions says what to read an input into.
type ReadOptions struct {
	// Columns is the destination. If it is nil, names and types are inferred from the start of the input.
	Columns []types.Field
	// Evaluate computes an expression of the Values format as one row of type t. If it is nil, only literals are read.
	Evaluate func(expr string, t *types.Type) (column.Column, error)
	// SkipUnknown ignores keys and columns that the destination lacks, instead of refusing them.
	SkipUnknown bool
	// Delimiter separates the cells of CSV. Zero or a comma also accepts a file that plainly uses another.
	Delimiter byte
	// CSVNull and TSVNull are the cells that stand for NULL.
	CSVNull, TSVNull NullText
	// CSVSkipLines and TSVSkipLines count the lines to pass over at the start.
	CSVSkipLines, TSVSkipLines int64
	// CSVAnyWidth and TSVAnyWidth drop surplus cells, and give defaults for missing ones.
	CSVAnyWidth, TSVAnyWidth bool
	// Custom is the layout of CustomSeparated.
	Custom Delimiters
	// BinaryJSONAsString says that RowBinary holds a JSON value as its text.
	BinaryJSONAsString bool
	// Tolerance lets bad rows of text be skipped, except in Values.
	Tolerance Tolerance
	// Inference adjusts the types that are inferred from text.
	Inference Inference
	// Handmade reads text as people and spreadsheets save it, where ClickHouse would read it otherwise: TabSeparated
	// may have quoted cells, and a column of numbers or dates is inferred as such despite its spelling.
	Handmade bool
	// Stated is what the user has said of a handmade file.
	Stated Stated
	// Threads limits the cores that parse text. Zero means all.
	Threads int
	// TempDir holds a copy of an input that needs random access and offers none. Empty means the system's.
	TempDir string
	// MaxBytes, unless zero, limits a streamed input, counted after decompression.
	MaxBytes int64

	verbatim bool // the input is not compressed, whatever it starts with
}

// Stated settles what CSV or TabSeparated may leave unclear. What is nil is judged from the text.
type Stated struct {
	Header  *bool // whether a row names the columns
	Escapes *bool // whether a backslash between tabs starts an escape
}

// RowError is a fault in one row of an input.
type RowError struct {
	Row    int64  // counted from 1, without headers and empty lines
	Line   int64  // where the row starts; 0 in a binary format
	Column string // empty if the fault is in no one column
	Err    error
}

func (e *RowError) Error() string {
	place := fmt.Sprint("row ", e.Row)
	if e.Line != 0 && e.Line != e.Row {
		place += fmt.Sprintf(" (line %d)", e.Line)
	}
	if e.Column != "" {
		place += ", column " + e.Column
	}
	return place + ": " + e.Err.Error()
}

// Unwrap returns the cause.
func (e *RowError) Unwrap() error { return e.Err }

// NewReader starts reading src, which may be compressed with gzip, zstd, xz, bzip2 or lz4.
func NewReader(format string, src io.Reader, o ReadOptions) (Reader, error) {
	f, err := Lookup(format)
	if err != nil {
		return nil, err
	}
	if !f.CanRead() {
		return nil, errcode.FormatIsNotSuitableForInput.Errorf("the format %s is only for output", f.Name)
	}
	o.Inference.handmade = o.Handmade
	o.verbatim, o.Custom = f.verbatim, cmp.Or(o.Custom, usualDelimiters)
	return open(src, o, f.read)
}

func open(src io.Reader, o ReadOptions, read func(*input, ReadOptions) (Reader, error)) (Reader, error) {
	in, err := openInput(src, o)
	if err != nil {
		return nil, err
	}
	r, err := read(in, o)
	if err != nil {
		return nil, errors.Join(in.blame(err), in.close())
	}
	return &inputReader{Reader: r, in: in}, nil
}

// inputReader ties a format's reader to its input, and stops at the first error.
type inputReader struct {
	Reader
	in  *input
	err error
}

func (r *inputReader) Next() (block column.Block, err error) {
	if r.err == nil {
		if block, err = r.Reader.Next(); errors.Is(err, io.EOF) {
			r.in.finish()
		}
		r.err = r.in.blame(err)
	}
	return block, r.err
}

func (r *inputReader) Close() error { return errors.Join(r.Reader.Close(), r.in.close()) }

// matchColumns returns the destination of each column of a file, or -1 for one that is skipped.
func matchColumns(names []string, o ReadOptions) ([]int, error) {
	targets, taken := make([]int, len(names)), map[int]bool{}
	index := newNameIndex(o.Columns)
	for i, name := range names {
		switch targets[i] = index.find(name); {
		case taken[targets[i]]:
			return nil, errcode.DuplicateColumn.Errorf("the input has the column %q twice", name)
		case targets[i] >= 0:
			taken[targets[i]] = true
		case !o.SkipUnknown && name != "":
			return nil, unknownColumn(name, o.Columns)
		}
	}
	if len(taken) == 0 {
		return nil, errcode.IncorrectData.Errorf("the input has none of the columns %s, but has %.200q",
			columnNames(o.Columns), strings.Join(names, ", "))
	}
	return targets, nil
}

func unknownColumn(name string, columns []types.Field) error {
	return errcode.IncorrectData.Errorf("unknown field %.100q: the columns are %s", name, columnNames(columns))
}

func columnNames(columns []types.Field) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return strings.Join(names, ", ")
}

// nameIndex finds a column by its name or, failing that, regardless of letter case and spacing.
type nameIndex struct{ exact, folded map[string]int }

func newNameIndex(columns []types.Field) nameIndex {
	index := nameIndex{map[string]int{}, map[string]int{}}
	for i, c := range columns {
		index.exact[c.Name] = i
		key := foldName(c.Name)
		if _, clash := index.folded[key]; clash {
			i = -1
		}
		index.folded[key] = i
	}
	return index
}

func (x nameIndex) find(name string) int {
	if i, ok := x.exact[name]; ok {
		return i
	}
	if i, ok := x.folded[foldName(name)]; ok {
		return i
	}
	return -1
}

func foldName(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "_")) }
