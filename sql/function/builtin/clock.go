package builtin

import (
	"math"
	"time"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/lanes"
)

const (
	secondsPerDay  = 24 * 60 * 60
	nanosPerSecond = 1_000_000_000
	// daysBefore1970 counts from 1 January of the year 0.
	daysBefore1970 = 719528
)

// floorDiv and floorMod round down, for a positive b.
func floorDiv(a, b int64) int64 { return a/b + a%b>>63 }
func floorMod(a, b int64) int64 { return a%b + a%b>>63&b }

// epochDay is a day of the proleptic Gregorian calendar, counted from 1970. Its arithmetic takes the
// year to begin in March, which puts the leap day last.
type epochDay int64

// dayOf lets the month and the day run past their ends.
func dayOf(year, month, day int64) epochDay {
	year, month = year+floorDiv(month-3, 12), floorMod(month-3, 12)
	leaps := floorDiv(year, 4) - floorDiv(year, 100) + floorDiv(year, 400)
	return epochDay(365*year + leaps + (153*month+2)/5 + day - 1 + 60 - daysBefore1970)
}

// date uses the multiplications of Neri and Schneider, shifted by whole cycles to stay unsigned.
func (d epochDay) date() (year, month, day int64) {
	const cycles, cycleDays = 1000, 146097
	quarters := 4*uint32(d+daysBefore1970-60+cycles*cycleDays) + 3
	ofCentury := uint64(quarters%cycleDays|3) * 2939745
	ofYear := uint32(ofCentury) / 2939745 / 4
	monthAndDay := 2141*ofYear + 197913
	wraps := int64(flag(ofYear >= 306))
	year = 100*int64(quarters/cycleDays) + int64(ofCentury>>32) - 400*cycles + wraps
	return year, int64(monthAndDay>>16) - 12*wraps, int64(monthAndDay&0xFFFF/2141) + 1
}

func (d epochDay) year() int64 { year, _, _ := d.date(); return year }

// months counts from January of the year 0.
func (d epochDay) months() int64 { year, month, _ := d.date(); return 12*year + month - 1 }

// since returns the days, from 0 to 6, since a day of the week.
func (d epochDay) since(first time.Weekday) int64 {
	return floorMod(int64(d)+int64(time.Thursday-first), 7)
}

func (d epochDay) weekStart(first time.Weekday) epochDay { return d - epochDay(d.since(first)) }

// addMonths stops at the end of a shorter month.
func (d epochDay) addMonths(n int64) epochDay {
	year, month, day := d.date()
	if day <= 28 {
		return dayOf(year, month+n, day)
	}
	return min(dayOf(year, month+n, day), dayOf(year, month+n+1, 0))
}

func (d epochDay) midnight() int64 { return int64(d) * secondsPerDay }

// moment is an instant, in seconds since 1970 by UTC and by the clocks of its zone.
type moment struct{ unix, local, nanos int64 }

func (m moment) day() epochDay { return epochDay(floorDiv(m.local, secondsPerDay)) }
func (m moment) ofDay() int64  { return floorMod(m.local, secondsPerDay) }

// clock converts between UTC and a zone. It remembers the last period without a change of offset, so
// each goroutine needs its own.
type clock struct {
	zone             *time.Location
	from, to, offset int64
}

func clockOf(t *types.Type) *clock { return &clock{zone: t.Location()} }

func (c *clock) offsetAt(unix int64) int64 {
	if unix < c.from || unix >= c.to {
		c.seek(unix)
	}
	return c.offset
}

func (c *clock) seek(unix int64) {
	at := time.Unix(unix, 0).In(c.zone)
	_, offset := at.Zone()
	start, end := at.ZoneBounds()
	c.from, c.to, c.offset = math.MinInt64, math.MaxInt64, int64(offset)
	if !start.IsZero() {
		c.from = start.Unix()
	}
	if !end.IsZero() {
		c.to = end.Unix()
	}
}

