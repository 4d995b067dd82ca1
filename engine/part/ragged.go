package part

import (
	"searchd/engine/column"
	"searchd/internal/blob"
	"searchd/internal/lanes"
)

// offsetEncoder stores where rows of varying length end. Until two lengths differ it stores nothing
// but the length, under "/even".
type offsetEncoder struct {
	writer       *Writer
	path         string
	codec        Codec
	ends         *integerEncoder[uint64] // nil while all rows have one length
	rows, length int                     // of those rows
	total        int
	scratch      []uint64
}

func newOffsetEncoder(w *Writer, path string, codec Codec) *offsetEncoder {
	return &offsetEncoder{writer: w, path: path, codec: codec}
}

func (e *offsetEncoder) add(offsets column.Offsets) {
	rows := len(offsets) - 1
	if e.rows == 0 && rows > 0 {
		e.length = offsets.Length(0)
	}
	if e.ends == nil && offsets.FirstUneven(e.length) >= 0 {
		e.ends = newIntegerEncoder[uint64](e.writer, e.path+"/ends", e.codec)
		for row := range e.rows + 1 {
			e.ends.add(uint64(row * e.length))
		}
	}
	if e.ends != nil {
		e.scratch = e.scratch[:0]
		for _, end := range offsets[1:] {
			e.scratch = append(e.scratch, uint64(e.total+end))
		}
		e.ends.add(e.scratch...)
	}
	e.rows, e.total = e.rows+rows, e.total+offsets[rows]
}

func (e *offsetEncoder) finish() error {
	if e.ends != nil {
		return e.ends.finish()
	}
	e.writer.directory.Numbers[e.path+"/even"] = e.length
	return nil
}

type offsetDecoder struct {
	ends   *integerDecoder[uint64] // nil if every row has the same length
	length int
}

func newOffsetDecoder(o *opener, path string) offsetDecoder {
	if length, ok := o.directory.Numbers[path+"/even"]; ok {
		return offsetDecoder{length: length}
	}
	return offsetDecoder{ends: newIntegerDecoder[uint64](o, path+"/ends")}
}

// resolve returns the offsets of the given rows laid end to end, and where their items are stored.
func (d offsetDecoder) resolve(arena *column.Arena, ranges []RowRange) (column.Offsets, []RowRange, error) {
	stored := make([]RowRange, len(ranges))
	if d.ends == nil {
		for i, r := range ranges {
			stored[i] = RowRange{r.From * d.length, r.To * d.length}
		}
		return column.EvenOffsets(countRows(ranges), d.length), stored, nil
	}
	ends, err := d.ends.around(arena, ranges)
	if err != nil {
		return nil, nil, err
	}
	// The offsets replace the ends, of which each range has one more than its rows.
	all := blob.Cast[int64](ends)
	rows, total := 0, int64(0)
	for i, r := range ranges {
		own := all[rows+i:][:r.Len()+1]
		first, last := own[0], own[r.Len()]
		stored[i] = RowRange{int(first), int(last)}
		if r.Len() == 1 {
			all[rows], all[rows+1] = total, total+last-first
		} else {
			lanes.Scale(all[rows:], own, 1, total-first)
		}
		rows, total = rows+r.Len(), total+last-first
	}
	offsets := column.Offsets{0}
	if rows > 0 {
		offsets = blob.Cast[int](all)[: rows+1 : rows+1]
	}
	return offsets, stored, nil
}

type stringEncoder struct {
	offsets *offsetEncoder
	text    *sink
}

func newStringEncoder(w *Writer, path string, codec Codec) stringEncoder {
	offsets := newOffsetEncoder(w, path, codec)
	if codec.Compression == Default {
		codec.Compression = bytePairs
	}
	return stringEncoder{offsets, w.newSink(path+"/text", codec)}
}

func (e stringEncoder) append(c column.Column) error {
	values := column.Flatten(c).(*column.Strings)
	e.offsets.add(values.Offsets)
	e.text.add(values.Data)
	return nil
}

func (e stringEncoder) finish() error {
	e.text.flush()
	return e.offsets.finish()
}

type stringDecoder struct {
	offsets offsetDecoder
	text    *source
}

func (d *stringDecoder) read(ranges []RowRange, how reading) (column.Column, error) {
	offsets, stored, err := d.offsets.resolve(how.arena, ranges)
	if err != nil {
		return nil, err
	}
	data, err := d.text.gather(how.arena, stored, 1)
	return column.StringsIn(how.arena, offsets, data), err
}

type arrayEncoder struct {
	offsets *offsetEncoder
	elems   encoder
}

func (e arrayEncoder) append(c column.Column) error {
	array := column.Flatten(c).(*column.Array)
	e.offsets.add(array.Offsets)
	return e.elems.append(array.Elems)
}

func (e arrayEncoder) finish() error {
	if err := e.offsets.finish(); err != nil {
		return err
	}
	return e.elems.finish()
}

type arrayDecoder struct {
	offsets offsetDecoder
	elems   decoder
}

func (d *arrayDecoder) read(ranges []RowRange, how reading) (column.Column, error) {
	offsets, stored, err := d.offsets.resolve(how.arena, ranges)
	if err != nil {
		return nil, err
	}
	elems, err := readFlat(d.elems, stored, how)
	return &column.Array{Offsets: offsets, Elems: elems}, err
}
