package builtin

import (
	"strings"
	"time"

	"searchd/internal/errcode"
)

// timeField is a part of a time that a pattern prints or reads.
type timeField uint8

// The first six are in the order of timeParts.
const (
	yearField timeField = iota
	monthField
	dayField
	hourField
	minuteField
	secondField
	fractionField
	shortYearField
	centuryField
	isoYearField
	shortISOYearField
	isoWeekField
	quarterField
	dayOfYearField
	weekdayField // from 1 for Monday
	daysSinceSundayField
	hour11Field // from 0 to 11
	hour12Field // from 1 to 12
	hour24Field // from 1 to 24
	afternoonField
	offsetField
	zoneField
	literalField
)

// timeFields says how each field that is a number is read from a moment, and what it may be in text.
var timeFields = [...]struct {
	read        datePart
	least, most int64
}{
	yearField:            {moment.year, 0, 9999},
	monthField:           {moment.month, 1, 12},
	dayField:             {moment.dayOfMonth, 1, 31},
	hourField:            {moment.hour, 0, 23},
	minuteField:          {moment.minute, 0, 59},
	secondField:          {moment.second, 0, 59},
	fractionField:        {nil, 0, nanosPerSecond - 1},
	shortYearField:       {func(m moment) int64 { return m.year() % 100 }, 0, 99},
	centuryField:         {func(m moment) int64 { return m.year() / 100 }, 0, 99},
	isoYearField:         {moment.isoYear, 0, 9999},
	shortISOYearField:    {func(m moment) int64 { return m.isoYear() % 100 }, 0, 99},
	isoWeekField:         {moment.isoWeek, 1, 53},
	quarterField:         {moment.quarter, 1, 4},
	dayOfYearField:       {moment.dayOfYear, 1, 366},
	weekdayField:         {moment.weekday, 1, 7},
	daysSinceSundayField: {func(m moment) int64 { return m.weekday() % 7 }, 0, 6},
	hour11Field:          {func(m moment) int64 { return m.hour() % 12 }, 0, 11},
	hour12Field:          {func(m moment) int64 { return (m.hour()+11)%12 + 1 }, 1, 12},
	hour24Field:          {func(m moment) int64 { return (m.hour()+23)%24 + 1 }, 1, 24},
	afternoonField:       {func(m moment) int64 { return m.hour() / 12 }, 0, 1},
}

// patternItem is one piece of a pattern.
type patternItem struct {
	field   timeField
	width   int      // the least number of digits
	padded  bool     // with zeros, up to the width
	names   []string // indexed by the value less its least; nil for digits
	literal string
}

func digitsItem(field timeField, width int) patternItem {
	return patternItem{field: field, width: width, padded: true}
}

func literalItem(text string) patternItem { return patternItem{field: literalField, literal: text} }

// namesItem is the English name of a month or a day of the week.
func namesItem(field timeField, short bool) patternItem {
	item := patternItem{field: field}
	for i := range timeFields[field].most {
		name := time.Month(i + 1).String()
		if field == weekdayField {
			name = time.Weekday((i + 1) % 7).String()
		}
		if short {
			name = name[:3]
		}
		item.names = append(item.names, name)
	}
	return item
}

var mysqlItems = map[byte]patternItem{
	'a': namesItem(weekdayField, true), 'W': namesItem(weekdayField, false), 'b': namesItem(monthField, true), 'M': namesItem(monthField, false),
	'Y': digitsItem(yearField, 4), 'y': digitsItem(shortYearField, 2), 'C': digitsItem(centuryField, 2), 'Q': digitsItem(quarterField, 1),
	'G': digitsItem(isoYearField, 4), 'g': digitsItem(shortISOYearField, 2), 'V': digitsItem(isoWeekField, 2),
	'm': digitsItem(monthField, 2), 'c': digitsItem(monthField, 2), 'd': digitsItem(dayField, 2), 'e': {field: dayField, width: 2},
	'j': digitsItem(dayOfYearField, 3), 'u': digitsItem(weekdayField, 1), 'w': digitsItem(daysSinceSundayField, 1),
	'H': digitsItem(hourField, 2), 'k': digitsItem(hourField, 2),
	'h': digitsItem(hour12Field, 2), 'I': digitsItem(hour12Field, 2), 'l': digitsItem(hour12Field, 2),
	'i': digitsItem(minuteField, 2), 'S': digitsItem(secondField, 2), 's': digitsItem(secondField, 2), 'f': digitsItem(fractionField, 6),
	'p': {field: afternoonField, names: []string{"AM", "PM"}}, 'z': {field: offsetField},
	'n': literalItem("\n"), 't': literalItem("\t"), '%': literalItem("%"),
}