func (c *clock) at(unix, nanos int64) moment { return moment{unix, unix + c.offsetAt(unix), nanos} }

// showing returns the first moment at which the zone's clocks show local. A time that they skip
// moves back by the gap, as in ClickHouse, unless it is midnight, which stays within its day.
func (c *clock) showing(local, nanos int64) moment {
	offset := c.offsetAt(local - secondsPerDay)
	if after := c.offsetAt(local - offset); after != offset && (local%secondsPerDay != 0 || c.offsetAt(local-after) == after) {
		offset = after
	}
	return moment{local - offset, local, nanos}
}

func hasClock(t *types.Type) bool {
	return t.Kind == types.KindDateTime || t.Kind == types.KindDateTime64
}

// times is an argument of any date or time type. A day is read as its midnight.
type times struct {
	*clock
	ticks     numbers[int64]
	perSecond int64 // 0 for days
	arena     *column.Arena
}

func timesOf(c column.Column, t *types.Type) *times {
	x := &times{clock: clockOf(t), ticks: numbersOf[int64](c), arena: column.ArenaOf(c)}
	if hasClock(t) {
		x.perSecond = t.TicksPerSecond()
	}
	return x
}

func (x *times) moment(row int) moment {
	switch ticks := x.ticks.at(row); x.perSecond {
	case 0:
		return x.showing(ticks*secondsPerDay, 0)
	case 1:
		return x.at(ticks, 0)
	default:
		const reach = 1 << 42 // keeps reinterpreted ticks where the calendar works
		seconds := floorDiv(ticks, x.perSecond)
		return x.at(min(max(seconds, -reach), reach), (ticks-seconds*x.perSecond)*(nanosPerSecond/x.perSecond))
	}
}

// tickRange returns the least and the greatest value that t stores.
func tickRange(t *types.Type) (first, last int64) {
	return convert.Ticks(time.Unix(-1<<40, 0).UTC(), t), convert.Ticks(time.Unix(1<<40, nanosPerSecond-1).UTC(), t)
}

// eachMoment returns the column of type t that holds f's results, or the nearest that it can.
func eachMoment(t *types.Type, rows int, f func(row int) moment) column.Flat {
	first, last := tickRange(t)
	ticks := make([]int64, rows)
	if t.IsDate() {
		for row := range ticks {
			ticks[row] = min(max(int64(f(row).day()), first), last)
		}
		return convert.Wrap(column.VectorOf(ticks...), t)
	}
	perSecond := t.TicksPerSecond()
	first, last = first/perSecond, last/perSecond
	for row := range ticks {
		m := f(row)
		if ticks[row] = min(max(m.unix, first), last) * perSecond; perSecond > 1 {
			ticks[row] += m.nanos * perSecond / nanosPerSecond
		}
	}
	return convert.Wrap(column.VectorOf(ticks...), t)
}

func dateTimeIn(zone *time.Location) *types.Type {
	return &types.Type{Kind: types.KindDateTime, Zone: zone}
}

func dateTime64In(zone *time.Location, digits int) *types.Type {
	return &types.Type{Kind: types.KindDateTime64, Scale: digits, Zone: zone}
}

// byDay returns f of the day of each row. Days repeat, so it usually computes each only once.
func (x *times) byDay(rows int, f func(epochDay) int64) *column.Vector[int64] {
	if rows == 0 {
		return column.VectorOf[int64]()
	}
	days := x.days(rows)
	first, last := lanes.Bounds(days)
	if last-first >= int64(rows) {
		return eachRow(rows, func(row int) int64 { return f(epochDay(days[row])) })
	}
	table := eachRow(int(last-first)+1, func(i int) int64 { return f(epochDay(first) + epochDay(i)) }).Values
	for row, day := range days {
		days[row] = table[day-first]
	}
	return column.VectorIn(x.arena, days)
}
