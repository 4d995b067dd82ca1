package loaders

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

// learnDayOrders notes, for each column of dates or times, the order that the first rows prove.
// eachValue returns the step that shows a row's values to observe.
func (j *jsonObjects) learnDayOrders(header []types.Field, eachValue func(observe valueReader) step) {
	isTemporal := func(f types.Field) bool { return f.Type.NotNull().IsTemporal() }
	if j.orders = make([]dayOrder, len(header)); !slices.ContainsFunc(header, isTemporal) {
		return
	}
	observe := eachValue(func(i int, rest []byte) (int, error) {
		n, err := valueLength(rest)
		if err == nil && rest[0] == '"' && isTemporal(header[i]) {
			if value, _, err := text.Unquote(rest); err == nil {
				j.orders[i] |= orderOf(value)
			}
		}
		return n, err
	})
	_ = j.in.observeRows(layoutRows, j.seek, observe) // a bad row is reported when the reader reaches it
}

// eachKnownMember returns the step that reads an object, and passes over the keys that name no column.
func eachKnownMember(header []types.Field, read valueReader) step {
	positions := newNameIndex(header).exact
	return eachMember(func(key, rest []byte) (int, error) {
		if i, known := positions[string(key)]; known {
			return read(i, rest)
		}
		return valueLength(rest)
	})
}

// withStrings hands parse the text of a value that is in quotes.
func withStrings(scan text.Scanner, parse text.Parser) text.Scanner {
	return func(dst column.Flat, b []byte) (int, error) {
		if len(b) == 0 || b[0] != '"' {
			return scan(dst, b)
		}
		value, n, err := text.Unquote(b)
		if err != nil {
			return 0, err
		}
		return n, parse(dst, value)
	}
}
