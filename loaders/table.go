package loaders

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// cell is one field of CSV or TabSeparated, without CSV's quotes.
type cell struct {
	text   []byte
	quoted bool
}

func (c cell) isBlank() bool { return !c.quoted && text.SkipSpace(c.text, 0) == len(c.text) }
func (c cell) isNull() bool  { return !c.quoted && string(c.text) == `\N` }

// filled counts the cells that hold something.
func filled(cells []cell) (n int) {
	for _, c := range cells {
		if len(c.text) > 0 && !c.isBlank() {
			n++
		}
	}
	return n
}

// dialect is one of the formats that are rows of cells.
type dialect struct {
	style      text.Style
	delimiter  byte
	headerRows headerRows
	null       NullText
	skipLines  int64
	anyWidth   bool
	handmade   bool
	stated     Stated
	mayEscape  bool            // it is read without escapes, though nothing has shown that it has none
	quoting    quoting         // of TabSeparated
	custom     *customSplitter // if set, in place of the delimiter
}

func (d dialect) split(cells []cell, b []byte, final bool) (_ []cell, n int, err error) {
	switch {
	case len(b) == 0 && final:
		return cells, 0, io.EOF
	case d.custom != nil:
		cells, n, err = d.custom.split(cells, b, final)
	case d.style == text.CSV:
		cells, n, err = splitCSV(cells, b, final, d.delimiter)
	case d.quoting != quotesAreText:
		cells, n, err = splitSheetTSV(cells, b, final, d.quoting)
	default:
		cells, n, err = splitTSV(cells, b, final, d.style == text.Escaped)
	}
	d.null.respell(cells)
	return cells, n, err
}

// tableReader reads CSV and TabSeparated.
type tableReader struct {
	rowReader
	dialect
	targets     []int // the destination of each cell, or -1
	parsers     []cellParser
	skipUnknown bool
	hasHeader   bool
	countsRows  bool // in its first column, which is no data

	cells  []cell // of the row that seekRow found
	length int    // of its text
}

// cellParser appends a cell's value, or nothing if it gives none.
type cellParser func(dst column.Flat, c cell) error

func readTable(in *window, d dialect, o ReadOptions) (Reader, error) {
	if err := in.skipLines(d.skipLines); err != nil {
		return nil, err
	}
	if d.handmade, d.stated = o.Handmade, o.Stated; d.stated.Header != nil && *d.stated.Header {
		d.headerRows = withNames
	}
	l, err := findLayout(in, d, o.Columns)
	if err != nil {
		return nil, err
	}
	if l.unclear != nil {
		return nil, l.unclear
	}
	r := &tableReader{rowReader: rowReader{in: in, header: o.Columns}, dialect: l.dialect, skipUnknown: o.SkipUnknown, hasHeader: l.names != nil}
	r.seek, r.parse = r.seekRow, r.parseRow
	r.tolerance, r.extent = o.Tolerance, func([]byte) int { return r.length }
	for range l.start {
		if err := in.run(r.splitRow); err != nil {
			return nil, err
		}
		in.advance(r.length)
	}
	if o.Columns == nil {
		if r.header, err = l.infer(o.Inference); err != nil {
			return nil, err
		}
	}
	if o.Columns != nil && r.hasHeader {
		if r.targets, err = matchColumns(l.names, o); err != nil {
			return nil, err
		}
	} else {
		for i := range r.header {
			r.targets = append(r.targets, i)
		}
	}
	r.parsers = make([]cellParser, len(r.targets))
	r.countsRows = l.countsRows()
	habits := l.habits(len(r.targets), func(position int) bool {
		return r.targets[position] >= 0 && r.header[r.targets[position]].Type.NotNull().IsNumber()
	})
	for position, i := range r.targets {
		if i >= 0 {
			r.parsers[position] = r.cellParser(r.header[i].Type, habits[position])
		}
	}
	if r.threads, r.rowStart = o.Threads, afterLineBreak; d.custom == nil {
		r.twin = func(in *window) *rowReader {
			twin := *r
			twin.rowReader, twin.cells = rowReader{in: in, header: r.header, seek: twin.seekRow, parse: twin.parseRow}, nil
			return &twin.rowReader
		}
	}
	return r, nil
}

// splitRow is the step that finds the next row's cells, and stays before them.
func (r *tableReader) splitRow(b []byte, final bool) (_ int, err error) {
	r.cells, r.length, err = r.split(r.cells[:0], b, final)
	return 0, err
}

func (r *tableReader) seekRow() error {
	for {
		if err := r.in.run(r.splitRow); err != nil || !r.isEmptyRow() {
			return err
		}
		r.in.advance(r.length)
	}
}

