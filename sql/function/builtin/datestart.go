package builtin

import (
	"time"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func dateStartFunctions() []definition {
	start := func(name, unit string, count int64, doc, want string) definition {
		class := "Time"
		if unitNamed(unit).nanos != 0 {
			class = "DateTime"
		}
		return define(name+"(t "+class+"[, zone const String])", bindStartOf(unitNamed(unit), count), doc).example(name+"("+sampleTime+")", want)
	}
	day := func(name, parameters string, move func(d epochDay, mode int) epochDay, doc, want string) definition {
		return define(name+"(t Time["+parameters+", zone const String])", bindOtherDay(move, parameters != ""), doc).example(name+"("+sampleTime+")", want)
	}
	const mode, precise = ", mode const Integer", "(toDateTime64('2024-02-29 10:37:45.123456789', 9))"
	list := []definition{
		start("toStartOfYear", "Year", 1, "The first day of the year.", "2024-01-01"),
		start("toStartOfQuarter", "Quarter", 1, "The first day of the quarter.", "2024-01-01"),
		start("toStartOfMonth", "Month", 1, "The first day of the month.", "2024-02-01"),
		start("toMonday", "Week", 1, "The Monday on or before t.", "2024-02-26"),
		start("toStartOfDay", "Day", 1, "The first second of the day.", "2024-02-29 00:00:00"),
		start("toStartOfHour", "Hour", 1, "t rounded down to the hour.", "2024-02-29 10:00:00"),
		start("timeSlot", "Minute", 30, "t rounded down to the half hour.", "2024-02-29 10:30:00"),
		start("toStartOfFifteenMinutes", "Minute", 15, "t rounded down to 15 minutes.", "2024-02-29 10:30:00"),
		start("toStartOfTenMinutes", "Minute", 10, "t rounded down to 10 minutes.", "2024-02-29 10:30:00"),
		start("toStartOfFiveMinutes", "Minute", 5, "t rounded down to 5 minutes.", "2024-02-29 10:35:00").alias("toStartOfFiveMinute"),
		start("toStartOfMinute", "Minute", 1, "t rounded down to the minute.", "2024-02-29 10:37:00"),
		day("toStartOfWeek", mode, func(d epochDay, mode int) epochDay { return d.weekStart(firstWeekday(mode)) },
			"The Sunday on or before t; in an odd mode, the Monday.", "2024-02-25"),
		day("toLastDayOfWeek", mode, func(d epochDay, mode int) epochDay { return d.weekStart(firstWeekday(mode)) + 6 },
			"The Saturday on or after t; in an odd mode, the Sunday.", "2024-03-02"),
		day("toLastDayOfMonth", "", func(d epochDay, _ int) epochDay { return dayOf(0, d.months()+2, 0) },
			"The last day of the month.", "2024-02-29").alias("LAST_DAY").anyCase(),
		day("toStartOfISOYear", "", func(d epochDay, _ int) epochDay { year, _ := d.week(isoWeeks); return firstWeek(year, isoWeeks) },
			"The Monday on which the ISO year begins.", "2024-01-01"),
		define("toStartOfInterval(t Time, step const Integer[, origin, zone const String])", bindStartOfInterval,
			"t rounded down to a multiple of an INTERVAL, counted from the origin if there is one. The zone may come third.").
			example("toStartOfInterval("+sampleTime+", INTERVAL 6 HOUR)", "2024-02-29 06:00:00").alias("time_bucket", "date_bin").anyCase().canFail(),
		define("dateTrunc(unit const String, t Time[, zone const String])", bindDateTrunc, "t rounded down to a unit, from 'nanosecond' to 'year'.").
			example("dateTrunc('month', "+sampleTime+")", "2024-02-01").alias("DATE_TRUNC").anyCase(),
		define("toTimeWithFixedDate(t DateTime[, zone const String])", bindFixedDate, "The same time of day on 2 January 1970.").
			example("toTimeWithFixedDate("+sampleTime+")", "1970-01-02 10:37:45"),
		define("timeSlots(start DateTime, duration[, size])", bindTimeSlots, "The multiples of size seconds, by default 1800, whose slots meet the given span.").
			example("timeSlots("+sampleTime+", 1400)", "['2024-02-29 10:30:00','2024-02-29 11:00:00']").canFail(),
	}
	for i, unit := range []string{"Second", "Millisecond", "Microsecond", "Nanosecond"} {
		list = append(list, define("toStartOf"+unit+"(t DateTime[, zone const String])", bindStartOfFraction(unitNamed(unit)), "t rounded down to the "+unit+".").
			example("toStartOf"+unit+precise, "2024-02-29 10:37:45."+"123456789"[:3*i]+"000000000"[3*i:]))
	}
	return list
}

// rounder moves a moment within the zone of a clock.
type rounder func(c *clock, m moment) moment

func roundTimes(from, t *types.Type, round rounder) function.Eval {
	if t.IsDate() { // no clock is needed
		first, last := tickRange(t)
		return datePartOf(ofDay, from, t, func(m moment) int64 { return min(max(round(nil, m).days(), first), last) })
	}
	return func(in []column.Column, rows int) (column.Column, error) {
		x, c := timesOf(in[0], from), clockOf(from)
		return eachMoment(t, rows, func(row int) moment { return round(c, x.moment(row)) }), nil
	}
}

// startType is the type of a time in a zone once it is rounded down to the unit.
func (u timeUnit) startType(zone *time.Location) *types.Type {
	switch {
	case u.months != 0 || u.days > 1:
		return types.Date
	case u.digits() > 0:
		return dateTime64In(zone, u.digits())
	}
	return dateTimeIn(zone)
}

// floor rounds down to n units. As in ClickHouse, months count from 1900, weeks from the first Monday
// of 1970, and hours from midnight.
func (u timeUnit) floor(n int64) rounder {
	switch step := n * (u.months + u.days + u.nanos/nanosPerSecond); {
	case u.months != 0:
		origin := 1900 * 12 * int64(flag(u.months != 12))
		return func(_ *clock, m moment) moment {
			months := m.day().months()
			return moment{local: dayOf(0, 1+months-floorMod(months-origin, step), 1).midnight()}
		}
	case u.days > 1:
		return func(_ *clock, m moment) moment {
			return moment{local: (m.days() - floorMod(m.days()-4, step)) * secondsPerDay}
		}
	case u.days == 1:
		return func(c *clock, m moment) moment {
			return c.showing((m.days()-floorMod(m.days(), step))*secondsPerDay, 0)
		}
	case u.name == "Hour" && n == 1:
		return func(_ *clock, m moment) moment { return moment{unix: m.unix - floorMod(m.local, 3600)} }
	case u.name == "Hour":
		return func(c *clock, m moment) moment { return c.showing(m.local-m.ofDay()%step, 0) }
	case step > 0:
		return func(_ *clock, m moment) moment { return moment{unix: m.unix - floorMod(m.unix, step)} }
	}
	perSecond := nanosPerSecond / u.nanos
	return func(_ *clock, m moment) moment {
		excess := (floorMod(m.unix, n)*perSecond + m.nanos/u.nanos) % n
		return m.addNanos(-excess*u.nanos - m.nanos%u.nanos)
	}
}

func (m moment) addNanos(n int64) moment {
	carry := floorDiv(m.nanos+n, nanosPerSecond)
	return moment{m.unix + carry, m.local + carry, floorMod(m.nanos+n, nanosPerSecond)}
}

func bindStartOf(unit timeUnit, n int64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, err := midnightsInZone(args, 1)
		t := unit.startType(from.Zone)
		return t, unit.flooring(from, t, n), err
	}
}

