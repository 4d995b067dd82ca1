package loaders

import (
	"bytes"
	"slices"

	"searchd/engine/text"
	"searchd/engine/types"
)

func tsvFormats() []*Format {
	family := func(f Format, s text.Style) []*Format {
		return withHeaders(func(rows headerRows) Format {
			f.ContentType = "text/tab-separated-values; charset=UTF-8"
			f.read = func(in *input, o ReadOptions) (Reader, error) {
				return readTable(newWindow(in), dialect{style: s, delimiter: '\t', headerRows: rows}, o)
			}
			f.write = func(header []types.Field, _ WriteOptions) encoder {
				return &lines{header: header, headerRows: rows, style: s, separator: "\t", closing: "\n"}
			}
			return f
		})
	}
	return slices.Concat(
		family(Format{
			Name: "TabSeparated", Aliases: []string{"TSV"}, extensions: []string{".tsv", ".tab"},
			Doc: `A line for each row, with tabs between values, backslash escapes, and \N for NULL.`,
		}, text.Escaped),
		family(Format{
			Name: "TabSeparatedRaw", Aliases: []string{"TSVRaw", "Raw"},
			Doc: "TabSeparated without escapes.",
		}, text.Raw))
}

// splitTSV appends the cells of the line at the start of b, and returns its length.
func splitTSV(cells []cell, b []byte, final, escapes bool) ([]cell, int, error) {
	n := indexUnescaped(b, '\n', escapes)
	if n == len(b) && !final {
		return cells, 0, errIncomplete
	}
	for line := bytes.TrimSuffix(b[:n], []byte{'\r'}); len(cells) < maxColumns; {
		end := indexUnescaped(line, '\t', escapes)
		if cells = append(cells, cell{text: line[:end]}); end == len(line) {
			return cells, min(n+1, len(b)), nil
		}
		line = line[end+1:]
	}
	return cells, 0, tooManyColumns()
}

// indexUnescaped returns the offset of the first c that no backslash escapes, or len(b).
func indexUnescaped(b []byte, c byte, escapes bool) int {
	for i := 0; ; i++ {
		n := bytes.IndexByte(b[i:], c)
		if n < 0 {
			return len(b)
		}
		run := b[i : i+n]
		if i += n; !escapes || (n-len(bytes.TrimRight(run, `\`)))%2 == 0 {
			return i
		}
	}
}
