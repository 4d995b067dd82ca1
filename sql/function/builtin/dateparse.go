package builtin

import (
	"bytes"
	"math"
	"slices"
	"time"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// onFailure is what a function gives for a value that it cannot convert. It ends the function's name.
type onFailure string

const (
	orError onFailure = ""
	orNull  onFailure = "OrNull"
	orZero  onFailure = "OrZero"
)

func (f onFailure) doc() string {
	return map[onFailure]string{orNull: " NULL if there is none.", orZero: " Zero if there is none."}[f]
}

// result applies the policy to a column that has zeros where failed has ones.
func (f onFailure) result(values column.Column, failed []uint8) column.Column {
	if f == orNull {
		return column.WithNulls(values, failed)
	}
	return values
}

func (f onFailure) resultType(t *types.Type) *types.Type {
	if f == orNull {
		return types.Nullable(t)
	}
	return t
}

func dateParseFunctions() (list []definition) {
	const zone, digits, want = ", zone const String])", ", digits const Integer", "2024-03-05 14:07:00"
	const byPattern, bestEffort = "The time that s spells by a pattern of ", "The time that s spells in any common way, with the "
	for _, failure := range []onFailure{orError, orNull, orZero} {
		add := func(name, parameters string, bind function.Bind, doc, arguments, want string) {
			name += string(failure)
			list = append(list, define(name+"(s String"+parameters, bind, doc+failure.doc()).example(name+"("+arguments+")", want).canFail())
		}
		for bits, fraction := range map[string]string{"": "", "64": ".000000"} {
			add("parseDateTime"+bits, "[, pattern const String"+zone, bindParsePattern(mysqlPattern, len(fraction)-1, failure),
				byPattern+"formatDateTime.", "'5/3/2024 14:07', '%e/%c/%Y %R'", want+fraction)
			if failure != orZero && bits == "" {
				list[len(list)-1].alias(map[onFailure]string{orError: "TO_UNIXTIME", orNull: "str_to_date"}[failure]).anyCase()
			}
			add("parseDateTime"+bits+"InJodaSyntax", "[, pattern const String"+zone, bindParsePattern(jodaPattern, min(len(fraction)-1, 0), failure),
				byPattern+"formatDateTimeInJodaSyntax.", "'5/3/2024 14:07', 'd/M/yyyy HH:mm'", want)
		}
		for _, bits := range []string{"", "32"} {
			add("parseDateTime"+bits+"BestEffort", "["+zone, bindBestEffort(zonedTarget(1), false, failure), bestEffort+"day first.", "'5/3/2024 2:07 PM'", want)
		}
		add("parseDateTimeBestEffortUS", "["+zone, bindBestEffort(zonedTarget(1), true, failure), bestEffort+"month first.", "'3/5/2024 2:07 PM'", want)
		add("parseDateTime64BestEffort", "["+digits+zone, bindBestEffort(preciseTarget(1), false, failure), bestEffort+"day first.", "'5 March 2024 14:07'", want+".000")
		add("parseDateTime64BestEffortUS", "["+digits+zone, bindBestEffort(preciseTarget(1), true, failure), bestEffort+"month first.", "'3/5/2024 14:07'", want+".000")
	}
	return list
}

func parseTimes(t *types.Type, failure onFailure, parse func(s []byte, c *clock) (moment, bool)) (*types.Type, function.Eval, error) {
	return failure.resultType(t), func(in []column.Column, rows int) (column.Column, error) {
		s, c, failed := textsOf(in[0]), clockOf(t), make([]uint8, rows)
		parsed := eachMoment(t, rows, func(row int) moment {
			m, ok := parse(unpad(s.at(row)), c)
			if !ok {
				m, failed[row] = moment{}, 1
			}
			return m
		})
		if row := slices.Index(failed, 1); row >= 0 && failure == orError {
			return nil, errcode.CannotParseDateTime.Errorf("cannot read %s as %s", text.Excerpt(s.at(row)), t)
		}
		return failure.result(parsed, failed), nil
	}, nil
}

func bindBestEffort(target target, monthFirst bool, failure onFailure) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		t, err := target(args)
		if err != nil {
			return nil, nil, err
		}
		return parseTimes(t, failure, func(s []byte, c *clock) (moment, bool) {
			at, ok := text.GuessTime(s, c.zone, monthFirst)
			return moment{unix: at.Unix(), nanos: int64(at.Nanosecond())}, ok
		})
	}
}

// bindParsePattern gives a DateTime if digits is negative, and takes them from the pattern if it is 0.
func bindParsePattern(syntax patternSyntax, digits int, failure onFailure) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		items, err := mysqlPattern("%F %T" + map[bool]string{true: ".%f"}[digits > 0])
		if len(args) > 1 {
			items, err = syntax(constantString(args[1]))
		}
		if err != nil {
			return nil, nil, err
		}
		t, err := zonedTarget(2)(args)
		if err != nil {
			return nil, nil, err
		}
		if digits >= 0 {
			t = dateTime64In(t.Zone, digits)
		}
		if i := slices.IndexFunc(items, func(item patternItem) bool { return item.field == fractionField }); i >= 0 && digits == 0 {
			t.Scale = min(items[i].width, 9)
		}
		first, last := tickRange(t)
		first, last = first/t.TicksPerSecond(), last/t.TicksPerSecond()
		return parseTimes(t, failure, func(s []byte, c *clock) (moment, bool) {
			m, ok := readPattern(items, s, c)
			return m, ok && first <= m.unix && m.unix <= last
		})
	}
}

