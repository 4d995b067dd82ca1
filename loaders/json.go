package loaders

import (
	"slices"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

const jsonContent = "application/json; charset=UTF-8"

func jsonFormats() []*Format {
	return slices.Concat(jsonFamily("", "", nil), jsonFamily("Strings", " Every value is a string.", stringPrinter), jsonColumnFormats(), []*Format{{
		Name: "JSONObjectEachRow", Doc: "One object with a member for each row. On input the keys are dropped.",
		ContentType: jsonContent, ShowsErrors: true, read: readLabelled,
		write: func(header []types.Field, o WriteOptions) encoder {
			return framed{&lines{
				header: header, style: o.jsonStyle(), keys: jsonKeys(header, ":", o.Flags),
				label:   func(dst []byte, row int64) []byte { return strconv.AppendInt(append(dst, "\t\"row_"...), row, 10) },
				opening: `": {`, separator: ",", closing: "}", between: ",\n", exception: "\t\"exception\": {\"exception\": ",
			}, "{\n", "\n}\n"}
		},
	}, {
		Name: "PrettyJSONEachRow", Aliases: []string{"PrettyJSONLines", "PrettyNDJSON"}, Doc: "JSONEachRow with a line for each value.",
		ContentType: plainText, ShowsErrors: true, read: jsonRows{}.readEachRow,
		write: func(header []types.Field, o WriteOptions) encoder {
			return &lines{
				header: header, style: o.jsonStyle(), keys: jsonKeys(header, ": ", o.Flags), newPrinter: indentedBy("\n    ", "    "),
				opening: "{\n    ", separator: ",\n    ", closing: "\n}\n", exception: "{\n    \"exception\": ",
			}
		},
	}})
}

func indentedBy(margin, indent string) printerMaker {
	return func(t *types.Type, c column.Column, s text.Style) text.Printer {
		return indentedPrinter(t, c, s, margin, indent)
	}
}

type printerMaker = func(*types.Type, column.Column, text.Style) text.Printer

// jsonFamily declares the formats of rows that have the infix in their names. Values are plain JSON if value is nil.
func jsonFamily(infix, doc string, value printerMaker) []*Format {
	var null string
	if value != nil {
		null = `"` + shownNull + `"`
	}
	eachRow := &Format{
		Name:        "JSON" + infix + "EachRow",
		Doc:         "A JSON object for each row. On input the objects may also stand in one array." + doc,
		ContentType: "application/x-ndjson; charset=UTF-8",
		read:        jsonRows{null: null}.readEachRow,
		write: func(header []types.Field, o WriteOptions) encoder {
			l := &lines{header: header, style: o.jsonStyle(), newPrinter: value, keys: jsonKeys(header, ":", o.Flags), opening: "{", separator: ",", closing: "}\n"}
			l.exception = `{"exception": `
			if !o.ArrayOfRows {
				return l
			}
			l.closing, l.between = "}", ",\n"
			return framed{l, "[\n", "\n]\n"}
		},
	}
	indented := value
	if value == nil {
		eachRow.Aliases, eachRow.extensions = []string{"JSONLines", "NDJSON", "JSONL"}, []string{".jsonl", ".ndjson", ".json"}
		indented = indentedBy("\n\t\t\t", "\t")
	}
	family := append([]*Format{{
		Name:        "JSON" + infix,
		Doc:         "One object with the columns, the rows as objects, and statistics." + doc,
		ContentType: jsonContent,
		read:        jsonRows{null: null}.readDocument,
		write: func(header []types.Field, o WriteOptions) encoder {
			return jsonDocument{&lines{
				header: header, style: o.jsonStyle(), newPrinter: indented, keys: jsonKeys(header, ": ", o.Flags),
				opening: "\t\t{\n\t\t\t", separator: ",\n\t\t\t", closing: "\n\t\t}", between: ",\n",
			}, value}
		},
	}, {
		Name:        "JSONCompact" + infix,
		Doc:         "JSON with the rows as arrays." + doc,
		ContentType: jsonContent,
		read:        jsonRows{null: null, compact: true}.readDocument,
		write: func(header []types.Field, o WriteOptions) encoder {
			return jsonDocument{&lines{header: header, style: o.jsonStyle(), newPrinter: value, opening: "\t\t[", separator: ", ", closing: "]", between: ",\n"}, value}
		},
	}, eachRow}, withHeaders(func(rows headerRows) Format {
		return Format{
			Name:        "JSONCompact" + infix + "EachRow",
			Doc:         "A JSON array for each row." + doc,
			ContentType: plainText,
			read:        jsonRows{null: null, compact: true, headerRows: rows}.readEachRow,
			write: func(header []types.Field, o WriteOptions) encoder {
				return &lines{header: header, headerRows: rows, style: o.jsonStyle(), newPrinter: value, opening: "[", separator: ", ", closing: "]\n", exception: "["}
			},
		}
	})...)
	for _, f := range family {
		f.ShowsErrors = true
	}
	return append(family, progressFormats(infix, doc, value)...)
}

// stringPrinter prints the text of each value as a JSON string.
func stringPrinter(t *types.Type, c column.Column, s text.Style) text.Printer {
	flags := s & (text.TrailingZeros | text.ISOTimes | text.UnixTimes)
	return text.AsString(NullAs(shownNull).printer(c, text.NewPrinter(t, c, text.Raw|flags)), s)
}

func (o WriteOptions) jsonStyle() text.Style {
	if o.Quote64BitIntegers {
		return text.JSONQuoted64 | o.Flags
	}
	return text.JSON | o.Flags
}

func jsonKeys(fields []types.Field, colon string, flags text.Style) [][]byte {
	keys := make([][]byte, len(fields))
	for i, field := range fields {
		keys[i] = append(text.AppendString(make([]byte, 0, len(field.Name)+4), []byte(field.Name), text.JSON|flags), colon...)
	}
	return keys
}

// jsonDocument puts the rows between a description of the columns and the statistics.
type jsonDocument struct {
	*lines
	plain printerMaker // for the totals, which are not indented
}

func (d jsonDocument) begin(out *output) {
	d.meta(out)
	out.add("\t[\n")
}

func (d jsonDocument) meta(out *output) {
	out.add("{\n\t\"meta\":\n\t[\n")
	for i, field := range d.header {
		if i > 0 {
			out.add(",\n")
		}
		out.jsonString("\t\t{\n\t\t\t\"name\": ", field.Name)
		out.jsonString(",\n\t\t\t\"type\": ", field.Type.String())
		out.add("\n\t\t}")
	}
	out.add("\n\t],\n\n\t\"data\":\n")
}

func (d jsonDocument) end(out *output, s Statistics) {
	out.add("\n\t]")
	d.footer(out, s)
}

func (d jsonDocument) footer(out *output, s Statistics) {
	if s.Totals.Rows > 0 {
		d.totals(out, s.Totals)
	}
	out.number(",\n\n\t\"rows\": ", d.rows)
	if s.Exception != "" {
		out.jsonString(",\n\n\t\"exception\": ", s.Exception)
		out.add("\n}\n")
		return
	}
	if s.HasLimit {
		out.number(",\n\n\t\"rows_before_limit_at_least\": ", s.RowsBeforeLimit)
	}
	out.add(",\n\n\t\"statistics\":\n\t{\n\t\t\"elapsed\": ")
	out.buf = text.AppendFloat(out.buf, s.Elapsed.Seconds(), 64, text.JSON)
	out.number(",\n\t\t\"rows_read\": ", s.RowsRead)
	out.number(",\n\t\t\"bytes_read\": ", s.BytesRead)
	out.add("\n\t}\n}\n")
}

// totals prints a row one level less indented than those of the data.
func (d jsonDocument) totals(out *output, row column.Block) {
	l := *d.lines
	l.rows, l.opening = 0, " ["
	if l.newPrinter = d.plain; l.keys != nil {
		l.opening, l.separator, l.closing = "\n\t{\n\t\t", ",\n\t\t", "\n\t}"
	}
	out.add(",\n\n\t\"totals\":")
	l.block(out, row)
}

// indentedPrinter prints JSON with each element of a tuple or map, and of an array of those, on its own line.
// The margin is a line break and the present indentation.
func indentedPrinter(t *types.Type, c column.Column, s text.Style, margin, indent string) text.Printer {
	if !t.Contains(types.KindTuple) || t.Kind != types.KindTuple && t.Kind != types.KindArray && t.Kind != types.KindMap {
		return text.NewPrinter(t, c, s)
	}
	inner := margin + indent
	list := func(dst []byte, brackets string, count int, item text.Printer) []byte {
		dst = append(dst, brackets[0])
		for i := range count {
			dst = append(item(append(dst, inner...), i), ',')
		}
		if count > 0 {
			dst = append(dst[:len(dst)-1], margin...)
		}
		return append(dst, brackets[1])
	}
	flat := column.Flatten(c)
	if array, ok := flat.(*column.Array); ok {
		brackets, elem := "[]", text.Printer(nil)
		if t.Kind == types.KindMap {
			entries := array.Elems.(*column.Tuple).Fields
			key, value := text.AsString(text.NewPrinter(t.Key(), entries[0], text.Raw), s), indentedPrinter(t.Value(), entries[1], s, inner, indent)
			brackets, elem = "{}", func(dst []byte, i int) []byte { return value(append(key(dst, i), ": "...), i) }
		} else {
			elem = indentedPrinter(t.Elem, array.Elems, s, inner, indent)
		}
		return func(dst []byte, row int) []byte {
			return list(dst, brackets, array.Offsets.Length(row), func(dst []byte, i int) []byte { return elem(dst, array.Offsets[row]+i) })
		}
	}
	brackets, keys := "[]", make([][]byte, len(t.Fields))
	if t.Fields[0].Name != "" {
		brackets, keys = "{}", jsonKeys(t.Fields, ": ", s&text.PlainSlashes)
	}
	fields := make([]text.Printer, len(t.Fields))
	for i, field := range flat.(*column.Tuple).Fields {
		fields[i] = indentedPrinter(t.Fields[i].Type, field, s, inner, indent)
	}
	return func(dst []byte, row int) []byte {
		return list(dst, brackets, len(fields), func(dst []byte, i int) []byte { return fields[i](append(dst, keys[i]...), row) })
	}
}
