package part

import (
	"bytes"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/lanes"
	"searchd/qbit"
)

// encoder writes the streams of one column, or of one level of it.
type encoder interface {
	append(c column.Column) error
	finish() error
}

// decoder reads ranges of rows, end to end, from what the encoder of the same type wrote.
type decoder interface {
	read(ranges []RowRange, how reading) (column.Column, error)
}

// reading is what a read needs beside its rows.
type reading struct {
	portion qbit.Portion
	arena   *column.Arena
}

// picker is a decoder that has a faster way with scattered rows than to make ranges of them.
type picker interface {
	pick(rows []uint32, how reading) (column.Column, error)
}

// pick returns the given rows, which should ascend.
func pick(d decoder, rows []uint32, how reading) (column.Column, error) {
	if p, ok := d.(picker); ok {
		return p.pick(rows, how)
	}
	return d.read(runsOf(rows), how)
}

func hasDictionary(t *types.Type) bool {
	return t.Kind == types.KindLowCardinality && t.NotNull().IsString()
}

// hasRawElements reports whether an Array is of floats or of bytes, which are searched in place.
func hasRawElements(t *types.Type) bool { return t.Elem.Plain().IsFloat() || t.Elem.Width() == 1 }

// newColumnEncoder is newEncoder for a whole column, which may be read as Indexed.
func (w *Writer) newColumnEncoder(c Column) encoder {
	path := columnPath(c.ID)
	switch t := c.Type; {
	case w.store == nil || c.Codec.Compression != Default:
	case t.Kind == types.KindString:
		return newRepeatEncoder(w, path)
	case t.Kind == types.KindNullable && t.Elem.Kind == types.KindString:
		return w.newNullableEncoder(path, c.Codec, newRepeatEncoder(w, path+"/value"))
	}
	return w.newEncoder(path, c.Type, c.Codec)
}

func (w *Writer) newEncoder(path string, t *types.Type, codec Codec) encoder {
	if hasDictionary(t) {
		return newDictionaryEncoder(w, path, t.Elem, codec)
	}
	switch t = t.Plain(); {
	case t.IsFloat():
		return rawEncoder{w.newSink(path+"/raw", codec)}
	case t.Layout() == types.KindString:
		return newStringEncoder(w, path, codec)
	case t.Kind == types.KindJSON:
		return newDocumentEncoder(w, path, t, codec)
	case t.Kind == types.KindQBit:
		return newPlaneEncoder(w, path, t)
	case t.Kind == types.KindArray && hasRawElements(t):
		return arrayEncoder{newOffsetEncoder(w, path, codec), rawEncoder{w.newSink(path+"/elems/raw", codec)}}
	case t.Layout() == types.KindArray:
		return arrayEncoder{newOffsetEncoder(w, path, codec), w.newEncoder(path+"/elems", t.Elem, codec)}
	case t.Kind == types.KindNullable:
		return w.newNullableEncoder(path, codec, w.newEncoder(path+"/value", t.Elem, codec))
	case t.Layout() == types.KindTuple:
		var fields tupleEncoder
		for i, field := range t.Fields {
			fields = append(fields, w.newEncoder(path+"/"+strconv.Itoa(i), field.Type, codec))
		}
		return fields
	}
	return integerLayouts[t.Layout()].encoder(w, path, codec)
}

func (o *opener) decoder(path string, t *types.Type) decoder {
	if _, ok := o.directory.Numbers[path+"/distinct"]; ok {
		return newDictionaryDecoder(o, path, t)
	}
	switch t = t.Plain(); {
	case t.IsFloat():
		return newRawDecoder(o, path, t)
	case t.Layout() == types.KindString:
		return &stringDecoder{newOffsetDecoder(o, path), o.source(path + "/text")}
	case t.Kind == types.KindJSON:
		return newDocumentDecoder(o, path, t)
	case t.Kind == types.KindQBit:
		return newPlaneDecoder(o, path, t)
	case t.Kind == types.KindArray && hasRawElements(t):
		return &arrayDecoder{newOffsetDecoder(o, path), newRawDecoder(o, path+"/elems", t.Elem)}
	case t.Layout() == types.KindArray:
		return &arrayDecoder{newOffsetDecoder(o, path), o.decoder(path+"/elems", t.Elem)}
	case t.Kind == types.KindNullable:
		return &nullableDecoder{newIntegerDecoder[uint8](o, path+"/nulls"), o.decoder(path+"/value", t.Elem)}
	case t.Layout() == types.KindTuple:
		var fields tupleDecoder
		for i, field := range t.Fields {
			fields = append(fields, o.decoder(path+"/"+strconv.Itoa(i), field.Type))
		}
		return fields
	}
	return integerLayouts[t.Layout()].decoder(o, path)
}

