package loaders

import (
	"bytes"
	"errors"
	"io"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

var valuesFormat = &Format{
	Name:        "Values",
	Doc:         "Rows in parentheses, as in INSERT ... VALUES. On input a value may be an expression or DEFAULT.",
	ContentType: plainText,
	read:        readValues,
	write: func(header []types.Field, o WriteOptions) encoder {
		return &lines{header: header, style: text.Quoted | o.Flags, opening: "(", separator: ",", closing: ")", between: ","}
	},
}

// valuesReader scans literals in place, and hands anything else to evaluate.
type valuesReader struct {
	rowReader
	scan     []text.Scanner
	evaluate func(string, *types.Type) (column.Column, error)
}

func readValues(in *input, o ReadOptions) (_ Reader, err error) {
	r := &valuesReader{rowReader: rowReader{in: newWindow(in), header: o.Columns}, evaluate: o.Evaluate}
	r.seek, r.parse, r.finish = r.seekRow, r.parseRow, r.checkEnd
	if r.header == nil {
		if r.header, err = r.infer(o.Inference); err != nil {
			return nil, err
		}
	}
	r.scan, r.threads, r.rowStart = scanners(r.header, text.Quoted), o.Threads, between('(', ')')
	r.twin = func(in *window) *rowReader { // which leaves expressions to r
		twin := &valuesReader{rowReader: rowReader{in: in, header: r.header}, scan: r.scan}
		twin.seek, twin.parse = twin.seekRow, twin.parseRow
		return &twin.rowReader
	}
	return r, nil
}

func (r *valuesReader) seekRow() error {
	next, err := r.in.skip(gapWith(','))
	if next == ';' {
		return io.EOF
	}
	return err
}

func (r *valuesReader) checkEnd() error {
	_, err := r.in.skip(gapWith(';'))
	if err == nil {
		return errcode.SyntaxError.Errorf("unexpected %s after the semicolon: send one statement at a time", text.Excerpt(r.in.buf[r.in.pos:]))
	}
	return err
}

// eachValue walks a row in parentheses. It passes the text from each value on to value, which returns
// the length up to the comma or parenthesis behind it.
func eachValue(b []byte, final bool, value func(position int, rest []byte) (int, error)) (n, count int, err error) {
	if b[0] != '(' {
		return 0, 0, text.Expected("'('", b)
	}
	for i := 0; b[i] != ')'; count++ {
		if i = skipGap(b, i+1, final); count > 0 && i < len(b) && b[i] == ')' {
			return i + 1, count, nil
		}
		if n, err = value(count, b[i:]); err != nil {
			return 0, 0, err
		}
		i += n
		n = i + 1
	}
	return n, count, nil
}

func (r *valuesReader) parseRow(b []byte, final bool) (int, error) {
	n, count, err := eachValue(b, final, func(i int, rest []byte) (int, error) {
		if i >= len(r.header) {
			return expressionLength(rest, final)
		}
		n, err := r.parseValue(i, rest, final)
		return n, inColumn(r.header[i].Name, err)
	})
	if err == nil && count != len(r.header) {
		err = errcode.SyntaxError.Errorf("expected %d values (%s), but found %d", len(r.header), columnNames(r.header), count)
	}
	return n, err
}

func (r *valuesReader) parseValue(i int, b []byte, final bool) (int, error) {
	n, scanErr := r.scan[i](r.columns[i], b)
	if scanErr == nil {
		if n = skipGap(b, n, final); n < len(b) && (b[n] == ',' || b[n] == ')') {
			return n, nil
		}
		r.columns[i].Truncate(r.rows)
		scanErr = text.Expected("',' or ')'", b[n:])
	}
	n, err := expressionLength(b, final)
	expr := bytes.TrimSpace(b[:n])
	switch {
	case err != nil || bytes.EqualFold(expr, []byte("DEFAULT")):
		return n, err
	case r.evaluate == nil || len(expr) == 0 || expr[0] == '\'' && text.QuotedLength(expr) == len(expr),
		errors.Is(scanErr, text.ErrOutOfRange) && len(bytes.Trim(expr, "+-0123456789[], ")) == 0:
		return 0, scanErr // a cast would fail less clearly, or wrap around
	}
	value, err := r.evaluate(string(expr), r.header[i].Type)
	if err == nil {
		r.columns[i].Append(value)
	}
	return n, err
}

func (r *valuesReader) infer(rules Inference) ([]types.Field, error) {
	var columns guesses
	observe := func(b []byte, final bool) (int, error) {
		n, _, err := eachValue(b, final, func(i int, rest []byte) (int, error) {
			n, err := expressionLength(rest, final)
			if err != nil {
				return 0, err
			}
			g, err := columns.column(unnamed(i))
			if err == nil {
				_, err = g.value(rest[:n], 0)
			}
			return n, inColumn(unnamed(i), err)
		})
		return n, err
	}
	return columns.sample(r.in, r.seekRow, observe, rules)
}

// expressionLength finds the comma or parenthesis that ends the expression at the start of b.
func expressionLength(b []byte, final bool) (int, error) {
	for i, depth := 0, 0; ; i++ {
		if i = skipGap(b, i, final); i == len(b) || opensComment(b[i:]) {
			break
		}
		switch b[i] {
		case '\'', '"', '`':
			n := text.QuotedLength(b[i:])
			if i += n - 1; n == 0 {
				i = len(b) - 1
			}
		case '(', '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		case ')', ',':
			if depth == 0 {
				return i, nil
			} else if b[i] == ')' {
				depth--
			}
		}
	}
	if !final {
		return 0, errIncomplete
	}
	return 0, errcode.SyntaxError.Errorf("a quote, bracket or parenthesis is not closed at %s", text.Excerpt(b))
}

func opensComment(b []byte) bool {
	return len(b) > 1 && (b[0] == '-' && b[1] == '-' || b[0] == '/' && b[1] == '*' || b[0] == '#' && (b[1] == ' ' || b[1] == '!'))
}

// skipGap returns the offset past the white space and whole comments at i.
func skipGap(b []byte, i int, final bool) int {
	if i < len(b) && b[i] > '#' && b[i] != '-' && b[i] != '/' {
		return i
	}
	for i = text.SkipSpace(b, i); opensComment(b[i:]); {
		closing := "\n"
		if b[i] == '/' {
			closing = "*/"
		}
		n := bytes.Index(b[i+2:], []byte(closing))
		if n < 0 && final && b[i] != '/' {
			return len(b)
		} else if n < 0 {
			break
		}
		i = text.SkipSpace(b, i+2+n+len(closing))
	}
	return i
}

// gapWith measures white space, comments and one kind of punctuation.
func gapWith(mark byte) func([]byte, bool) int {
	return func(b []byte, final bool) int {
		i := skipGap(b, 0, final)
		for i < len(b) && b[i] == mark {
			i = skipGap(b, i+1, final)
		}
		return i
	}
}
