package loaders

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"searchd/engine/column"
	"searchd/engine/types"
)

// rule is a horizontal line of a grid: its left end, filling, crossings and right end.
type rule [4]string

// grid is the look of a table. A rule that is empty is not drawn, and one without filling is a blank line.
type grid struct {
	bar                        string // between values
	top, names, underNames     rule
	between, bottom            rule
	overFooter, footer, ending rule
}

func (g *grid) toASCII() {
	plain := func(r rune) rune {
		switch {
		case r == '─' || r == '━':
			return '-'
		case r == '│' || r == '┃':
			return '|'
		case r > unicode.MaxASCII:
			return '+'
		}
		return r
	}
	g.bar = strings.Map(plain, g.bar)
	for _, r := range []*rule{&g.top, &g.names, &g.underNames, &g.between, &g.bottom, &g.overFooter, &g.footer, &g.ending} {
		for i := range r {
			r[i] = strings.Map(plain, r[i])
		}
	}
}

func prettyFormats() (family []*Format) {
	bottom, heavyNames, bareNames := rule{"└", "─", "┴", "┘"}, rule{"┃", " ", "┃", "┃"}, rule{" ", " ", " ", ""}
	blank := rule{"\n"}
	for _, style := range []struct {
		name, doc string
		grid      grid
	}{
		{"Pretty", "A table with a full grid", grid{
			bar: "│", top: rule{"┏", "━", "┳", "┓"}, names: heavyNames, underNames: rule{"┡", "━", "╇", "┩"},
			between: rule{"├", "─", "┼", "┤"}, bottom: bottom,
			overFooter: rule{"┢", "━", "╈", "┪"}, footer: heavyNames, ending: rule{"┗", "━", "┻", "┛"},
		}},
		{"PrettyCompact", "A table in a frame", grid{bar: "│", names: rule{"┌", "─", "┬", "┐"}, bottom: bottom, footer: bottom}},
		{"PrettySpace", "A table aligned with spaces", grid{names: bareNames, underNames: blank, overFooter: blank, footer: bareNames, ending: blank}},
	} {
		family = append(family, &Format{
			Name:        style.name,
			Aliases:     []string{style.name + "NoEscapes", style.name + "MonoBlock", style.name + "NoEscapesMonoBlock"},
			Doc:         style.doc + ", for people to read. It shows the first 1,000 rows.",
			ContentType: plainText,
			write: func(header []types.Field, o WriteOptions) encoder {
				p := &pretty{shownRows: shownRows{header: header, Look: o.Look, flags: o.Flags}, grid: style.grid}
				if p.ASCII {
					p.toASCII()
				}
				return p
			},
		})
	}
	return family
}

// ClickHouse's defaults for tables.
const (
	maxPadWidth   = 250
	maxValueWidth = 10000
	footerRows    = 50 // from which the names are repeated below

	// A result that has this few rows and this many columns is shown as Vertical if it is wide or has line breaks.
	verticalRows, verticalColumns, verticalWidth = 10, 5, 250
)

// pretty draws one table when all rows are in.
type pretty struct {
	shownRows
	grid
	titles []string
	widths []int
	margin int // the width of the row numbers
}

func (p *pretty) block(_ *output, block column.Block) { p.collect(block, true) }

func (p *pretty) end(out *output, s Statistics) {
	if p.table(out); s.Totals.Rows > 0 {
		p.rows, p.total, p.widths, p.titles = nil, 0, nil, nil
		p.block(out, s.Totals)
		out.add("\nTotals:\n")
		p.table(out)
	}
}

func (p *pretty) table(out *output) {
	if len(p.rows) == 0 {
		return
	}
	if awkward := p.measure(); awkward && len(p.rows) <= verticalRows && len(p.header) >= verticalColumns {
		(&vertical{p.shownRows}).end(out, Statistics{})
		return
	}
	p.draw(out, p.top, false)
	p.draw(out, p.names, true)
	p.draw(out, p.underNames, false)
	for row := range p.rows {
		if row > 0 {
			p.draw(out, p.between, false)
		}
		p.drawRow(out, row)
		out.flush(flushBytes)
	}
	if len(p.rows) < footerRows {
		p.draw(out, p.bottom, false)
	} else {
		p.draw(out, p.overFooter, false)
		p.draw(out, p.footer, true)
		p.draw(out, p.ending, false)
	}
	if p.total > maxShownRows {
		out.add(fmt.Sprintf("Showed %d out of %d rows.\n", maxShownRows, p.total))
	}
}

// measure sets the widths, and reports whether the table is wide or has a value of several lines.
func (p *pretty) measure() (awkward bool) {
	if !p.NoRowNumbers {
		p.margin = len(strconv.Itoa(len(p.rows))) + len(". ")
	}
	total := 0
	for i, field := range p.header {
		width := 0
		for _, cells := range p.rows {
			awkward = awkward || strings.Contains(cells[i], "\n")
			for line := range strings.SplitSeq(cells[i], "\n") {
				width = max(width, min(shownWidth(line), maxPadWidth))
			}
		}
		p.titles = append(p.titles, p.cutName(field.Name, width))
		p.widths = append(p.widths, max(width, shownWidth(p.titles[i])))
		total += p.widths[i]
	}
	return awkward || total >= verticalWidth
}

func alignsRight(t *types.Type) bool {
	t = t.NotNull()
	return t.IsNumeric() && t.Kind != types.KindBool || t.IsTemporal()
}

func (p *pretty) pad(i int, value, filling string) string {
	padding := strings.Repeat(filling, max(p.widths[i]-shownWidth(value), 0))
	if alignsRight(p.header[i].Type) {
		return padding + value
	}
	return value + padding
}

func (p *pretty) draw(out *output, r rule, withNames bool) {
	left, filling, crossing, right := r[0], r[1], r[2], r[3]
	if filling == "" {
		out.add(left)
		return
	}
	cells := make([]string, len(p.header))
	for i, title := range p.titles {
		if !withNames {
			title = ""
		}
		cells[i] = p.pad(i, title, filling)
	}
	inside := strings.Join(cells, filling+crossing+filling)
	if p.bar != "" {
		inside = filling + inside + filling
	}
	out.add(spaces(p.margin), left, inside, right, "\n")
}

// drawRow draws as many lines as the row's tallest value has, with arrows where a value goes on.
func (p *pretty) drawRow(out *output, row int) {
	rest, done := slices.Clone(p.rows[row]), make([]bool, len(p.header))
	single := len(p.rows) == 1 && len(p.header) == 1
	number, last := "", len(p.header)-1
	if !p.NoRowNumbers {
		number = strconv.Itoa(row+1) + ". "
	}
	for first := true; slices.Contains(done, false); first, number = false, "" {
		out.add(spaces(p.margin-len(number)), number, p.bar)
		for i := range rest {
			before, after := " ", " "
			if !first && !done[i] {
				before = "↳"
			}
			line, more, goesOn := strings.Cut(rest[i], "\n")
			if rest[i], done[i] = more, !goesOn; goesOn {
				after = "↴"
			}
			if !single {
				line = shorten(line)
			}
			if i > 0 && p.bar == "" {
				out.add(" ")
			}
			out.add(before, p.pad(i, line, " "), after, p.bar)
		}
		if first {
			out.add(p.tip(p.header[last].Type, p.rows[row][last]))
		}
		out.add("\n")
	}
}

func shorten(line string) string {
	if len(line) > maxValueWidth {
		if runes := []rune(line); len(runes) > maxValueWidth {
			return string(runes[:maxValueWidth]) + "⋯"
		}
	}
	return line
}
