package builtin

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// timeUnit is what an interval counts. One of its three lengths is set: days and months follow the calendar.
type timeUnit struct {
	name                string
	nanos, days, months int64
	boundaries          datePart // nil below a second
	abbreviations       string
	sample              string // 2024-01-31 00:00:00 plus one
}

var timeUnits = []timeUnit{
	{"Nanosecond", 1, 0, 0, nil, "ns", "2024-01-31 00:00:00.000000001"},
	{"Microsecond", 1e3, 0, 0, nil, "us u", "2024-01-31 00:00:00.000001"},
	{"Millisecond", 1e6, 0, 0, nil, "ms", "2024-01-31 00:00:00.001"},
	{"Second", 1e9, 0, 0, moment.seconds, "ss s", "2024-01-31 00:00:01"},
	{"Minute", 60e9, 0, 0, moment.minutes, "mi n", "2024-01-31 00:01:00"},
	{"Hour", 3600e9, 0, 0, moment.hours, "hh h", "2024-01-31 01:00:00"},
	{"Day", 0, 1, 0, moment.days, "dd d", "2024-02-01 00:00:00"},
	{"Week", 0, 7, 0, moment.weeks, "wk ww", "2024-02-07 00:00:00"},
	{"Month", 0, 0, 1, moment.months, "mm m", "2024-02-29 00:00:00"},
	{"Quarter", 0, 0, 3, moment.quarters, "qq q", "2024-04-30 00:00:00"},
	{"Year", 0, 0, 12, moment.year, "yyyy yy", "2025-01-31 00:00:00"},
}

// unitNamed returns the zero value for an unknown name.
func unitNamed(name string) timeUnit {
	unit, _ := parseUnit(name)
	return unit
}

func parseUnit(name string) (timeUnit, error) {
	lower := strings.ToLower(name)
	for _, u := range timeUnits {
		if strings.EqualFold(u.name, strings.TrimSuffix(lower, "s")) || slices.Contains(strings.Fields(u.abbreviations), lower) {
			return u, nil
		}
	}
	return timeUnit{}, errcode.BadArguments.Errorf("%.100q is not a unit of time", name)
}

// digits returns the fractional digits of a second that the unit needs.
func (u timeUnit) digits() (n int) {
	for nanos := u.nanos; nanos != 0 && nanos < nanosPerSecond; nanos *= 10 {
		n++
	}
	return n
}

func intervalFunctions() []definition {
	const start, span = "toDateTime('2024-01-31 00:00:00')", "'year', toDate('2023-12-31'), toDate('2024-01-01')"
	const between = "(unit const String, from Time, to Time[, zone const String])"
	list := []definition{
		define("addDate(t, interval)", plus.bind, "t + interval.").example("addDate("+start+", INTERVAL 1 DAY)", "2024-02-01 00:00:00").
			alias("dateAdd", "date_add", "timestampAdd", "timestamp_add", "addTupleOfIntervals").anyCase().canFail(),
		define("subDate(t, interval)", minus.bind, "t - interval.").example("subDate("+start+", INTERVAL 1 DAY)", "2024-01-30 00:00:00").
			alias("dateSub", "date_sub", "timestampSub", "timestamp_sub", "subtractTupleOfIntervals").anyCase().canFail(),
		define("addInterval(a, b)", composed(plus.intervalList), "a + b, as a tuple of intervals.").example("addInterval(INTERVAL 2 DAY, INTERVAL 1 DAY)", "(3)"),
		define("subtractInterval(a, b)", composed(minus.intervalList), "a - b, as a tuple of intervals.").example("subtractInterval(INTERVAL 2 DAY, INTERVAL 1 DAY)", "(1)"),
		define("toInterval(n Number, unit const String)", bindToInterval, "INTERVAL n unit.").example(start+" + toInterval(1, 'day')", "2024-02-01 00:00:00"),
		define("dateDiff"+between, bindBetween(timeUnit.crossings), "How many boundaries of the unit lie between two times.").
			example("dateDiff("+span+")", "1").alias("date_diff", "timestampDiff", "timestamp_diff").anyCase(),
		define("age"+between, bindBetween(timeUnit.age), "How many whole units lie between two times.").example("age("+span+")", "0").anyCase(),
		define("timeDiff(from Time, to Time)", composed(func(x []term) term { return apply("dateDiff", stringTerm("second"), x[0], x[1]) }),
			"The seconds between two times.").example("timeDiff(toDateTime(1), toDateTime(5))", "4").anyCase(),
	}
	for _, unit := range timeUnits {
		name := unit.name
		list = append(list,
			define("toInterval"+name+"(n)", bindConversion(fixedTarget(types.Interval(name))), "INTERVAL n "+name+", to add to or subtract from a date.").
				example(fmt.Sprintf("%s + toInterval%s(1)", start, name), unit.sample),
			define("add"+name+"s(t, n Number[, zone const String])", unit.bindAdd(1), "t + INTERVAL n "+name+".").
				example(fmt.Sprintf("add%ss(%s, 1)", name, start), unit.sample),
			define("subtract"+name+"s(t, n Number[, zone const String])", unit.bindAdd(-1), "t - INTERVAL n "+name+".").
				example(fmt.Sprintf("subtract%ss(%s, -1)", name, start), unit.sample))
	}
	return list
}

