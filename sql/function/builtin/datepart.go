package builtin

import (
	"time"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

// datePart is a number read from a moment.
type datePart func(moment) int64

// partSource is what a datePart depends on.
type partSource uint8

const (
	ofDay    partSource = iota
	ofMoment            // which for a Date is its midnight
	ofClock             // which a Date lacks
)

func datePartFunctions() []definition {
	part := func(name string, source partSource, t *types.Type, read datePart, doc, want string) definition {
		class := [...]string{ofDay: "Time", ofMoment: "Time", ofClock: "DateTime"}[source]
		return define(name+"(t "+class+"[, zone const String])", bindDatePart(source, t, read), doc).example(name+"("+sampleTime+")", want)
	}
	const moded = "(t[, mode const Integer, zone const String])"
	u8, u16, u32 := types.UInt8, types.UInt16, types.UInt32
	return []definition{
		part("toYear", ofDay, u16, moment.year, "The year.", "2024").alias("YEAR").anyCase(),
		part("toQuarter", ofDay, u8, moment.quarter, "The quarter, from 1.", "1").alias("QUARTER").anyCase(),
		part("toMonth", ofDay, u8, moment.month, "The month, from 1.", "2").alias("MONTH").anyCase(),
		part("toDayOfYear", ofDay, u16, moment.dayOfYear, "The day of the year, from 1.", "60").alias("DAYOFYEAR").anyCase(),
		part("toDayOfMonth", ofDay, u8, moment.dayOfMonth, "The day of the month, from 1.", "29").alias("DAY", "DAYOFMONTH").anyCase(),
		part("toDaysInMonth", ofDay, u8, moment.daysInMonth, "The length of the month.", "29"),
		part("toHour", ofClock, u8, moment.hour, "The hour.", "10").alias("HOUR").anyCase(),
		part("toMinute", ofClock, u8, moment.minute, "The minute.", "37").alias("MINUTE").anyCase(),
		part("toSecond", ofClock, u8, moment.second, "The second.", "45").alias("SECOND").anyCase(),
		part("toMillisecond", ofClock, u16, func(m moment) int64 { return m.nanos / 1e6 }, "The milliseconds past the second.", "0").alias("MILLISECOND").anyCase(),
		part("toMicrosecond", ofClock, u32, func(m moment) int64 { return m.nanos / 1e3 }, "The microseconds past the second.", "0"),
		part("toNanosecond", ofClock, u32, func(m moment) int64 { return m.nanos }, "The nanoseconds past the second.", "0"),
		part("toISOYear", ofDay, u16, moment.isoYear, "The year that the ISO week belongs to.", "2024"),
		part("toISOWeek", ofDay, u8, moment.isoWeek, "The ISO week, from 1.", "9"),
		part("toYYYYMM", ofDay, u32, func(m moment) int64 { return m.dateDigits() / 100 }, "The digits of the year and month.", "202402"),
		part("toYYYYMMDD", ofDay, u32, moment.dateDigits, "The digits of the date.", "20240229"),
		part("toYYYYMMDDhhmmss", ofMoment, types.UInt64, moment.allDigits, "The digits of the date and time.", "20240229103745"),
		part("timezoneOffset", ofClock, types.Int32, moment.offset, "The seconds by which the zone is ahead of UTC.", "0").alias("timeZoneOffset"),
		part("toDaysSinceYearZero", ofDay, u32, func(m moment) int64 { return m.days() + daysBefore1970 }, "The days since the year 0 began.", "739310").
			alias("TO_DAYS").anyCase(),
		part("toYearNumSinceEpoch", ofDay, u16, func(m moment) int64 { return m.year() - 1970 }, "The years since 1970.", "54"),
		part("toMonthNumSinceEpoch", ofDay, u32, func(m moment) int64 { return m.day().months() - 1970*12 }, "The months since 1970.", "649"),
		part("toRelativeYearNum", ofDay, u16, moment.year, "The year.", "2024"),
		part("toRelativeQuarterNum", ofDay, u32, moment.quarters, "A number that grows by one each quarter.", "8096"),
		part("toRelativeMonthNum", ofDay, u32, moment.months, "A number that grows by one each month.", "24290"),
		part("toRelativeWeekNum", ofDay, u32, moment.weeks, "A number that grows by one each Monday.", "2826"),
		part("toRelativeDayNum", ofDay, u32, moment.days, "The days since 1970.", "19782"),
		part("toRelativeHourNum", ofMoment, u32, moment.hours, "The hours since 1970.", "474778"),
		part("toRelativeMinuteNum", ofMoment, u32, moment.minutes, "The minutes since 1970.", "28486717"),
		part("toRelativeSecondNum", ofMoment, u32, moment.seconds, "The seconds since 1970.", "1709203065"),
		define("toDayOfWeek"+moded, bindModedPart(u8, weekdayIn), "By mode: 0 Monday is 1; 1 Monday is 0; 2 Sunday is 0; 3 Sunday is 1.").
			example("toDayOfWeek("+sampleTime+")", "4").alias("DAYOFWEEK").anyCase(),
		define("toWeek"+moded, bindModedPart(u8, func(m moment, mode int) int64 { _, week := m.day().week(mode); return week }),
			"The week of the year, in one of MySQL's modes 0 to 7. In modes 8 and 9 the first week holds 1 January.").
			example("toWeek("+sampleTime+", 1)", "9").alias("week").anyCase(),
		define("toYearWeek"+moded, bindModedPart(u32, func(m moment, mode int) int64 { year, week := m.day().week(mode | spansYears); return 100*year + week }),
			"100 * year + week, with the modes of toWeek.").example("toYearWeek("+sampleTime+")", "202408").alias("yearweek").anyCase(),
	}
}

func (m moment) year() int64       { return m.day().year() }
func (m moment) quarter() int64    { return (m.month() + 2) / 3 }
func (m moment) month() int64      { _, month, _ := m.day().date(); return month }
func (m moment) dayOfMonth() int64 { _, _, day := m.day().date(); return day }
func (m moment) dayOfYear() int64  { return int64(m.day() - dayOf(m.year(), 1, 0)) }
func (m moment) weekday() int64    { return m.day().since(time.Monday) + 1 }
func (m moment) hour() int64       { return m.ofDay() / 3600 }
func (m moment) minute() int64     { return floorMod(m.local, 3600) / 60 }
func (m moment) second() int64     { return floorMod(m.local, 60) }
func (m moment) offset() int64     { return m.local - m.unix }
func (m moment) isoYear() int64    { return (m.day().weekStart(time.Monday) + 3).year() }
func (m moment) isoWeek() int64    { _, week := m.day().week(isoWeeks); return week }

func (m moment) daysInMonth() int64 {
	year, month, _ := m.day().date()
	return int64(dayOf(year, month+1, 1) - dayOf(year, month, 1))
}

func (m moment) dateDigits() int64 {
	year, month, day := m.day().date()
	return 10000*year + 100*month + day
}

func (m moment) allDigits() int64 {
	return 1e6*m.dateDigits() + 10000*m.hour() + 100*m.minute() + m.second()
}

// These grow by one at each boundary of their unit.
func (m moment) quarters() int64 { return floorDiv(m.day().months(), 3) }
func (m moment) months() int64   { return m.day().months() + 1 }
func (m moment) weeks() int64    { return floorDiv(m.days()+3, 7) }
func (m moment) days() int64     { return int64(m.day()) }
func (m moment) hours() int64    { return floorDiv(m.unix+floorMod(m.offset(), 3600), 3600) }
func (m moment) minutes() int64  { return floorDiv(m.unix, 60) }
func (m moment) seconds() int64  { return m.unix }

func weekdayIn(m moment, mode int) int64 {
	if mode&2 == 0 {
		return m.weekday() - int64(mode&1)
	}
	return m.day().since(time.Sunday) + int64(mode&1)
}

// The bits of a mode of numbering weeks.
const (
	fromMonday  = 1 << iota
	spansYears  // the days around New Year count with their week, so that there is no week 0
	otherFirst  // swaps the rules for the first week: wholly in the year from Sunday, mostly from Monday
	fromNewYear // the first week is that of 1 January

	isoWeeks = fromMonday | spansYears
)

func firstWeekday(mode int) time.Weekday { return time.Weekday(mode & fromMonday) }

// firstWeek returns the day on which week 1 of a year begins.
func firstWeek(year int64, mode int) epochDay {
	inside := int64(4) // a day of January that the week holds
	if mode&fromNewYear != 0 {
		inside = 1
	} else if (mode&fromMonday != 0) == (mode&otherFirst != 0) {
		inside = 7
	}
	return dayOf(year, 1, inside).weekStart(firstWeekday(mode))
}

func (d epochDay) week(mode int) (year, week int64) {
	year = d.year()
	if mode&(spansYears|fromNewYear) != 0 {
		year += int64(flag(d >= firstWeek(year+1, mode))) - int64(flag(d < firstWeek(year, mode)))
	}
	return year, floorDiv(int64(d-firstWeek(year, mode)), 7) + 1
}

func datePartOf(source partSource, from, t *types.Type, part datePart) function.Eval {
	return func(in []column.Column, rows int) (column.Column, error) {
		x := timesOf(in[0], from)
		if source == ofDay {
			return convert.Wrap(x.byDay(rows, func(d epochDay) int64 { return part(moment{local: d.midnight()}) }), t), nil
		}
		parts := make([]int64, rows)
		for row := range parts {
			parts[row] = part(x.moment(row))
		}
		return convert.Wrap(column.VectorOf(parts...), t), nil
	}
}

func bindDatePart(source partSource, t *types.Type, part datePart) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, err := inZone(args, 1)
		eval := datePartOf(source, from, t, part)
		if source == ofClock {
			eval = byTimeOfDay(from, t, part, eval)
		}
		return t, eval, err
	}
}

func optionalInt(args []function.Arg, i, otherwise int) int {
	if i < len(args) {
		return constantInt(args[i])
	}
	return otherwise
}

func bindModedPart(t *types.Type, part func(m moment, mode int) int64) function.Bind {
	return readingTime(func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, err := inZone(args, 2)
		mode := optionalInt(args, 1, 0)
		return t, datePartOf(ofDay, from, t, func(m moment) int64 { return part(m, mode) }), err
	})
}

// readingTime checks that the first argument is a date or a time, and lets it be the text of one.
func readingTime(bind function.Bind) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if args[0].Type.IsTemporal() {
			return bind(args)
		}
		if !args[0].Type.IsString() {
			return refuse(args)
		}
		var zone *time.Location
		if len(args) == 3 {
			zone, _ = zoneOf(args, 2) // bind reports a bad one
		}
		return castingFirst(dateTime64In(zone, 3), bind)(args)
	}
}
