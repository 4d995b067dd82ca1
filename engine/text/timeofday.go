package text

import (
	"bytes"
	"fmt"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

func timeOfDayPrinter(t *types.Type, c column.Column) Printer {
	if t.Kind == types.KindTime {
		seconds := column.Values[int32](c)
		return func(dst []byte, row int) []byte { return appendTimeOfDay(dst, int64(seconds[row]), 0) }
	}
	ticks := column.Values[int64](c)
	return func(dst []byte, row int) []byte { return appendTimeOfDay(dst, ticks[row], t.Scale) }
}

func appendTimeOfDay(dst []byte, ticks int64, scale int) []byte {
	size, perSecond := uint64(ticks), uint64(pow10(scale))
	if ticks < 0 {
		dst, size = append(dst, '-'), -size
	}
	seconds := size / perSecond
	if dst = fmt.Appendf(dst, "%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60); scale > 0 {
		return fmt.Appendf(dst, ".%0*d", scale, size%perSecond)
	}
	return dst
}

func (d dialect) timeOfDayParser(t *types.Type) Parser {
	if t.Kind == types.KindTime64 {
		return vectorParser(func(field []byte) (int64, error) { return d.parseTimeOfDay(field, t) })
	}
	return vectorParser(func(field []byte) (int32, error) {
		seconds, err := d.parseTimeOfDay(field, t)
		return int32(seconds), err
	})
}

// parseTimeOfDay reads [-][[hours:]minutes:]seconds[.fraction] as ticks. Only a cast takes 12:30, which
// ClickHouse reads as minutes and a person most often means as hours, or 70 minutes.
func (d dialect) parseTimeOfDay(field []byte, t *types.Type) (int64, error) {
	rest, negative := cutSign(bytes.TrimSpace(field))
	var seconds uint64
	parts := 0
	for more := true; more; parts++ {
		value, n, _ := scanDigits(rest)
		if n == 0 || n > 7 || parts == 3 || parts > 0 && value > 59 && !d.cast {
			return 0, cannotRead(errcode.CannotParseDateTime, field, t)
		}
		seconds = 60*seconds + value
		rest, more = bytes.CutPrefix(rest[n:], []byte(":"))
	}
	nanos, rest := cutFraction(rest)
	switch {
	case len(rest) > 0:
		return 0, cannotRead(errcode.CannotParseDateTime, field, t)
	case parts == 2 && !d.cast:
		return 0, errcode.CannotParseDateTime.Errorf("%s may start with hours or with minutes: write it as hh:mm:ss", Excerpt(field))
	case seconds > types.MaxTimeSeconds && !d.cast:
		return 0, outOfRange(errcode.CannotParseDateTime, field, t)
	}
	ticks := int64(min(seconds, types.MaxTimeSeconds))*t.TicksPerSecond() + int64(nanos)/pow10(nanoDigits-t.Scale)
	if negative {
		return -ticks, nil
	}
	return ticks, nil
}