// readFlat is read for a level inside a column, where Indexed has no place.
func readFlat(d decoder, ranges []RowRange, how reading) (column.Flat, error) {
	c, err := d.read(ranges, how)
	if err != nil {
		return nil, err
	}
	return column.Flatten(c), nil
}

type rawEncoder struct{ values *sink }

func (e rawEncoder) append(c column.Column) error {
	e.values.add(column.Flatten(c).(column.Numbers).Bytes())
	return nil
}

func (e rawEncoder) finish() error {
	e.values.flush()
	return nil
}

type rawDecoder struct {
	values *source
	like   column.Numbers
	width  int
}

func newRawDecoder(o *opener, path string, t *types.Type) *rawDecoder {
	return &rawDecoder{o.source(path + "/raw"), column.New(t).(column.Numbers), t.Width()}
}

func (d *rawDecoder) read(ranges []RowRange, how reading) (column.Column, error) {
	raw, err := d.values.gather(how.arena, ranges, d.width)
	return column.ViewIn(how.arena, d.like, raw), err
}

func (d *rawDecoder) pick(rows []uint32, how reading) (column.Column, error) {
	const nearBytes = 1 << 10 // rows any further apart would have bytes checked that are not needed
	least, greatest := lanes.Bounds(rows)
	if d.values.ends != nil || int(greatest-least)*d.width > nearBytes*len(rows) {
		return d.read(runsOf(rows), how)
	}
	all, err := d.read([]RowRange{{int(least), int(greatest) + 1}}, how)
	if err != nil {
		return nil, err
	}
	places := column.Make[uint32](how.arena, len(rows))
	lanes.Scale(places, rows, 1, -least)
	return all.Take(places), nil
}

type nullableEncoder struct {
	nulls  *integerEncoder[uint8]
	values encoder
}

func (w *Writer) newNullableEncoder(path string, codec Codec, values encoder) encoder {
	return nullableEncoder{newIntegerEncoder[uint8](w, path+"/nulls", codec), values}
}

func (e nullableEncoder) append(c column.Column) error {
	nullable := column.Flatten(c).(*column.Nullable)
	e.nulls.add(nullable.Nulls...)
	return e.values.append(nullable.Values)
}

func (e nullableEncoder) finish() error { return finishAll(e.nulls, e.values) }

type nullableDecoder struct {
	nulls  *integerDecoder[uint8]
	values decoder
}

func (d *nullableDecoder) read(ranges []RowRange, how reading) (column.Column, error) {
	nulls, err := d.nulls.values(how.arena, ranges, 0)
	if err != nil {
		return nil, err
	}
	values, err := d.values.read(ranges, how)
	if err != nil {
		return nil, err
	}
	return withNulls(values, nulls), nil
}

func (d *nullableDecoder) pick(rows []uint32, how reading) (column.Column, error) {
	nulls, err := d.nulls.valuesAt(how.arena, rows)
	if err != nil {
		return nil, err
	}
	values, err := pick(d.values, rows, how)
	if err != nil {
		return nil, err
	}
	return withNulls(values, nulls), nil
}

// withNulls leaves repeated texts as they are, with NULL as one more value. It may change their indexes.
func withNulls(values column.Column, nulls []uint8) column.Column {
	repeated, ok := values.(*column.Indexed)
	if !ok {
		return &column.Nullable{Nulls: nulls, Values: values.(column.Flat)}
	}
	distinct := &column.Nullable{Nulls: make([]uint8, repeated.Values.Len()), Values: repeated.Values}
	if bytes.IndexByte(nulls, 1) >= 0 {
		null, texts := uint32(distinct.Len()), column.StringsOf()
		texts.Append(repeated.Values)
		texts.EndRow()
		distinct = &column.Nullable{Nulls: append(distinct.Nulls, 1), Values: texts}
		for row, isNull := range nulls {
			repeated.Indexes[row] = max(repeated.Indexes[row], null*uint32(isNull))
		}
	}
	return repeated.WithValues(distinct)
}

type tupleEncoder []encoder

func (e tupleEncoder) append(c column.Column) error {
	for i, field := range column.Flatten(c).(*column.Tuple).Fields {
		if err := e[i].append(field); err != nil {
			return err
		}
	}
	return nil
}

func (e tupleEncoder) finish() error { return finishAll(e...) }

type tupleDecoder []decoder

func (d tupleDecoder) read(ranges []RowRange, how reading) (_ column.Column, err error) {
	fields := make([]column.Flat, len(d))
	for i, field := range d {
		if fields[i], err = readFlat(field, ranges, how); err != nil {
			return nil, err
		}
	}
	return &column.Tuple{Fields: fields}, nil
}

func finishAll(encoders ...encoder) error {
	for _, e := range encoders {
		if err := e.finish(); err != nil {
			return err
		}
	}
	return nil
}
