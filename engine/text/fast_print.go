package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"time"

	"searchd/engine/column"
)

const (
	eachByte  = 0x0101010101010101
	highBits  = 0x80 * eachByte
	allZeroes = '0' * eachByte
)

// nextSpecial returns the offset, from i on, of the first control character or backslash in b, or of either given
// byte, or of one that has a bit of mask. Without any it is len(b).
func nextSpecial(b []byte, i int, first, second byte, mask uint64) int {
	firsts, seconds := uint64(first)*eachByte, uint64(second)*eachByte
	for ; i+8 <= len(b); i += 8 {
		w := binary.LittleEndian.Uint64(b[i:])
		// A subtraction borrows into the high bit of the lowest byte that it takes below zero.
		borrows := (w - ' '*eachByte) | (w ^ '\\'*eachByte - eachByte) | (w ^ firsts - eachByte) | (w ^ seconds - eachByte)
		if found := borrows&^w&highBits | w&mask; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for ; i < len(b); i++ {
		if c := b[i]; c < ' ' || c == '\\' || c == first || c == second || c&byte(mask) != 0 {
			break
		}
	}
	return i
}

// eightDigits returns the digits of v, which is below 10^8, as the values of the bytes of a word. The first is the lowest.
func eightDigits(v uint64) uint64 {
	fours := v/10000 | v%10000<<32
	hundreds := fours * 10486 >> 20 & 0x7F_0000007F
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000F_000F_000F_000F
	return tens | (twos-10*tens)<<8
}

func appendUint(dst []byte, v uint64) []byte {
	if v >= 1e8 {
		return binary.LittleEndian.AppendUint64(appendUint(dst, v/1e8), eightDigits(v%1e8)|allZeroes)
	}
	digits := eightDigits(v)
	zeros := bits.TrailingZeros64(digits|1<<56) / 8
	return binary.LittleEndian.AppendUint64(dst, (digits|allZeroes)>>(8*zeros))[:len(dst)+8-zeros]
}

func appendInt(dst []byte, v int64) []byte {
	if v < 0 {
		return appendUint(append(dst, '-'), -uint64(v))
	}
	return appendUint(dst, uint64(v))
}

// narrowDecimalPrinter prints a Decimal of at most 64 bits.
func narrowDecimalPrinter[T int32 | int64](c column.Column, scale int, s Style) Printer {
	values := column.Values[T](c)
	return func(dst []byte, row int) []byte {
		size := uint64(values[row])
		if values[row] < 0 {
			dst, size = append(dst, '-'), -size
		}
		var buffer [32]byte
		return appendScaled(dst, appendUint(buffer[:0], size), scale, s&TrailingZeros != 0)
	}
}

// appendTime is t.AppendFormat, and quicker for the two usual layouts.
func appendTime(dst []byte, t time.Time, layout string) []byte {
	year, month, day := t.Date()
	if layout != time.DateOnly && layout != time.DateTime || year < 0 || year > 9999 {
		return t.AppendFormat(dst, layout)
	}
	start := len(dst)
	dst = slices.Grow(dst, len(time.DateTime))[:start+len(layout)]
	b, digits := dst[start:], eightDigits(uint64(year*10000+int(month)*100+day))|allZeroes
	binary.LittleEndian.PutUint64(b, digits&0xFFFFFFFF|'-'<<32|digits>>32&0xFFFF<<40|'-'<<56)
	binary.LittleEndian.PutUint16(b[8:], uint16(digits>>48))
	if len(b) > len(time.DateOnly) {
		hour, minute, second := t.Clock()
		b[10], digits = ' ', eightDigits(uint64(hour*1000000+minute*1000+second))
		binary.LittleEndian.PutUint64(b[11:], digits|allZeroes|':'<<16|':'<<40)
	}
	return dst
}