func bindToInterval(args []function.Arg) (*types.Type, function.Eval, error) {
	unit, err := parseUnit(constantString(args[1]))
	if err != nil {
		return nil, nil, err
	}
	return bindCastTo(args[0].Type, types.Interval(unit.name))
}

// sumType is the type of t plus some of the unit.
func (u timeUnit) sumType(t *types.Type) *types.Type {
	switch {
	case u.nanos != 0 && t.Kind == types.KindDate32:
		return dateTime64In(t.Zone, max(3, u.digits()))
	case u.digits() > t.Scale:
		return dateTime64In(t.Zone, u.digits())
	case u.nanos != 0 && t.Kind == types.KindDate:
		return dateTimeIn(t.Zone)
	case t.IsDate():
		return types.Of(t.Kind)
	}
	return t
}

// bindAdd moves a time by a number of units, forwards or backwards. It stops at the ends of the type's range.
func (u timeUnit) bindAdd(direction int64) function.Bind {
	return readingTime(func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, err := midnightsInZone(args, 2)
		t := u.sumType(from)
		return t, func(in []column.Column, rows int) (column.Column, error) {
			x, counts := timesOf(in[0], from), countsOf(in[1], args[1].Type)
			if counts.mask == 0 && u.nanos == 0 && from.Kind == types.KindDateTime && t.Kind == from.Kind && x.zone == time.UTC {
				return u.addByDay(x, direction*counts.at(0), rows), nil
			}
			return eachMoment(t, rows, func(row int) moment { return u.add(x.clock, x.moment(row), direction*counts.at(row)) }), nil
		}, err
	})
}

func (u timeUnit) add(c *clock, m moment, n int64) moment {
	within := func(limit int64) int64 { return min(max(n, -limit), limit) } // past every type's range
	switch {
	case u.months != 0:
		return c.showing(m.day().addMonths(u.months*within(2e5)).midnight()+m.ofDay(), m.nanos)
	case u.days != 0:
		return c.showing(m.local+secondsPerDay*u.days*within(1e7), m.nanos)
	case u.nanos >= nanosPerSecond:
		return moment{unix: m.unix + u.nanos/nanosPerSecond*within(1e12), nanos: m.nanos}
	}
	perSecond := nanosPerSecond / u.nanos
	m.unix += n / perSecond
	return m.addNanos(n % perSecond * u.nanos)
}

func bindBetween(measure func(u timeUnit, from, to moment) int64) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		unit, err := parseUnit(constantString(args[0]))
		if err != nil {
			return nil, nil, err
		}
		first, _ := midnightsInZone(args[1:], 2)
		second, err := midnightsInZone(args[2:], 1)
		return types.Int64, func(in []column.Column, rows int) (column.Column, error) {
			from, to := timesOf(in[1], first), timesOf(in[2], second)
			return eachRow(rows, func(row int) int64 { return measure(unit, from.moment(row), to.moment(row)) }), nil
		}, err
	}
}

func (u timeUnit) crossings(from, to moment) int64 {
	if u.boundaries != nil {
		return u.boundaries(to) - u.boundaries(from)
	}
	return (to.unix-from.unix)*(nanosPerSecond/u.nanos) + to.nanos/u.nanos - from.nanos/u.nanos
}

func (u timeUnit) age(from, to moment) int64 {
	switch {
	case u.nanos != 0:
		return elapsed(from, to, false, u.nanos)
	case u.days != 0:
		return elapsed(from, to, true, u.days*secondsPerDay*nanosPerSecond)
	case elapsed(from, to, true, nanosPerSecond) < 0:
		return -u.age(to, from)
	}
	intoMonth := func(m moment) int64 { return (m.dayOfMonth()*secondsPerDay+m.ofDay())*nanosPerSecond + m.nanos }
	return max(to.months()-from.months()-int64(flag(intoMonth(to) < intoMonth(from))), 0) / u.months
}

