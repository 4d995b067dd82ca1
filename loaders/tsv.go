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
				return readTable(newWindow(in), dialect{style: s, delimiter: '\t', headerRows: rows, null: o.TSVNull, skipLines: o.TSVSkipLines, anyWidth: o.TSVAnyWidth}, o)
			}
			f.write = func(header []types.Field, o WriteOptions) encoder {
				return &lines{header: header, headerRows: rows, style: s | o.Flags, null: o.TSVNull, separator: "\t", closing: lineEnd(o.TSVCRLF)}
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
	line, n, err := firstLine(b, final, escapes)
	if err != nil {
		return cells, 0, err
	}
	for line = bytes.TrimSuffix(line, []byte{'\r'}); len(cells) < maxColumns; {
		end := indexUnescaped(line, '\t', escapes)
		if cells = append(cells, cell{text: line[:end]}); end == len(line) {
			return cells, n, nil
		}
		line = line[end+1:]
	}
	return cells, 0, tooManyColumns()
}

// firstLine returns the line at the start of b, and its length with the line break.
func firstLine(b []byte, final, escapes bool) ([]byte, int, error) {
	n := indexUnescaped(b, '\n', escapes)
	if n == len(b) && !final {
		return nil, 0, errIncomplete
	}
	return b[:n], min(n+1, len(b)), nil
}

// indexUnescaped returns the offset of the first c that no backslash escapes, or len(b).
func indexUnescaped(b []byte, c byte, escapes bool) int {
	for i := 0; ; i++ {
		n := bytes.IndexByte(b[i:], c)
		if n < 0 {
			return len(b)
		}
		run := b[i : i+n]
		if i += n; !escapes || n == 0 || run[n-1] != '\\' || (n-len(bytes.TrimRight(run, `\`)))%2 == 0 {
			return i
		}
	}
}
