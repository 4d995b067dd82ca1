package loaders

import (
	"cmp"
	"io"
	"sync"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Writer prints the rows of one result.
type Writer interface {
	// Write prints a block, and does not keep it.
	Write(column.Block) error
	// Progress prints how far the query has got, if the format shows that.
	Progress(Statistics) error
	// Close prints whatever ends the result. It does not close the destination.
	Close(Statistics) error
}

// WriteOptions adjusts the formats that they concern.
type WriteOptions struct {
	Delimiter                              byte // between the cells of CSV; zero means a comma
	Quote64BitIntegers                     bool // in JSON
	ArrayOfRows                            bool // JSONEachRow is one array
	CSVNull, TSVNull                       NullText
	Flags                                  text.Style // added to the format's own style
	Look                                   Look
	CSVCRLF, TSVCRLF                       bool // end lines with \r\n
	Custom                                 Delimiters
	BinaryJSONAsString, NativeJSONAsString bool   // RowBinary or Native holds a JSON value as its text
	NativeFlattened                        bool   // Dynamic and JSON have the layout that has no shared part
	Threads                                int    // that encode a large block; zero means all
	ProtocolVersion                        uint64 // of the client, for Native
}

// NewWriter returns a writer to dst, which gets nothing before the first Write or Close.
func NewWriter(format string, dst io.Writer, header []types.Field, o WriteOptions) (Writer, error) {
	f, err := Lookup(format)
	if err != nil {
		return nil, err
	}
	if !f.CanWrite() {
		return nil, errcode.FormatIsNotSuitableForOutput.Errorf("the format %s is only for input", f.Name)
	}
	o.Custom = cmp.Or(o.Custom, usualDelimiters)
	return &writer{encoder: f.write(header, o), out: output{dst: dst, threads: o.Threads}}, nil
}

// encoder is the part of a writer that differs between formats.
type encoder interface {
	begin(out *output)
	block(out *output, block column.Block)
	end(out *output, s Statistics)
}

const flushBytes = 64 << 10

var outputBuffers = sync.Pool{New: func() any { return new([]byte) }}

// output is text on its way to the destination.
type output struct {
	buf     []byte
	dst     io.Writer
	err     error
	threads int
}

func (o *output) add(parts ...string) {
	for _, part := range parts {
		o.buf = append(o.buf, part...)
	}
}

// Write lets a library encode into the output.
func (o *output) Write(b []byte) (int, error) {
	if len(b) >= flushBytes {
		o.flush(1)
		o.send(b)
	} else {
		o.buf = append(o.buf, b...)
		o.flush(flushBytes)
	}
	return len(b), o.err
}

// flush sends the text if there are at least that many bytes of it.
func (o *output) flush(least int) {
	if len(o.buf) < least {
		return
	}
	o.send(o.buf)
	o.buf = o.buf[:0]
}

type writer struct {
	encoder encoder
	out     output
	begun   bool
}

func (w *writer) Write(block column.Block) error {
	return w.emit(func() { w.encoder.block(&w.out, block) })
}

func (w *writer) Progress(s Statistics) error {
	if e, ok := w.encoder.(events); ok {
		return w.emit(func() { e.progress(&w.out, s) })
	}
	return nil
}

func (w *writer) Close(s Statistics) error {
	return w.emit(func() { w.encoder.end(&w.out, s) })
}

// emit lends a buffer for one call, so that a writer that is abandoned holds none.
func (w *writer) emit(encode func()) error {
	pooled := outputBuffers.Get().(*[]byte)
	w.out.buf = *pooled
	if !w.begun {
		w.begun = true
		w.encoder.begin(&w.out)
	}
	encode()
	w.out.flush(1)
	*pooled, w.out.buf = w.out.buf, nil
	recycle(pooled)
	return w.out.err
}

// lines encodes each row as its values between fixed pieces of text.
type lines struct {
	header                      []types.Field
	headerRows                  headerRows
	style                       text.Style
	opening, separator, closing string
	between                     string   // rows
	keys                        [][]byte // before each value, if set
	newPrinter                  func(*types.Type, column.Column, text.Style) text.Printer
	null                        NullText
	noTotals                    bool
	label                       func(dst []byte, row int64) []byte // before the opening, if set
	exception                   string                             // starts the line that reports one
	rows                        int64
}

func (l *lines) begin(out *output) {
	for line := range l.headerRows {
		if line > 0 {
			out.add(l.between)
		}
		out.add(l.opening)
		for i, field := range l.header {
			if i > 0 {
				out.add(l.separator)
			}
			if line == 1 {
				field.Name = field.Type.String()
			}
			out.buf = text.AppendString(out.buf, []byte(field.Name), l.style)
		}
		out.add(l.closing)
	}
}

func (l *lines) block(out *output, block column.Block) {
	if l.newPrinter == nil {
		l.newPrinter = text.NewPrinter
	}
	printers := make([]text.Printer, len(block.Columns))
	for i, c := range block.Columns {
		printers[i] = l.null.printer(c, l.newPrinter(l.header[i].Type, c, l.style))
	}
	// What stands before each value is joined once, not for each row.
	before := make([][]byte, len(printers))
	for i := range before {
		if before[i] = []byte(l.separator); i == 0 {
			before[i] = []byte(l.opening)
		}
		if l.keys != nil {
			before[i] = append(before[i], l.keys[i]...)
		}
	}
	out.spans(block, func(buf []byte, from, to int) []byte {
		for row := from; row < to; row++ {
			if number := l.rows + int64(row) + 1; l.label != nil || l.between != "" {
				buf = l.appendStart(buf, number)
			}
			for i, value := range printers {
				buf = value(appendShort(buf, before[i]), row)
			}
			buf = appendShort(buf, l.closing)
		}
		return buf
	})
	l.rows += int64(block.Rows)
}

// appendStart appends what precedes the opening of a row, counted from 1.
func (l *lines) appendStart(buf []byte, number int64) []byte {
	if number > 1 || l.headerRows != noHeader {
		buf = append(buf, l.between...)
	}
	if l.label != nil {
		buf = l.label(buf, number)
	}
	return buf
}

// appendShort spares a single byte the call that copies.
func appendShort[S string | []byte](dst []byte, s S) []byte {
	if len(s) == 1 {
		return append(dst, s[0])
	}
	return append(dst, s...)
}

func (l *lines) end(out *output, s Statistics) {
	if s.Exception != "" {
		if l.rows > 0 {
			out.add(l.between)
		}
		out.jsonString(l.exception, s.Exception)
		out.add(l.closing)
	}
	if s.Totals.Rows > 0 && l.opening == "" && !l.noTotals {
		out.add("\n")
		l.block(out, s.Totals)
	}
}

var nullFormat = &Format{
	Name:        "Null",
	Doc:         "Nothing: the query runs and its rows are dropped.",
	ContentType: plainText,
	write:       func([]types.Field, WriteOptions) encoder { return discard{} },
}

type discard struct{}

func (discard) begin(*output)               {}
func (discard) block(*output, column.Block) {}
func (discard) end(*output, Statistics)     {}

func lineEnd(crlf bool) string {
	if crlf {
		return "\r\n"
	}
	return "\n"
}
