package ast

import (
	"slices"
	"strings"
)

// Format returns n as canonical SQL.
func Format(n Node) string {
	var p printer
	p.bare(n)
	return string(p.buf)
}

// ColumnName returns the name that ClickHouse gives a result column computed by e, such as
// "plus(a, 1)". It takes time in proportion to the literals in e, unless e has an alias.
func ColumnName(e Expr) string {
	p := printer{naming: true}
	e.print(&p)
	return string(p.buf)
}

type printer struct {
	buf    []byte
	naming bool // print a column name: operators as calls, aliases for their expressions, names unquoted
}

func (p *printer) text(parts ...string) {
	for _, part := range parts {
		p.buf = append(p.buf, part...)
	}
}

func (p *printer) textIf(condition bool, s string) {
	if condition {
		p.text(s)
	}
}

func list[T any](p *printer, items []T, each func(T)) {
	for i, item := range items {
		p.textIf(i > 0, ", ")
		each(item)
	}
}

// bare prints n where an alias needs no parentheses.
func (p *printer) bare(n Node) {
	if a, ok := n.(*Aliased); ok {
		a.Expr.print(p)
		p.alias(a.Name)
	} else {
		n.print(p)
	}
}

func (p *printer) alias(name string) {
	if name != "" {
		p.text(" AS ")
		p.name(name)
	}
}

func (p *printer) enclosed(open string, items []Expr, closing string) {
	p.text(open)
	list(p, items, func(e Expr) { e.print(p) })
	p.text(closing)
}

func (p *printer) names(names []string) {
	p.text("(")
	list(p, names, p.name)
	p.text(")")
}

func (id *Ident) print(p *printer) {
	for i, part := range id.Parts {
		p.textIf(i > 0, ".")
		if p.naming {
			p.text(part)
		} else {
			p.name(part)
		}
	}
}

func (a *Aliased) print(p *printer) {
	if p.naming {
		p.text(a.Name)
		return
	}
	p.text("(")
	p.bare(a)
	p.text(")")
}

func (l *Lambda) print(p *printer) {
	if p.naming {
		p.text("lambda(tuple(", strings.Join(l.Params, ", "), "), ")
		l.Body.print(p)
		p.text(")")
		return
	}
	if len(l.Params) == 1 {
		p.name(l.Params[0])
	} else {
		p.names(l.Params)
	}
	p.text(" -> ")
	p.operand(l.Body)
}

func (a *Param) print(p *printer) {
	p.text("{")
	p.name(a.Name)
	p.text(":", string(a.Type), "}")
}

func (s *Subquery) print(p *printer) {
	naming := p.naming
	p.naming = false
	p.text("(")
	s.Query.print(p)
	p.text(")")
	p.naming = naming
}

var infix = map[string]string{
	"plus": " + ", "minus": " - ", "multiply": " * ", "divide": " / ", "modulo": " % ",
	"equals": " = ", "notEquals": " != ", "less": " < ", "greater": " > ",
	"lessOrEquals": " <= ", "greaterOrEquals": " >= ", "and": " AND ", "or": " OR ",
	"like": " LIKE ", "notLike": " NOT LIKE ", "ilike": " ILIKE ", "notILike": " NOT ILIKE ",
	"in": " IN ", "notIn": " NOT IN ",
}

// IsPlain reports whether c has only a name and arguments.
func (c *Call) IsPlain() bool {
	return !c.Distinct && len(c.Params) == 0 && !c.RespectNulls && c.Over == nil
}

// isOperator reports whether c is printed as a prefix, infix or postfix operator.
func (c *Call) isOperator() bool {
	if !c.IsPlain() {
		return false
	}
	switch c.Name {
	case "not", "negate", "isNull", "isNotNull":
		return len(c.Args) == 1
	case "and", "or":
		return len(c.Args) >= 2
	}
	return len(c.Args) == 2 && infix[c.Name] != ""
}

func (p *printer) operand(e Expr) {
	enclose := false
	switch e := e.(type) {
	case *Call:
		enclose = e.isOperator()
	case *Lambda, *Star:
		enclose = true
	}
	p.textIf(enclose, "(")
	e.print(p)
	p.textIf(enclose, ")")
}

func (c *Call) print(p *printer) {
	plain := c.IsPlain()
	switch {
	case !p.naming && c.isOperator():
		c.printOperator(p)
	case plain && c.Name == "array" && (p.naming || len(c.Args) == 0 || slices.ContainsFunc(c.Args, isNotNumber)):
		p.enclosed("[", c.Args, "]")
	case plain && c.Name == "tuple" && (p.naming || len(c.Args) > 1):
		p.enclosed("(", c.Args, ")")
	case plain && !p.naming && c.Name == "arrayElement" && len(c.Args) == 2 && isIdent(c.Args[0]):
		c.Args[0].print(p)
		p.enclosed("[", c.Args[1:], "]")
	default:
		c.printCall(p)
	}
}

func isIdent(e Expr) bool {
	_, ok := e.(*Ident)
	return ok
}

func isNotNumber(e Expr) bool {
	l, ok := e.(*Literal)
	return !ok || l.Kind != UintLiteral && l.Kind != IntLiteral && l.Kind != FloatLiteral
}

func (c *Call) printOperator(p *printer) {
	switch c.Name {
	case "not":
		p.text("NOT ")
		p.operand(c.Args[0])
	case "negate":
		if isIdent(c.Args[0]) {
			p.enclosed("-", c.Args, "")
		} else {
			p.enclosed("-(", c.Args, ")")
		}
	case "isNull", "isNotNull":
		p.operand(c.Args[0])
		p.text(" IS ")
		p.textIf(c.Name == "isNotNull", "NOT ")
		p.text("NULL")
	default:
		for i, arg := range c.Args {
			p.textIf(i > 0, infix[c.Name])
			if _, scalar := arg.(*Literal); scalar && i > 0 && (c.Name == "in" || c.Name == "notIn") {
				p.enclosed("(", c.Args[i:], ")")
			} else {
				p.operand(arg)
			}
		}
	}
}

func (c *Call) printCall(p *printer) {
	args := c.Args
	switch {
	case p.naming:
		p.text(c.Name)
		p.textIf(c.Distinct, "Distinct")
		if len(args) == 1 && strings.EqualFold(c.Name, "count") {
			if IsPlainStar(args[0]) {
				args = nil
			}
		}
	case c.Name == "if", c.Name == "array", c.Name == "range", c.Name == "grouping", c.Name == "CAST" && len(args) == 2 && c.IsPlain():
		p.text(c.Name)
	default:
		p.name(c.Name)
	}
	if len(c.Params) > 0 {
		p.enclosed("(", c.Params, ")")
	}
	p.text("(")
	p.textIf(c.Distinct && !p.naming, "DISTINCT ")
	p.enclosed("", args, ")")
	p.textIf(c.RespectNulls, " RESPECT NULLS")
	if c.Over != nil {
		p.text(" OVER ")
		p.over(c.Over)
	}
}
