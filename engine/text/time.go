package text

import (
	"bytes"
	"math"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

const (
	secondsPerDay = 24 * 60 * 60
	nanoDigits    = 9
	// The years 0 to 9999, in seconds since 1970.
	firstSecond, lastSecond = -62167219200, 253402300799
)

func pow10(n int) int64 { return int64(math.Pow10(n)) }

func timePrinter(t *types.Type, c column.Column, s Style) Printer {
	layout, zone := time.DateTime, t.Location()
	var instant func(row int) time.Time
	switch t.Kind {
	case types.KindDate:
		days := column.Values[uint16](c)
		layout, instant = time.DateOnly, func(row int) time.Time { return time.Unix(int64(days[row])*secondsPerDay, 0) }
	case types.KindDate32:
		days := column.Values[int32](c)
		layout, instant = time.DateOnly, func(row int) time.Time { return time.Unix(int64(days[row])*secondsPerDay, 0) }
	case types.KindDateTime:
		seconds := column.Values[uint32](c)
		instant = func(row int) time.Time { return time.Unix(int64(seconds[row]), 0) }
	default:
		ticks, perSecond, nanos := column.Values[int64](c), pow10(t.Scale), pow10(nanoDigits-t.Scale)
		instant = func(row int) time.Time { return time.Unix(ticks[row]/perSecond, ticks[row]%perSecond*nanos) }
		if t.Scale > 0 {
			layout += ".000000000"[:1+t.Scale]
		}
	}
	quote := s.quote()
	switch {
	case t.IsDate():
	case s&ISOTimes != 0:
		layout, zone = "2006-01-02T"+layout[len("2006-01-02 "):]+"Z", time.UTC
	case s&UnixTimes != 0 && t.Kind == types.KindDateTime:
		return enclosed(integerPrinter[uint32](c), quote)
	case s&UnixTimes != 0:
		return enclosed(widePrinter(types.DecimalOfWidth(8, t.Scale), c, TrailingZeros), quote)
	}
	return func(dst []byte, row int) []byte {
		return append(appendTime(append(dst, quote...), instant(row).In(zone), layout), quote...)
	}
}

func (d dialect) timeParser(t *types.Type) Parser {
	switch t.Kind {
	case types.KindDate:
		return vectorParser(func(field []byte) (uint16, error) {
			if days, n, _ := scanDigits(field); !d.cast && n == len(field) && n > 0 && n <= 5 && days <= math.MaxUint16 {
				return uint16(days), nil
			}
			when, err := d.parseTime(field, t, 0, (math.MaxUint16+1)*secondsPerDay-1)
			return uint16(when.Unix() / secondsPerDay), err
		})
	case types.KindDate32:
		return vectorParser(func(field []byte) (int32, error) {
			when, err := d.parseTime(field, t, types.FirstDate32*secondsPerDay, types.LastDate32*secondsPerDay)
			return int32(when.Unix() / secondsPerDay), err
		})
	case types.KindDateTime:
		return vectorParser(func(field []byte) (uint32, error) {
			if second, ok := plainSecond(field, t); ok {
				return second, nil
			}
			when, err := d.parseTime(field, t, 0, math.MaxUint32)
			return uint32(when.Unix()), err
		})
	}
	perSecond, nanos := pow10(t.Scale), pow10(nanoDigits-t.Scale)
	first, last := max(firstSecond, math.MinInt64/perSecond), min(lastSecond, math.MaxInt64/perSecond-1)
	return vectorParser(func(field []byte) (int64, error) {
		when, err := d.parseTime(field, t, first, last)
		return when.Unix()*perSecond + int64(when.Nanosecond())/nanos, err
	})
}

// parseTime reads an instant that lies between two seconds since 1970. For a Date it is the day as
// written, whatever zone follows.
func (d dialect) parseTime(field []byte, t *types.Type, first, last int64) (time.Time, error) {
	code := errcode.CannotParseDateTime
	if t.IsDate() {
		code = errcode.CannotParseDate
	}
	when, ok := parseTimestamp(field)
	if !ok {
		c, ok := parseCalendar(field)
		switch {
		case c.ambiguous:
			return when, code.Errorf("%s may have the day or the month first: write it as YYYY-MM-DD", Excerpt(field))
		case !ok || !d.cast && !c.exists():
			return when, cannotRead(code, field, t)
		case t.IsDate():
			c = calendar{year: c.year, month: c.month, day: c.day}
		}
		when = c.in(t.Location())
	}
	if second := when.Unix(); second < first || second > last {
		if t.Scale > 7 { // the ticks end before the calendar does
			return when, outOfRange(errcode.DecimalOverflow, field, t)
		}
		if !d.cast {
			return when, outOfRange(code, field, t)
		}
		when = time.Unix(min(max(second, first), last), 0)
	}
	if t.IsDate() {
		when = when.Truncate(secondsPerDay * time.Second)
	}
	return when, nil
}

// parseTimestamp reads seconds since 1970 with an optional fraction, or 13, 16 or 19 digits that count
// milliseconds, microseconds or nanoseconds. Eight digits are left for YYYYMMDD.
func parseTimestamp(field []byte) (time.Time, bool) {
	count, n, overflow := scanDigits(field)
	nanos, rest := cutFraction(field[n:])
	switch {
	case n == 0 || len(rest) > 0 || overflow || len(field) == 8 && n == 8:
		return time.Time{}, false
	case n <= 10:
		return time.Unix(int64(count), int64(nanos)), true
	}
	perSecond := uint64(pow10(n - 10))
	return time.Unix(int64(count/perSecond), int64(count%perSecond)*pow10(19-n)), n%3 == 1 && n == len(field)
}

func cutFraction(b []byte) (nanos int, rest []byte) {
	if !at(b, 0, '.') {
		return 0, b
	}
	rest = bytes.TrimLeft(b[1:], "0123456789")
	v, n, _ := scanDigits(b[1:min(len(b), 1+nanoDigits)])
	return int(v) * int(pow10(nanoDigits-n)), rest
}
