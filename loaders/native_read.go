package loaders

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

func readNative(in *input, o ReadOptions) (Reader, error) {
	w, r := &wire{in: in, format: native}, &batchReader{}
	var first *batch // read early for its names and types
	var firstNames []string
	if o.Columns == nil {
		fields, b, err := w.block()
		if errors.Is(err, io.EOF) {
			return nil, damaged(native, "it has no block to take the columns from")
		} else if err != nil {
			return nil, err
		}
		o.Columns, first, firstNames = fields, &b, types.Names(fields)
	}
	r.header = o.Columns
	r.next = func() (b batch, err error) {
		names := firstNames
		if first != nil {
			b, first = *first, nil
		}
		for b.rows == 0 {
			var fields []types.Field
			if fields, b, err = w.block(); err != nil {
				return b, err
			}
			names = types.Names(fields)
		}
		targets, err := matchColumns(names, o)
		b.columns, r.targets = keepWanted(b.columns, targets)
		return b, err
	}
	return r, nil
}

// block reads the next block that has columns. It may have no rows.
func (w *wire) block() (fields []types.Field, b batch, err error) {
	var count int
	for count == 0 && err == nil {
		if err = w.startBlock(); err == nil {
			count, err = w.count()
		}
		if err == nil {
			b.rows, err = w.count()
		}
	}
	if err = cmp.Or(err, checkColumnCount(count)); err != nil {
		return nil, b, err
	}
	fields = make([]types.Field, count)
	for i := range fields {
		field := &fields[i]
		if field.Name, err = w.name(); err != nil {
			return nil, b, err
		}
		if field.Type, err = w.typeName(); err != nil {
			return nil, b, inColumn(field.Name, err)
		}
		if b.rows == 0 {
			continue
		}
		read, err := w.prefix(field.Type)
		if err != nil {
			return nil, b, inColumn(field.Name, err)
		}
		c, err := read(b.rows, nil)
		if err != nil {
			return nil, b, inColumn(field.Name, err)
		}
		b.columns = append(b.columns, valuesOf(c, field.Type))
	}
	return fields, b, nil
}

// columnReader reads the data of a column. The rows that nulls marks, if it is not nil, may hold anything.
type columnReader func(rows int, nulls []uint8) (column.Flat, error)

// prefix reads what precedes the data of a column, and returns the reader of that.
func (w *wire) prefix(t *types.Type) (columnReader, error) {
	switch t.Kind {
	case types.KindNothing:
		return func(rows int, _ []uint8) (column.Flat, error) {
			if _, err := w.appendBytes(nil, rows, 1); err != nil {
				return nil, err
			}
			return column.Flatten(column.Defaults(t, rows)), nil
		}, nil
	case types.KindNullable:
		read, err := w.prefix(t.Elem)
		return func(rows int, _ []uint8) (column.Flat, error) { return w.nullables(rows, read) }, err
	case types.KindArray, types.KindMap:
		read, err := w.prefix(t.Elem)
		return func(rows int, _ []uint8) (column.Flat, error) { return w.arrays(rows, read) }, err
	case types.KindTuple:
		readers, err := w.prefixes(t.Fields)
		return func(rows int, nulls []uint8) (column.Flat, error) { return readTuple(readers, rows, nulls) }, err
	case types.KindLowCardinality:
		_, err := w.version(t, dictionaryVersion)
		return func(rows int, _ []uint8) (column.Flat, error) { return w.dictionary(t, rows) }, err
	case types.KindQBit:
		return func(rows int, _ []uint8) (column.Flat, error) { return w.planes(t, rows) }, nil
	case types.KindVariant:
		return w.alternatives(t, t.Alternatives())
	case types.KindDynamic:
		return w.dynamicPrefix(t)
	case types.KindJSON:
		return w.jsonPrefix(t)
	}
	if !isScalar(t) {
		return nil, unsupportedIn(native, t)
	}
	return func(rows int, nulls []uint8) (column.Flat, error) {
		c := column.New(t)
		return c, w.scalars(c, t, rows, nulls)
	}, nil
}

func (w *wire) prefixes(fields []types.Field) (readers []columnReader, err error) {
	readers = make([]columnReader, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		readers[i], err = w.prefix(fields[i].Type)
	}
	return readers, err
}

// version reads the number that says how a column of t is laid out.
func (w *wire) version(t *types.Type, known ...uint64) (uint64, error) {
	version, err := w.word()
	if err == nil && !slices.Contains(known, version) {
		err = errcode.NotImplemented.Errorf("the serialization %d of %s is not supported", version, t)
	}
	return version, err
}

func (w *wire) nullables(rows int, read columnReader) (column.Flat, error) {
	nulls, err := w.appendBytes([]byte{}, rows, 1)
	if err != nil {
		return nil, err
	}
	toFlags(nulls)
	c, err := read(rows, nulls)
	return &column.Nullable{Nulls: nulls, Values: c}, err
}

