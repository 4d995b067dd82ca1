package filelog

import (
	"bytes"
	"cmp"
	"errors"

	"searchd/engine/column"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sql/blocks"
)

var lineFormats = []string{"JSONEachRow", "JSONCompactEachRow", "JSONAsString", "CSV", "TSV", "TabSeparated", "LineAsString"}

type line struct {
	text   []byte // with its newline
	offset uint64
}

// linesOf leaves out blank lines.
func linesOf(data []byte, offset uint64) (lines []line) {
	for text := range bytes.Lines(data) {
		if len(bytes.TrimRight(text, "\r\n")) > 0 {
			lines = append(lines, line{text, offset})
		}
		offset += uint64(len(text))
	}
	return lines
}

// parse reads the lines together and, unless each gives a row, in halves until it finds those that don't.
func (l *Log) parse(file string, lines []line, into *column.Block) error {
	if len(lines) == 0 {
		return nil
	}
	var data []byte
	for _, each := range lines {
		data = append(data, each.text...)
	}
	rows, err := blocks.Read(l.Format, data, loaders.ReadOptions{Columns: l.Columns, SkipUnknown: true})
	if half := len(lines) / 2; half > 0 && (err != nil || rows.Rows != len(lines)) {
		if err := l.parse(file, lines[:half], into); err != nil {
			return err
		}
		return l.parse(file, lines[half:], into)
	}
	var raw, failure string
	if err != nil {
		if place := new(loaders.RowError); errors.As(err, &place) && place.Column == "" {
			err = cmp.Or(place.Err, err) // it is always row 1
		}
		if !l.KeepErrors {
			return errcode.Of(err).Errorf("the line at offset %d: %w", lines[0].offset, err)
		}
		raw, failure, rows = string(bytes.TrimRight(data, "\r\n")), err.Error(), column.Block{Rows: 1}
		for _, c := range l.Columns {
			rows.Columns = append(rows.Columns, column.Defaults(c.Type, 1))
		}
	}
	offsets := make([]uint64, rows.Rows)
	for i := range offsets {
		offsets[i] = lines[min(i, len(lines)-1)].offset
	}
	rows.Columns = append(rows.Columns, column.Constant(column.StringsOf(file), rows.Rows), column.VectorOf(offsets...))
	if null := []uint8{1}; l.KeepErrors {
		if err != nil {
			null[0] = 0
		}
		for _, text := range []string{raw, failure} {
			rows.Columns = append(rows.Columns, column.Constant(column.WithNulls(column.StringsOf(text), null), rows.Rows))
		}
	}
	if rows.Rows > 0 {
		blocks.Append(into, rows)
	}
	return nil
}