var mysqlShorthands = map[byte]string{'D': "%m/%d/%y", 'F': "%Y-%m-%d", 'r': "%h:%i %p", 'R': "%H:%i", 'T': "%H:%i:%S"}

// patternSyntax compiles a pattern.
type patternSyntax func(pattern string) ([]patternItem, error)

func mysqlPattern(pattern string) (items []patternItem, _ error) {
	for {
		text, rest, found := strings.Cut(pattern, "%")
		if text != "" {
			items = append(items, literalItem(text))
		}
		if !found {
			return items, nil
		}
		if rest == "" {
			return nil, errcode.BadArguments.Errorf("the pattern ends in %%")
		}
		item, known := mysqlItems[rest[0]]
		switch pattern = rest[1:]; {
		case known:
			items = append(items, item)
		case mysqlShorthands[rest[0]] != "":
			expanded, _ := mysqlPattern(mysqlShorthands[rest[0]])
			items = append(items, expanded...)
		case strings.Contains("UvxX", rest[:1]):
			return nil, errcode.NotImplemented.Errorf("%%%s in a pattern is not supported", rest[:1])
		default:
			items = append(items, literalItem("%"+rest[:1]))
		}
	}
}

var jodaFields = map[byte]timeField{
	'C': centuryField, 'Y': yearField, 'y': yearField, 'x': isoYearField, 'w': isoWeekField, 'e': weekdayField, 'D': dayOfYearField,
	'M': monthField, 'd': dayField, 'K': hour11Field, 'h': hour12Field, 'H': hourField, 'k': hour24Field,
	'm': minuteField, 's': secondField, 'S': fractionField, 'z': zoneField, 'Z': offsetField,
}

func jodaPattern(pattern string) (items []patternItem, _ error) {
	for pattern != "" {
		letter, n := pattern[0], 1
		item := literalItem(pattern[:1])
		switch {
		case strings.HasPrefix(pattern, "''"):
			n = 2
		case letter == '\'':
			if item.literal, n = jodaQuoted(pattern); n == 0 {
				return nil, errcode.BadArguments.Errorf("a quote in the pattern is not closed")
			}
		case 'a' <= letter|0x20 && letter|0x20 <= 'z':
			var known bool
			for n < len(pattern) && pattern[n] == letter {
				n++
			}
			if item, known = jodaItem(letter, n); !known {
				return nil, errcode.NotImplemented.Errorf("the letter %c in a pattern is not supported", letter)
			}
		}
		items, pattern = append(items, item), pattern[n:]
	}
	return items, nil
}

// jodaQuoted returns the text in the quotes that open the pattern and their length, or 0.
func jodaQuoted(pattern string) (string, int) {
	for i := 1; i < len(pattern); i++ {
		if strings.HasPrefix(pattern[i:], "''") {
			i++
		} else if pattern[i] == '\'' {
			return strings.ReplaceAll(pattern[1:i], "''", "'"), i + 1
		}
	}
	return "", 0
}

func jodaItem(letter byte, count int) (_ patternItem, known bool) {
	field, known := jodaFields[letter]
	switch {
	case letter == 'G' && count > 3:
		return literalItem("Anno Domini"), true
	case letter == 'G':
		return literalItem("AD"), true
	case letter == 'a':
		return mysqlItems['p'], true
	case letter == 'E':
		return namesItem(weekdayField, count < 4), true
	case letter == 'M' && count > 2:
		return namesItem(monthField, count < 4), true
	case letter == 'y' && count == 2:
		field = shortYearField
	}
	return digitsItem(field, count), known
}
