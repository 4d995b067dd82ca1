package loaders

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Visible turns a character that would command a terminal into one that it shows.
func Visible(r rune) rune {
	switch {
	case r == '\n' || r == '\t':
		return r
	case r < ' ':
		return '␀' + r
	case unicode.IsControl(r), r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069': // the latter reorder a line
		return unicode.ReplacementChar
	}
	return r
}

// shownWidth counts the columns of a terminal that text takes once it is Visible.
func shownWidth(text string) int { return uniseg.StringWidth(strings.Map(Visible, text)) }
