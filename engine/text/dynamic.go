package text

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"searchd/engine/column"
	"searchd/engine/dynamic"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// dynamicPrinter prints a Variant or Dynamic.
func dynamicPrinter(t *types.Type, c column.Column, s Style) Printer {
	groups := dynamic.Split(c, t)
	printers, locations := make([]Printer, len(groups)), dynamic.Locate(groups, c.Len())
	for i, group := range groups {
		if printers[i] = NewPrinter(group.Type, group.Values, s); s.base() == CSV && group.Type.Kind == types.KindTuple {
			printers[i] = AsString(NewPrinter(group.Type, group.Values, Raw), s) // it must stay one cell
		}
	}
	return func(dst []byte, row int) []byte {
		where := locations[row]
		if where.Group < 0 {
			return append(dst, s.null()...)
		}
		return printers[where.Group](dst, int(where.Row))
	}
}

// cellScanner reads values as the cells of a Dynamic, each with the type that its text suggests.
type cellScanner struct {
	dialect
	arrays sync.Map // from a tag to its Scanner; only for the few tags of one byte
}

// scan appends the cell of the value at the start of b to dst.
func (s *cellScanner) scan(dst, b []byte) (_ []byte, n int, err error) {
	if at(b, 0, '"') {
		value, n, err := Unquote(b)
		if inferString(value) == types.String {
			return dynamic.AppendString(dynamic.AppendTag(dst, types.String), value), n, err
		}
	}
	t, n, err := s.infer(b)
	switch {
	case err != nil || t == types.Null:
		return dst, n, err
	case t == types.Int64 || t == types.UInt64:
		digits, negative := cutSign(b[:n])
		size, _, _ := scanDigits(digits)
		if negative {
			size = -size
		}
		return binary.LittleEndian.AppendUint64(dynamic.AppendTag(dst, t), size), n, nil
	case t == types.Float64:
		f, _ := parseFloat64(b[:n])
		return binary.LittleEndian.AppendUint64(dynamic.AppendTag(dst, t), math.Float64bits(f)), n, nil
	case t.Kind == types.KindArray && s.inDocument:
		t = documentArray(t)
	}
	return s.scanAs(dst, b[:n], t)
}

func (s *cellScanner) scanAs(dst, b []byte, t *types.Type) ([]byte, int, error) {
	inner, err := s.deeper()
	if err != nil {
		return dst, 0, err
	}
	cell := dynamic.AppendTag(dst, t)
	tag := cell[len(dst)]
	scan, ok := s.arrays.Load(tag)
	if !ok {
		if scan = inner.scanner(t); tag != 0 {
			s.arrays.Store(tag, scan)
		}
	}
	value := column.New(t)
	n, err := scan.(Scanner)(value, b)
	if err != nil {
		return dst, 0, err
	}
	return dynamic.NewEncoder(value)(cell, 0), n, nil
}

func (d dialect) dynamicScanner() Scanner {
	cells := &cellScanner{dialect: d}
	return func(dst column.Flat, b []byte) (n int, err error) {
		strings := dst.(*column.Strings)
		if strings.Data, n, err = cells.scan(strings.Data, b); err == nil {
			strings.EndRow()
		}
		return n, err
	}
}

// dynamicParser takes a field that is no literal for a string.
func (d dialect) dynamicParser() Parser {
	literal, quoted := wholeField(d.with(Quoted).dynamicScanner()), d.with(Quoted).dynamicScanner()
	return func(dst column.Flat, field []byte) error {
		if d.isNull(field) {
			dst.(*column.Strings).EndRow()
			return nil
		}
		if !at(field, 0, '\'') && !at(field, 0, '"') && literal(dst, field) == nil {
			return nil
		}
		if d.style == Escaped {
			field = Unescape(field)
		}
		_, err := quoted(dst, AppendString(nil, field, Quoted))
		return err
	}
}

func (d dialect) isNull(field []byte) bool { return d.style != Raw && string(field) == `\N` }

// variantOrder lists the fields of a Variant from the most particular about its text to the least.
// The types that are written in quotes come first if quoted is set.
func variantOrder(t *types.Type, quoted bool) []int {
	rank := func(place int) int {
		t := t.Fields[place].Type.Plain()
		rank := slices.Index([]bool{
			t.Bytes() == 0 && !t.IsString(), t.Kind != types.KindBool && t.IsInteger(), t.IsWideInteger(), t.Kind == types.KindFloat64,
			t.IsNumeric(), isIdentifier(t), t.IsEnum(), t.IsTemporal() || t.IsTimeOfDay(), t.Kind == types.KindFixedString, true,
		}, true)
		if quoted && rank <= 4 {
			return rank + 10
		}
		return rank
	}
	order := make([]int, len(t.Fields)-1)
	for i := range order {
		order[i] = i + 1
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	return order
}

// readVariant appends the first alternative that read accepts for a value's text.
func readVariant(dst column.Flat, t *types.Type, order []int, value []byte, read func(place int, dst column.Flat) error) error {
	fields := dst.(*column.Tuple).Fields
	for _, place := range order {
		if kind := t.Fields[place].Type.Plain(); kind.IsTemporal() && (bytes.IndexByte(value, '-') <= 0 || kind.IsDate() && bytes.IndexByte(value, ':') > 0) {
			continue // a number is not a date here, and a date has no time
		}
		if read(place, fields[place]) != nil {
			continue
		}
		fields[0].(column.Numbers).Extend(1)[0] = uint8(place)
		for other := 1; other < len(fields); other++ {
			if other != place {
				column.AppendDefaults(fields[other], t.Fields[other].Type, 1)
			}
		}
		return nil
	}
	return cannotRead(errcode.IncorrectData, value, t)
}

func (d dialect) variantParser(t *types.Type) Parser {
	d.cast = false
	order, parsers := variantOrder(t, false), make([]Parser, len(t.Fields))
	for _, place := range order {
		parsers[place] = d.parser(t.Fields[place].Type)
	}
	return func(dst column.Flat, field []byte) error {
		if d.isNull(field) {
			column.AppendDefaults(dst, t, 1)
			return nil
		}
		return readVariant(dst, t, order, field, func(place int, dst column.Flat) error { return parsers[place](dst, field) })
	}
}

func (d dialect) variantScanner(t *types.Type) Scanner {
	d.cast = false
	bare, quoted, scanners := variantOrder(t, false), variantOrder(t, true), make([]Scanner, len(t.Fields))
	for _, place := range bare {
		scanners[place] = d.scanner(t.Fields[place].Type)
	}
	return func(dst column.Flat, b []byte) (n int, err error) {
		if n = NullLength(b); n > 0 {
			column.AppendDefaults(dst, t, 1)
			return n, nil
		}
		order, value := bare, word(b)
		if at(b, 0, '"') || at(b, 0, '\'') {
			order, value = quoted, b[:QuotedLength(b)]
		}
		err = readVariant(dst, t, order, value, func(place int, dst column.Flat) (err error) {
			n, err = scanners[place](dst, b)
			return err
		})
		return n, err
	}
}
