package loaders

import (
	"searchd/engine/column"
	"searchd/engine/text"
)

const usualNull = `\N`

// NullText is how a format spells NULL. The zero value is the format's own way.
type NullText struct {
	text   string
	custom bool
}

// NullAs spells NULL as the given text.
func NullAs(text string) NullText { return NullText{text, text != usualNull} }

// printer prints the NULLs of c, and leaves its other rows to value.
func (n NullText) printer(c column.Column, value text.Printer) text.Printer {
	if !n.custom {
		return value
	}
	_, nulls := column.SplitNulls(c)
	return func(dst []byte, row int) []byte {
		if nulls != nil && nulls[row] != 0 {
			return append(dst, n.text...)
		}
		return value(dst, row)
	}
}

// respell makes isNull true of just the cells that hold this text.
func (n NullText) respell(cells []cell) {
	for i := 0; n.custom && i < len(cells); i++ {
		if c := &cells[i]; c.isNull() {
			c.quoted = true
		} else if !c.quoted && string(c.text) == n.text {
			c.text = []byte(usualNull)
		}
	}
}
