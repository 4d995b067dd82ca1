package loaders

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/internal/errcode"
)

var (
	yearLast = regexp.MustCompile(`^(\d\d?)[/-](\d\d?)[/-](\d{4})\b`)
	// serialDay is how a spreadsheet holds a time from 1927 to 2173: the days since 1900.
	serialDay = regexp.MustCompile(`^[1-9]\d{4}([.,]\d+)?$`)
)

// dayOrder is a set of the ways to read a date such as 01/02/2024.
type dayOrder uint8

const (
	dayFirst dayOrder = 1 << iota
	monthFirst
)

// splitYearLast returns the first two numbers of such a date, and what follows them and the year.
func splitYearLast(b []byte) (first, second int, year, rest []byte) {
	if len(b) < len("1/1/2000") || !bytes.ContainsAny(b[1:3], "/-") {
		return 0, 0, nil, nil
	}
	parts := yearLast.FindSubmatch(b)
	if parts == nil {
		return 0, 0, nil, nil
	}
	first, _ = strconv.Atoi(string(parts[1]))
	second, _ = strconv.Atoi(string(parts[2]))
	return first, second, parts[3], b[len(parts[0]):]
}

// orderOf returns the order that a date proves, if any.
func orderOf(b []byte) dayOrder {
	const months = 12
	switch first, second, _, _ := splitYearLast(b); {
	case first > months:
		return dayFirst
	case second > months:
		return monthFirst
	}
	return 0
}

// yearFirst writes a date with its year first, given the order of its column.
func yearFirst(b []byte, order dayOrder) []byte {
	month, day, year, rest := splitYearLast(b)
	if year == nil {
		return b
	}
	if order == dayFirst {
		month, day = day, month
	}
	return fmt.Appendf(nil, "%s-%02d-%02d%s", year, month, day, rest)
}

// withDayOrder extends the parser of a date or time to 01/02/2024, in a column whose other dates prove one order.
func withDayOrder(parse text.Parser, order dayOrder) text.Parser {
	if order != dayFirst && order != monthFirst {
		return parse
	}
	return func(dst column.Flat, field []byte) error {
		if orderOf(field)&^order != 0 {
			return errcode.CannotParseDate.Errorf("%s has its day and month the other way round than earlier rows: write it as YYYY-MM-DD", text.Excerpt(field))
		}
		return parse(dst, yearFirst(field, order))
	}
}
