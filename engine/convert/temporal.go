package convert

import (
	"math"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

const (
	secondsPerDay = 24 * 60 * 60
	firstSecond   = -62167219200 // of the year 0
	lastSecond    = 253402300799 // of the year 9999
)

// temporal converts between dates, times and numbers. Unless p is exact, what is out of range
// becomes the nearest value in it.
func (p planner) temporal(from, to *types.Type) step {
	switch {
	case from.Kind == to.Kind && from.Scale == to.Scale:
		return identity
	case from.Kind == to.Kind && from.Scale > to.Scale: // cut toward 1970, as ClickHouse does
		return p.scaled(from, to)
	case from.Kind == types.KindDateTime64 && to.IsFloat():
		return func(c column.Flat) (column.Flat, error) {
			seconds := make([]float64, c.Len())
			for i, ticks := range column.Values[int64](c) {
				seconds[i] = float64(ticks) / float64(from.TicksPerSecond())
			}
			return Wrap(column.VectorOf(seconds...), to), nil
		}
	case to.IsNumber():
		return wholeSeconds(from).then(p.numbers(types.Int64, to))
	case from.IsNumber() && p.exact && to.Kind != types.KindDateTime64:
		return p.numbers(from, types.Of(to.Layout()))
	case from.IsNumber() && p.exact:
		return refuseNonFinite(from, to).then(refuseFarSeconds(to)).then(numbersToTemporal(to))
	case from.IsNumber():
		return refuseNonFinite(from, to).then(numbersToTemporal(to))
	case from.IsDate():
		return p.moments(to, func(days int64) time.Time { return time.Date(1970, 1, 1+int(days), 0, 0, 0, 0, to.Location()) })
	}
	return p.moments(to, func(ticks int64) time.Time { return Time(ticks, from) })
}

func wholeSeconds(from *types.Type) step {
	return func(c column.Flat) (column.Flat, error) {
		if from.Scale == 0 {
			return Wrap(c, types.Int64), nil
		}
		seconds := make([]int64, c.Len())
		for i, ticks := range Numbers[int64](c) {
			seconds[i] = ticks / from.TicksPerSecond()
		}
		return column.VectorOf(seconds...), nil
	}
}

func (p planner) moments(to *types.Type, momentOf func(stored int64) time.Time) step {
	return func(c column.Flat) (column.Flat, error) {
		converted := make([]int64, c.Len())
		for row, stored := range Numbers[int64](c) {
			moment := momentOf(stored)
			if p.exact && !holds(to, secondsOf(moment, to)) {
				return nil, &RowError{row, errcode.CannotConvertType.Errorf("%s is outside the range of %s", moment.Format(time.DateTime), to)}
			}
			converted[row] = Ticks(moment, to)
		}
		return Wrap(column.VectorOf(converted...), to), nil
	}
}

func refuseFarSeconds(to *types.Type) step {
	return func(c column.Flat) (column.Flat, error) {
		for row, x := range Numbers[float64](c) {
			if !holds(to, int64(WrapFloat(x))) || x > lastSecond {
				return nil, &RowError{row, errcode.CannotConvertType.Errorf("%.0f seconds from 1970 is outside the range of %s", x, to)}
			}
		}
		return c, nil
	}
}

// numbersToTemporal reads seconds since 1970, or days if they are few enough for a Date.
func numbersToTemporal(to *types.Type) step {
	return func(c column.Flat) (column.Flat, error) {
		converted := make([]int64, c.Len())
		for i, x := range Numbers[float64](c) {
			x = min(max(x, firstSecond), lastSecond)
			switch {
			case to.Kind == types.KindDate && x <= math.MaxUint16:
				converted[i] = int64(max(x, 0))
			case to.Kind == types.KindDate32 && x <= types.LastDate32:
				converted[i] = int64(max(x, types.FirstDate32))
			case to.Kind == types.KindDate:
				converted[i] = int64(min(x, math.MaxUint32)) / secondsPerDay
			default:
				converted[i] = Ticks(time.Unix(int64(x), 0), to)
				if scaled := x * float64(to.TicksPerSecond()); to.Scale > 0 && x != math.Trunc(x) && math.Abs(scaled) < 1<<63 {
					converted[i] = int64(scaled)
				}
			}
		}
		return Wrap(column.VectorOf(converted...), to), nil
	}
}

// Time returns the moment, in t's zone, that a stored date or time stands for.
func Time(ticks int64, t *types.Type) time.Time {
	if t.IsDate() {
		ticks *= secondsPerDay
	}
	perSecond := t.TicksPerSecond()
	return time.Unix(ticks/perSecond, ticks%perSecond*(1e9/perSecond)).In(t.Location())
}

// Ticks returns what t stores for a moment, or the nearest that it can. A Date is the day in the
// moment's own zone.
func Ticks(moment time.Time, t *types.Type) int64 {
	first, last := secondsRange(t)
	seconds, perSecond := min(max(secondsOf(moment, t), first), last), t.TicksPerSecond()
	if t.IsDate() {
		return (seconds-first)/secondsPerDay + first/secondsPerDay
	}
	return seconds*perSecond + int64(moment.Nanosecond())/(1e9/perSecond)
}

// secondsOf counts from 1970, for a Date by the clock of the moment's zone.
func secondsOf(moment time.Time, t *types.Type) int64 {
	if t.IsDate() {
		_, offset := moment.Zone()
		return moment.Unix() + int64(offset)
	}
	return moment.Unix()
}

func secondsRange(t *types.Type) (first, last int64) {
	switch t.Kind {
	case types.KindDate:
		return 0, (math.MaxUint16+1)*secondsPerDay - 1
	case types.KindDate32:
		return types.FirstDate32 * secondsPerDay, (types.LastDate32+1)*secondsPerDay - 1
	case types.KindDateTime:
		return 0, math.MaxUint32
	}
	return max(firstSecond, math.MinInt64/t.TicksPerSecond()), min(lastSecond, math.MaxInt64/t.TicksPerSecond()-1)
}

func holds(t *types.Type, seconds int64) bool {
	first, last := secondsRange(t)
	return first <= seconds && seconds <= last
}
