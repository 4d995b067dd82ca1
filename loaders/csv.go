package loaders

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

func csvFormats() []*Format {
	return withHeaders(func(rows headerRows) Format {
		header := "present"
		if rows == noHeader {
			header = "absent"
		}
		return Format{
			Name:        "CSV",
			Doc:         "Comma-separated values, with strings in double quotes. On input a header is recognised.",
			ContentType: "text/csv; charset=UTF-8; header=" + header,
			extensions:  []string{".csv"},
			read:        func(in *input, o ReadOptions) (Reader, error) { return readCSV(in, rows, o) },
			write: func(header []types.Field, o WriteOptions) encoder {
				separator := string([]byte{cmp.Or(o.Delimiter, ',')})
				return csvEncoder{&lines{header: tupleLeaves(header), headerRows: rows, style: text.CSV | o.Flags, null: o.CSVNull, separator: separator, closing: lineEnd(o.CSVCRLF)}, header}
			},
		}
	})
}

func readCSV(in *input, rows headerRows, o ReadOptions) (Reader, error) {
	header := o.Columns
	o.Columns = tupleLeaves(header)
	r, err := readTable(newWindow(in), dialect{style: text.CSV, delimiter: cmp.Or(o.Delimiter, ','), headerRows: rows, null: o.CSVNull, skipLines: o.CSVSkipLines, anyWidth: o.CSVAnyWidth}, o)
	if err != nil || !slices.ContainsFunc(header, isTuple) {
		return r, err
	}
	return &tupleReader{Reader: r, header: header}, nil
}

// splitCSV appends the cells of the row at the start of b, and returns its length.
func splitCSV(cells []cell, b []byte, final bool, delimiter byte) ([]cell, int, error) {
	isPadding := func(c byte) bool { return (c == ' ' || c == '\t') && c != delimiter }
	for i := 0; len(cells) < maxColumns; i++ {
		for i < len(b) && isPadding(b[i]) {
			i++
		}
		var c cell
		if i < len(b) && b[i] == '"' {
			n := 0
			if c, n = quotedCell(b[i:]); n == 0 && final {
				return cells, 0, errcode.CannotParseQuotedString.Errorf("the cell %s has no closing quote", text.Excerpt(b[i+1:]))
			} else if n == 0 {
				return cells, 0, errIncomplete
			}
			i += n
		}
		start := i
		for i < len(b) && b[i] != delimiter && b[i] != '\n' && b[i] != '\r' {
			i++
		}
		if i+1 >= len(b) && !final {
			return cells, 0, errIncomplete
		}
		rest := b[start:i]
		if len(rest) > 0 && rest[len(rest)-1] <= ' ' {
			rest = bytes.TrimRight(rest, " \t")
		}
		if !c.quoted {
			c.text = rest
		} else if len(rest) > 0 {
			return cells, 0, errcode.IncorrectData.Errorf("%s follows a closing quote: a quote inside a cell must be doubled", text.Excerpt(rest))
		}
		if cells = append(cells, c); i+1 < len(b) && b[i] == '\r' && b[i+1] == '\n' {
			return cells, i + 2, nil
		} else if i == len(b) || b[i] != delimiter {
			return cells, min(i+1, len(b)), nil
		}
	}
	return cells, 0, tooManyColumns()
}

// quotedCell reads the cell that b[0] opens. Its length is 0 if b ends inside it.
func quotedCell(b []byte) (cell, int) {
	for i, doubled := 1, false; ; i, doubled = i+1, true {
		n := bytes.IndexByte(b[i:], '"')
		if n < 0 {
			return cell{}, 0
		}
		if i += n + 1; i < len(b) && b[i] == '"' {
			continue
		}
		c := cell{text: b[1 : i-1], quoted: true}
		if doubled {
			c.text = bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`))
		}
		return c, i
	}
}

func isTuple(field types.Field) bool { return field.Type.Kind == types.KindTuple }

// tupleLeaves replaces each tuple with its elements, which are cells of their own in CSV.
func tupleLeaves(header []types.Field) (leaves []types.Field) {
	if !slices.ContainsFunc(header, isTuple) {
		return header
	}
	for _, field := range header {
		if !isTuple(field) {
			leaves = append(leaves, field)
			continue
		}
		for i, elem := range field.Type.Fields {
			elem.Name = field.Name + "." + cmp.Or(elem.Name, strconv.Itoa(i+1))
			leaves = append(leaves, tupleLeaves([]types.Field{elem})...)
		}
	}
	return leaves
}

// csvEncoder writes the leaves of tuples.
type csvEncoder struct {
	*lines
	whole []types.Field
}

func (e csvEncoder) block(out *output, block column.Block) {
	leaves := column.Block{Rows: block.Rows}
	for i, c := range block.Columns {
		leaves.Columns = appendLeaves(leaves.Columns, e.whole[i].Type, c)
	}
	e.lines.block(out, leaves)
}

func appendLeaves(leaves []column.Column, t *types.Type, c column.Column) []column.Column {
	if t.Kind != types.KindTuple {
		return append(leaves, c)
	}
	for i, field := range column.Flatten(c).(*column.Tuple).Fields {
		leaves = appendLeaves(leaves, t.Fields[i].Type, field)
	}
	return leaves
}

// tupleReader puts tuples together again from their leaves.
type tupleReader struct {
	Reader
	header  []types.Field
	omitted [][]uint8
}

func (r *tupleReader) Header() []types.Field { return r.header }
func (r *tupleReader) Omitted() [][]uint8    { return r.omitted }

func (r *tupleReader) Next() (column.Block, error) {
	leaves, err := r.Reader.Next()
	if err != nil {
		return leaves, err
	}
	next := 0
	// A tuple is omitted where all its elements are.
	var assemble func(t *types.Type) (column.Flat, []uint8)
	assemble = func(t *types.Type) (column.Flat, []uint8) {
		if t.Kind != types.KindTuple {
			next++
			return leaves.Columns[next-1].(column.Flat), r.Reader.Omitted()[next-1]
		}
		tuple, all := &column.Tuple{}, bytes.Repeat([]uint8{1}, leaves.Rows)
		for _, field := range t.Fields {
			c, omitted := assemble(field.Type)
			tuple.Fields = append(tuple.Fields, c)
			for row, flag := range padFlags(omitted, leaves.Rows) {
				all[row] &= flag
			}
		}
		return tuple, all
	}
	block := column.Block{Columns: make([]column.Column, len(r.header)), Rows: leaves.Rows}
	r.omitted = make([][]uint8, len(r.header))
	for i, field := range r.header {
		block.Columns[i], r.omitted[i] = assemble(field.Type)
	}
	return block, nil
}

func (e csvEncoder) end(out *output, s Statistics) {
	if s.Totals.Rows > 0 {
		out.add("\n")
		e.block(out, s.Totals)
	}
}
