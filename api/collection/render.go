package collection

import (
	"bytes"
	"time"
	"unicode/utf8"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

// maxExactInteger is the last of the run of integers that a JavaScript number holds.
const maxExactInteger = 1 << 53

// newPrinter returns the JSON printer of a column. It differs from SQL's in quoting large integers,
// in writing times as RFC 3339, and in keeping text valid UTF-8.
func newPrinter(t *types.Type, c column.Column) text.Printer {
	t, c = t.Plain(), column.Flatten(c)
	plain := text.NewPrinter(t, c, text.JSON)
	switch t.Kind {
	case types.KindNullable:
		nullable := c.(*column.Nullable)
		return either(func(row int) bool { return nullable.Nulls[row] != 0 }, plain, newPrinter(t.Elem, nullable.Values))
	case types.KindUInt64:
		values := column.Values[uint64](c)
		return either(func(row int) bool { return values[row] > maxExactInteger }, quoted(plain), plain)
	case types.KindInt64:
		values := column.Values[int64](c)
		return either(func(row int) bool { return values[row] > maxExactInteger || values[row] < -maxExactInteger }, quoted(plain), plain)
	case types.KindDateTime:
		values := column.Values[uint32](c)
		return timePrinter(func(row int) time.Time { return time.Unix(int64(values[row]), 0) })
	case types.KindDateTime64:
		values, ticks := column.Values[int64](c), t.TicksPerSecond()
		return timePrinter(func(row int) time.Time { return time.Unix(values[row]/ticks, values[row]%ticks*(1e9/ticks)) })
	case types.KindArray:
		if !t.Elem.IsFloat() {
			return arrayPrinter(c.(*column.Array), t.Elem)
		}
	case types.KindString, types.KindFixedString, types.KindTuple, types.KindJSON:
		return validText(plain)
	}
	return plain
}

func either(test func(row int) bool, yes, no text.Printer) text.Printer {
	return func(dst []byte, row int) []byte {
		if test(row) {
			return yes(dst, row)
		}
		return no(dst, row)
	}
}

func quoted(plain text.Printer) text.Printer {
	return func(dst []byte, row int) []byte { return append(plain(append(dst, '"'), row), '"') }
}

func timePrinter(at func(row int) time.Time) text.Printer {
	return quoted(func(dst []byte, row int) []byte { return at(row).UTC().AppendFormat(dst, time.RFC3339Nano) })
}

func validText(plain text.Printer) text.Printer {
	return func(dst []byte, row int) []byte {
		start := len(dst)
		if dst = plain(dst, row); utf8.Valid(dst[start:]) {
			return dst
		}
		return append(dst[:start], bytes.ToValidUTF8(dst[start:], []byte("\uFFFD"))...)
	}
}

func arrayPrinter(c *column.Array, elem *types.Type) text.Printer {
	element := newPrinter(elem, c.Elems)
	return func(dst []byte, row int) []byte {
		dst = append(dst, '[')
		for i := c.Offsets[row]; i < c.Offsets[row+1]; i++ {
			dst = element(separate(dst), i)
		}
		return append(dst, ']')
	}
}

// separate adds a comma, unless dst has just opened an object or an array.
func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last != '{' && last != '[' {
		return append(dst, ',')
	}
	return dst
}

// objectPrinter writes each row as an object of the given fields, leaving out those that are absent.
func objectPrinter(fields []*Field, columns []column.Column) text.Printer {
	members := make([]text.Printer, len(fields))
	for i, f := range fields {
		values, nulls := column.SplitNulls(column.Flatten(columns[i]))
		value := newPrinter(f.Column.Type.NotNull(), values)
		members[i] = func(dst []byte, row int) []byte {
			if nulls != nil && nulls[row] != 0 {
				return dst
			}
			return value(append(separate(dst), f.label...), row)
		}
	}
	return func(dst []byte, row int) []byte {
		dst = append(dst, '{')
		for _, member := range members {
			dst = member(dst, row)
		}
		return append(dst, '}')
	}
}

// appendHits writes rows whose columns are the key if there is one, the selected fields, the snippets, and the metric's value.
func (r *searchRun) appendHits(metric string, block column.Block) error {
	columns, dst := block.Columns, r.out
	var id, measure, snippets text.Printer
	if r.c.Key != nil {
		id, columns = newPrinter(r.c.Key.Column.Type, columns[0]), columns[1:]
	}
	if metric != "" {
		measure = measurePrinter(metric, column.Flatten(columns[len(columns)-1]))
	}
	if r.q.Highlight != nil {
		snippets = objectPrinter(asSnippets(r.highlighted), columns[len(r.selected):])
	}
	fields := objectPrinter(r.selected, columns)
	for row := range block.Rows {
		dst = append(separate(dst), '{')
		if id != nil {
			dst = id(append(dst, `"id":`...), row)
		}
		if measure != nil {
			dst = measure(separate(dst), row)
		}
		if dst = fields(append(separate(dst), `"fields":`...), row); snippets != nil {
			dst = snippets(append(dst, `,"highlights":`...), row)
		}
		dst = append(dst, '}')
	}
	r.out = dst
	return r.checkSize()
}

// asSnippets returns fields of the same names that hold one string each.
func asSnippets(fields []*Field) []*Field {
	snippets := make([]*Field, len(fields))
	for i, f := range fields {
		snippets[i] = &Field{label: f.label, Column: &engine.ColumnDef{Type: types.String}}
	}
	return snippets
}

// measures returns a metric's value as a distance, where less is better, and a score, where more is.
func measures(metric string, value float64) (distance, score float64) {
	switch metric {
	case "cosine":
		return value, 1 - value
	case "l2":
		return value, 1 / (1 + value)
	}
	return 0 - value, value
}

func measurePrinter(metric string, values column.Column) text.Printer {
	narrow, isNarrow := values.(*column.Vector[float32])
	return func(dst []byte, row int) []byte {
		var value float64
		bits := 64
		if isNarrow {
			value, bits = float64(narrow.Values[row]), 32
		} else {
			value = column.Values[float64](values)[row]
		}
		distance, score := measures(metric, value)
		if metric != scored {
			dst = append(text.AppendFloat(append(dst, `"distance":`...), distance, bits, text.JSON), ',')
		}
		return text.AppendFloat(append(dst, `"score":`...), score, bits, text.JSON)
	}
}
