package loaders

import (
	"errors"
	"io"

	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// readHeader reads the arrays of names and types before the rows.
func (j *jsonObjects) readHeader() error {
	for _, list := range []*[]string{&j.names, &j.typeNames}[:j.headerRows] {
		if _, err := j.peek(); errors.Is(err, io.EOF) {
			break
		}
		if err := j.decode(list); err != nil {
			return err
		}
	}
	if len(j.names) > maxColumns {
		return tooManyColumns()
	}
	return nil
}

// declared returns the columns that the text names and gives types to.
func (j *jsonObjects) declared() (fields []types.Field, _ error) {
	if len(j.names) != len(j.typeNames) || len(j.names) == 0 {
		return nil, errcode.IncorrectData.Errorf("the input has %d names and %d types", len(j.names), len(j.typeNames))
	}
	for i, name := range j.names {
		t, err := types.Parse(j.typeNames[i])
		if err != nil {
			return nil, err
		}
		fields = append(fields, types.Field{Name: name, Type: t})
	}
	return fields, nil
}

// eachElement returns the step that reads an array, which must have the given width unless that is 0.
func eachElement(width int, element func(position int, rest []byte) (int, error)) step {
	return func(b []byte, final bool) (int, error) {
		if b[0] != '[' {
			return 0, text.Expected("'['", b)
		}
		count := 0
		n, err := text.ScanList(b, ']', func(rest []byte) (int, error) { count++; return element(count-1, rest) })
		if err != nil && !final && text.JSONLength(b) == 0 {
			err = errIncomplete
		} else if err == nil && width > 0 && count != width {
			err = errcode.CannotParseInputAssertionFailed.Errorf("expected %d values, but found %d", width, count)
		}
		return n, err
	}
}

// targets returns the destination of each element of a row, or -1.
func (j *jsonObjects) targets(o ReadOptions) ([]int, error) {
	if j.names != nil {
		return matchColumns(j.names, o)
	}
	targets := make([]int, len(o.Columns))
	for i := range targets {
		targets[i] = i
	}
	return targets, nil
}

// eachTarget returns the step that reads an array, and passes over the elements that have no destination.
func eachTarget(header []types.Field, targets []int, read valueReader) step {
	return eachElement(len(targets), func(position int, rest []byte) (int, error) {
		if position >= len(targets) || targets[position] < 0 {
			return valueLength(rest)
		}
		i := targets[position]
		n, err := read(i, rest)
		return n, inColumn(header[i].Name, err)
	})
}
