package loaders

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

var verticalFormat = &Format{
	Name:        "Vertical",
	Doc:         "A line for each value, under the row's number, for people to read. It shows the first 1,000 rows.",
	ContentType: plainText,
	write: func(header []types.Field, o WriteOptions) encoder {
		return &vertical{shownRows{header: header, Look: o.Look, flags: o.Flags}}
	},
}

const (
	maxShownRows = 1000
	shownNull    = "ᴺᵁᴸᴸ"
)

// Look adjusts the formats for people.
type Look struct {
	NoRowNumbers bool
	ASCII        bool    // draws the grid without box characters
	NameWidth    int     // that a long name is cut to; zero cuts none
	TipThreshold float64 // above which a number is spelled out; zero spells out none
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// cutName drops the middle of a name that is much wider than the values below it, unless it is an identifier.
func (l Look) cutName(name string, valueWidth int) string {
	const leastCut = 4
	width, runes := max(l.NameWidth, valueWidth), []rune(name)
	if l.NameWidth == 0 || len(runes) <= width+leastCut || identifier.MatchString(name) {
		return name
	}
	gap := "⋯"
	if l.ASCII {
		gap = "~"
	}
	return string(runes[:width/2]) + gap + string(runes[len(runes)-(width-1)/2:])
}

// shownRows collects the text of the rows that a format for people shows.
type shownRows struct {
	Look
	flags  text.Style
	header []types.Field
	rows   [][]string
	total  int
}

func (s *shownRows) begin(*output) {}

func (s *shownRows) collect(block column.Block, namedTuplesAsJSON bool) {
	s.total += block.Rows
	first := len(s.rows)
	for range min(block.Rows, maxShownRows-first) {
		s.rows = append(s.rows, make([]string, len(s.header)))
	}
	var buf []byte
	for i, c := range block.Slice(0, len(s.rows)-first).Columns {
		t := s.header[i].Type
		value := text.NewPrinter(t, c, text.Raw|s.flags)
		if namedTuplesAsJSON && t.Kind == types.KindTuple && t.Fields[0].Name != "" {
			indented := indentedPrinter(t, c, text.JSON|s.flags, "\n ", " ")
			value = func(dst []byte, row int) []byte {
				dst = indented(dst, row)
				return append(dst[:len(dst)-len(" }")], '}') // ClickHouse indents all but the last brace
			}
		}
		_, nulls := column.SplitNulls(c)
		for row, cells := range s.rows[first:] {
			buf = value(buf[:0], row)
			if cells[i] = string(buf); nulls != nil && nulls[row] != 0 {
				cells[i] = shownNull
			}
		}
	}
}

// tip spells out a large number in words, as a comment.
func (l Look) tip(t *types.Type, value string) string {
	number, err := strconv.ParseFloat(value, 64)
	if l.TipThreshold == 0 || !t.NotNull().IsNumeric() || err != nil || !(math.Abs(number) > l.TipThreshold) || math.IsInf(number, 0) {
		return ""
	}
	units := []string{"", " thousand", " million", " billion", " trillion", " quadrillion"}
	for ; len(units) > 1 && math.Abs(number) >= 1000; number /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf(" -- %.2f%s", number, units[0])
}

type vertical struct{ shownRows }

func (v *vertical) block(_ *output, block column.Block) { v.collect(block, false) }

func (v *vertical) end(out *output, s Statistics) {
	for row, cells := range v.rows {
		if row > 0 {
			out.add("\n")
		}
		v.record(out, fmt.Sprintf("Row %d:", row+1), cells)
	}
	if v.total >= maxShownRows {
		out.add("\nShowed first ", strconv.Itoa(maxShownRows), ".\n")
	}
	if s.Totals.Rows > 0 {
		v.rows = nil
		v.collect(s.Totals, false)
		out.add("\n\n")
		v.record(out, "Totals:", v.rows[0])
	}
}

func (v *vertical) record(out *output, title string, cells []string) {
	nameWidth, names := 0, make([]string, len(v.header))
	for i, field := range v.header {
		names[i] = v.cutName(field.Name, 0)
		nameWidth = max(nameWidth, shownWidth(names[i]))
	}
	out.add(title, "\n", strings.Repeat("─", len(title)), "\n")
	for i, field := range v.header {
		out.add(names[i], ": ", spaces(nameWidth-shownWidth(names[i])), cells[i], v.tip(field.Type, cells[i]), "\n")
	}
	out.flush(flushBytes)
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