func bindStartOfFraction(unit timeUnit) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, err := inZone(args, 1)
		if from.Kind != types.KindDateTime64 {
			return refuse(args)
		}
		t := dateTime64In(from.Zone, max(from.Scale, unit.digits()))
		return t, roundTimes(from, t, unit.floor(1)), err
	}
}

func bindOtherDay(move func(d epochDay, mode int) epochDay, takesMode bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, err := inZone(args, 1+int(flag(takesMode)))
		mode := 0
		if takesMode {
			mode = optionalInt(args, 1, 0)
		}
		return types.Date, roundTimes(from, types.Date, func(_ *clock, m moment) moment { return moment{local: move(m.day(), mode).midnight()} }), err
	}
}

func bindFixedDate(args []function.Arg) (*types.Type, function.Eval, error) {
	from, err := inZone(args, 1)
	t := dateTimeIn(from.Zone)
	return t, roundTimes(from, t, func(c *clock, m moment) moment { return c.showing(secondsPerDay+m.ofDay(), 0) }), err
}

func bindStartOfInterval(args []function.Arg) (*types.Type, function.Eval, error) {
	unit, n := unitNamed(args[1].Type.Unit), int64(constantInt(args[1]))
	hasOrigin := len(args) > 2 && args[2].Type.IsTemporal()
	from, err := midnightsInZone(args, 2+int(flag(hasOrigin)))
	switch {
	case err != nil:
		return nil, nil, err
	case unit.name == "" || unit.nanos != 0 && from.IsDate():
		return refuse(args)
	case n <= 0 || n > 1<<32:
		return nil, nil, errcode.ArgumentOutOfBound.Errorf("the interval must be from 1 to 2^32 units, not %d", n)
	case hasOrigin:
		return bindStepsFromOrigin(from, args[2].Type, unit, n)
	}
	t := unit.startType(from.Zone)
	return t, unit.flooring(from, t, n), nil
}

