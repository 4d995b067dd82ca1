package builtin

import (
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/sql/function"
)

func dateMakeFunctions() []definition {
	const date, clock = "year Number, month Number, day Number", ", hour Number, minute Number, second Number"
	const zone, digits = ", zone const String])", ", digits const Integer"
	list := []definition{
		define("makeDateTime("+date+clock+"["+zone, bindMake(zonedTarget(6), 6, spelledOut), "The time with the given parts.").
			example("makeDateTime(2024, 2, 29, 10, 37, 45)", "2024-02-29 10:37:45"),
		define("makeDateTime64("+date+clock+"[, fraction Number"+digits+zone, bindMake(preciseTarget(7), 7, spelledOut), "The time with the given parts, by default with 3 fractional digits.").
			example("makeDateTime64(2024, 2, 29, 10, 37, 45, 5)", "2024-02-29 10:37:45.005"),
		define("YYYYMMDDhhmmssToDateTime(n Number["+zone, bindMake(zonedTarget(1), 1, timeDigits), "The opposite of toYYYYMMDDhhmmss.").
			example("YYYYMMDDhhmmssToDateTime(20240229103745)", "2024-02-29 10:37:45"),
		define("YYYYMMDDhhmmssToDateTime64(n Number["+digits+zone, bindMake(preciseTarget(1), 1, timeDigits), "The opposite of toYYYYMMDDhhmmss, as a DateTime64.").
			example("YYYYMMDDhhmmssToDateTime64(20240229103745)", "2024-02-29 10:37:45.000"),
	}
	for suffix, t := range map[string]*types.Type{"": types.Date, "32": types.Date32} {
		list = append(list,
			define("makeDate"+suffix+"(year Number, month Number[, day Number])", bindMake(fixedTarget(t), 3, spelledOut),
				"The "+t.String()+" with the given parts, or from a year and its day. 1970-01-01 if there is none.").example("makeDate"+suffix+"(2024, 60)", "2024-02-29").anyCase(),
			define("YYYYMMDDToDate"+suffix+"(n Number)", bindMake(fixedTarget(t), 1, dateDigits), "The opposite of toYYYYMMDD.").
				example("YYYYMMDDToDate"+suffix+"(20240229)", "2024-02-29"),
			define("fromDaysSinceYearZero"+suffix+"(n Integer)", bindMake(fixedTarget(t), 1, daysSinceYearZero), "The opposite of toDaysSinceYearZero.").
				example("fromDaysSinceYearZero"+suffix+"(739310)", "2024-02-29"))
	}
	for i, want := range []string{"1970-01-01 00:00:00", "2024-03-29 10:37:45", "2024-02-03 10:37:45", "2024-02-29 03:37:45", "2024-02-29 10:03:45", "2024-02-29 10:37:03"} {
		name := [...]string{"Year", "Month", "Day", "Hour", "Minute", "Second"}[i]
		list = append(list, define("change"+name+"(t Time, value Integer)", bindChange(i), "t with another "+name+", or the least value of its type if there is none.").
			example("change"+name+"("+sampleTime+", 3)", want))
	}
	return list
}

// timeParts is a year, month, day, hour, minute, second and the ticks past it.
type timeParts [7]int64

// local returns the seconds since 1970 that the parts show. Days and times may run past their ends a little.
func (p timeParts) local() (seconds int64, ok bool) {
	for i, limit := range [...]int64{9999, 12, 31, 99, 99, 99} {
		if p[i] > limit || p[i] < int64(flag(i == 1 || i == 2)) {
			return 0, false
		}
	}
	return dayOf(p[0], p[1], p[2]).midnight() + 3600*p[3] + 60*p[4] + p[5], true
}

func partsOf(m moment) timeParts {
	year, month, day := m.day().date()
	return timeParts{year, month, day, m.hour(), m.minute(), m.second()}
}

// The ways to read the count numbers of a call as the parts of a time.
func spelledOut(n timeParts, count int) timeParts {
	if count == 2 && 1 <= n[1] && n[1] <= 366 && 0 <= n[0] && n[0] <= 9999 {
		return partsOf(moment{local: dayOf(n[0], 1, n[1]).midnight()})
	}
	return n
}

func dateDigits(n timeParts, _ int) timeParts {
	return timeParts{n[0] / 1e4, n[0] / 100 % 100, n[0] % 100}
}

func timeDigits(n timeParts, _ int) timeParts {
	x := n[0]
	return timeParts{x / 1e10, x / 1e8 % 100, x / 1e6 % 100, x / 1e4 % 100, x / 100 % 100, x % 100}
}

func daysSinceYearZero(n timeParts, _ int) timeParts {
	return partsOf(moment{local: (min(max(n[0], 0), 1e7) - daysBefore1970) * secondsPerDay})
}

func bindMake(target target, most int, read func(n timeParts, count int) timeParts) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t, err := target(args)
		count := min(len(args), most)
		return t, func(in []column.Column, rows int) (column.Column, error) {
			operands := make([]numbers[int64], count)
			for i := range operands {
				operands[i] = numbersOf[int64](in[i])
			}
			return eachMade(t, rows, func(row int) timeParts {
				var n timeParts
				for i, operand := range operands {
					n[i] = operand.at(row)
				}
				return read(n, count)
			}), nil
		}, err
	}
}

// eachMade gives 1970 for parts that are no time, or no day of t.
func eachMade(t *types.Type, rows int, parts func(row int) timeParts) column.Column {
	c, tick := clockOf(t), nanosPerSecond/t.TicksPerSecond()
	first, last := tickRange(t)
	return eachMoment(t, rows, func(row int) moment {
		p := parts(row)
		local, ok := p.local()
		if day := local / secondsPerDay; !ok || t.IsDate() && (day < first || day > last) {
			return moment{}
		}
		return c.showing(local, min(max(p[6], 0), nanosPerSecond/tick-1)*tick)
	})
}

func bindChange(part int) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		from, t := args[0].Type, args[0].Type
		if part > 2 {
			t = unitNamed("Second").sumType(from)
		}
		tick := nanosPerSecond / t.TicksPerSecond()
		return t, func(in []column.Column, rows int) (column.Column, error) {
			x, values := timesOf(in[0], from), numbersOf[int64](in[1])
			return eachMade(t, rows, func(row int) timeParts {
				m := x.moment(row)
				p := partsOf(m)
				if p[part], p[6] = values.at(row), m.nanos/tick; p[3] > 23 || p[4] > 59 || p[5] > 59 {
					return timeParts{}
				}
				return p
			}), nil
		}, nil
	}
}
