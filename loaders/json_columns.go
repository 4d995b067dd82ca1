package loaders

import (
	"bytes"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

func jsonColumnFormats() []*Format {
	return []*Format{{
		Name: "JSONColumns", Doc: "One object with an array for each column.", ContentType: jsonContent, read: readColumns("{}", false),
		write: func(header []types.Field, o WriteOptions) encoder { return newJSONColumns(header, o, "{}", "") },
	}, {
		Name: "JSONCompactColumns", Doc: "One array with an array for each column.", ContentType: jsonContent, read: readColumns("[]", false),
		write: func(header []types.Field, o WriteOptions) encoder { return newJSONColumns(header, o, "[]", "") },
	}, {
		Name: "JSONColumnsWithMetadata", Doc: "JSON with the data as in JSONColumns.", ContentType: jsonContent, read: readColumns("{}", true),
		write: func(header []types.Field, o WriteOptions) encoder {
			return describedColumns{newJSONColumns(header, o, "{}", "\t"), &lines{header: header, style: o.jsonStyle(), keys: jsonKeys(header, ": ", o.Flags)}}
		},
	}, wholeObjects("JSONAsString", types.String), wholeObjects("JSONAsObject", types.JSON)}
}

// describedColumns puts the columns where JSON has its rows.
type describedColumns struct {
	*jsonColumns
	totals *lines
}

func (d describedColumns) begin(out *output) { jsonDocument{lines: d.totals}.meta(out) }

func (d describedColumns) end(out *output, s Statistics) {
	d.print(out)
	d.totals.rows = int64(d.rows)
	jsonDocument{lines: d.totals}.footer(out, s)
}

// jsonColumns holds the text of each column, in pieces, until all rows are in.
type jsonColumns struct {
	header           []types.Field
	style            text.Style
	brackets, indent string
	texts            [][][]byte
	rows, size       int
	scratch          []byte
}

func newJSONColumns(header []types.Field, o WriteOptions, brackets, indent string) *jsonColumns {
	e := &jsonColumns{header: header, style: o.jsonStyle(), brackets: brackets, indent: indent}
	for _, opening := range jsonKeys(header, ": [", o.Flags) {
		if brackets == "[]" {
			opening = []byte("[")
		}
		e.texts = append(e.texts, [][]byte{opening})
	}
	return e
}

func (e *jsonColumns) begin(*output) {}

func (e *jsonColumns) block(out *output, block column.Block) {
	for i, c := range block.Columns {
		value, piece := text.NewPrinter(e.header[i].Type, c, e.style), e.scratch[:0]
		for row := 0; row < block.Rows && e.size+len(piece) <= maxBatchBytes; row++ {
			if e.rows+row > 0 {
				piece = append(piece, ", "...)
			}
			piece = value(piece, row)
		}
		e.texts[i], e.size, e.scratch = append(e.texts[i], bytes.Clone(piece)), e.size+len(piece), piece
	}
	if e.rows += block.Rows; e.size > maxBatchBytes {
		out.err = errcode.LimitExceeded.Errorf("a result in JSON columns is limited to %d MiB: use a format of rows", maxBatchBytes>>20)
	}
}

func (e *jsonColumns) print(out *output) {
	before := e.indent + e.brackets[:1]
	for _, pieces := range e.texts {
		out.add(before, "\n\t", e.indent)
		for _, piece := range pieces {
			_, _ = out.Write(piece)
		}
		out.add("]")
		before = ","
	}
	out.add("\n", e.indent, e.brackets[1:])
}

func (e *jsonColumns) end(out *output, _ Statistics) {
	e.print(out)
	out.add("\n")
}

// wholeObjects declares a format that reads each JSON object as one value, by default of type t.
func wholeObjects(name string, t *types.Type) *Format {
	read := func(in *input, o ReadOptions) (Reader, error) {
		header, err := onlyColumn(name, o, types.Field{Name: "json", Type: t})
		if err != nil {
			return nil, err
		}
		j := &jsonObjects{in: newWindow(in)}
		j.enterArray()
		r, parse := j.rows(header, o, j.end), text.NewParser(header[0].Type, text.Raw)
		r.parse = func(b []byte, final bool) (int, error) {
			n := text.JSONLength(b)
			if n == 0 && b[0] == '{' && !final {
				return 0, errIncomplete
			} else if n == 0 || b[0] != '{' {
				return 0, text.Expected("an object", b)
			}
			return n, parse(r.columns[0], b[:n])
		}
		return r, nil
	}
	return &Format{Name: name, Doc: "Each JSON object is a value of one " + t.String() + " column.", ContentType: jsonContent, read: read}
}
