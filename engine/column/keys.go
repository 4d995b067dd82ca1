package column

import "encoding/binary"

// Keys encodes each row of columns as bytes that are equal exactly when the rows are, for hashing.
// NULL equals NULL, and floats compare by their bits.
func Keys(columns []Column, rows int) *Strings {
	encoders := make([]keyEncoder, len(columns))
	for i, c := range columns {
		encoders[i] = newKeyEncoder(Flatten(c))
	}
	keys := &Strings{Offsets: make(Offsets, 1, rows+1), Data: make([]byte, 0, 8*rows*len(columns))}
	for row := range rows {
		for _, encode := range encoders {
			keys.Data = encode(keys.Data, row, row+1)
		}
		keys.EndRow()
	}
	return keys
}

// keyEncoder appends the rows from..to-1 of one column.
type keyEncoder func(key []byte, from, to int) []byte

func newKeyEncoder(c Flat) keyEncoder {
	switch c := c.(type) {
	case Numbers:
		raw, width := c.Bytes(), c.Size()/max(c.Len(), 1)
		return func(key []byte, from, to int) []byte { return append(key, raw[from*width:to*width]...) }
	case *Strings:
		return raggedKeyEncoder(c.Offsets, newKeyEncoder(VectorOf(c.Data...)))
	case *Array:
		return raggedKeyEncoder(c.Offsets, newKeyEncoder(c.Elems))
	case *Nullable:
		values := newKeyEncoder(c.Values)
		return func(key []byte, from, to int) []byte {
			for row := from; row < to; row++ {
				if key = append(key, c.Nulls[row]); c.Nulls[row] == 0 {
					key = values(key, row, row+1)
				}
			}
			return key
		}
	}
	var fields []keyEncoder
	for _, field := range c.(*Tuple).Fields {
		fields = append(fields, newKeyEncoder(field))
	}
	return func(key []byte, from, to int) []byte {
		for _, field := range fields {
			key = field(key, from, to)
		}
		return key
	}
}

func raggedKeyEncoder(offsets Offsets, items keyEncoder) keyEncoder {
	return func(key []byte, from, to int) []byte {
		for row := from; row < to; row++ {
			key = binary.AppendUvarint(key, uint64(offsets.Length(row)))
		}
		return items(key, offsets[from], offsets[to])
	}
}
