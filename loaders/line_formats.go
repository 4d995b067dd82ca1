package loaders

import (
	"bytes"
	"io"
	"strings"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

func lineFormats() []*Format {
	return append([]*Format{{
		Name: "TSKV", Doc: "A line for each row, with tabs between pairs of name=value.", ContentType: plainText,
		read: readTSKV, write: writeTSKV,
	}, {
		Name: "Markdown", Aliases: []string{"MD"}, Doc: "A table in Markdown.", ContentType: plainText,
		write: writeMarkdown,
	}}, withHeaders(func(rows headerRows) Format {
		f := Format{Name: "LineAsString", Doc: "Each line is a value of one column.", ContentType: plainText}
		f.write = func(header []types.Field, o WriteOptions) encoder {
			return &lines{header: header, headerRows: rows, style: text.Raw | o.Flags, separator: "\t", closing: "\n"}
		}
		if rows == noHeader {
			f.read = readLines
		}
		return f
	})...)
}

// framed puts fixed text before and after the rows.
type framed struct {
	*lines
	before, after string
}

func (f framed) begin(out *output) {
	out.add(f.before)
	f.lines.begin(out)
}

func (f framed) end(out *output, s Statistics) {
	f.lines.end(out, s)
	out.add(f.after)
}

// escapedName escapes a name as TabSeparated does, and one character more.
func escapedName(name, special string) string {
	return strings.ReplaceAll(string(text.AppendString(nil, []byte(name), text.Escaped)), special, `\`+special)
}

// replaceFrom replaces old in what follows start.
func replaceFrom(dst []byte, start int, old, replacement string) []byte {
	if bytes.IndexByte(dst[start:], old[0]) < 0 {
		return dst
	}
	return append(dst[:start], bytes.ReplaceAll(dst[start:], []byte(old), []byte(replacement))...)
}

func writeMarkdown(header []types.Field, o WriteOptions) encoder {
	names, rule := []byte("|"), []byte("|")
	for _, field := range header {
		alignment := ":-|"
		if alignsRight(field.Type) {
			alignment = "-:|"
		}
		names, rule = append(names, " "+escapedName(field.Name, "|")+" |"...), append(rule, alignment...)
	}
	rows := &lines{header: header, style: text.Escaped | o.Flags, null: o.TSVNull, opening: "| ", separator: " | ", closing: " |\n"}
	rows.newPrinter = func(t *types.Type, c column.Column, s text.Style) text.Printer {
		value := text.NewPrinter(t, c, s)
		return func(dst []byte, row int) []byte { return replaceFrom(value(dst, row), len(dst), "|", `\|`) } // would end the cell
	}
	return framed{lines: rows, before: string(names) + "\n" + string(rule) + "\n"}
}

func writeTSKV(header []types.Field, o WriteOptions) encoder {
	l := &lines{header: header, style: text.Escaped | o.Flags, null: o.TSVNull, separator: "\t", closing: "\n", noTotals: true}
	for _, field := range header {
		l.keys = append(l.keys, []byte(escapedName(field.Name, "=")+"="))
	}
	return l
}

// onlyColumn returns the destination of a format that has one column.
func onlyColumn(format string, o ReadOptions, byDefault types.Field) ([]types.Field, error) {
	if o.Columns == nil {
		return []types.Field{byDefault}, nil
	}
	if len(o.Columns) != 1 {
		return nil, errcode.BadArguments.Errorf("the format %s fills one column: name one of %s", format, columnNames(o.Columns))
	}
	return o.Columns, nil
}

// lineReader returns a reader with a row for each line, which lacks only its parse step.
func lineReader(in *window, o ReadOptions, escapes bool) *rowReader {
	r := &rowReader{in: in, header: o.Columns, tolerance: o.Tolerance}
	r.extent = func(b []byte) int { return min(indexUnescaped(b, '\n', escapes)+1, len(b)) }
	r.seek = func() error {
		return r.in.run(func(b []byte, final bool) (int, error) {
			if len(b) == 0 && final {
				return 0, io.EOF
			}
			_, _, err := firstLine(b, final, escapes)
			return 0, err
		})
	}
	return r
}

func readLines(in *input, o ReadOptions) (_ Reader, err error) {
	if o.Columns, err = onlyColumn("LineAsString", o, types.Field{Name: "line", Type: types.String}); err != nil {
		return nil, err
	}
	r, parse := lineReader(newWindow(in), o, false), text.NewParser(o.Columns[0].Type, text.Raw)
	r.parse = func(b []byte, _ bool) (int, error) {
		n := r.extent(b)
		return n, parse(r.columns[0], bytes.TrimSuffix(b[:n], []byte{'\n'}))
	}
	return r, nil
}

// eachPair returns the step that reads a line of TSKV.
func eachPair(null NullText, pair func(name []byte, value cell) error) step {
	var cells []cell
	return func(b []byte, final bool) (n int, err error) {
		cells, n, err = splitTSV(cells[:0], b, final, true)
		for i := 0; i < len(cells) && err == nil; i++ {
			field := cells[i].text
			if at := indexUnescaped(field, '=', true); at < len(field) {
				cells[i].text = field[at+1:]
				null.respell(cells[i : i+1])
				err = pair(text.Unescape(field[:at]), cells[i])
			} else if len(field) > 0 && string(field) != "tskv" {
				err = text.Expected("name=value", field)
			}
		}
		return n, err
	}
}

func readTSKV(in *input, o ReadOptions) (_ Reader, err error) {
	r := lineReader(newWindow(in), o, true)
	if r.header == nil {
		if r.header, err = inferTSKV(r, o); err != nil {
			return nil, err
		}
	}
	positions, parsers := newNameIndex(r.header).exact, make([]cellParser, len(r.header))
	for i, field := range r.header {
		parsers[i] = dialect{style: text.Escaped}.cellParser(field.Type, habits{decimalMark: '.'})
	}
	parsing := func(r *rowReader) *rowReader {
		next := 0 // names mostly come in the order of the columns
		r.parse = eachPair(o.TSVNull, func(name []byte, value cell) error {
			i, known := next, r.header[next].Name == string(name)
			if !known {
				i, known = positions[string(name)]
			}
			if next = i + 1; next == len(r.header) {
				next = 0
			}
			switch {
			case known && r.columns[i].Len() > r.rows:
				return inColumn(r.header[i].Name, errcode.IncorrectData.Errorf("the name is repeated"))
			case known:
				return inColumn(r.header[i].Name, parsers[i](r.columns[i], value))
			case !o.SkipUnknown:
				return unknownColumn(string(name), r.header)
			}
			return nil
		})
		return r
	}
	r.threads, r.rowStart = o.Threads, afterLineBreak
	r.twin = func(in *window) *rowReader { return parsing(lineReader(in, ReadOptions{Columns: r.header}, true)) }
	return parsing(r), nil
}

func inferTSKV(r *rowReader, o ReadOptions) ([]types.Field, error) {
	var columns guesses
	observe := eachPair(o.TSVNull, func(name []byte, value cell) error {
		g, err := columns.column(string(name))
		if err == nil {
			g.cell(value, false)
		}
		return err
	})
	return columns.sample(r.in, r.seek, observe, o.Inference)
}
