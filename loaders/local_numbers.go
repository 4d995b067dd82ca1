package loaders

import (
	"bytes"
	"regexp"

	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Numbers as spreadsheets write them, with a decimal point or comma and perhaps groups of thousands.
var (
	withPoint = regexp.MustCompile(`^[-+−]?(\d+|[1-9]\d{0,2}([,'’ \x{A0}\x{202F}]\d{3})+)(\.\d+)?([eE][-+]?\d+)?$`)
	withComma = regexp.MustCompile(`^[-+−]?(\d+|[1-9]\d{0,2}([.'’ \x{A0}\x{202F}]\d{3})+)(,\d+)?([eE][-+]?\d+)?$`)
	// spoiledVector starts as a list of numbers, like the [1 2 ... 9] that NumPy prints of a long array.
	spoiledVector = regexp.MustCompile(`^\[\s*[-+.\d][-+.\deE]*(\s*,|\s+[-+.\d])[^\[\]]*\]$`)
	// spoiledNumber is what people leave in a column of numbers: a placeholder, an error, or a sign that is not read.
	spoiledNumber = regexp.MustCompile(`^((?i:n/?a|none|[-–—?])|#[A-Z/0]+[!?]?|\([\d.,]+\)|[\d.,]+(-| ?[%\p{Sc}])|-?\p{Sc} ?-?[\d.,]+|[０-９．，－]+)$`)
)

const longestNumber = 40

// isLocalNumber reports whether b is a number in one of those spellings, and no address such as 192.168.100.200.
func isLocalNumber(b []byte) bool {
	if len(b) == 0 || len(b) > longestNumber || b[len(b)-1]-'0' > 9 {
		return false
	}
	return withPoint.Match(b) || withComma.Match(b) && (bytes.Count(b, []byte{'.'}) != 3 || bytes.ContainsRune(b, ','))
}

func isSpoiledNumber(b []byte) bool {
	isWord := len(b) > len("none") && (b[0]|' ')-'a' < 26 // spares most text the patterns
	return !isWord && len(b) <= longestNumber && (spoiledNumber.Match(b) || wordEvidence(b) == 0 && isLocalNumber(b))
}

// markOf returns the decimal mark of a number that can be read in only one way, and otherwise 0.
func markOf(b []byte) byte {
	if len(b) > longestNumber || !bytes.ContainsAny(b, ".,") {
		return 0
	}
	switch point, comma := withPoint.Match(b), withComma.Match(b); {
	case point && !comma:
		return '.'
	case comma && !point:
		return ','
	}
	return 0
}

// withLocalNumbers extends the parser of a number to 1,5 and 1,234.5. The mark is the one that the
// column's other numbers use, or 0; it settles what 1,234 and 1.234 mean.
func withLocalNumbers(parse text.Parser, t *types.Type, mark byte) text.Parser {
	return func(dst column.Flat, field []byte) error {
		if mark == ',' && withComma.Match(field) {
			return parse(dst, plainNumber(field, ','))
		}
		err := parse(dst, field)
		switch {
		case err == nil:
		case markOf(field) == ',':
			return parse(dst, plainNumber(field, ','))
		case !withPoint.Match(field):
		case mark == '.' || t.IsInteger() || !withComma.Match(field) || !bytes.ContainsRune(field, ','):
			return parse(dst, plainNumber(field, '.'))
		default:
			return errcode.CannotParseNumber.Errorf("the comma in %s may mark decimals or thousands: write it with a point, or without the comma", text.Excerpt(field))
		}
		return err
	}
}

func plainNumber(field []byte, mark rune) []byte {
	return bytes.Map(func(r rune) rune {
		switch {
		case r == mark:
			return '.'
		case r == '−':
			return '-'
		case '0' <= r && r <= '9' || r == '-' || r == '+' || r == 'e' || r == 'E':
			return r
		}
		return -1
	}, field)
}
