package loaders

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

var verticalFormat = &Format{
	Name:        "Vertical",
	Doc:         "A line for each value, under the row's number, for people to read. It shows the first 1,000 rows.",
	ContentType: plainText,
	write: func(header []types.Field, _ WriteOptions) encoder {
		return &vertical{shownRows{header: header}}
	},
}

const maxShownRows = 1000

// shownRows collects the text of the rows that a format for people shows.
type shownRows struct {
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
		value := text.NewPrinter(t, c, text.Raw)
		if namedTuplesAsJSON && t.Kind == types.KindTuple && t.Fields[0].Name != "" {
			indented := indentedPrinter(t, c, text.JSON, "\n ", " ")
			value = func(dst []byte, row int) []byte {
				dst = indented(dst, row)
				return append(dst[:len(dst)-len(" }")], '}') // ClickHouse indents all but the last brace
			}
		}
		_, nulls := column.SplitNulls(c)
		for row, cells := range s.rows[first:] {
			buf = value(buf[:0], row)
			if cells[i] = string(buf); nulls != nil && nulls[row] != 0 {
				cells[i] = "ᴺᵁᴸᴸ"
			}
		}
	}
}

// tip spells out a large number in words, as a comment.
func tip(t *types.Type, value string) string {
	const threshold = 1e6
	number, err := strconv.ParseFloat(value, 64)
	if !t.NotNull().IsNumber() || err != nil || !(math.Abs(number) > threshold) || math.IsInf(number, 0) {
		return ""
	}
	units := []string{"million", "billion", "trillion", "quadrillion"}
	for number /= threshold; len(units) > 1 && math.Abs(number) >= 1000; number /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf(" -- %.2f %s", number, units[0])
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
	nameWidth := 0
	for _, field := range v.header {
		nameWidth = max(nameWidth, uniseg.StringWidth(field.Name))
	}
	out.add(title, "\n", strings.Repeat("─", len(title)), "\n")
	for i, field := range v.header {
		out.add(field.Name, ": ", spaces(nameWidth-uniseg.StringWidth(field.Name)), cells[i], tip(field.Type, cells[i]), "\n")
	}
	out.flush(flushBytes)
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
