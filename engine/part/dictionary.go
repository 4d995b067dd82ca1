package part

import (
	"math/bits"
	"sync"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/internal/lanes"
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

func (e *dictionaryEncoder) finish() error { return e.finishWith(len(e.known)) }

func (e *dictionaryEncoder) finishWith(values int) error {
	e.writer.directory.Numbers[e.path+"/distinct"] = values
	return finishAll(e.codes, e.values)
}

// dictionaryDecoder reads what a dictionaryEncoder or a repeatEncoder wrote.
type dictionaryDecoder struct {
	file   *File // to blame
	codes  *integerDecoder[uint32]
	values decoder
	count  int
	all    func() (column.Flat, error) // nil if the values are too many to keep in memory
}

func newDictionaryDecoder(o *opener, path string, t *types.Type) *dictionaryDecoder {
	const keptBytes = 16 << 10
	d := &dictionaryDecoder{file: o.files[0], codes: newIntegerDecoder[uint32](o, path+"/codes"), count: o.directory.Numbers[path+"/distinct"]}
	d.values = o.decoder(path+"/values", t.Plain())
	if hasDictionary(t) || d.count <= lastingValues && d.values.(*stringDecoder).text.size <= keptBytes {
		d.all = sync.OnceValues(func() (column.Flat, error) { return readFlat(d.values, []RowRange{{0, d.count}}, reading{}) })
	}
	return d
}

func (d *dictionaryDecoder) read(ranges []RowRange, how reading) (column.Column, error) {
	codes, err := d.codes.values(how.arena, ranges, 0)
	if err != nil {
		return nil, err
	}
	return d.lookUp(codes, how)
}

func (d *dictionaryDecoder) pick(rows []uint32, how reading) (column.Column, error) {
	codes, err := d.codes.valuesAt(how.arena, rows)
	if err != nil {
		return nil, err
	}
	return d.lookUp(codes, how)
}

// lookUp returns the values of codes, which it may change.
func (d *dictionaryDecoder) lookUp(codes []uint32, how reading) (column.Column, error) {
	var least, greatest uint32
	if len(codes) > 0 {
		if least, greatest = lanes.Bounds(codes); int(greatest) >= d.count {
			return nil, d.file.corrupt("a row refers to value %d of a dictionary of %d", greatest, d.count)
		}
	}
	if d.all != nil {
		values, err := d.all()
		if err != nil {
			return nil, err
		}
		if values.Len() > max(len(codes), GranuleRows) {
			return column.TakeIn(how.arena, values, codes), nil // smaller than the dictionary, which a holder would be charged for
		}
		return column.PickIn(how.arena, values, codes), nil
	}
	if len(codes) == 0 {
		return column.StringsOf(), nil
	}
	span := int(greatest-least) + 1
	if span > farCodes*len(codes) {
		return pick(d.values, codes, how)
	}
	lanes.Scale(codes, codes, 1, -least)
	ranges := []RowRange{{int(least), int(least) + span}}
	if span > 2*len(codes) {
		ranges = renumber(codes, int(least), span)
	}
	values, err := readFlat(d.values, ranges, how)
	if err != nil || values.Len() == len(codes) && countsUp(codes) {
		return values, err
	}
	return column.PickIn(how.arena, values, codes), nil
}

// farCodes is the average gap between codes past which it is not worth looking for equal ones.
const farCodes = 1024

// renumber replaces codes, which count from least, with their ranks, and returns the ranges of those in use.
func renumber(codes []uint32, least, span int) (used []RowRange) {
	set := bitmap.New(span)
	for _, code := range codes {
		set.Add(code)
	}
	below, count := make([]uint32, len(set)), 0
	used = make([]RowRange, 0, set.Count())
	for w, word := range set {
		below[w], count = uint32(count), count+bits.OnesCount64(word)
		for ; word != 0; word &= word - 1 {
			code := least + 64*w + bits.TrailingZeros64(word)
			used = AppendRange(used, RowRange{code, code + 1})
		}
	}
	for i, code := range codes {
		codes[i] = below[code/64] + uint32(bits.OnesCount64(set[code/64]&(1<<(code%64)-1)))
	}
	return used
}

func countsUp(codes []uint32) bool {
	for i, code := range codes {
		if code != uint32(i) {
			return false
		}
	}
	return true
}
