package loaders

import (
	"bytes"
	"io"
	"slices"

	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Delimiters is the layout of CustomSeparated.
type Delimiters struct {
	Escaping                         string // Escaped, Raw, CSV, Quoted or JSON
	Field                            string
	BeforeRow, AfterRow, BetweenRows string
	BeforeResult, AfterResult        string
}

// usualDelimiters stand in for the zero value.
var usualDelimiters = Delimiters{Escaping: "Escaped", Field: "\t", AfterRow: "\n"}

func (d Delimiters) style() text.Style {
	return map[string]text.Style{"Escaped": text.Escaped, "Raw": text.Raw, "CSV": text.CSV, "Quoted": text.Quoted, "JSON": text.JSON}[d.Escaping]
}

func customFormats() []*Format {
	family := func(name, doc string, padded bool) []*Format {
		return withHeaders(func(rows headerRows) Format {
			f := Format{Name: name, Doc: doc, ContentType: plainText}
			f.read = func(in *input, o ReadOptions) (Reader, error) { return readCustom(in, rows, padded, o) }
			if !padded {
				f.write = func(header []types.Field, o WriteOptions) encoder { return writeCustom(header, rows, o) }
			}
			return f
		})
	}
	return slices.Concat(
		family("CustomSeparated", "Rows and values between the texts that the format_custom settings give.", false),
		family("CustomSeparatedIgnoreSpaces", "CustomSeparated with any spaces around the delimiters.", true))
}

func writeCustom(header []types.Field, rows headerRows, o WriteOptions) encoder {
	d := o.Custom
	return framed{&lines{
		header: header, headerRows: rows, style: d.style() | o.Flags, null: map[string]NullText{"CSV": o.CSVNull, "Escaped": o.TSVNull, "Raw": o.TSVNull}[d.Escaping],
		opening: d.BeforeRow, separator: d.Field, closing: d.AfterRow, between: d.BetweenRows, noTotals: true,
	}, d.BeforeResult, d.AfterResult}
}

// customSplitter finds the cells of CustomSeparated.
type customSplitter struct {
	Delimiters
	quoting text.Style
	padded  bool
	rowEnd  string // what shows that a value is the last of its row
}

func readCustom(in *input, rows headerRows, padded bool, o ReadOptions) (Reader, error) {
	s := &customSplitter{Delimiters: o.Custom, quoting: o.Custom.style(), padded: padded, rowEnd: o.Custom.AfterRow}
	if s.rowEnd == "" {
		s.rowEnd = s.BetweenRows
	}
	if s.Field == "" || s.rowEnd == "" || s.Field == s.rowEnd {
		return nil, errcode.BadArguments.Errorf("to be read, CustomSeparated needs a delimiter between fields, and another after or between rows")
	}
	d := dialect{style: text.CSV, custom: s, headerRows: rows, null: o.CSVNull}
	if s.quoting == text.Escaped || s.quoting == text.Raw {
		d.style, d.null = s.quoting, o.TSVNull
	}
	w := newWindow(in)
	err := w.run(func(b []byte, final bool) (int, error) {
		if len(b) == 0 && final {
			return 0, nil
		}
		return s.expect(b, 0, s.BeforeResult, final)
	})
	if err != nil {
		return nil, err
	}
	return readTable(w, d, o)
}

// match returns the offset past the delimiter at i, or -1.
func (s *customSplitter) match(b []byte, i int, delimiter string) int {
	skip := func(i int) int { return len(b) - len(bytes.TrimLeft(b[i:], " ")) }
	wanted := []byte(delimiter)
	if s.padded && len(bytes.Trim(wanted, " ")) > 0 {
		i, wanted = skip(i), bytes.Trim(wanted, " ")
	}
	if !bytes.HasPrefix(b[i:], wanted) {
		return -1
	} else if s.padded {
		return skip(i + len(wanted))
	}
	return i + len(wanted)
}

// mayContinue reports whether more text could change which delimiter stands at i.
func (s *customSplitter) mayContinue(b []byte, i int, final bool) bool {
	longest := max(len(s.Field), len(s.BeforeResult), len(s.BeforeRow), len(s.rowEnd), len(s.BetweenRows), len(s.AfterResult))
	return !final && len(b)-text.SkipSpace(b, i) <= longest
}

func (s *customSplitter) expect(b []byte, i int, delimiter string, final bool) (int, error) {
	if s.mayContinue(b, i, final) {
		return 0, errIncomplete
	} else if end := s.match(b, i, delimiter); end >= 0 {
		return end, nil
	}
	return 0, text.Expected(text.Excerpt([]byte(delimiter)), b[i:])
}

// endsAt reports whether only the text after the result is left.
func (s *customSplitter) endsAt(b []byte, i int, final bool) bool {
	end := s.match(b, i, s.AfterResult)
	return final && end >= 0 && len(bytes.TrimLeft(b[end:], "\r\n")) == 0
}

// split appends the cells of the row at the start of b, and returns its length.
func (s *customSplitter) split(cells []cell, b []byte, final bool) (_ []cell, i int, err error) {
	if s.endsAt(b, 0, final) {
		return cells, 0, io.EOF
	}
	for i, err = s.expect(b, 0, s.BeforeRow, final); err == nil; {
		var c cell
		if c, i, err = s.cell(b, i, final); err != nil {
			break
		}
		if cells = append(cells, c); len(cells) > maxColumns {
			return cells, 0, tooManyColumns()
		}
		next, end := s.match(b, i, s.Field), s.match(b, i, s.rowEnd)
		if next > end {
			i = next
			continue
		}
		if end < 0 && s.endsAt(b, i, final) {
			return cells, i, nil
		}
		if i, err = s.expect(b, i, s.AfterRow, final); err == nil && !s.endsAt(b, i, final) {
			i, err = s.expect(b, i, s.BetweenRows, final)
		}
		break
	}
	return cells, i, err
}

// cell reads the value at i, and returns the offset past it.
func (s *customSplitter) cell(b []byte, i int, final bool) (c cell, end int, err error) {
	opens := func(quote byte) bool { return i < len(b) && b[i] == quote }
	switch n := 0; {
	case s.quoting == text.CSV && opens('"'):
		c, n = quotedCell(b[i:])
		end = i + n
	case s.quoting == text.Quoted && opens('\''), s.quoting == text.JSON && opens('"'):
		c.text, n, _ = text.Unquote(b[i:])
		c.quoted, end = true, i+n
	default:
		end = s.bareEnd(b, i, final)
		if c.text = b[i:end]; s.quoting >= text.Quoted && s.quoting != text.CSV && text.NullLength(c.text) == end-i {
			c.text = []byte(usualNull)
		}
		opens = func(byte) bool { return false }
	}
	switch unclosed := end == i && (opens('"') || opens('\'')); {
	case unclosed && final:
		err = errcode.CannotParseQuotedString.Errorf("the value %s has no closing quote", text.Excerpt(b[i+1:]))
	case unclosed || s.mayContinue(b, end, final):
		err = errIncomplete
	}
	return c, end, err
}

// bareEnd finds the delimiter that ends a value which is not in quotes.
func (s *customSplitter) bareEnd(b []byte, i int, final bool) int {
	nests := s.quoting == text.Quoted || s.quoting == text.JSON
	for depth := 0; i < len(b); i++ {
		switch c := b[i]; {
		case depth == 0 && (s.match(b, i, s.Field) >= 0 || s.match(b, i, s.rowEnd) >= 0 || s.AfterResult != "" && s.endsAt(b, i, final)):
			return i
		case c == '\\' && s.quoting == text.Escaped:
			i++
		case c == ' ' && s.padded:
			i = len(b) - len(bytes.TrimLeft(b[i:], " ")) - 1
		case nests && (c == '\'' || c == '"'):
			n := text.QuotedLength(b[i:])
			if i += n - 1; n == 0 {
				return len(b)
			}
		case nests && (c == '[' || c == '(' || c == '{'):
			depth++
		case depth > 0 && (c == ']' || c == ')' || c == '}'):
			depth--
		}
	}
	return len(b)
}
