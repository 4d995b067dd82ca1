package loaders

import (
	"strconv"
	"time"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

// Statistics is what some formats report after the rows of a query, or among them.
type Statistics struct {
	Elapsed                   time.Duration
	RowsRead, BytesRead       int64
	RowsToRead                int64
	RowsWritten, BytesWritten int64
	ResultRows, ResultBytes   int64
	PeakMemory                int64
	HasLimit                  bool
	RowsBeforeLimit           int64
	Totals                    column.Block // one row, or none
	Exception                 string       // why the rows end early, for the formats that can tell
}

// AppendCounts appends the JSON object that ClickHouse reports progress with.
func (s Statistics) AppendCounts(dst []byte, withZeros bool) []byte {
	dst = append(dst, '{')
	start := len(dst)
	for _, count := range [...]struct {
		name  string
		value int64
	}{
		{"read_rows", s.RowsRead}, {"read_bytes", s.BytesRead}, {"written_rows", s.RowsWritten}, {"written_bytes", s.BytesWritten},
		{"total_rows_to_read", s.RowsToRead}, {"result_rows", s.ResultRows}, {"result_bytes", s.ResultBytes},
		{"elapsed_ns", int64(s.Elapsed)}, {"memory_usage", s.PeakMemory},
	} {
		if count.value == 0 && !withZeros {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = append(append(append(dst, '"'), count.name...), `":"`...)
		dst = append(strconv.AppendInt(dst, count.value, 10), '"')
	}
	return append(dst, '}')
}

// progressFormats declares the formats of events that have the infix in their names.
func progressFormats(infix, doc string, value printerMaker) []*Format {
	declare := func(name, row string, rows func([]types.Field, WriteOptions) *lines) *Format {
		return &Format{
			Name:        name + infix + "EachRowWithProgress",
			Doc:         "A line for each event: meta, progress, a row as " + row + ", totals or an exception." + doc,
			ContentType: jsonContent, ShowsProgress: true, ShowsErrors: true,
			write: func(header []types.Field, o WriteOptions) encoder {
				l := rows(header, o)
				l.header, l.style, l.newPrinter = header, o.jsonStyle(), value
				e := events{l, l.opening}
				l.opening = `{"row":` + e.bracket
				return e
			},
		}
	}
	return []*Format{
		declare("JSON", "an object", func(header []types.Field, o WriteOptions) *lines {
			return &lines{keys: jsonKeys(header, ":", o.Flags), opening: "{", separator: ",", closing: "}}\n"}
		}),
		declare("JSONCompact", "an array", func([]types.Field, WriteOptions) *lines {
			return &lines{opening: "[", separator: ", ", closing: "]}\n"}
		}),
	}
}

// events wraps each row in an object whose one key says what it is.
type events struct {
	*lines
	bracket string // that opens a row
}

func (e events) begin(out *output) {
	out.add(`{"meta":[`)
	for i, field := range e.header {
		if i > 0 {
			out.add(",")
		}
		out.jsonString(`{"name":`, field.Name)
		out.jsonString(`,"type":`, field.Type.String())
		out.add("}")
	}
	out.add("]}\n")
}

func (events) progress(out *output, s Statistics) {
	out.add(`{"progress":`)
	out.buf = append(s.AppendCounts(out.buf, false), "}\n"...)
}

func (e events) end(out *output, s Statistics) {
	e.opening = `{"totals":` + e.bracket
	e.block(out, s.Totals)
	e.progress(out, s)
	if s.Exception != "" {
		out.jsonString(`{"exception":`, s.Exception)
		out.add("}\n")
	} else if s.HasLimit {
		out.number(`{"rows_before_limit_at_least":`, s.RowsBeforeLimit)
		out.add("}\n")
	}
}

func (o *output) jsonString(before, s string) {
	o.buf = text.AppendString(append(o.buf, before...), []byte(s), text.JSON)
}

func (o *output) number(before string, n int64) {
	o.buf = strconv.AppendInt(append(o.buf, before...), n, 10)
}
