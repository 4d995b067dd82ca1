package parser

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"searchd/internal/floatscan"
	"searchd/sql/ast"
)

// maxExact is the first integer that a float64 may not hold exactly.
const maxExact = 1 << 53

func isNumber(t token) bool {
	return t.kind == numberToken || t.is("INF") || t.is("NAN") || t.is("INFINITY")
}

// numberOperand reads a number. Before :: it stays text, as in ClickHouse, so that a wide type gets every digit.
func (p *parser) numberOperand() ast.Expr {
	sign := ""
	if p.accept("-") {
		sign = "-"
	}
	if text := p.tok.text; p.peek().isSymbol("::") {
		if _, n := floatscan.Float64(text); n == len(text) {
			p.next()
			return ast.NewString(sign + text)
		}
	}
	return p.unsignedNumber(sign != "")
}

func (p *parser) number() *ast.Literal { return p.unsignedNumber(p.accept("-")) }

func (p *parser) unsignedNumber(negate bool) *ast.Literal {
	literal := numberLiteral(p.tok.text, negate)
	if literal == nil || !isNumber(p.tok) {
		p.expected("a number")
		return ast.NewNull()
	}
	p.next()
	return literal
}

// numberLiteral returns nil if text is not a number.
func numberLiteral(text string, negate bool) *ast.Literal {
	text = strings.ReplaceAll(text, "_", "")
	base := 10 // a leading zero does not mean octal
	if len(text) > 2 && text[0] == '0' && (text[1]|0x20 == 'x' || text[1]|0x20 == 'b') {
		base = 0
	}
	if !strings.Contains(text, ".") {
		switch v, err := strconv.ParseUint(text, base, 64); {
		case err == nil && !negate:
			return ast.NewUint(v)
		case err == nil && v <= 1<<63:
			return ast.NewInt(-int64(v))
		}
	}
	if base == 0 && !strings.ContainsAny(text, "pP") {
		text += "p0"
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil && !math.IsInf(v, 0) {
		return nil
	}
	if negate && !math.IsNaN(v) {
		v = -v
	}
	return ast.NewFloat(v)
}

func (p *parser) array() ast.Expr {
	if numbers, length := scanNumberArray(p.src[p.tok.end:]); numbers != nil {
		p.tok = token{symbolToken, "]", p.tok.end + length - 1, p.tok.end + length}
		p.next()
		return numbers
	}
	p.next()
	items := p.items(nil, "]")
	if numbers := foldNumberArray(items); numbers != nil {
		return numbers
	}
	return ast.NewCall("array", items...)
}

// scanNumberArray reads plain decimal numbers and their closing bracket without making tokens, or returns nil.
func scanNumberArray(s string) (numbers *ast.NumberArray, length int) {
	if _, n := floatscan.Float64(strings.TrimLeft(s, " \t\r\n")); n == 0 {
		return nil, 0
	}
	body, _, closed := strings.Cut(s, "]")
	if !closed || strings.Contains(body, "[") {
		return nil, 0
	}
	floats, n := floatscan.AppendList(make([]float64, 0, strings.Count(body, ",")+1), s)
	if n != len(body) || slices.ContainsFunc(floats, func(v float64) bool { return math.Abs(v) >= maxExact }) {
		return nil, 0
	}
	if strings.Contains(body, ".") || strings.ContainsAny(body, "eE") {
		return &ast.NumberArray{Floats: floats}, n + 1
	}
	ints := make([]int64, len(floats))
	for i, v := range floats {
		ints[i] = int64(v)
	}
	return &ast.NumberArray{Ints: ints}, n + 1
}

// foldNumberArray returns the items as one node if they are numbers that it can hold exactly, or else nil.
func foldNumberArray(items []ast.Expr) *ast.NumberArray {
	var ints []int64
	var floats []float64
	exact := true
	for _, item := range items {
		switch l, ok := item.(*ast.Literal); {
		case ok && l.Kind == ast.FloatLiteral:
			floats = append(floats, l.Float)
		case ok && (l.Kind == ast.IntLiteral || l.Kind == ast.UintLiteral && l.Uint <= math.MaxInt64):
			v := l.Int + int64(l.Uint)
			ints, floats = append(ints, v), append(floats, float64(v))
			exact = exact && v > -maxExact && v < maxExact
		default:
			return nil
		}
	}
	switch {
	case len(items) > 0 && len(ints) == len(items):
		return &ast.NumberArray{Ints: ints}
	case len(items) > 0 && exact:
		return &ast.NumberArray{Floats: floats}
	}
	return nil
}
