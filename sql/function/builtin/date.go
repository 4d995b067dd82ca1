package builtin

import (
	"fmt"
	"time"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func dateFunctions() []definition {
	const parameters, sample = "(t Time[, zone const String])", "(toDateTime('2024-02-29 10:30:45'))"
	list := []definition{
		define("now([zone const String])", bindNow, "The second in which the query began.").
			example("now() > '2024-01-01 00:00:00'", "1").alias("current_timestamp").anyCase(),
		define("now64([digits const Integer, zone const String])", bindNow64, "The moment at which the query began, by default with 3 fractional digits.").
			example("toTypeName(now64())", "DateTime64(3)").anyCase(),
		define("today()", bindToday(0), "The day, in UTC, on which the query began.").example("today() > '2024-01-01'", "1").alias("current_date").anyCase(),
		define("yesterday()", bindToday(-1), "today() - 1.").example("yesterday() < today()", "1"),
		define("toYear"+parameters, bindDatePart(types.UInt16, time.Time.Year), "The year.").example("toYear"+sample, "2024").alias("YEAR").anyCase(),
		define("toQuarter"+parameters, bindDatePart(types.UInt8, func(t time.Time) int { return int(t.Month()+2) / 3 }), "The quarter, from 1.").
			example("toQuarter"+sample, "1"),
		define("toMonth"+parameters, bindDatePart(types.UInt8, func(t time.Time) int { return int(t.Month()) }), "The month, from 1.").
			example("toMonth"+sample, "2").alias("MONTH").anyCase(),
		define("toYYYYMM"+parameters, bindDatePart(types.UInt32, func(t time.Time) int { return 100*t.Year() + int(t.Month()) }), "100 * year + month.").
			example("toYYYYMM"+sample, "202402"),
		define("toDayOfMonth"+parameters, bindDatePart(types.UInt8, time.Time.Day), "The day of the month, from 1.").
			example("toDayOfMonth"+sample, "29").alias("DAY", "DAYOFMONTH").anyCase(),
		define("toDayOfWeek(t Time)", bindDatePart(types.UInt8, func(t time.Time) int { return int(t.Weekday()+6)%7 + 1 }), "1 for Monday, to 7 for Sunday.").
			example("toDayOfWeek"+sample, "4"),
		define("toHour"+parameters, bindDatePart(types.UInt8, time.Time.Hour), "The hour.").example("toHour"+sample, "10"),
		define("toMinute"+parameters, bindDatePart(types.UInt8, time.Time.Minute), "The minute.").example("toMinute"+sample, "30"),
		define("toSecond"+parameters, bindDatePart(types.UInt8, time.Time.Second), "The second.").example("toSecond"+sample, "45"),
		define("toUnixTimestamp(t[, zone const String])", composed(func(x []term) term { return apply("toUInt32", apply("toDateTime", x...)) }),
			"The seconds since 1970.").example("toUnixTimestamp"+sample, "1709202645").canFail(),
		define("toTimeZone(t Time, zone const String)", bindToTimeZone, "The same moment, shown in another zone.").
			example("toTimeZone(toDateTime(0), 'Asia/Tokyo')", "1970-01-01 09:00:00").alias("toTimezone"),
	}
	for _, unit := range types.Units() {
		list = append(list, intervalFunctions(unit)...)
	}
	return list
}

func bindMoment(t *types.Type, moment time.Time) (*types.Type, function.Eval, error) {
	return t, function.Always(convert.Wrap(column.VectorOf(convert.Ticks(moment, t)), t)), nil
}

func bindNow(args []function.Arg) (*types.Type, function.Eval, error) {
	zone, err := zoneOf(args, 0)
	if err != nil {
		return nil, nil, err
	}
	return bindMoment(&types.Type{Kind: types.KindDateTime, Zone: zone}, time.Now())
}

func bindNow64(args []function.Arg) (*types.Type, function.Eval, error) {
	digits := 3
	if len(args) > 0 {
		digits = constantInt(args[0])
	}
	zone, err := zoneOf(args, 1)
	if err != nil {
		return nil, nil, err
	}
	t, err := types.DateTime64(digits, zone)
	if err != nil {
		return nil, nil, err
	}
	return bindMoment(t, time.Now())
}

func bindToday(days int) function.Bind {
	return func([]function.Arg) (*types.Type, function.Eval, error) {
		return bindMoment(types.Date, time.Now().UTC().AddDate(0, 0, days))
	}
}

func bindDatePart(t *types.Type, part func(time.Time) int) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, err := inZone(args)
		return t, func(in []column.Column, rows int) (column.Column, error) {
			ticks := numbersOf[int64](in[0])
			return convert.Wrap(eachRow(rows, func(row int) int64 { return int64(part(convert.Time(ticks.at(row), from))) }), t), nil
		}, err
	}
}