func bindStepsFromOrigin(from, origin *types.Type, unit timeUnit, n int64) (*types.Type, function.Eval, error) {
	t, zoned := *from, *origin
	if zoned.Zone = from.Zone; from.IsDate() {
		t.Zone = nil
	} else if unit.digits() > t.Scale {
		t = *dateTime64In(from.Zone, unit.digits())
	}
	return &t, func(in []column.Column, rows int) (_ column.Column, err error) {
		x, origins := timesOf(in[0], from), timesOf(in[2], &zoned)
		return eachMoment(&t, rows, func(row int) moment {
			start, m := origins.moment(row), x.moment(row)
			if elapsed(start, m, false, 1) < 0 {
				err = errcode.BadArguments.Errorf("the origin must not come after the time")
			}
			return unit.add(x.clock, start, unit.age(start, m)/n*n)
		}), err
	}, nil
}

func bindDateTrunc(args []function.Arg) (*types.Type, function.Eval, error) {
	unit, err := parseUnit(constantString(args[0]))
	if err != nil {
		return nil, nil, err
	}
	from, err := midnightsInZone(args[1:], 1)
	t := unit.startType(from.Zone)
	switch wide := from.Kind == types.KindDate32 || from.Kind == types.KindDateTime64; {
	case unit.nanos != 0 && from.IsDate():
		return refuse(args)
	case wide && t.IsDate():
		t = types.Date32
	case wide:
		t = dateTime64In(from.Zone, t.Scale)
	}
	eval := unit.flooring(from, t, 1)
	return t, func(in []column.Column, rows int) (column.Column, error) { return eval(in[1:], rows) }, err
}

func bindTimeSlots(args []function.Arg) (*types.Type, function.Eval, error) {
	digits := 0
	for _, arg := range args {
		if digits = max(digits, arg.Type.Scale); arg.Type != args[0].Type && !arg.Type.IsNumeric() {
			return refuse(args)
		}
	}
	t := args[0].Type
	if t.Kind == types.KindDateTime64 {
		t = dateTime64In(t.Zone, min(digits, 9))
	}
	ticks := types.DecimalOfWidth(8, t.Scale)
	eval, err := casting(args, func(i int) *types.Type { return []*types.Type{t, ticks, ticks}[i] }, func(in []column.Column, rows int) (column.Column, error) {
		sizes := numbers[int64]{values: []int64{1800 * t.TicksPerSecond()}}
		if len(in) == 3 {
			sizes = numbersOf[int64](in[2])
		}
		return listSlots(t, numbersOf[int64](in[0]), numbersOf[int64](in[1]), sizes, rows)
	})
	return types.Array(t), eval, err
}

func listSlots(t *types.Type, starts, durations, sizes numbers[int64], rows int) (column.Column, error) {
	slots, offsets := column.VectorOf[int64](), make(column.Offsets, 1, rows+1)
	for row := range rows {
		start, duration, size := starts.at(row), durations.at(row), sizes.at(row)
		if size <= 0 || duration < 0 {
			return nil, errcode.IllegalColumn.Errorf("the size of a slot must be positive, and the duration not negative")
		}
		into := floorMod(start, size)
		count := (uint64(into)+uint64(duration))/uint64(size) + 1
		if err := checkArraySize(float64(slots.Len())+float64(count), slots); err != nil {
			return nil, err
		}
		for i := range int64(count) {
			slots.Values = append(slots.Values, start-into+i*size)
		}
		offsets = append(offsets, slots.Len())
	}
	return &column.Array{Offsets: offsets, Elems: convert.Wrap(slots, t)}, nil
}
