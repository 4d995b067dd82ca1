package builtin

import (
	"strconv"
	"strings"
	"time"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func dateFormatFunctions() []definition {
	const parameters = "(t, pattern const String[, zone const String])"
	return []definition{
		define("formatDateTime"+parameters, bindFormatTime(mysqlPattern), "t as text, by a pattern in MySQL's manner: %i is the minute and %M the month's name.").
			example("formatDateTime("+sampleTime+", '%e %M %Y, %R')", "29 February 2024, 10:37").alias("DATE_FORMAT").anyCase(),
		define("formatDateTimeInJodaSyntax"+parameters, bindFormatTime(jodaPattern), "t as text, by a pattern in Joda's manner.").
			example("formatDateTimeInJodaSyntax("+sampleTime+", 'EEE d MMM yyyy')", "Thu 29 Feb 2024"),
		define("fromUnixTimestamp(t[, pattern const String, zone const String])", bindFromUnix(mysqlPattern), "Seconds since 1970 as a DateTime, or as formatDateTime prints them.").
			example("fromUnixTimestamp(86400)", "1970-01-02 00:00:00").alias("FROM_UNIXTIME").anyCase(),
		define("fromUnixTimestampInJodaSyntax(t[, pattern const String, zone const String])", bindFromUnix(jodaPattern), "As fromUnixTimestamp, with a pattern in Joda's manner.").
			example("fromUnixTimestampInJodaSyntax(0, 'yyyy')", "1970"),
		define("dateName(part const String, t Time[, zone const String])", bindDateName, "A part of t as text, from 'year' to 'second', or 'dayofyear' or 'weekday'.").
			example("dateName('weekday', "+sampleTime+")", "Thursday").anyCase(),
		define("monthName(t Time)", composed(func(x []term) term { return apply("dateName", stringTerm("month"), x[0]) }), "The English name of the month.").
			example("monthName("+sampleTime+")", "February").anyCase(),
	}
}

func bindFromUnix(syntax patternSyntax) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if len(args) == 1 {
			return bindCastTo(args[0].Type, types.DateTime)
		}
		return bindFormatTime(syntax)(args)
	}
}

func bindFormatTime(syntax patternSyntax) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if args[0].Type.IsInteger() {
			return castingFirst(dateTime64In(nil, 0), bindFormatTime(syntax))(args)
		}
		if !args[0].Type.IsTemporal() {
			return refuse(args)
		}
		items, err := syntax(constantString(args[1]))
		if err != nil {
			return nil, nil, err
		}
		from, err := midnightsInZone(args, 2)
		return types.String, printTimes(from, 0, items), err
	}
}

var dateNames = map[string]patternItem{
	"year": {field: yearField}, "quarter": {field: quarterField}, "month": namesItem(monthField, false), "week": {field: isoWeekField},
	"dayofyear": {field: dayOfYearField}, "day": {field: dayField}, "weekday": namesItem(weekdayField, false),
	"hour": {field: hourField}, "minute": {field: minuteField}, "second": {field: secondField},
}

func bindDateName(args []function.Arg) (*types.Type, function.Eval, error) {
	item, known := dateNames[strings.ToLower(constantString(args[0]))]
	if !known {
		return nil, nil, errcode.BadArguments.Errorf("%.100q is not a part of a date", constantString(args[0]))
	}
	from, err := inZone(args[1:], 1)
	return types.String, printTimes(from, 1, []patternItem{item}), err
}

func printTimes(from *types.Type, arg int, items []patternItem) function.Eval {
	longest := 0
	for _, item := range items {
		longest += max(item.width, len(item.literal), 4)
	}
	template, slots := templateOf(items)
	return func(in []column.Column, rows int) (column.Column, error) {
		if err := checkStringSize(float64(longest) * float64(rows)); err != nil {
			return nil, err
		}
		x := timesOf(in[arg], from)
		if slots != nil && from.Kind != types.KindDateTime64 { // whose years may lack four digits
			return printByTemplate(x, template, slots, rows), nil
		}
		return column.BuildStrings(x.arena, rows, func(dst []byte, row int) []byte {
			m := x.moment(row)
			for i := range items {
				dst = items[i].print(dst, m, x.zone)
			}
			return dst
		}), nil
	}
}

// digitPair is the place in a template of two digits: of a field, or with centuryField of the year's first two.
type digitPair struct {
	at    int
	field timeField
}

// templateOf returns the text of a pattern that has only literals and the plain fields of a date and time, or nothing.
func templateOf(items []patternItem) (template []byte, slots []digitPair) {
	for _, item := range items {
		isPlain := item.field <= secondField && item.padded && item.names == nil
		switch {
		case item.field == literalField:
			template = append(template, item.literal...)
		case isPlain && item.field == yearField && item.width == 4:
			slots, template = append(slots, digitPair{len(template), centuryField}, digitPair{len(template) + 2, yearField}), append(template, "0000"...)
		case isPlain && item.field != yearField && item.width == 2:
			slots, template = append(slots, digitPair{len(template), item.field}), append(template, "00"...)
		default:
			return nil, nil
		}
	}
	return template, slots
}

func printByTemplate(x *times, template []byte, slots []digitPair, rows int) column.Column {
	data := column.Make[byte](x.arena, rows*len(template))
	var pairs [centuryField + 1]uint32
	for row := range rows {
		m, text := x.moment(row), data[row*len(template):]
		year, month, day := m.day().date()
		second := uint32(m.ofDay())
		pairs[centuryField], pairs[yearField], pairs[monthField], pairs[dayField] = uint32(year)/100, uint32(year)%100, uint32(month), uint32(day)
		pairs[hourField], pairs[minuteField], pairs[secondField] = second/3600, second/60%60, second%60
		copy(text, template)
		for _, slot := range slots {
			text[slot.at], text[slot.at+1] = '0'+byte(pairs[slot.field]/10), '0'+byte(pairs[slot.field]%10)
		}
	}
	return column.StringsIn(x.arena, column.EvenOffsets(rows, len(template)), data)
}

func (item *patternItem) print(dst []byte, m moment, zone *time.Location) []byte {
	switch item.field {
	case literalField:
		return append(dst, item.literal...)
	case zoneField:
		if item.width > 3 {
			return append(dst, zone.String()...)
		}
		return time.Unix(m.unix, 0).In(zone).AppendFormat(dst, "MST")
	case offsetField:
		return time.Unix(m.unix, 0).In(zone).AppendFormat(dst, "-0700")
	case fractionField:
		end := len(dst) + item.width
		for dst = appendPadded(dst, m.nanos, 9); len(dst) < end; {
			dst = append(dst, '0')
		}
		return dst[:end]
	}
	field := &timeFields[item.field]
	if item.names != nil {
		return append(dst, item.names[field.read(m)-field.least]...)
	}
	return appendPadded(dst, field.read(m), item.width*int(flag(item.padded)))
}

func appendPadded(dst []byte, n int64, width int) []byte {
	if width == 2 && uint64(n) < 100 {
		return append(dst, '0'+byte(n/10), '0'+byte(n%10))
	}
	if width == 4 && uint64(n) < 10000 {
		return appendPadded(appendPadded(dst, n/100, 2), n%100, 2)
	}
	for rest := n / 10; rest != 0; rest /= 10 {
		width--
	}
	for ; width > 1; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}
