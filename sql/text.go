package sql

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"strings"
	"sync"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/parser"
	"searchd/sql/settings"
)

// heads holds the buffers that statements are read into.
var heads = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Read sets the Statement, Text and Data of q from r, which may have at most maxSize bytes of SQL; 0 is no limit.
// The rows of an INSERT do not count, and are left unread. params fills each {name:Identifier}.
func (q *Request) Read(r io.Reader, params map[string]string, maxSize int) (err error) {
	maxSize = cmp.Or(maxSize, math.MaxInt32)
	buffer := heads.Get().(*bytes.Buffer)
	defer heads.Put(buffer)
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(r, int64(maxSize)+1)); err != nil {
		return cmp.Or(known(err), errcode.CannotReadAllData).Errorf("cannot read the statement: %w", err)
	}
	text := buffer.String()
	q.Statement, err = parser.ParseWithNames(text, params)
	if insert, ok := q.Statement.(*ast.Insert); ok && insert.Select == nil && insert.DataOffset <= maxSize {
		q.Text, q.Data = text[:insert.DataOffset], io.MultiReader(strings.NewReader(text[insert.DataOffset:]), r)
		return nil
	}
	if len(text) > maxSize && (err == nil || known(err) == errcode.SyntaxError) {
		return tooLong(maxSize, err)
	}
	q.Text = text
	return err
}

// known returns the class of err, or the zero Code.
func known(err error) errcode.Code {
	if code := errcode.Of(err); code != errcode.Unknown {
		return code
	}
	return errcode.Code{}
}

// tooLong keeps the parser's error, which may lie in the head of a large INSERT rather than where the text was cut.
func tooLong(maxSize int, parseErr error) error {
	const message = "the statement is longer than max_query_size, %d bytes"
	if parseErr != nil {
		return errcode.SyntaxError.Errorf(message+", and that much has a %w", maxSize, parseErr)
	}
	return errcode.SyntaxError.Errorf(message, maxSize)
}

// Run executes the statement in text, and prints its result in its FORMAT or as TabSeparated.
func (s *Session) Run(ctx context.Context, text string, w io.Writer) error {
	var request Request
	if err := request.Read(strings.NewReader(text), s.Params, s.Settings.MaxQuerySize); err != nil {
		return err
	}
	effective, err := s.SettingsFor(request)
	if err != nil {
		return err
	}
	out := &printer{w: w, format: cmp.Or(request.Statement.OutputClause().Format, "TabSeparated"), options: WriteOptions(&effective)}
	summary, err := s.Execute(ctx, request, out)
	if err != nil || out.writer == nil {
		return err
	}
	return out.writer.Close(summary.Statistics())
}

// printer is the Output that writes a format.
type printer struct {
	w       io.Writer
	format  string
	options loaders.WriteOptions
	writer  loaders.Writer
}

func (p *printer) Start(header []types.Field) (err error) {
	p.writer, err = loaders.NewWriter(p.format, p.w, header, p.options)
	return err
}

func (p *printer) Write(block column.Block) error { return p.writer.Write(block) }

// Statistics returns what the formats that have a footer print in it.
func (s Summary) Statistics() loaders.Statistics {
	return loaders.Statistics{
		Elapsed: s.Elapsed, RowsRead: s.ReadRows, BytesRead: s.ReadBytes, RowsToRead: s.RowsToRead, PeakMemory: s.PeakMemory,
		RowsWritten: s.WrittenRows, BytesWritten: s.WrittenBytes, ResultRows: s.ResultRows, ResultBytes: s.ResultBytes,
		HasLimit: s.HasLimit, RowsBeforeLimit: s.RowsBeforeLimit, Totals: s.Totals,
	}
}

// WriteOptions returns the options of an output format that the settings ask for.
func WriteOptions(s *settings.Settings) loaders.WriteOptions {
	return loaders.WriteOptions{
		Delimiter: s.CSVDelimiter, Quote64BitIntegers: s.JSONQuote64BitIntegers, ArrayOfRows: s.JSONArrayOfRows,
		CSVCRLF: s.CSVCRLF, TSVCRLF: s.TSVCRLF, Custom: s.Custom, BinaryJSONAsString: s.BinaryJSONAsStringOut, NativeJSONAsString: s.NativeJSONAsString,
		Threads: s.MaxThreads, NativeFlattened: s.NativeFlattened,
		CSVNull: loaders.NullAs(s.CSVNull), TSVNull: loaders.NullAs(s.TSVNull),
		Flags: binder.TextFlags(s),
		Look: loaders.Look{
			NoRowNumbers: !s.PrettyRowNumbers, ASCII: s.PrettyCharset == "ASCII",
			NameWidth: int(s.PrettyNameWidth), TipThreshold: float64(s.PrettyTipThreshold),
		},
	}
}