// readFields holds what a pattern has read so far.
type readFields struct {
	values [literalField]int64
	seen   uint32
	zone   *time.Location
}

func (r *readFields) has(field timeField) bool { return r.seen>>field&1 != 0 }

func readPattern(items []patternItem, s []byte, c *clock) (_ moment, ok bool) {
	r := readFields{values: [literalField]int64{yearField: 1970, monthField: 1, dayField: 1, isoWeekField: 1, weekdayField: 1}}
	for i := range items {
		adjoins := i+1 < len(items) && items[i+1].field < offsetField && items[i+1].names == nil
		if s, ok = r.read(&items[i], s, adjoins); !ok {
			return moment{}, false
		}
	}
	day, ok := r.day()
	local, nanos := day.midnight()+3600*r.hour()+60*r.values[minuteField]+r.values[secondField], r.values[fractionField]
	switch ok = ok && len(s) == 0; {
	case r.has(offsetField):
		return moment{unix: local - r.values[offsetField], nanos: nanos}, ok
	case r.zone != nil:
		c = &clock{zone: r.zone}
	}
	return c.showing(local, nanos), ok
}

// read takes one item from the start of s. A number stops at its width only if another adjoins it.
func (r *readFields) read(item *patternItem, s []byte, adjoins bool) (rest []byte, ok bool) {
	var value int64
	switch r.seen |= 1 << item.field; {
	case item.field == literalField:
		return bytes.CutPrefix(s, []byte(item.literal))
	case item.field == zoneField:
		zone, err := types.LoadZone(string(s))
		r.zone = zone
		return nil, err == nil
	case item.field == offsetField:
		r.values[offsetField], rest, ok = readOffset(s)
		return rest, ok
	case item.names != nil:
		i := slices.IndexFunc(item.names, func(name string) bool { return bytes.EqualFold(s[:min(len(name), len(s))], []byte(name)) })
		if i < 0 {
			return nil, false
		}
		r.values[item.field] = timeFields[item.field].least + int64(i)
		return s[len(item.names[i]):], true
	}
	if item.width == 2 { // a space may stand for the zero
		s = bytes.TrimPrefix(s, []byte(" "))
	}
	limit := 9
	if adjoins {
		limit = min(item.width, limit)
	}
	if value, rest = leadingDigits(s, limit); item.field == fractionField {
		value *= int64(math.Pow10(9 - len(s) + len(rest)))
	}
	r.values[item.field] = value
	return rest, len(rest) < len(s) && timeFields[item.field].least <= value && value <= timeFields[item.field].most
}

func leadingDigits(s []byte, limit int) (value int64, rest []byte) {
	for ; limit > 0 && len(s) > 0 && s[0]-'0' <= 9; limit-- {
		value, s = 10*value+int64(s[0]-'0'), s[1:]
	}
	return value, s
}

// readOffset reads Z, +hhmm or +hh:mm, as seconds.
func readOffset(s []byte) (offset int64, rest []byte, ok bool) {
	if len(s) == 0 || s[0] != '+' && s[0] != '-' {
		rest, ok = bytes.CutPrefix(s, []byte("Z"))
		return 0, rest, ok
	}
	hours, rest := leadingDigits(s[1:], 2)
	minutes, rest := leadingDigits(bytes.TrimPrefix(rest, []byte(":")), 2)
	if offset = 3600*hours + 60*minutes; s[0] == '-' {
		offset = -offset
	}
	return offset, rest, len(s)-len(rest) >= 5 && hours < 24 && minutes < 60
}

func (r *readFields) day() (_ epochDay, exists bool) {
	v := &r.values
	for _, years := range [...][2]timeField{{shortYearField, yearField}, {shortISOYearField, isoYearField}} {
		if r.has(years[0]) {
			v[years[1]] = 1970 + floorMod(v[years[0]]-70, 100)
		}
	}
	if r.has(centuryField) {
		v[yearField] = 100*v[centuryField] + v[shortYearField]
	}
	if r.has(daysSinceSundayField) {
		v[weekdayField] = (v[daysSinceSundayField]+6)%7 + 1
	}
	switch {
	case r.has(isoYearField) || r.has(shortISOYearField):
		return firstWeek(v[isoYearField], isoWeeks) + epochDay(7*v[isoWeekField]+v[weekdayField]-8), true
	case r.has(dayOfYearField):
		day := dayOf(v[yearField], 1, v[dayOfYearField])
		return day, day.year() == v[yearField]
	}
	day := dayOf(v[yearField], v[monthField], v[dayField])
	return day, day < dayOf(v[yearField], v[monthField]+1, 1)
}

func (r *readFields) hour() int64 {
	v := &r.values
	if r.has(hour11Field) || r.has(hour12Field) {
		return (v[hour11Field]+v[hour12Field])%12 + 12*v[afternoonField]
	}
	return (v[hourField] + v[hour24Field]) % 24
}