// isEmptyRow tells a row that only spaces the file out from one of empty values.
func (r *tableReader) isEmptyRow() bool {
	switch {
	case filled(r.cells[:1]) > 0 || filled(r.cells) > 0:
		return false
	case len(r.cells) == 1 && len(r.targets) > 1:
		return true
	case !r.hasHeader:
		return false
	}
	return slices.ContainsFunc(r.header, func(f types.Field) bool { return !f.Type.NotNull().IsString() }) ||
		r.style == text.CSV && !r.cells[0].quoted
}

func (r *tableReader) parseRow([]byte, bool) (int, error) {
	if !r.anyWidth && (len(r.cells) < len(r.targets) || filled(r.cells[len(r.targets):]) > 0) {
		return 0, r.wrongWidth()
	}
	for position, i := range r.targets[:min(len(r.targets), len(r.cells))] {
		if c := r.cells[position]; i >= 0 {
			if err := r.parsers[position](r.columns[i], c); err != nil {
				return 0, inColumn(r.header[i].Name, err)
			}
		} else if !r.skipUnknown && len(c.text) > 0 && (position > 0 || !r.countsRows) {
			return 0, errcode.IncorrectData.Errorf("cell %d holds %s, but has no name in the header", position+1, text.Excerpt(c.text))
		}
	}
	return r.length, nil
}

func (r *tableReader) wrongWidth() error {
	const message = "expected %d cells separated by %s, but found %d%s"
	delimiter := strconv.QuoteRune(rune(r.delimiter))
	if r.custom != nil {
		delimiter = strconv.Quote(r.custom.Field)
	}
	if len(r.cells) > len(r.targets) {
		hint := ""
		if r.style == text.CSV {
			hint = ": a cell that contains the separator must be in double quotes"
		}
		return errcode.IncorrectData.Errorf(message, len(r.targets), delimiter, len(r.cells), hint)
	}
	err := errcode.CannotParseInputAssertionFailed.Errorf(message, len(r.targets), delimiter, len(r.cells), "")
	if i := r.targets[len(r.cells)]; i >= 0 {
		return inColumn(r.header[i].Name, err)
	}
	return err
}

func (d dialect) cellParser(t *types.Type, h habits) cellParser {
	style, isString, isDate := text.Raw, t.NotNull().IsString(), t.NotNull().Kind == types.KindDate
	if d.style == text.Escaped {
		style = text.Escaped
	}
	var shortcut text.Shortcut
	isTime := d.handmade && (t.NotNull().Kind == types.KindDateTime || t.NotNull().Kind == types.KindDateTime64)
	if h.decimalMark != ',' && (d.style != text.Escaped || !t.Contains(types.KindString)) {
		shortcut = text.NewShortcut(t, text.Raw)
	}
	parse := text.NewParser(t, style)
	if d.custom != nil && d.custom.quoting == text.JSON && t.Contains(types.KindTuple) {
		parse = text.NewParser(t, text.JSON)
	}
	if t.NotNull().IsNumber() {
		parse = withLocalNumbers(parse, t.NotNull(), h.decimalMark)
	} else if t.NotNull().IsTemporal() {
		parse = withDayOrder(parse, h.order)
	}
	return func(dst column.Flat, c cell) error {
		if isTime && len(c.text) >= len("10000") && c.text[4] != '-' && serialDay.Match(trimCell(c.text)) {
			return errcode.CannotParseDateTime.Errorf("%s may count seconds from 1970, or days from 1900 as spreadsheets do: write it as YYYY-MM-DD hh:mm:ss", c.text)
		}
		if isString && d.handmade && !utf8.Valid(c.text) {
			return errcode.IncorrectData.Errorf("%s is not UTF-8: save the file in that encoding", text.Excerpt(c.text))
		}
		if isString && d.mayEscape && bytes.IndexByte(c.text, '\\') >= 0 && !c.isNull() && !hasStrayBackslash(c) {
			return unclearBackslash(c)
		}
		if shortcut != nil {
			if n := shortcut(dst, c.text); n > 0 && n == len(c.text) {
				return nil
			} else if n > 0 {
				dst.Truncate(dst.Len() - 1)
			}
		}
		if !isString {
			c = cell{text: trimCell(c.text)}
		}
		switch {
		case c.isNull() || !isString && len(c.text) == 4 && text.NullLength(c.text) > 0:
			if t.IsNullable() {
				column.AppendDefaults(dst, t, 1)
			}
			return nil
		case len(c.text) == 0 && (!isString || d.style == text.CSV && !c.quoted):
			return nil
		case isDate && len(c.text) <= len("65535") && wordEvidence(c.text) == sawInteger:
			return errcode.CannotParseDate.Errorf("%s may count days from 1970, or from 1900 as spreadsheets do: write it as YYYY-MM-DD", c.text)
		}
		return parse(dst, c.text)
	}
}

// trimCell removes the spaces around a value, and the quotes that a spreadsheet adds even between tabs.
func trimCell(b []byte) []byte {
	if b = bytes.TrimSpace(b); len(b) >= 2 && b[0] == '"' && b[len(b)-1] == '"' {
		return b[1 : len(b)-1]
	}
	return b
}