// unsigned reads n numbers of some width.
func (w *wire) unsigned(n, width int) ([]uint64, error) {
	t := types.Integer(false, width)
	c := column.New(t)
	if err := cmp.Or(w.reserve(n, 8-width), w.scalars(c, t, n, nil)); err != nil {
		return nil, err
	}
	return convert.Numbers[uint64](c), nil
}

func (w *wire) arrays(rows int, read columnReader) (column.Flat, error) {
	ends, err := w.unsigned(rows, 8)
	if err != nil {
		return nil, err
	}
	offsets := make(column.Offsets, rows+1)
	for row, end := range ends {
		if end > maxBatchBytes {
			return nil, w.tooLarge()
		}
		if offsets[row+1] = int(end); offsets.Length(row) < 0 {
			return nil, damaged(native, "the offsets of arrays decrease")
		}
	}
	elems, err := read(offsets[rows], nil)
	return &column.Array{Offsets: offsets, Elems: elems}, err
}

func readTuple(readers []columnReader, rows int, nulls []uint8) (c *column.Tuple, err error) {
	c = &column.Tuple{Fields: make([]column.Flat, len(readers))}
	for i := 0; i < len(readers) && err == nil; i++ {
		c.Fields[i], err = readers[i](rows, nulls)
	}
	return c, err
}

// counted reads a word that says how many of something follow.
func (w *wire) counted() (int, error) {
	n, err := w.word()
	if err == nil && n > maxBatchBytes {
		return 0, w.tooLarge()
	}
	return int(n), err
}

func (w *wire) dictionary(t *types.Type, rows int) (column.Flat, error) {
	if rows == 0 {
		return column.New(t), nil
	}
	const hasKeys, logWidthMask = 0x200, 3
	flags, err := w.word()
	if layout := flags &^ logWidthMask; err != nil || layout != dictionaryInBlock && layout != hasKeys {
		return nil, cmp.Or(err, damaged(native, "a LowCardinality has no dictionary of its own"))
	}
	if !isScalar(t.NotNull()) {
		return nil, unsupportedIn(native, t)
	}
	keys := column.New(t.NotNull())
	size, err := w.counted()
	if err == nil {
		err = w.scalars(keys, t.NotNull(), size, nil)
	}
	if err != nil {
		return nil, err
	}
	if n, err := w.counted(); err != nil || n != rows {
		return nil, cmp.Or(err, damaged(native, "a LowCardinality has the wrong number of rows"))
	}
	indexes, err := w.unsigned(rows, 1<<(flags&logWidthMask))
	if err != nil {
		return nil, err
	}
	return w.lookUp(keys, indexes, t)
}

// lookUp spells out the rows of a LowCardinality. If it may be NULL, that is the first key.
func (w *wire) lookUp(keys column.Flat, indexes []uint64, t *types.Type) (column.Flat, error) {
	places, nulls, size := make([]uint32, len(indexes)), make([]uint8, len(indexes)), len(indexes)*max(8, t.NotNull().Bytes())
	texts, _ := keys.(*column.Strings)
	for row, index := range indexes {
		if index >= uint64(keys.Len()) {
			return nil, damaged(native, "an index lies outside the dictionary")
		}
		if places[row] = uint32(index); index == 0 {
			nulls[row] = 1
		}
		if texts != nil {
			size += texts.Offsets.Length(int(index))
		}
	}
	if err := w.reserve(size, 1); err != nil {
		return nil, err
	}
	c := column.Flatten(keys.Take(places))
	if t.IsNullable() {
		c = &column.Nullable{Nulls: nulls, Values: c}
	}
	return c, nil
}

// planes reads a QBit. A row of a plane is a big-endian number whose bit j belongs to element j of a group.
func (w *wire) planes(t *types.Type, rows int) (column.Flat, error) {
	width, planeBytes := t.Elem.Width(), (t.Stride+7)/8
	bits := 8 * width
	raw, err := w.appendBytes(nil, rows, t.Length/t.Stride*bits*planeBytes)
	if err != nil {
		return nil, err
	}
	elems := column.New(t.Elem).(column.Numbers)
	dst := elems.Extend(rows * t.Length)
	for i := range len(raw) / planeBytes {
		plane, row, src := i/rows, i%rows, raw[i*planeBytes:][:planeBytes]
		bit := bits - 1 - plane%bits
		group := dst[(row*t.Length+plane/bits*t.Stride)*width+bit/8:]
		for j := range t.Stride {
			group[j*width] |= src[planeBytes-1-j/8] >> (j % 8) & 1 << (bit % 8)
		}
	}
	return &column.Array{Offsets: column.EvenOffsets(rows, t.Length), Elems: elems}, nil
}
