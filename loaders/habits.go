package loaders

import (
	"slices"
	"strconv"
)

// habits is how one column spells what can be read in two ways, judging by its values that cannot.
type habits struct {
	decimalMark byte // or 0
	order       dayOrder
}

// habits looks at the first rows of data. In a handmade file, a column that proves no decimal mark takes
// that of the other columns of numbers, among the positions that mayBeNumber allows.
func (l *layout) habits(width int, mayBeNumber func(position int) bool) []habits {
	rows := l.rows[l.start:min(len(l.rows), max(l.start, layoutRows))]
	all, marks := make([]habits, width), map[byte]bool{}
	for position := range all {
		own, isNumber := map[byte]bool{}, l.handmade && mayBeNumber(position)
		for _, row := range rows {
			if position >= len(row) {
				continue
			}
			b := trimCell(row[position].text)
			own[markOf(b)], all[position].order = true, all[position].order|orderOf(b)
			isNumber = isNumber && (len(b) == 0 || isLocalNumber(b))
		}
		if all[position].decimalMark = onlyMark(own); isNumber {
			marks[all[position].decimalMark] = true
		}
	}
	for i := range all {
		if all[i].decimalMark == 0 {
			all[i].decimalMark = onlyMark(marks)
		}
	}
	return all
}

func onlyMark(seen map[byte]bool) byte {
	switch {
	case seen['.'] == seen[',']:
		return 0
	case seen['.']:
		return '.'
	}
	return ','
}

// plain returns a value as a program would write it.
func (h habits) plain(b []byte) []byte {
	switch {
	case h.order == dayFirst || h.order == monthFirst:
		return yearFirst(b, h.order)
	case wordEvidence(b) != 0 && h.decimalMark != ',' || !isLocalNumber(b):
		return b
	case h.decimalMark == ',' && withComma.Match(b):
		return plainNumber(b, ',')
	case slices.Contains(b, ' '): // as likely a telephone number
		return b
	case withPoint.Match(b) && (h.decimalMark == '.' || markOf(b) == '.' || !slices.Contains(b, ',')):
		return plainNumber(b, '.')
	}
	return b
}

// countsRows reports whether the first column has no name and counts from 0 or 1, like the index that pandas and R write.
func (l *layout) countsRows() bool {
	if !l.handmade || len(l.names) < 2 || l.names[0] != "" {
		return false
	}
	next := -1
	for _, row := range l.rows[l.start:min(len(l.rows), max(l.start, layoutRows))] {
		if filled(row) == 0 {
			continue
		}
		n, err := strconv.Atoi(string(row[0].text))
		if err != nil || n != next && (next >= 0 || n > 1) {
			return false
		}
		next = n + 1
	}
	return true
}
