package convert

import (
	"bytes"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
)

// leniency is what becomes of text that is no value of the type wanted.
type leniency uint8

const (
	refuseIfBad  leniency = iota
	wrapIntegers          // and refuse the rest
	nullIfBad
)

func fromText(from, to *types.Type, lenient leniency) step {
	if to.Kind == types.KindString && lenient == nullIfBad {
		return fromText(from, to, refuseIfBad).then(func(c column.Flat) (column.Flat, error) { return column.WithNulls(c, nil), nil })
	}
	if to.Kind == types.KindString && from.Kind == types.KindString {
		return identity
	}
	parse := text.NewParser(to, text.Raw)
	if lenient == wrapIntegers {
		parse = text.NewCastParser(to)
	}
	padded := from.Kind == types.KindFixedString
	return func(c column.Flat) (column.Flat, error) {
		source, parsed, nulls := c.(*column.Strings), column.New(to), make([]uint8, c.Len())
		for row := range nulls {
			field := source.At(row)
			if padded {
				field = bytes.TrimRight(field, "\x00")
			}
			if err := parse(parsed, field); err != nil {
				if lenient != nullIfBad {
					return nil, &RowError{row, err}
				}
				column.AppendDefaults(parsed, to, 1)
				nulls[row] = 1
			}
		}
		if lenient == nullIfBad {
			return &column.Nullable{Nulls: nulls, Values: parsed}, nil
		}
		return parsed, nil
	}
}

func toText(from *types.Type) step { return printAs(from, text.Raw) }

func printAs(from *types.Type, style text.Style) step {
	return func(c column.Flat) (column.Flat, error) {
		return column.BuildStrings(column.ArenaOf(c), c.Len(), text.NewPrinter(from, c, style)), nil
	}
}

func show(c column.Flat, t *types.Type, row int) []byte {
	return text.NewPrinter(t, c, text.Raw)(nil, row)
}
