package text

import (
	"bytes"
	"time"
)

// GuessTime reads a time written in any common way: ISO 8601, RFC 822, a Unix timestamp, bare digits,
// or numbers and names in another order. Where the day and the month could be either way round,
// monthFirst decides. What is left out is the start of its unit, in the current year.
func GuessTime(field []byte, zone *time.Location, monthFirst bool) (time.Time, bool) {
	field = bytes.TrimSpace(field)
	if _, n, _ := scanDigits(field); n >= 9 && n != 14 {
		return parseTimestamp(field)
	}
	g, r := guess{monthFirst: monthFirst}, cursor(field)
	for r.skip(", "); len(r) > 0; r.skip(", ") {
		if !g.read(&r) {
			return time.Time{}, false
		}
	}
	if !g.hasYear && !g.hasClock && g.month == 0 && g.day == 0 {
		return time.Time{}, false
	}
	g.month, g.day = max(g.month, 1), max(g.day, 1)
	if !g.hasYear { // as in a log file: the latest such time that has passed
		now := time.Now()
		if g.year = now.Year(); g.in(zone).After(now) {
			g.year--
		}
	}
	return g.in(zone), g.month <= 12 && g.exists() && g.hour < 24 && g.minute < 60 && g.second <= 60
}

// guess is a time of which some parts have been read.
type guess struct {
	calendar
	monthFirst, hasYear, hasClock bool
}

var zoneAbbreviations = []struct {
	name  string
	hours int
}{{"UTC", 0}, {"GMT", 0}, {"MSK", 3}, {"MSD", 4}, {"Z", 0}}

func monthNamed(r *cursor) int {
	return r.name(12, func(i int) string { return time.Month(i).String() })
}

// read takes the next number, word or mark.
func (g *guess) read(r *cursor) bool {
	if first := (*r)[0]; first-'0' <= 9 {
		return g.readNumbers(r)
	} else if (first == '+' || first == '-') && (g.hasClock || g.hasYear && g.day > 0) {
		return g.readOffset(r)
	}
	if month := monthNamed(r); month > 0 {
		fresh := g.month == 0
		g.month = month
		return fresh
	}
	for _, zone := range zoneAbbreviations {
		if r.take(zone.name) {
			g.offset, g.hasOffset = 3600*zone.hours, true
			return true
		}
	}
	switch {
	case r.name(7, func(i int) string { return time.Weekday(i - 1).String() }) > 0:
	case r.take("AM"):
		g.hour %= 12
	case r.take("PM"):
		g.hour = g.hour%12 + 12
	default:
		return r.take("T") || r.take("-") || r.take("/") || r.take(".")
	}
	return true
}

func (g *guess) readNumbers(r *cursor) bool {
	start := *r
	value, digits := r.number(14)
	hasDate := g.hasYear && g.day > 0
	switch {
	case digits <= 2 && at(*r, 0, ':'), hasDate && digits > 2:
		*r, g.hasClock = start, !g.hasClock
		return g.readClock(r) && g.hasClock
	case hasDate:
		g.hour, g.hasClock = value, !g.hasClock
		return g.hasClock
	case digits <= 2:
		return g.readDayFirst(r, value)
	case g.hasYear || digits%2 == 1 || digits == 10 || digits == 12:
		return false
	}
	*r, g.hasYear = start, true
	g.year, _ = r.number(4)
	if digits > 4 || g.month == 0 && r.takeSeparator() {
		g.month, _ = r.number(2)
		if r.takeSeparator() || digits > 6 {
			g.day, _ = r.number(2)
			return g.month > 0 && g.day > 0
		}
		return g.month > 0
	}
	return true
}

// takeSeparator skips a mark that stands between two numbers of a date.
func (r *cursor) takeSeparator() bool {
	return len(*r) > 1 && (*r)[1]-'0' <= 9 && (r.take("-") || r.take("/") || r.take("."))
}

// readDayFirst goes on from a number of one or two digits: 5/3/2024, 5th, or the year of 5 March 24.
func (g *guess) readDayFirst(r *cursor, first int) bool {
	if g.day > 0 {
		g.year, g.hasYear = 1970+(first+30)%100, true
		return true
	}
	if g.day = first; g.month > 0 || !r.takeSeparator() {
		_ = r.take("st") || r.take("nd") || r.take("rd") || r.take("th")
		return first > 0
	}
	if g.month, _ = r.number(2); g.month > 12 || g.monthFirst && first <= 12 {
		g.day, g.month = g.month, g.day
	}
	return g.day > 0 && g.month > 0
}
