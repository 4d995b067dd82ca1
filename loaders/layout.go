package loaders

import (
	"bytes"
	"slices"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

const (
	layoutRows   = 100 // looked at to find the delimiter and the header
	maxTitleRows = 20
)

// layout is how a file of cells is arranged, judging by its first rows.
type layout struct {
	dialect
	rows      [][]cell // the sample, in place in the window
	broken    bool     // the sample ends at a row that cannot be split
	names     []string // nil without a header
	typeNames []string
	start     int   // the first row of data
	unclear   error // if a row may as well be a header as data
}

// findLayout looks at the start of the text without moving past it. The columns are nil when inferring.
func findLayout(in *window, d dialect, columns []types.Field) (*layout, error) {
	if d.handmade && d.style == text.Escaped && d.custom == nil {
		d = sheetDialect(in, d, columns)
	}
	best := sampleLayout(in, d, layoutRows, columns)
	if d.style == text.CSV && d.delimiter == ',' && !best.fits(columns) {
		for _, d.delimiter = range []byte{';', '\t', '|'} {
			l := sampleLayout(in, d, layoutRows, columns)
			if l.fits(columns) && l.width() > 1 || columns == nil && l.regularRows() > best.regularRows() {
				best = l
			}
		}
	}
	if columns == nil {
		best = sampleLayout(in, best.dialect, sampleRows, nil)
	}
	if best.headerRows == withNamesAndTypes && best.names != nil && len(best.typeNames) != len(best.names) {
		return nil, errcode.IncorrectData.Errorf("the line after the names must have a type for each of the %d columns", len(best.names))
	}
	return best, nil
}

// sheetDialect returns the dialect of a handmade file that is called TabSeparated.
func sheetDialect(in *window, d dialect, columns []types.Field) dialect {
	plain := d
	plain.style, plain.quoting = text.Raw, quotesAlways
	l := sampleLayout(in, plain, layoutRows, columns)
	if l.width() <= 1 {
		csv := d
		csv.style, csv.delimiter = text.CSV, ','
		if other, err := findLayout(in, csv, columns); err == nil && len(other.names) > 1 && !other.broken && (columns != nil || other.standsOut(other.start-1)) {
			return other.dialect
		}
	}
	cells, stated := slices.Concat(l.rows...), d.stated.Escapes
	switch isQuoted := l.names != nil && isQuotedThroughout(l.rows[l.start-1]); {
	case stated != nil && *stated:
		return d
	case isQuoted:
		return plain
	case stated != nil || slices.ContainsFunc(cells, hasStrayBackslash):
	case slices.ContainsFunc(cells, provesEscapes):
		return d
	default:
		plain.mayEscape = true
	}
	plain.quoting = quotesIfNeeded
	return plain
}

func sampleLayout(in *window, d dialect, rows int, columns []types.Field) *layout {
	l := &layout{dialect: d}
	// A row that cannot be split is reported when the reader reaches it.
	l.broken = nil != in.lookAhead(rows, func() error {
		return in.run(func(b []byte, final bool) (int, error) {
			cells, n, err := d.split(nil, b, final)
			if err == nil {
				l.rows = append(l.rows, cells)
			}
			return n, err
		})
	})
	l.findHeader(columns)
	return l
}

// fits reports whether the delimiter gives the destination's names, or its number of cells and a first value.
func (l *layout) fits(columns []types.Field) bool {
	if l.names != nil {
		return l.matches(l.rows[l.start-1-min(len(l.typeNames), 1)], newNameIndex(columns)) > 0
	}
	first := slices.IndexFunc(l.rows, func(row []cell) bool { return filled(row) > 0 })
	return first >= 0 && len(l.rows[first]) == len(columns) && l.accepts(columns[0].Type, l.rows[first][0])
}

func (l *layout) accepts(t *types.Type, c cell) bool {
	return l.cellParser(t, habits{})(column.New(t), c) == nil
}

// width returns the most common number of cells, the larger one in a tie.
func (l *layout) width() (width int) {
	counts := map[int]int{}
	for _, row := range l.rows {
		if filled(row) == 0 {
			continue
		}
		n := len(row)
		if counts[n]++; counts[n] > counts[width] || counts[n] == counts[width] && n > width {
			width = n
		}
	}
	return width
}

// regularRows counts the rows that have the usual width, if that is several cells. A delimiter other than
// the comma counts only if no row past the title departs from it.
func (l *layout) regularRows() (n int) {
	width := l.width()
	if l.broken && l.delimiter != ',' || width < 2 {
		return 0
	}
	for _, row := range l.rows {
		switch {
		case filled(row) == 0:
		case len(row) == width:
			n++
		case n > 1 && l.delimiter != ',':
			return 0
		}
	}
	if l.delimiter != ',' && n == 1 && len(l.rows) > 1 {
		return 0
	}
	return n
}

func (l *layout) name(c cell) string {
	if l.style == text.Escaped {
		c.text = text.Unescape(c.text)
	}
	return string(trimCell(c.text))
}

func (l *layout) matches(row []cell, index nameIndex) (n int) {
	for _, c := range row {
		if len(c.text) < 1<<10 && index.find(l.name(c)) >= 0 {
			n++
		}
	}
	return n
}

// findHeader looks for the names in the first row, or under a title: rows with fewer cells filled.
func (l *layout) findHeader(columns []types.Field) {
	if l.stated.Header != nil && !*l.stated.Header {
		return
	}
	index, width, widest := newNameIndex(columns), l.width(), 0
	for i, row := range l.rows[:min(len(l.rows), maxTitleRows)] {
		if filled(row) <= widest {
			continue
		}
		widest = filled(row)
		if columns != nil && l.namesColumns(i, index) {
			l.takeHeader(i, columns)
			return
		}
		if columns == nil && !l.isTitle(i, width) {
			if l.headerRows == noHeader && l.handmade {
				l.judgeHeader(i)
			} else if l.headerRows != noHeader || l.standsOut(i) {
				l.takeHeader(i, nil)
			}
			return
		}
	}
	if first := slices.IndexFunc(l.rows, func(row []cell) bool { return filled(row) > 0 }); first >= 0 && l.headerRows != noHeader {
		l.takeHeader(first, columns)
	} else if first >= 0 && l.handmade && columns != nil {
		l.findStrangeHeader(columns)
	}
}

// isTitle reports whether a row is narrower than the table, is one cell, or groups the full header below it.
func (l *layout) isTitle(i, width int) bool {
	row := l.rows[i]
	return len(row) < width || width > 1 && filled(row) == 1 && len(row[0].text) > 0 ||
		filled(row) < width && i+1 < len(l.rows) && filled(l.rows[i+1]) == width && !l.areTypes(l.rows[i+1], nil) && l.standsOut(i+1)
}

// namesColumns reports whether a row is a header for the destination. Where none is promised, ClickHouse
// asks that it hold only names or all the names; a header with a stray name among several counts as well.
// In a handmade file one name is enough, so that misspelled ones beside it are reported and not stored as a row.
func (l *layout) namesColumns(i int, index nameIndex) bool {
	row := l.rows[i]
	n := l.matches(row, index)
	switch {
	case l.headerRows != noHeader:
		return n > 0 && (filled(row) > 1 || l.width() == 1)
	case l.handmade && n > 0 && !l.isTitle(i, l.width()) && l.looksLikeNames(i):
		return true
	case n == 1:
		exact := slices.ContainsFunc(row, func(c cell) bool { _, ok := index.exact[l.name(c)]; return ok })
		return exact && (len(row) == 1 && l.width() == 1 || len(index.exact) == 1)
	}
	return n > 1 && (2*n > filled(row) || n == len(index.exact))
}

// standsOut is ClickHouse's test for a header when inferring: a row of strings above a column that is not.
func (l *layout) standsOut(i int) bool {
	below := l.rows[i+1:]
	if len(below) > 0 && l.areTypes(below[0], nil) {
		return true
	}
	return !slices.ContainsFunc(l.guess(l.rows[i:i+1], len(l.rows[i])), isTyped) &&
		slices.ContainsFunc(l.guess(below, len(l.rows[i])), isTyped)
}

func isTyped(g guess) bool { return !g.result(Inference{}).NotNull().IsString() }

// areTypes reports whether each cell is a type as ClickHouse prints it, and one of the destination's if that is known.
func (l *layout) areTypes(row []cell, columns []types.Field) bool {
	return !slices.ContainsFunc(row, func(c cell) bool {
		t, err := types.Parse(l.name(c))
		if l.headerRows == withNamesAndTypes {
			return err != nil && errcode.Of(err) != errcode.NotImplemented
		}
		return err != nil || t.String() != l.name(c) ||
			columns != nil && !slices.ContainsFunc(columns, func(f types.Field) bool { return f.Type.Equal(t) })
	})
}

func (l *layout) takeHeader(i int, columns []types.Field) {
	l.names, l.start = l.strings(l.rows[i]), i+1
	if l.headerRows != withNames && l.start < len(l.rows) && len(l.rows[l.start]) == len(l.rows[i]) && l.areTypes(l.rows[l.start], columns) {
		l.typeNames, l.start = l.strings(l.rows[l.start]), i+2
	}
}

// strings returns the cells of a header without the empty ones at its end.
func (l *layout) strings(row []cell) (list []string) {
	for _, c := range row {
		list = append(list, l.name(c))
	}
	for len(list) > 1 && list[len(list)-1] == "" {
		list = list[:len(list)-1]
	}
	return list
}

func (l *layout) infer(rules Inference) ([]types.Field, error) {
	width := len(l.names)
	if l.names == nil {
		width = l.width()
	}
	if width == 0 && l.broken {
		return nil, errcode.CannotExtractTableStructure.Errorf("cannot infer columns: the first row has a stray quote, or is past a limit")
	} else if width == 0 {
		return nil, nothingToInfer()
	}
	fields, seen := make([]types.Field, width), map[string]bool{}
	for i, g := range l.guess(l.plainRows(width), width) {
		fields[i] = types.Field{Name: unnamed(i), Type: g.result(rules)}
		if l.names != nil && (l.names[i] != "" || i == 0 && l.countsRows()) {
			fields[i].Name = l.names[i]
		}
		if seen[fields[i].Name] {
			return nil, errcode.DuplicateColumn.Errorf("the input has the column %q twice", fields[i].Name)
		}
		if seen[fields[i].Name] = true; l.typeNames != nil {
			var err error
			if fields[i].Type, err = types.Parse(l.typeNames[i]); err != nil {
				return nil, err
			}
		}
	}
	return rules.hinted(fields), nil
}

// plainRows returns the sample's data, if it is handmade with its numbers and dates spelled as a program would.
func (l *layout) plainRows(width int) [][]cell {
	rows := l.rows[l.start:]
	if !l.handmade {
		return rows
	}
	habits, plain := l.habits(width, func(int) bool { return true }), make([][]cell, len(rows))
	for i, row := range rows {
		for position, c := range row[:min(width, len(row))] {
			plain[i] = append(plain[i], cell{habits[position].plain(bytes.TrimSpace(c.text)), c.quoted})
		}
	}
	return plain
}

func (l *layout) guess(rows [][]cell, width int) []guess {
	columns := make([]guess, width)
	for _, row := range rows {
		for i, c := range row[:min(width, len(row))] {
			columns[i].cell(c, l.delimiter != ',')
		}
	}
	return columns
}

// cell observes one cell. Quotes do not make a string of a number, since some programs quote everything.
func (g *guess) cell(c cell, decimalCommas bool) {
	b := bytes.TrimSpace(c.text)
	switch kind := wordEvidence(b); {
	case len(b) == 0 || c.isNull() || text.NullLength(b) == len(b):
	case kind != 0 && c.quoted:
		g.saw |= kind
		g.quoted = true
	case kind != 0:
		g.saw |= kind
	case b[0] == '[':
		switch {
		case g.isWhole(text.WithCommas(b)):
		case spoiledVector.Match(b):
			g.saw |= sawSpoiledVector
		default:
			g.saw |= sawString
		}
	case (decimalCommas || c.quoted) && markOf(b) != 0 && isLocalNumber(b):
		g.saw |= sawFloat
	default:
		g.saw |= stringEvidence(b)
	}
}

func (g *guess) isWhole(b []byte) bool {
	n, err := g.value(b, 0)
	return err == nil && n == len(b)
}