func bindToTimeZone(args []function.Arg) (*types.Type, function.Eval, error) {
	if args[0].Type.Kind == types.KindDate {
		return refuse(args)
	}
	t, err := inZone(args)
	return t, firstArgument, err
}

// timeStep is the length of one unit of an interval. Days and months follow the calendar.
type timeStep struct {
	seconds, days, months int64
	sample                string // 2024-01-31 00:00:00 plus one
}

var timeSteps = map[string]timeStep{
	"Second": {seconds: 1, sample: "2024-01-31 00:00:01"}, "Minute": {seconds: 60, sample: "2024-01-31 00:01:00"},
	"Hour": {seconds: 3600, sample: "2024-01-31 01:00:00"}, "Day": {days: 1, sample: "2024-02-01 00:00:00"},
	"Week": {days: 7, sample: "2024-02-07 00:00:00"}, "Month": {months: 1, sample: "2024-02-29 00:00:00"},
	"Quarter": {months: 3, sample: "2024-04-30 00:00:00"}, "Year": {months: 12, sample: "2025-01-31 00:00:00"},
}

func intervalFunctions(unit string) []definition {
	const start = "toDateTime('2024-01-31 00:00:00')"
	step := timeSteps[unit]
	return []definition{
		define("toInterval"+unit+"(n)", bindConversion(fixedTarget(types.Interval(unit))), "INTERVAL n "+unit+", to add to or subtract from a date.").
			example(fmt.Sprintf("%s + INTERVAL 1 %s", start, unit), step.sample),
		define("add"+unit+"s(t Time, n Number)", step.bind(1), "t + INTERVAL n "+unit+".").
			example(fmt.Sprintf("add%ss(%s, 1)", unit, start), step.sample),
		define("subtract"+unit+"s(t Time, n Number)", step.bind(-1), "t - INTERVAL n "+unit+".").
			example(fmt.Sprintf("subtract%ss(%s, -1)", unit, start), step.sample),
	}
}

// bind moves a time by a number of steps, forwards or backwards. It stops at the ends of the type's range.
func (s timeStep) bind(direction int64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, t := args[0].Type, args[0].Type
		if t.Kind == types.KindDate && s.seconds != 0 {
			t = types.DateTime
		}
		return t, func(in []column.Column, rows int) (column.Column, error) {
			ticks, counts := numbersOf[int64](in[0]), numbersOf[float64](in[1])
			return convert.Wrap(eachRow(rows, func(row int) int64 {
				return convert.Ticks(s.move(convert.Time(ticks.at(row), from), float64(direction)*counts.at(row)), t)
			}), t), nil
		}, nil
	}
}

func (s timeStep) move(t time.Time, count float64) time.Time {
	within := func(limit float64) int64 { return int64(min(max(count, -limit), limit)) } // past every type's range
	switch {
	case s.seconds != 0:
		return time.Unix(t.Unix()+s.seconds*within(1e12), int64(t.Nanosecond()))
	case s.days != 0:
		return t.AddDate(0, 0, int(s.days*within(1e7)))
	}
	months := int(s.months * within(1e6))
	lastDay := time.Date(t.Year(), t.Month()+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return t.AddDate(0, months, min(lastDay-t.Day(), 0))
}

// bindTemporal is + and - where one side is a date or a time. A plain number counts days or seconds.
func (op operator) bindTemporal(args []function.Arg) (*types.Type, function.Eval, error) {
	a, b := args[0].Type, args[1].Type
	switch {
	case op == plus && a.IsNumber():
		return composed(func(x []term) term { return apply("plus", x[1], x[0]) })(args)
	case op == minus && a.IsTemporal() && b.IsTemporal() && max(a.Kind, b.Kind) == types.KindDateTime64:
		return nil, nil, errcode.NotImplemented.Errorf("the difference of DateTime64 values is a Decimal, which is not supported; subtract their toFloat64")
	case op == minus && a.Kind == b.Kind:
		return types.Int32, func(in []column.Column, rows int) (column.Column, error) {
			return convert.Wrap(compute[uint64](minus, in, rows), types.Int32), nil
		}, nil
	case op != plus && op != minus || !b.IsNumber():
		return refuse(args)
	}
	unit := b.Unit
	if unit == "" {
		if unit = "Second"; a.Kind == types.KindDate {
			unit = "Day"
		}
	}
	return timeSteps[unit].bind(1 - 2*int64(flag(op == minus)))(args)
}
