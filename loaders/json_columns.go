package loaders

import (
	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

func jsonColumnFormats() []*Format {
	return []*Format{{
		Name: "JSONColumns", Doc: "One object with an array for each column.", ContentType: jsonContent,
		write: func(header []types.Field, o WriteOptions) encoder {
			return &jsonColumns{header: header, style: o.jsonStyle(), brackets: "{}", texts: jsonKeys(header, ": [", o.Flags)}
		},
	}, {
		Name: "JSONCompactColumns", Doc: "One array with an array for each column.", ContentType: jsonContent,
		write: func(header []types.Field, o WriteOptions) encoder {
			e := &jsonColumns{header: header, style: o.jsonStyle(), brackets: "[]"}
			for range header {
				e.texts = append(e.texts, []byte("["))
			}
			return e
		},
	}, wholeObjects("JSONAsString", types.String), wholeObjects("JSONAsObject", types.JSON)}
}

// jsonColumns holds the text of each column until all rows are in.
type jsonColumns struct {
	header   []types.Field
	style    text.Style
	brackets string
	texts    [][]byte
	rows     int
}

func (e *jsonColumns) begin(*output) {}

func (e *jsonColumns) block(out *output, block column.Block) {
	size := 0
	for i, c := range block.Columns {
		value := text.NewPrinter(e.header[i].Type, c, e.style)
		for row := 0; row < block.Rows && size+len(e.texts[i]) <= maxBatchBytes; row++ {
			if e.rows+row > 0 {
				e.texts[i] = append(e.texts[i], ", "...)
			}
			e.texts[i] = value(e.texts[i], row)
		}
		size += len(e.texts[i])
	}
	if e.rows += block.Rows; size > maxBatchBytes {
		out.err = errcode.LimitExceeded.Errorf("a result in JSON columns is limited to %d MiB: use a format of rows", maxBatchBytes>>20)
	}
}

func (e *jsonColumns) end(out *output, _ Statistics) {
	before := e.brackets[:1]
	for _, values := range e.texts {
		out.add(before, "\n\t")
		out.buf, before = append(append(out.buf, values...), ']'), ","
		out.flush(flushBytes)
	}
	out.add("\n", e.brackets[1:], "\n")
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
