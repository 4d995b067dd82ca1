package part

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"searchd/engine/column"
)

const (
	// windowRows is how often a repeatEncoder forgets, so that the values of a run of rows lie together.
	windowRows = 8192
	// lastingValues is the most values that it keeps from one window to the next.
	lastingValues = 512
	// Longer values are stored each time, so that a few stored bytes never stand for very many.
	maxRepeatBytes = 512
	// skippedWindows follow one that had hardly any repeats.
	skippedWindows = 7
	maxProbes      = 16
)

// repeatEncoder stores a String as a dictionary in which a value may come again in each window of rows.
// A value that repeats is then stored, decoded, tested and hashed once for the window.
type repeatEncoder struct {
	dictionaryEncoder
	rows, count int
	skipUntil   int // a row

	recent *column.Strings // the values since it last forgot, with "" for those that are not looked for
	slots  []uint16        // by hash, one more than a place in recent
}

func newRepeatEncoder(w *Writer, path string) *repeatEncoder {
	return &repeatEncoder{recent: column.StringsOf(), dictionaryEncoder: dictionaryEncoder{
		writer: w, path: path, codes: newIntegerEncoder[uint32](w, path+"/codes", Codec{}), values: newStringEncoder(w, path+"/values", Codec{}),
	}}
}

func (e *repeatEncoder) append(c column.Column) error {
	text := column.Flatten(c).(*column.Strings)
	codes, fresh := make([]uint32, text.Len()), make([]uint32, 0, text.Len())
	for row := range codes {
		code := e.count
		if e.rows >= e.skipUntil {
			code = e.codeOf(text.At(row))
		}
		if codes[row] = uint32(code); code == e.count {
			fresh, e.count = append(fresh, uint32(row)), e.count+1
		}
		if e.rows++; e.rows%windowRows == 0 && e.recent.Len() > lastingValues {
			if e.recent.Len() > windowRows*15/16 {
				e.skipUntil = e.rows + skippedWindows*windowRows
			}
			e.recent.Truncate(0)
			clear(e.slots)
		}
	}
	if e.codes.add(codes...); len(fresh) == len(codes) {
		return e.values.append(text)
	}
	return e.values.append(text.Take(fresh))
}

// codeOf returns the code that a value has, or else the next one.
func (e *repeatEncoder) codeOf(value []byte) int {
	const slots = 4 * windowRows
	if len(value) > maxRepeatBytes {
		e.recent.EndRow()
		return e.count
	}
	if e.slots == nil {
		e.slots = make([]uint16, slots)
	}
	at := xxh3.Hash(value) % slots
	for probe := 0; e.slots[at] != 0 && probe < maxProbes; probe, at = probe+1, (at+1)%slots {
		if place := int(e.slots[at]) - 1; bytes.Equal(e.recent.At(place), value) {
			return e.count - e.recent.Len() + place
		}
	}
	e.recent.Add(value)
	e.slots[at] = uint16(e.recent.Len())
	return e.count
}

func (e *repeatEncoder) finish() error { return e.finishWith(e.count) }
