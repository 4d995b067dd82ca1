package loaders

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"searchd/internal/errcode"
)

// quoting says which cells between tabs lose their double quotes.
type quoting uint8

const (
	quotesAreText  quoting = iota // as in ClickHouse
	quotesIfNeeded                // as spreadsheets write: around a quote, tab, line break or comma
	quotesAlways
)

// splitSheetTSV is splitTSV for a file without escapes, which may have quoted cells, and any line ending.
func splitSheetTSV(cells []cell, b []byte, final bool, q quoting) ([]cell, int, error) {
	for i := 0; len(cells) < maxColumns; i++ {
		c, n, err := quotedSheetCell(b[i:], final, q)
		if err != nil {
			return cells, 0, err
		}
		if n == 0 {
			n = cellEnd(b[i:])
			c.text = b[i : i+n]
		}
		if i += n; i+1 >= len(b) && !final {
			return cells, 0, errIncomplete
		}
		if cells = append(cells, c); bytes.HasPrefix(b[i:], []byte("\r\n")) {
			return cells, i + 2, nil
		} else if i == len(b) || b[i] != '\t' {
			return cells, min(i+1, len(b)), nil
		}
	}
	return cells, 0, tooManyColumns()
}

func endsCell(c byte) bool { return c == '\t' || c == '\n' || c == '\r' }

func cellEnd(b []byte) int {
	for i, c := range b {
		if c <= '\r' && endsCell(c) {
			return i
		}
	}
	return len(b)
}

// quotedSheetCell reads the cell at the start of b if its quotes are not part of its text, and else has a length of 0.
// Quotes around both a tab and a line break are text: they stand in two rows, which must not become one.
func quotedSheetCell(b []byte, final bool, q quoting) (cell, int, error) {
	if len(b) == 0 || b[0] != '"' {
		return cell{}, 0, nil
	}
	hasTab, hasBreak := false, false
	for i := 1; i < len(b); i++ {
		switch b[i] {
		case '\t':
			hasTab = true
		case '\n', '\r':
			hasBreak = true
		case '"':
			if i++; i < len(b) && b[i] == '"' {
				continue
			}
			isNeeded := bytes.ContainsAny(b[1:i-1], "\"\t\r\n,")
			if i < len(b) && !endsCell(b[i]) || !isNeeded && q != quotesAlways {
				return cell{}, 0, nil
			}
			c, n := quotedCell(b)
			return c, n, nil
		}
		if hasTab && hasBreak && q != quotesAlways {
			return cell{}, 0, nil
		}
	}
	if !final {
		return cell{}, 0, errIncomplete
	}
	return cell{}, 0, nil
}

// windowsPath starts with a usual drive. Other letters may be labels before a line break, as in Q:\n.
var windowsPath = regexp.MustCompile(`^[C-H]:\\[^\\]`)

// provesEscapes reports whether a cell has what only a database would write.
func provesEscapes(c cell) bool { return c.isNull() || bytes.Contains(c.text, []byte(`\'`)) }

func unclearBackslash(c cell) error {
	at := bytes.IndexByte(c.text, '\\')
	return errcode.IncorrectData.Errorf("%s may be an escape, as databases write, or plain text, as spreadsheets do: "+
		"say which with --escapes or --no-escapes (in REST, escapes=true or false)", c.text[at:at+2])
}

// hasStrayBackslash reports whether a cell has a backslash that no writer of escapes would leave.
func hasStrayBackslash(c cell) bool {
	if windowsPath.Match(c.text) {
		return true
	}
	var found bool
	for rest := c.text; ; rest = rest[1:] {
		if _, rest, found = bytes.Cut(rest, []byte{'\\'}); !found {
			return false
		}
		if len(rest) == 0 || !strings.ContainsRune(`\'0btnvfr`, rune(rest[0])) && string(c.text) != `\N` {
			return true
		}
	}
}

// isQuotedThroughout reports whether every cell of a row, split with quotesAlways, had quotes.
func isQuotedThroughout(row []cell) bool {
	return len(row) > 1 && !slices.ContainsFunc(row, func(c cell) bool { return !c.quoted })
}
