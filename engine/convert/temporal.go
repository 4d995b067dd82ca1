package convert

import (
	"math"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
)

const (
	secondsPerDay = 24 * 60 * 60
	firstSecond   = -62167219200 // of the year 0
	lastSecond    = 253402300799 // of the year 9999
)

// temporal converts between dates, times and numbers. What is out of range becomes the nearest value in it.
func (p planner) temporal(from, to *types.Type) step {
	switch {
	case from.Kind == to.Kind && from.Scale == to.Scale:
		return identity
	case from.Kind == types.KindDateTime64 && to.IsFloat():
		return func(c column.Flat) (column.Flat, error) {
			seconds := make([]float64, c.Len())
			for i, ticks := range column.Values[int64](c) {
				seconds[i] = float64(ticks) / float64(from.TicksPerSecond())
			}
			return Wrap(column.VectorOf(seconds...), to), nil
		}
	case to.IsNumber():
		return eachTick(types.Int64, func(ticks int64) int64 { return ticks / from.TicksPerSecond() }).then(p.numbers(types.Int64, to))
	case from.IsNumber() && p.exact && to.Kind != types.KindDateTime64:
		return p.numbers(from, types.Of(to.Layout()))
	case from.IsNumber():
		return refuseNonFinite(from, to).then(numbersToTemporal(to))
	case from.Kind == types.KindDate:
		return eachTick(to, func(days int64) int64 {
			return Ticks(time.Date(1970, 1, 1+int(days), 0, 0, 0, 0, to.Location()), to)
		})
	case to.Kind == types.KindDate:
		return eachTick(to, func(ticks int64) int64 { return Ticks(Time(ticks, from), to) })
	}
	return eachTick(to, func(ticks int64) int64 { return Ticks(instant(ticks, from), to) })
}

func eachTick(to *types.Type, f func(int64) int64) step {
	return func(c column.Flat) (column.Flat, error) {
		converted := make([]int64, c.Len())
		for i, ticks := range Numbers[int64](c) {
			converted[i] = f(ticks)
		}
		return Wrap(column.VectorOf(converted...), to), nil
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

func instant(ticks int64, t *types.Type) time.Time {
	perSecond := t.TicksPerSecond()
	return time.Unix(ticks/perSecond, ticks%perSecond*(1e9/perSecond))
}

// Time returns the moment, in t's zone, that a stored date or time stands for.
func Time(ticks int64, t *types.Type) time.Time {
	if t.Kind == types.KindDate {
		ticks *= secondsPerDay
	}
	return instant(ticks, t).In(t.Location())
}

// Ticks returns what t stores for a moment, or the nearest that it can. A Date is the day in the
// moment's own zone.
func Ticks(moment time.Time, t *types.Type) int64 {
	seconds := moment.Unix()
	switch t.Kind {
	case types.KindDate:
		_, offset := moment.Zone()
		return min(max((seconds+int64(offset))/secondsPerDay, 0), math.MaxUint16)
	case types.KindDateTime:
		return min(max(seconds, 0), math.MaxUint32)
	}
	perSecond := t.TicksPerSecond()
	seconds = min(max(seconds, firstSecond, math.MinInt64/perSecond), lastSecond, math.MaxInt64/perSecond-1)
	return seconds*perSecond + int64(moment.Nanosecond())/(1e9/perSecond)
}
