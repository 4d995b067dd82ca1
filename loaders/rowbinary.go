package loaders

import (
	"cmp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

const rowBinary = "RowBinary"

func rowBinaryFormats() []*Format {
	declare := func(suffix, doc string, h headerRows) *Format {
		return &Format{
			Name: rowBinary + suffix, Doc: doc, ContentType: octetStream, verbatim: true,
			read: func(in *input, o ReadOptions) (Reader, error) { return readRowBinary(in, o, h, false) },
			write: func(header []types.Field, o WriteOptions) encoder {
				return &rowBinaryEncoder{header, h, o.BinaryJSONAsString}
			},
		}
	}
	return []*Format{
		declare("", "Binary values, row after row.", noHeader),
		declare("WithNames", "RowBinary after the names of the columns.", withNames),
		declare("WithNamesAndTypes", "RowBinary after the names and types of the columns.", withNamesAndTypes),
		{
			Name: "RowBinaryWithDefaults", ContentType: octetStream, verbatim: true,
			Doc:  "RowBinary with a byte before each value, which is 1 to leave the value out and take the default.",
			read: func(in *input, o ReadOptions) (Reader, error) { return readRowBinary(in, o, noHeader, true) },
		},
		{
			Name: "RowBinaryWithNamesAndTypesAndDefaults", ContentType: octetStream, verbatim: true,
			Doc:  "RowBinaryWithDefaults after the names and types of the columns.",
			read: func(in *input, o ReadOptions) (Reader, error) { return readRowBinary(in, o, withNamesAndTypes, true) },
		},
	}
}

type rowBinaryEncoder struct {
	header       []types.Field
	headerRows   headerRows
	jsonAsString bool
}

func (e *rowBinaryEncoder) begin(out *output) {
	if e.headerRows >= withNames {
		out.buf = appendCount(out.buf, len(e.header))
		for _, field := range e.header {
			out.buf = appendSized(out.buf, field.Name)
		}
	}
	if e.headerRows == withNamesAndTypes {
		for _, field := range e.header {
			out.buf = appendSized(out.buf, field.Type.String())
		}
	}
}

func (e *rowBinaryEncoder) block(out *output, block column.Block) {
	writers := make([]spanWriter, len(block.Columns))
	for i, c := range block.Columns {
		var err error
		writers[i], err = e.rowWriter(c, e.header[i].Type)
		out.err = cmp.Or(out.err, err)
	}
	writeRows(out, block, writers)
}

func writeRows(out *output, block column.Block, writers []spanWriter) {
	if out.err != nil {
		return
	}
	out.spans(block, func(dst []byte, from, to int) []byte {
		for row := from; row < to; row++ {
			for _, write := range writers {
				dst = write(dst, row, row+1)
			}
		}
		return dst
	})
}

func (*rowBinaryEncoder) end(*output, Statistics) {}

func eachRow(write func(dst []byte, row int) []byte) spanWriter {
	return func(dst []byte, from, to int) []byte {
		for row := from; row < to; row++ {
			dst = write(dst, row)
		}
		return dst
	}
}

func (e *rowBinaryEncoder) rowWriter(c column.Column, t *types.Type) (spanWriter, error) {
	if x, ok := c.(*column.Indexed); ok {
		write, err := e.rowWriter(x.Values, t)
		return eachRow(func(dst []byte, row int) []byte {
			if len(x.Indexes) == 0 {
				return write(dst, 0, 1)
			}
			return write(dst, int(x.Indexes[row]), int(x.Indexes[row])+1)
		}), err
	}
	switch t = t.Plain(); t.Kind {
	case types.KindNothing:
		return func(dst []byte, _, _ int) []byte { return dst }, nil
	case types.KindNullable:
		nullable := c.(*column.Nullable)
		write, err := e.rowWriter(nullable.Values, t.Elem)
		return eachRow(func(dst []byte, row int) []byte {
			if nullable.Nulls[row] != 0 {
				return append(dst, 1)
			}
			return write(append(dst, 0), row, row+1)
		}), err
	case types.KindArray, types.KindMap, types.KindQBit:
		array := c.(*column.Array)
		write, err := e.rowWriter(array.Elems, t.Elem)
		return eachRow(func(dst []byte, row int) []byte {
			return write(appendCount(dst, array.Offsets.Length(row)), array.Offsets[row], array.Offsets[row+1])
		}), err
	case types.KindTuple, types.KindVariant:
		return e.tupleRowWriter(c.(*column.Tuple), t)
	case types.KindDynamic:
		return e.dynamicRowWriter(c, t)
	case types.KindJSON:
		return e.jsonRowWriter(c.(*column.Tuple), t)
	}
	if !isScalar(t) {
		return nil, unsupportedIn(rowBinary, t)
	}
	return scalarWriter(c.(column.Flat), t), nil
}

func (e *rowBinaryEncoder) tupleRowWriter(c *column.Tuple, t *types.Type) (_ spanWriter, err error) {
	fields := make([]spanWriter, len(c.Fields))
	for i, field := range c.Fields {
		if fields[i], err = e.rowWriter(field, t.Fields[i].Type); err != nil {
			return nil, err
		}
	}
	if t.Kind == types.KindVariant {
		places := column.Values[uint8](c.Fields[0])
		return eachRow(func(dst []byte, row int) []byte {
			if places[row] == 0 {
				return append(dst, nullVariant)
			}
			return fields[places[row]](append(dst, places[row]-1), row, row+1)
		}), nil
	}
	return eachRow(func(dst []byte, row int) []byte {
		for _, write := range fields {
			dst = write(dst, row, row+1)
		}
		return dst
	}), nil
}

// rowBinaryReader reads the rows that follow the header.
type rowBinaryReader struct {
	wire
	fields       []types.Field // as the input has them
	withDefaults bool
	columns      []column.Flat // of the last batch
}

func readRowBinary(in *input, o ReadOptions, h headerRows, withDefaults bool) (Reader, error) {
	if o.Columns == nil && h != withNamesAndTypes {
		return nil, errcode.BadArguments.Errorf("RowBinary without types can only be read into known columns")
	}
	rows := &rowBinaryReader{wire: wire{in: in, format: rowBinary, jsonAsString: o.BinaryJSONAsString}, fields: o.Columns, withDefaults: withDefaults}
	r := &batchReader{header: o.Columns}
	var targets []int
	if isEmpty := rows.startBlock() != nil; h != noHeader && (!isEmpty || o.Columns == nil) {
		var err error
		if targets, err = rows.readHeader(o, h); err != nil {
			return nil, err
		}
	}
	if o.Columns == nil {
		r.header = rows.fields
	}
	if targets == nil {
		targets = inOrder(len(r.header))
	}
	r.next = func() (b batch, err error) {
		if b, err = rows.next(); err == nil {
			b.columns, r.targets = keepWanted(b.columns, targets)
		}
		return b, err
	}
	return r, nil
}

// readHeader sets the fields, and returns their destinations if o has columns.
func (r *rowBinaryReader) readHeader(o ReadOptions, h headerRows) (targets []int, err error) {
	n, err := r.count()
	if err != nil {
		return nil, err
	} else if n == 0 {
		return nil, damaged(rowBinary, "it has no columns")
	}
	names, err := r.names(n)
	if err == nil && o.Columns != nil {
		o.SkipUnknown = o.SkipUnknown && h == withNamesAndTypes // a value of no known type has no known length
		targets, err = matchColumns(names, o)
	}
	r.fields = make([]types.Field, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		switch r.fields[i].Name = names[i]; {
		case h == withNamesAndTypes:
			r.fields[i].Type, err = r.typeName()
		case targets[i] < 0:
			err = unknownColumn(names[i], o.Columns)
		default:
			r.fields[i].Type = o.Columns[targets[i]].Type
		}
	}
	return targets, err
}

func (r *rowBinaryReader) next() (batch, error) {
	if err := r.startBlock(); err != nil {
		return batch{}, err
	}
	r.columns = newColumns(r.fields, r.columns)
	columns, absent, takers := r.columns, make([][]uint8, len(r.fields)), make([]taker, len(r.fields))
	for i, field := range r.fields {
		takers[i] = newTaker(columns[i], field.Type)
	}
	takes := !r.withDefaults && !slices.ContainsFunc(takers, func(t taker) bool { return t == nil })
	var b batch
	for ; b.rows < blockRows && maxBatchBytes-r.left < blockBytes; b.rows++ {
		if takes {
			taken, err := r.takeRows(columns, takers, b.rows, blockRows-1-b.rows)
			if b.rows += taken; err != nil {
				return batch{}, err
			}
		}
		if _, err := r.in.Peek(1); err != nil {
			break
		}
		for i, field := range r.fields {
			var err error
			if r.withDefaults {
				absent[i], err = r.optional(columns[i], field.Type, absent[i])
			} else {
				err = r.values(columns[i], field.Type, 1)
			}
			if err != nil {
				return batch{}, inColumn(field.Name, inRow(b.rows, err))
			}
		}
	}
	for i, c := range columns {
		b.columns = append(b.columns, valuesOf(c, r.fields[i].Type))
		b.columns[i].absent = absent[i]
	}
	return b, nil
}

// optional appends a flag to flags, and to dst the value that follows it, or a default if the flag is set.
func (w *wire) optional(dst column.Flat, t *types.Type, flags []uint8) ([]uint8, error) {
	flag, err := w.byte()
	switch {
	case err != nil:
	case flag == 0:
		err = w.values(dst, t, 1)
	case flag == 1:
		err = w.appendDefault(dst, t)
	default:
		err = damaged(w.format, "a flag is neither 0 nor 1")
	}
	return append(flags, flag), err
}

func (w *wire) appendDefault(dst column.Flat, t *types.Type) error {
	err := w.reserve(1, defaultBytes(t))
	if err == nil {
		column.AppendDefaults(dst, t, 1)
	}
	return err
}

// values appends n values of RowBinary to dst.
func (w *wire) values(dst column.Flat, t *types.Type, n int) (err error) {
	if t = t.Plain(); isScalar(t) {
		return w.scalars(dst, t, n, nil)
	}
	for i := 0; i < n && err == nil; i++ {
		switch t.Kind {
		case types.KindNullable:
			nullable := dst.(*column.Nullable)
			nullable.Nulls, err = w.optional(nullable.Values, t.Elem, nullable.Nulls)
		case types.KindArray, types.KindMap, types.KindQBit:
			err = w.array(dst.(*column.Array), t)
		case types.KindTuple:
			for j := 0; j < len(t.Fields) && err == nil; j++ {
				err = w.values(dst.(*column.Tuple).Fields[j], t.Fields[j].Type, 1)
			}
		case types.KindVariant:
			err = w.variant(dst.(*column.Tuple), t)
		case types.KindDynamic:
			cells := dst.(*column.Strings)
			cells.Data, err = w.appendCell(cells.Data)
			cells.EndRow()
		case types.KindJSON:
			err = w.document(dst.(*column.Tuple), t)
		default:
			err = unsupportedIn(rowBinary, t)
		}
	}
	return err
}

func (w *wire) array(dst *column.Array, t *types.Type) error {
	n, err := w.count()
	if err = cmp.Or(err, w.reserve(1, 8)); err != nil {
		return err
	}
	if t.Kind == types.KindQBit && n != t.Length {
		return errcode.IncorrectData.Errorf("a vector of %d elements does not fit %s", n, t)
	}
	err = w.values(dst.Elems, t.Elem, n)
	dst.EndRow()
	return err
}

func (w *wire) variant(dst *column.Tuple, t *types.Type) error {
	discriminator, err := w.byte()
	place := int(discriminator + 1) // NULL wraps round to 0
	if err == nil && place >= len(t.Fields) {
		return damaged(w.format, "a Variant has an unknown alternative")
	}
	dst.Fields[0].(column.Numbers).Extend(1)[0] = byte(place)
	for i := 1; i < len(t.Fields) && err == nil; i++ {
		if i == place {
			err = w.values(dst.Fields[i], t.Fields[i].Type, 1)
		} else {
			err = w.appendDefault(dst.Fields[i], t.Fields[i].Type)
		}
	}
	return err
}
