package text

import (
	"bytes"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// Parser appends a whole field to dst as one row. On error dst is unchanged.
type Parser func(dst column.Flat, field []byte) error

// NewParser returns the parser of t, which refuses an integer or a date that t cannot hold.
// A CSV field comes without its enclosing quotes.
func NewParser(t *types.Type, s Style) Parser { return dialect{style: s}.parser(t) }

// NewCastParser returns the Raw parser that CAST uses: as in ClickHouse, integers wrap around, dates stop
// at the ends of their range, and 31 February is a day in March.
func NewCastParser(t *types.Type) Parser { return dialect{style: Raw, cast: true}.parser(t) }

// dialect is the set of spellings that a parser or scanner accepts.
type dialect struct {
	style      Style
	cast       bool
	inDocument bool // inside a value of the JSON type
	depth      int  // of values whose type the text decides
}

func (d dialect) with(s Style) dialect {
	d.style = s
	return d
}

func (d dialect) parser(t *types.Type) Parser {
	switch t = t.Plain(); {
	case d.style == Quoted || d.style == JSON:
		return wholeField(d.scanner(t))
	case t.Kind == types.KindNullable:
		return d.nullableParser(t)
	case t.Kind == types.KindDynamic:
		return d.dynamicParser()
	case t.Kind == types.KindVariant:
		return d.variantParser(t)
	case t.Kind == types.KindJSON:
		return d.documentParser(t)
	case t.Kind == types.KindMap:
		return wholeField(d.with(Quoted).mapScanner(t))
	case t.IsEnum():
		return d.enumParser(t)
	case isIdentifier(t):
		return identifierParser(t)
	case t.Layout() == types.KindArray:
		return d.arrayParser(t)
	case t.Kind == types.KindTuple:
		return wholeField(d.with(Quoted).tupleScanner(t))
	case t.Layout() == types.KindString:
		return d.stringParser(t)
	case t.IsTimeOfDay():
		return d.timeOfDayParser(t)
	case t.IsTemporal():
		return d.timeParser(t)
	}
	return d.numberParser(t)
}

// wholeField makes a parser of a scanner.
func wholeField(scan Scanner) Parser {
	return func(dst column.Flat, field []byte) error {
		rows := dst.Len()
		field = bytes.TrimSpace(field)
		n, err := scan(dst, field)
		if err == nil && n < len(field) {
			dst.Truncate(rows)
			return errcode.CannotParseText.Errorf("unexpected %s after the value", Excerpt(field[n:]))
		}
		return err
	}
}

func (d dialect) nullableParser(t *types.Type) Parser {
	parse, isString := d.parser(t.Elem), t.Elem.IsString() || t.Elem.IsEnum()
	return func(dst column.Flat, field []byte) error {
		if d.isNull(field) || !isString && len(field) == 4 && NullLength(field) > 0 {
			column.AppendDefaults(dst, t, 1)
			return nil
		}
		nullable := dst.(*column.Nullable)
		err := parse(nullable.Values, field)
		if err == nil {
			nullable.Nulls = append(nullable.Nulls, 0)
		}
		return err
	}
}

func (d dialect) stringParser(t *types.Type) Parser {
	return func(dst column.Flat, field []byte) error {
		if d.style == Escaped {
			field = Unescape(field)
		}
		if t.Kind == types.KindFixedString {
			if len(field) > t.Length {
				return errcode.TooLargeStringSize.Errorf("%s is too long for %s", Excerpt(field), t)
			}
			field = append(field[:len(field):len(field)], make([]byte, t.Length-len(field))...)
		}
		dst.(*column.Strings).Add(field)
		return nil
	}
}

// arrayParser also reads numbers with only spaces between them, as NumPy prints a vector.
func (d dialect) arrayParser(t *types.Type) Parser {
	parse := wholeField(d.with(Quoted).arrayScanner(t))
	if !t.Elem.NotNull().IsNumber() {
		return parse
	}
	return func(dst column.Flat, field []byte) error { return parse(dst, WithCommas(field)) }
}

// WithCommas rewrites [1 2] as [1,2]. An array that has a comma or a string is returned as it is.
func WithCommas(array []byte) []byte {
	body, ok := bytes.CutPrefix(bytes.TrimSpace(array), []byte("["))
	if !ok || bytes.ContainsAny(body, `,'"`) {
		return array
	}
	return append([]byte("["), bytes.Join(bytes.Fields(body), []byte(","))...)
}
