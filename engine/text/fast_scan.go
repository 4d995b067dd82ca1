package text

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/floatscan"
)

// Shortcut is a Scanner that knows only the way that programs spell a value. Where it finds
// anything else it leaves dst alone and returns 0, and the Scanner or Parser has to decide.
type Shortcut func(dst column.Flat, b []byte) int

// NewShortcut returns the shortcut of t, or nil. In the styles other than Quoted and JSON, it takes no string on its own.
func NewShortcut(t *types.Type, s Style) Shortcut {
	var quote byte
	switch s {
	case Quoted:
		quote = '\''
	case JSON:
		quote = '"'
	}
	switch t = t.Plain(); {
	case t.Kind == types.KindNullable:
		return nullableShortcut(NewShortcut(t.Elem, s))
	case t.Kind == types.KindArray && s == JSON:
		return arrayShortcut(NewShortcut(t.Elem, JSON))
	case t.Kind == types.KindArray:
		return arrayShortcut(NewShortcut(t.Elem, Quoted))
	case t.Kind == types.KindString && quote != 0:
		return stringShortcut(quote)
	case t.Kind == types.KindDate:
		return timeShortcut[uint16](quote, len(time.DateOnly), secondsPerDay)
	case t.Kind == types.KindDateTime && t.Location().String() == "UTC":
		return timeShortcut[uint32](quote, len(time.DateTime), 1)
	case t.IsDecimal() && t.Bytes() == 4:
		return decimalShortcut[int32](t)
	case t.IsDecimal() && t.Bytes() == 8:
		return decimalShortcut[int64](t)
	}
	return numberShortcuts[t.Kind]
}

var numberShortcuts = map[types.Kind]Shortcut{
	types.KindUInt8: takeInteger[uint8], types.KindUInt16: takeInteger[uint16], types.KindUInt32: takeInteger[uint32], types.KindUInt64: takeInteger[uint64],
	types.KindInt8: takeInteger[int8], types.KindInt16: takeInteger[int16], types.KindInt32: takeInteger[int32], types.KindInt64: takeInteger[int64],
	types.KindFloat32: floatShortcut(floatscan.Float32[[]byte]), types.KindFloat64: floatShortcut(floatscan.Float64[[]byte]),
}

// take appends a value whose text has length n, if a word ends there.
func take[T column.Element](dst column.Flat, value T, b []byte, n int) int {
	if n == 0 || n < len(b) && !endsWord[b[n]] {
		return 0
	}
	vector := dst.(*column.Vector[T])
	vector.Values = append(vector.Values, value)
	return n
}

// fewDigits reads at most 19 digits from i on, which cannot overflow, and returns the offset past them.
func fewDigits(b []byte, i int) (v uint64, end int) {
	last := min(len(b), i+19)
	for ; i+8 <= last; i += 8 {
		w := binary.LittleEndian.Uint64(b[i:]) ^ allZeroes
		if (w+0x76*eachByte|w)&highBits != 0 {
			break
		}
		w = w * (10<<8 + 1) >> 8 & 0x00FF_00FF_00FF_00FF
		w = w * (100<<16 + 1) >> 16 & 0x0000FFFF_0000FFFF
		v = v*1e8 + w*(10000<<32+1)>>32
	}
	for ; i < last && b[i]-'0' <= 9; i++ {
		v = v*10 + uint64(b[i]-'0')
	}
	return v, i
}

func signLength(b []byte) int {
	if at(b, 0, '-') {
		return 1
	}
	return 0
}

func takeInteger[T column.Integer](dst column.Flat, b []byte) int {
	sign := signLength(b)
	size, n := fewDigits(b, sign)
	if n == sign {
		return 0
	}
	if n < len(b) && b[n]-'0' <= 9 {
		high, low := bits.Mul64(size, 10)
		if size, n = low+uint64(b[n]-'0'), n+1; high != 0 || size < low {
			return 0
		}
	}
	if sign == 1 {
		size = -size
	}
	if value := T(size); uint64(value) == size && (value < 0) == (sign == 1) {
		return take(dst, value, b, n)
	}
	return 0
}

func floatShortcut[F float32 | float64](scan func([]byte) (F, int)) Shortcut {
	return func(dst column.Flat, b []byte) int {
		f, n := scan(b)
		return take(dst, f, b, n)
	}
}

