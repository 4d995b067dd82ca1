package builtin

import (
	"time"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/sql/function"
)

// sampleTime is the argument of most examples.
const sampleTime = "toDateTime('2024-02-29 10:37:45')"

func dateFunctions() []definition {
	list := []definition{
		define("now([zone const String])", bindNow, "The second in which the query began.").
			example("now() > '2024-01-01 00:00:00'", "1").alias("current_timestamp").anyCase(),
		define("now64([digits const Integer, zone const String])", bindNow64, "The moment at which the query began, by default with 3 fractional digits.").
			example("toTypeName(now64())", "DateTime64(3)").anyCase(),
		define("nowInBlock([zone const String])", bindNowInBlock, "The second in which each block of rows is computed.").
			example("nowInBlock() >= now()", "1").volatile(),
		define("UTCTimestamp()", composed(func([]term) term { return apply("now", stringTerm("UTC")) }), "now('UTC').").
			example("timezoneOf(UTCTimestamp())", "UTC").alias("UTC_timestamp").anyCase(),
		define("today()", bindToday(0), "The day, in UTC, on which the query began.").example("today() > '2024-01-01'", "1").alias("current_date", "curdate").anyCase(),
		define("yesterday()", bindToday(-1), "today() - 1.").example("yesterday() < today()", "1"),
		define("timestamp(t[, clock String])", composed(timestamp), "t as a DateTime64(6), plus a time of day if there is one.").
			example("timestamp('2024-02-29', '10:37:45')", "2024-02-29 10:37:45.000000").anyCase().canFail(),
		define("toTimezone(t DateTime, zone const String)", bindToTimezone, "The same moment, shown in another zone.").
			example("toTimezone(toDateTime(0), 'Asia/Tokyo')", "1970-01-01 09:00:00").alias("toTimeZone"),
		define("timezoneOf(t DateTime)", bindTimezoneOf, "The name of the zone of t.").
			example("timezoneOf(toDateTime(0, 'Asia/Tokyo'))", "Asia/Tokyo").alias("timeZoneOf"),
		define("fromUTCTimestamp(t DateTime, zone const String)", bindShiftZone(false), "t moved forward by the offset of the zone.").
			example("fromUTCTimestamp(toDateTime(0), 'Asia/Tokyo')", "1970-01-01 09:00:00").alias("from_utc_timestamp").anyCase(),
		define("toUTCTimestamp(t DateTime, zone const String)", bindShiftZone(true), "t moved back by the offset of the zone.").
			example("toUTCTimestamp("+sampleTime+", 'Asia/Tokyo')", "2024-02-29 01:37:45").alias("to_utc_timestamp").anyCase(),
		define("toUnixTimestamp(t[, zone const String])", composed(func(x []term) term { return apply("toUInt32", apply("toDateTime", x...)) }),
			"The seconds since 1970.").example("toUnixTimestamp("+sampleTime+")", "1709203065").canFail(),
	}
	for i, unit := range []string{"Second", "Milli", "Micro", "Nano"} {
		fraction := ".000000000"[:min(i, 1)+3*i]
		list = append(list,
			define("toUnixTimestamp64"+unit+"(t DateTime)", bindToTicks(3*i), "The time since 1970 as an Int64, in the unit that the name ends in.").
				example("toUnixTimestamp64"+unit+"(toDateTime64(1, 3))", "1000000000"[:1+3*i]),
			define("fromUnixTimestamp64"+unit+"(n Integer[, zone const String])", bindFromTicks(3*i), "The opposite of toUnixTimestamp64"+unit+".").
				example("fromUnixTimestamp64"+unit+"(0)", "1970-01-01 00:00:00"+fraction))
	}
	return list
}

func timestamp(x []term) term {
	precise := dateTime64In(nil, 6)
	if len(x) == 1 {
		return x[0].as(precise)
	}
	ofDay := apply("concat", stringTerm("1970-01-01 "), x[1]).as(precise)
	return apply("addMicroseconds", x[0].as(precise), apply("toUnixTimestamp64Micro", ofDay))
}

func bindMoment(t *types.Type, at time.Time) (*types.Type, function.Eval, error) {
	return t, function.Always(convert.Wrap(column.VectorOf(convert.Ticks(at, t)), t)), nil
}

func bindNow(args []function.Arg) (*types.Type, function.Eval, error) {
	zone, err := zoneOf(args, 0)
	if err != nil {
		return nil, nil, err
	}
	return bindMoment(dateTimeIn(zone), time.Now())
}

func bindNowInBlock(args []function.Arg) (*types.Type, function.Eval, error) {
	t, err := zonedTarget(0)(args)
	return t, func(_ []column.Column, rows int) (column.Column, error) {
		return column.Constant(column.VectorOf(uint32(time.Now().Unix())), rows), nil
	}, err
}

func bindNow64(args []function.Arg) (*types.Type, function.Eval, error) {
	t, err := preciseTarget(0)(args)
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

// zoneOf returns the zone that args[i] names or, without it, that of the first argument.
func zoneOf(args []function.Arg, i int) (*time.Location, error) {
	switch {
	case i < len(args):
		if err := (parameter{"zone", "String", true}).check(args[i]); err != nil {
			return nil, err
		}
		return types.LoadZone(constantString(args[i]))
	case len(args) == 0:
		return nil, nil
	}
	return args[0].Type.NotNull().Zone, nil
}

// inZone returns the type of the first argument, in the zone that args[i] may name.
func inZone(args []function.Arg, i int) (*types.Type, error) {
	zone, err := zoneOf(args, i)
	t := *args[0].Type.NotNull()
	if hasClock(&t) {
		t.Zone = zone
	}
	return nullableLike(args[0].Type, &t), err
}

// midnightsInZone is inZone for a result with a clock, for which the zone of a day matters too.
func midnightsInZone(args []function.Arg, i int) (_ *types.Type, err error) {
	t := *args[0].Type
	t.Zone, err = zoneOf(args, i)
	return &t, err
}

func bindToTimezone(args []function.Arg) (*types.Type, function.Eval, error) {
	t, err := inZone(args, 1)
	return t, firstArgument, err
}

func bindTimezoneOf(args []function.Arg) (*types.Type, function.Eval, error) {
	return stringConstant(args[0].Type.Location().String())(args)
}

func bindShiftZone(back bool) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		zoned, err := inZone(args, 1)
		return args[0].Type, func(in []column.Column, rows int) (column.Column, error) {
			x := timesOf(in[0], zoned)
			return eachMoment(zoned, rows, func(row int) moment {
				m := x.moment(row)
				if back {
					return x.showing(m.unix, m.nanos)
				}
				return moment{unix: m.local, nanos: m.nanos}
			}), nil
		}, err
	}
}

func bindToTicks(digits int) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, to := args[0].Type.TicksPerSecond(), dateTime64In(nil, digits).TicksPerSecond()
		if to > from { // checked, since nanoseconds do not reach far
			_, eval, err := bindCastTo(args[0].Type, dateTime64In(nil, digits))
			return types.Int64, eval, err
		}
		return types.Int64, func(in []column.Column, rows int) (column.Column, error) {
			ticks, divisor := numbersOf[int64](in[0]), from/to
			return eachRow(rows, func(row int) int64 { return ticks.at(row) / divisor }), nil
		}, nil
	}
}

func bindFromTicks(digits int) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		zone, err := zoneOf(args, 1)
		return dateTime64In(zone, digits), func(in []column.Column, _ int) (column.Column, error) {
			return convert.Wrap(in[0], types.Int64), nil
		}, err
	}
}
