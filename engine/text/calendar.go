package text

import (
	"bytes"
	"time"
)

// calendar is a date and time as written.
type calendar struct {
	year, month, day            int
	hour, minute, second, nanos int
	offset                      int // seconds east of UTC
	hasOffset                   bool
	ambiguous                   bool // the day and the month could be either way round
}

func (c calendar) exists() bool {
	return time.Date(c.year, time.Month(c.month), c.day, 0, 0, 0, 0, time.UTC).Day() == c.day
}

func (c calendar) in(zone *time.Location) time.Time {
	if c.hasOffset {
		zone = time.UTC
	}
	return time.Date(c.year, time.Month(c.month), c.day, c.hour, c.minute, c.second-c.offset, c.nanos, zone)
}

// cursor is the unread part of a date.
type cursor []byte

// number reads the next digits, at most limit of them, and counts them.
func (r *cursor) number(limit int) (value, digits int) {
	v, n, _ := scanDigits((*r)[:min(limit, len(*r))])
	*r = (*r)[n:]
	return int(v), n
}

// take skips prefix, in any letter case, if it comes next.
func (r *cursor) take(prefix string) bool {
	found := len(*r) >= len(prefix) && bytes.EqualFold((*r)[:len(prefix)], []byte(prefix))
	if found {
		*r = (*r)[len(prefix):]
	}
	return found
}

func (r *cursor) skip(set string) { *r = bytes.TrimLeft(*r, set) }

// name reads the full or three-letter English name of one of count things, and returns its number from 1.
func (r *cursor) name(count int, of func(int) string) int {
	for i := 1; i <= count && len(*r) > 0 && (*r)[0] > '9'; i++ {
		if r.take(of(i)) || r.take(of(i)[:3]) {
			return i
		}
	}
	return 0
}

// datePart reads a number, or the name of a month, which has no digits.
func (r *cursor) datePart() (value, digits int) {
	r.skip("-/., ")
	if month := r.name(12, func(i int) string { return time.Month(i).String() }); month > 0 {
		return month, 0
	}
	return r.number(8)
}

// parseCalendar reads a date with a four-digit year, and then an optional time and offset.
func parseCalendar(field []byte) (c calendar, ok bool) {
	r := cursor(field)
	r.name(7, func(i int) string { return time.Weekday(i - 1).String() })
	ok = c.readDate(&r) && 1 <= c.month && c.month <= 12 && 1 <= c.day && c.day <= 31
	if ok && len(r) > 0 {
		ok = c.readClock(&r) && c.readOffset(&r)
	}
	return c, ok && len(r) == 0
}

func (c *calendar) readDate(r *cursor) bool {
	first, firstDigits := r.datePart()
	if firstDigits == 8 {
		c.year, c.month, c.day = first/10000, first/100%100, first%100
		return true
	}
	dotted := at(*r, 0, '.') // 2.1.2024 has the day first wherever it is written so
	second, secondDigits := r.datePart()
	third, thirdDigits := r.datePart()
	switch {
	case firstDigits == 4:
		c.year, c.month, c.day = first, second, third
		return thirdDigits > 0
	case thirdDigits != 4:
		return false
	case firstDigits == 0 || second > 12:
		c.year, c.month, c.day = third, first, second
	default:
		c.year, c.month, c.day = third, second, first
		c.ambiguous = secondDigits > 0 && !dotted && first <= 12 && first != second
	}
	return true
}

func (c *calendar) readClock(r *cursor) bool {
	r.skip("Tt, ")
	var hourDigits, minuteDigits int
	c.hour, hourDigits = r.number(2)
	colon := r.take(":")
	c.minute, minuteDigits = r.number(2)
	if r.take(":") || !colon {
		c.second, _ = r.number(2)
		c.nanos, *r = cutFraction(*r)
	}
	r.skip(" ")
	if r.take("AM") {
		c.hour %= 12
	} else if r.take("PM") {
		c.hour = c.hour%12 + 12
	}
	return hourDigits > 0 && minuteDigits > 0 && c.hour < 24 && c.minute < 60 && c.second <= 60
}

func (c *calendar) readOffset(r *cursor) bool {
	r.skip(" ")
	c.hasOffset = r.take("Z") || r.take("UTC") || r.take("GMT")
	west := r.take("-")
	if !west && !r.take("+") {
		return true
	}
	hours, digits := r.number(2)
	r.take(":")
	minutes, _ := r.number(2)
	c.offset, c.hasOffset = hours*3600+minutes*60, true
	if west {
		c.offset = -c.offset
	}
	return digits > 0 && hours < 24 && minutes < 60
}
