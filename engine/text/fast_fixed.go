package text

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"searchd/engine/types"
)

// hexDigits returns the eight digits of x as the bytes of a word. The first is the lowest.
func hexDigits(x uint32) uint64 {
	w := (uint64(x)<<16 | uint64(x)) & 0x0000FFFF_0000FFFF
	w = (w<<8 | w) & 0x00FF00FF_00FF00FF
	w = (w<<4 | w) & (0x0F * eachByte)
	letters := (w + 6*eachByte) >> 4 & eachByte
	return bits.ReverseBytes64(w + allZeroes + letters*('a'-'9'-1))
}

func appendUUID(dst []byte, first, last uint64) []byte {
	var b [36]byte
	second, third := hexDigits(uint32(first)), hexDigits(uint32(last>>32))
	binary.LittleEndian.PutUint64(b[:], hexDigits(uint32(first>>32)))
	for i, group := range [...]uint64{second, second >> 32, third, third >> 32} {
		b[8+5*i] = '-'
		binary.LittleEndian.PutUint32(b[9+5*i:], uint32(group))
	}
	binary.LittleEndian.PutUint64(b[28:], hexDigits(uint32(last)))
	return append(dst, b[:]...)
}

// plainSecond reads a DateTime in UTC that is spelled YYYY-MM-DD hh:mm:ss.
func plainSecond(b []byte, t *types.Type) (uint32, bool) {
	if len(b) != len(time.DateTime) || t.Location() != time.UTC {
		return 0, false
	}
	second := usualTime(b)
	return uint32(second), second >= 0 && second <= math.MaxUint32
}
