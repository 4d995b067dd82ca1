package engine

import (
	"encoding/binary"
	"math"

	"searchd/internal/bitmap"
	"searchd/internal/errcode"
)

// Delete marks are stored as entries of a uint32 and a uint64: the number of a word of the bitmap, and that word.
// With fullRun in the number, the second is how many words from there on are full. So dropping a partition of any
// size takes little room. Two encodings, joined, encode their union.
const (
	markBytes = 4 + 8
	fullRun   = 1 << 31
)

func encodeMarks(rows bitmap.Bitmap) (encoded []byte) {
	for i := 0; i < len(rows); {
		number, value, words := uint32(i), rows[i], 1
		if value == math.MaxUint64 {
			for i+words < len(rows) && rows[i+words] == value {
				words++
			}
			number, value = number|fullRun, uint64(words)
		}
		if i += words; value != 0 {
			encoded = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(encoded, number), value)
		}
	}
	return encoded
}

func (p *PartView) applyMarks(encoded []byte) error {
	for ; len(encoded) >= markBytes; encoded = encoded[markBytes:] {
		number, value, words := binary.LittleEndian.Uint32(encoded), binary.LittleEndian.Uint64(encoded[4:]), uint64(1)
		if number&fullRun != 0 {
			number, value, words = number&^fullRun, math.MaxUint64, value
		}
		for word := int(number); words > 0; word, words = word+1, words-1 {
			if word*64 >= p.Rows() {
				return errcode.CorruptedData.Errorf("delete marks lie outside part %s", p.Name())
			}
			p.markWord(word, value)
		}
	}
	return nil
}
