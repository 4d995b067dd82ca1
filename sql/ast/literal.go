package ast

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ElementType returns the type that ClickHouse gives the elements: Float64, or the narrowest
// integer type that holds the types of them all.
func (a *NumberArray) ElementType() Type {
	if len(a.Ints) == 0 {
		return "Float64"
	}
	lowest, highest := slices.Min(a.Ints), slices.Max(a.Ints)
	bits := 8
	for bits < 64 && (highest >= 1<<bits || lowest < -1<<(bits-1)) {
		bits *= 2
	}
	if lowest >= 0 {
		return Type("UInt" + strconv.Itoa(bits))
	}
	// A signed type holds an unsigned one only if it is twice as wide.
	if bits < 64 && highest >= 0 && (bits == 8 || highest >= 1<<(bits/2)) {
		bits *= 2
	}
	return Type("Int" + strconv.Itoa(bits))
}

func (a *NumberArray) print(p *printer) {
	p.text("[")
	list(p, a.Ints, func(v int64) { p.buf = strconv.AppendInt(p.buf, v, 10) })
	list(p, a.Floats, p.float)
	p.text("]")
}

func (l *Literal) print(p *printer) {
	switch l.Kind {
	case NullLiteral:
		p.text("NULL")
	case BoolLiteral:
		p.buf = strconv.AppendBool(p.buf, l.Uint != 0)
	case UintLiteral:
		p.buf = strconv.AppendUint(p.buf, l.Uint, 10)
	case IntLiteral:
		p.buf = strconv.AppendInt(p.buf, l.Int, 10)
	case FloatLiteral:
		p.float(l.Float)
	case StringLiteral:
		p.quoted(l.Str, '\'')
	}
}

// float prints the shortest text that reads back as v, and as a float.
func (p *printer) float(v float64) {
	size := math.Abs(v)
	switch {
	case math.IsNaN(v):
		p.text("nan")
	case math.IsInf(v, 0):
		p.textIf(v < 0, "-")
		p.text("inf")
	case size != 0 && (size < 1e-6 || size >= 1e21):
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
		p.text(mantissa, "e")
		p.textIf(exponent[0] == '-', "-")
		p.text(strings.TrimLeft(exponent, "+-0"))
	default:
		start := len(p.buf)
		p.buf = strconv.AppendFloat(p.buf, v, 'f', -1, 64)
		p.textIf(bytes.IndexByte(p.buf[start:], '.') < 0, ".")
	}
}

// QuoteString returns s as a string literal.
func QuoteString(s string) string { return Format(NewString(s)) }

// QuoteIdent returns name as an identifier, in backquotes if it needs them.
func QuoteIdent(name string) string { return Format(NewIdent(name)) }

func (p *printer) quoted(s string, quote byte) {
	const special, escaped = "\\\n\t\r\x00\b\f", `\ntr0bf`
	p.buf = append(p.buf, quote)
	for _, c := range []byte(s) {
		if i := strings.IndexByte(special, c); i >= 0 {
			p.buf = append(p.buf, '\\', escaped[i])
		} else if c == quote {
			p.buf = append(p.buf, '\\', c)
		} else {
			p.buf = append(p.buf, c)
		}
	}
	p.buf = append(p.buf, quote)
}

func (p *printer) name(name string) {
	if isPlainWord(name) && !keywords[strings.ToUpper(name)] {
		p.text(name)
	} else {
		p.quoted(name, '`')
	}
}

func isPlainWord(s string) bool {
	for i, c := range []byte(s) {
		isLetter := c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z'
		if !isLetter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return s != ""
}

// keywords are the words that mean something else in some place where a name may stand.
var keywords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`ALL AND ARRAY AS BETWEEN BOTH BY CASE CAST CONSTRAINT CUBE
		CURRENT_DATE CURRENT_TIMESTAMP DATABASE DICTIONARY DISTINCT ELSE END EXCEPT EXISTS FALSE FORMAT FROM
		FUNCTION GROUP GROUPING HAVING IF IN INDEX INF INFINITY INTERSECT INTERVAL INTO IS LEADING LIKE LIMIT NAN NOT NULL
		OFFSET OR ORDER PREWHERE PRIMARY PROJECTION RECURSIVE ROLLUP SELECT SETTINGS TABLE TEMPORARY THEN TOP TRAILING TRUE
		UNION VALUES VIEW WHEN WHERE WITH GROUPS RANGE ROWS UNBOUNDED`) {
		set[word] = true
	}
	return set
}()