func decimalShortcut[T int32 | int64](t *types.Type) Shortcut {
	var powers [19]uint64
	for i := range powers {
		powers[i] = uint64(pow10(i))
	}
	return func(dst column.Flat, b []byte) int {
		sign := signLength(b)
		whole, n := fewDigits(b, sign)
		if n == sign || whole >= powers[t.Precision-t.Scale] {
			return 0
		}
		value := whole * powers[t.Scale]
		if at(b, n, '.') {
			fraction, end := fewDigits(b, n+1)
			if end-n-1 > t.Scale {
				return 0
			}
			value, n = value+fraction*powers[t.Scale-(end-n-1)], end
		}
		return take(dst, T(value)*T(1-2*sign), b, n)
	}
}

// timeShortcut reads so many bytes of 2006-01-02 15:04:05 in UTC, as a count of some seconds.
func timeShortcut[T uint16 | uint32](quote byte, length int, unit int64) Shortcut {
	margin := int(min(quote, 1))
	return func(dst column.Flat, b []byte) int {
		n := length + 2*margin
		if len(b) < n || quote != 0 && (b[0] != quote || b[n-1] != quote) {
			return 0
		}
		seconds := usualTime(b[margin:][:length])
		if count := seconds / unit; seconds >= 0 && int64(T(count)) == count {
			return take(dst, T(count), b, n)
		}
		return 0
	}
}

// usualTime returns the seconds since 1970 of a date, or of a date and time, or else a negative number.
func usualTime(b []byte) int64 {
	pair := func(i int) int64 {
		if high, low := b[i]-'0', b[i+1]-'0'; high <= 9 && low <= 9 {
			return int64(10*high + low)
		}
		return math.MinInt32
	}
	year, month, day := 100*pair(0)+pair(2), pair(5), pair(8)
	if b[4] != '-' || b[7] != '-' || year < 1970 || month < 1 || month > 12 || day < 1 ||
		day > 28 && !(calendar{year: int(year), month: int(month), day: int(day)}).exists() {
		return -1
	}
	if month -= 3; month < 0 { // a year that starts in March ends with its leap day
		year, month = year-1, month+12
	}
	const daysTo1970 = 719468
	seconds := (365*year + year/4 - year/100 + year/400 + (153*month+2)/5 + day - 1 - daysTo1970) * secondsPerDay
	if len(b) == len(time.DateOnly) {
		return seconds
	}
	hour, minute, second := pair(11), pair(14), pair(17)
	if b[10] != ' ' && b[10] != 'T' || b[13] != ':' || b[16] != ':' || uint64(hour) > 23 || uint64(minute) > 59 || uint64(second) > 59 {
		return -1
	}
	return seconds + 3600*hour + 60*minute + second
}

func stringShortcut(quote byte) Shortcut {
	return func(dst column.Flat, b []byte) int {
		if !at(b, 0, quote) {
			return 0
		}
		values := dst.(*column.Strings)
		for data, i := values.Data, 1; ; {
			end := nextSpecial(b, i, quote, quote, 0)
			switch data = append(data, b[i:end]...); {
			case at(b, end, quote) && !at(b, end+1, quote):
				values.Data = data
				values.EndRow()
				return end + 1
			case end+1 >= len(b) || b[end] != '\\':
				return 0
			case unescapes[b[end+1]] != 0:
				data, i = append(data, unescapes[b[end+1]]), end+2
			default:
				data, i = appendEscape(data, b[end:], quote == '"')
				i += end
			}
		}
	}
}

func nullableShortcut(value Shortcut) Shortcut {
	if value == nil {
		return nil
	}
	return func(dst column.Flat, b []byte) int {
		nullable := dst.(*column.Nullable)
		n := value(nullable.Values, b)
		if n > 0 {
			nullable.Nulls = append(nullable.Nulls, 0)
		}
		return n
	}
}

func arrayShortcut(elem Shortcut) Shortcut {
	if elem == nil {
		return nil
	}
	return func(dst column.Flat, b []byte) int {
		if !at(b, 0, '[') {
			return 0
		}
		array := dst.(*column.Array)
		if n := scanFloats(array.Elems, b); n > 0 {
			array.EndRow()
			return n
		}
		i := 1
		for more := !at(b, i, ']'); more; {
			n := elem(array.Elems, b[i:])
			if i += n; n == 0 || !at(b, i, ',') && !at(b, i, ']') {
				array.Elems.Truncate(array.Offsets[array.Len()])
				return 0
			}
			if more = b[i] == ','; more {
				i = SkipSpace(b, i+1)
			}
		}
		array.EndRow()
		return i + 1
	}
}