// elapsed counts the whole steps of some nanoseconds between two moments, by UTC or by local clocks.
func elapsed(from, to moment, local bool, step int64) int64 {
	seconds, nanos := to.unix-from.unix, to.nanos-from.nanos
	if local {
		seconds = to.local - from.local
	}
	if seconds > 0 && nanos < 0 {
		seconds, nanos = seconds-1, nanos+nanosPerSecond
	} else if seconds < 0 && nanos > 0 {
		seconds, nanos = seconds+1, nanos-nanosPerSecond
	}
	if step >= nanosPerSecond {
		return seconds / (step / nanosPerSecond)
	}
	return seconds*(nanosPerSecond/step) + nanos/step
}

// isIntervals reports whether t is an interval or a tuple of them.
func isIntervals(t *types.Type) bool {
	return t.Unit != "" || t.Kind == types.KindTuple && !slices.ContainsFunc(t.Fields, func(f types.Field) bool { return f.Type.Unit == "" })
}

// bindTemporal is arithmetic where a side is a date, a time or an interval. A plain number counts days or seconds.
func (op operator) bindTemporal(args []function.Arg) (*types.Type, function.Eval, error) {
	switch a, b := args[0].Type, args[1].Type; {
	case op == modulo && a.IsTemporal() && a.Kind != types.KindDateTime64 && b.IsNumber():
		return op.bind([]function.Arg{{Type: types.Of(a.Layout())}, args[1]})
	case op != plus && op != minus:
		return refuse(args)
	case isIntervals(a) && isIntervals(b):
		return op.bindIntervals(args)
	case op == plus && (a.IsNumber() || isIntervals(a)) && (b.IsTemporal() || b.IsString()):
		return composed(func(x []term) term { return apply("plus", x[1], x[0]) })(args)
	case op == minus && a.IsTemporal() && b.IsTemporal():
		return bindTimeDifference(args)
	case b.Kind == types.KindTuple && isIntervals(b):
		return composed(func(x []term) term { return fold(string(op), append(x[:1:1], x[1].fields()...)) })(args)
	case !b.IsNumber():
		return refuse(args)
	case b.Unit != "":
		return unitNamed(b.Unit).bindAdd(op.direction())(args)
	case a.IsDate():
		return unitNamed("Day").bindAdd(op.direction())(args)
	}
	return unitNamed("Second").bindAdd(op.direction())(args)
}

func (op operator) direction() int64 { return 1 - 2*int64(flag(op == minus)) }

// bindIntervals adds intervals of one unit, and lists those of several in a tuple.
func (op operator) bindIntervals(args []function.Arg) (*types.Type, function.Eval, error) {
	if t := args[0].Type; t.Unit != "" && t.Equal(args[1].Type) {
		return t, op.wrapping(t), nil
	}
	return composed(func(x []term) term {
		var list []term
		for side, arg := range x {
			parts := []term{arg}
			if arg.Type.Kind == types.KindTuple {
				parts = arg.fields()
			}
			for _, part := range parts {
				if side == 1 && op == minus {
					part = apply("negate", part)
				}
				list = append(list, part)
			}
		}
		return apply("tuple", list...)
	})(args)
}

func (op operator) intervalList(x []term) term {
	sum := apply(string(op), x...)
	if sum.err == nil && sum.Type.Unit != "" {
		return apply("tuple", sum)
	}
	return sum
}

func (op operator) wrapping(t *types.Type) function.Eval {
	return func(in []column.Column, rows int) (column.Column, error) {
		return convert.Wrap(computeIntegers[uint64](op, in, rows), t), nil
	}
}

func bindTimeDifference(args []function.Arg) (*types.Type, function.Eval, error) {
	switch a, b := args[0].Type, args[1].Type; {
	case hasClock(a) && hasClock(b) && (a.Kind == types.KindDateTime64 || b.Kind == types.KindDateTime64):
		digits := max(a.Scale, b.Scale)
		eval, err := casting(args, func(int) *types.Type { return dateTime64In(nil, digits) }, minus.wrapping(types.Int64))
		return types.DecimalOfWidth(8, digits), eval, err
	case a.Kind == b.Kind:
		return types.Int32, minus.wrapping(types.Int32), nil
	}
	return refuse(args)
}
