package part

import (
	"sync"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/qbit"
)

type dictionaryEncoder struct {
	writer *Writer
	path   string
	known  map[string]uint32
	codes  *integerEncoder[uint32]
	values encoder
}

func newDictionaryEncoder(w *Writer, path string, t *types.Type, codec Codec) *dictionaryEncoder {
	return &dictionaryEncoder{
		writer: w, path: path, known: map[string]uint32{},
		codes: newIntegerEncoder[uint32](w, path+"/codes", codec), values: w.newEncoder(path+"/values", t, codec),
	}
}

func (e *dictionaryEncoder) append(c column.Column) error {
	flat := column.Flatten(c)
	keys, plain := flat.(*column.Strings)
	if !plain {
		keys = column.Keys([]column.Column{flat}, flat.Len())
	}
	codes := make([]uint32, flat.Len())
	var firstSeen []uint32
	for row := range codes {
		code, ok := e.known[string(keys.At(row))]
		if !ok {
			code = uint32(len(e.known))
			e.known[string(keys.At(row))] = code
			firstSeen = append(firstSeen, uint32(row))
		}
		codes[row] = code
	}
	e.codes.add(codes...)
	return e.values.append(flat.Take(firstSeen))
}

func (e *dictionaryEncoder) finish() error {
	e.writer.directory.Numbers[e.path+"/distinct"] = len(e.known)
	return finishAll(e.codes, e.values)
}

type dictionaryDecoder struct {
	codes  *integerDecoder[uint32]
	values func() (column.Flat, error)
}

func newDictionaryDecoder(o *opener, path string, t *types.Type) *dictionaryDecoder {
	values, all := o.decoder(path+"/values", t), []RowRange{{0, o.directory.Numbers[path+"/distinct"]}}
	return &dictionaryDecoder{
		codes:  newIntegerDecoder[uint32](o, path+"/codes"),
		values: sync.OnceValues(func() (column.Flat, error) { return readFlat(values, all, qbit.Portion{}) }),
	}
}

func (d *dictionaryDecoder) read(ranges []RowRange, _ qbit.Portion) (column.Column, error) {
	values, err := d.values()
	if err != nil {
		return nil, err
	}
	codes, err := d.codes.values(ranges, 0)
	if err != nil {
		return nil, err
	}
	if values.Len() > max(len(codes), GranuleRows) {
		return values.Take(codes), nil // smaller than the dictionary, which a holder would be charged for
	}
	return column.Pick(values, codes), nil
}
