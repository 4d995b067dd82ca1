package loaders

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

var xmlFormat = &Format{
	Name: "XML", Doc: "One document with the columns, the rows and statistics.", ContentType: "application/xml; charset=UTF-8", ShowsErrors: true,
	write: func(header []types.Field, o WriteOptions) encoder {
		return xmlDocument{xmlRows(header, o.Flags, "\t\t", "row")}
	},
}

var xmlName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

func xmlRows(header []types.Field, flags text.Style, indent, tag string) *lines {
	l := &lines{header: header, style: text.Raw | flags, newPrinter: xmlPrinter, opening: indent + "<" + tag + ">\n"}
	closing := ""
	for _, field := range header {
		if !xmlName.MatchString(field.Name) {
			field.Name = "field"
		}
		l.keys, closing = append(l.keys, []byte(closing+indent+"\t<"+field.Name+">")), "</"+field.Name+">\n"
	}
	l.closing = closing + indent + "</" + tag + ">\n"
	return l
}

func xmlPrinter(t *types.Type, c column.Column, s text.Style) text.Printer {
	switch t = t.Plain(); t.Kind {
	case types.KindTuple:
		return xmlFields(t, c, s, "<tuple>", "</tuple>", func(int) string { return "elem" })
	case types.KindArray, types.KindMap:
		array, tag, elem := column.Flatten(c).(*column.Array), "array", text.Printer(nil)
		if t.Kind == types.KindMap {
			tag, elem = "map", xmlFields(t.Elem, array.Elems, s, "", "", func(i int) string { return []string{"key", "value"}[i] })
		} else {
			elem = xmlPrinter(t.Elem, array.Elems, s)
		}
		opening, closing := "<"+tag+">", "</"+tag+">"
		return func(dst []byte, row int) []byte {
			dst = append(dst, opening...)
			for i := array.Offsets[row]; i < array.Offsets[row+1]; i++ {
				dst = append(elem(append(dst, "<elem>"...), i), "</elem>"...)
			}
			return append(dst, closing...)
		}
	}
	value := text.NewPrinter(t, c, s)
	if t.NotNull().IsNumber() || t.NotNull().IsTemporal() {
		return value
	}
	return func(dst []byte, row int) []byte { return escapeXML(value(dst, row), len(dst)) }
}

func xmlFields(t *types.Type, c column.Column, s text.Style, opening, closing string, tag func(int) string) text.Printer {
	fields, openings, closings := make([]text.Printer, len(t.Fields)), make([]string, len(t.Fields)), make([]string, len(t.Fields))
	for i, field := range column.Flatten(c).(*column.Tuple).Fields {
		fields[i], openings[i], closings[i] = xmlPrinter(t.Fields[i].Type, field, s), "<"+tag(i)+">", "</"+tag(i)+">"
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, opening...)
		for i, field := range fields {
			dst = append(field(append(dst, openings[i]...), row), closings[i]...)
		}
		return append(dst, closing...)
	}
}

// escapeXML makes text of what follows start.
func escapeXML(dst []byte, start int) []byte {
	if !utf8.Valid(dst[start:]) {
		dst = append(dst[:start], bytes.ToValidUTF8(dst[start:], []byte("\uFFFD"))...)
	}
	for _, pair := range [...][2]string{{"&", "&amp;"}, {"<", "&lt;"}, {"]]>", "]]&gt;"}} {
		dst = replaceFrom(dst, start, pair[0], pair[1])
	}
	return dst
}

type xmlDocument struct{ *lines }

func (o *output) xmlText(before, s, after string) {
	o.add(before)
	o.buf = append(escapeXML(append(o.buf, s...), len(o.buf)), after...)
}

func (d xmlDocument) begin(out *output) {
	out.add("<?xml version='1.0' encoding='UTF-8' ?>\n<result>\n\t<meta>\n\t\t<columns>\n")
	for _, field := range d.header {
		out.xmlText("\t\t\t<column>\n\t\t\t\t<name>", field.Name, "</name>\n")
		out.xmlText("\t\t\t\t<type>", field.Type.String(), "</type>\n\t\t\t</column>\n")
	}
	out.add("\t\t</columns>\n\t</meta>\n\t<data>\n")
}

func (d xmlDocument) end(out *output, s Statistics) {
	out.add("\t</data>\n")
	xmlRows(d.header, d.style, "\t", "totals").block(out, s.Totals)
	out.number("\t<rows>", d.rows)
	out.add("</rows>\n")
	if s.Exception != "" {
		out.xmlText("\t<exception>", s.Exception, "</exception>\n</result>\n")
		return
	}
	if s.HasLimit {
		out.number("\t<rows_before_limit_at_least>", s.RowsBeforeLimit)
		out.add("</rows_before_limit_at_least>\n")
	}
	out.buf = text.AppendFloat(append(out.buf, "\t<statistics>\n\t\t<elapsed>"...), s.Elapsed.Seconds(), 64, text.Raw)
	out.number("</elapsed>\n\t\t<rows_read>", s.RowsRead)
	out.number("</rows_read>\n\t\t<bytes_read>", s.BytesRead)
	out.add("</bytes_read>\n\t</statistics>\n</result>\n")
}
