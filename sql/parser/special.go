package parser

import (
	"slices"
	"strings"

	"searchd/sql/ast"
)

// specialCall reads the arguments of the standard functions that separate them by keywords. It returns nil for others.
func (p *parser) specialCall(name string) *ast.Call {
	switch {
	case strings.EqualFold(name, "extract") && p.tok.kind == wordToken && p.peek().is("FROM"):
		function := p.timeUnit(p.tok.text).extractor
		p.next()
		p.expect("FROM")
		return ast.NewCall(function, p.items(nil, ")")...)
	case strings.EqualFold(name, "trim") && p.at("BOTH", "LEADING", "TRAILING"):
		return p.trim()
	case strings.EqualFold(name, "substring") && !p.at(")", "DISTINCT"):
		args := []ast.Expr{p.inner()}
		for _, keyword := range [...]string{"FROM", "FOR"} {
			if p.accept(keyword) {
				args = append(args, p.inner())
			}
		}
		p.separator(")")
		return ast.NewCall(name, p.items(args, ")")...)
	case strings.EqualFold(name, "position"):
		call := &ast.Call{Name: name}
		if p.arguments(call); len(call.Args) == 1 {
			if in, ok := call.Args[0].(*ast.Call); ok && in.Name == "in" && len(in.Args) == 2 {
				call.Args = []ast.Expr{in.Args[1], in.Args[0]}
			}
		}
		return call
	}
	return nil
}

func (p *parser) trim() *ast.Call {
	call := ast.NewCall("trimBoth")
	if p.at("LEADING") {
		call.Name = "trimLeft"
	} else if p.at("TRAILING") {
		call.Name = "trimRight"
	}
	p.next()
	if !p.at("FROM") {
		call.Args = append(call.Args, p.inner())
	}
	p.expect("FROM")
	call.Args = slices.Insert(call.Args, 0, p.inner())
	p.expect(")")
	return call
}

type timeUnit struct{ name, extractor string }

var timeUnits = []timeUnit{
	{"Nanosecond", "toNanosecond"}, {"Microsecond", "toMicrosecond"}, {"Millisecond", "toMillisecond"},
	{"Second", "toSecond"}, {"Minute", "toMinute"}, {"Hour", "toHour"}, {"Day", "toDayOfMonth"},
	{"Week", "toISOWeek"}, {"Month", "toMonth"}, {"Quarter", "toQuarter"}, {"Year", "toYear"},
}

func findTimeUnit(word string) int {
	singular := strings.TrimSuffix(strings.ToLower(word), "s")
	return slices.IndexFunc(timeUnits, func(u timeUnit) bool { return strings.EqualFold(u.name, singular) })
}

func (p *parser) timeUnit(word string) timeUnit {
	i := findTimeUnit(word)
	if i < 0 {
		p.expected("a unit of time, such as SECOND or DAY")
		return timeUnit{}
	}
	return timeUnits[i]
}

// beginsInterval tells INTERVAL the keyword from a column of that name, by the token after it.
func (p *parser) beginsInterval(next token) bool {
	switch next.kind {
	case numberToken, stringToken, quotedToken:
		return true
	case wordToken:
		after := lex(p.src, next)
		return after.kind == symbolToken && !after.is(",") && !after.is(")") || findTimeUnit(after.text) >= 0
	}
	return next.is("(") || next.is("-") || next.is("{")
}

// interval reads the rest of INTERVAL n DAY or INTERVAL 'n day'.
func (p *parser) interval() ast.Expr {
	if fields := strings.Fields(p.tok.text); p.tok.kind == stringToken && len(fields) > 1 {
		if len(fields) > 2 {
			p.unsupported("an INTERVAL of several units")
		}
		digits, negative := strings.CutPrefix(fields[0], "-")
		amount := numberLiteral(digits, negative)
		if amount == nil {
			p.expected("a number and a unit of time")
		}
		unit := p.timeUnit(fields[1])
		p.next()
		return ast.NewCall("toInterval"+unit.name, amount)
	}
	amount := p.binary(anyOperator)
	unit := p.timeUnit(p.tok.text)
	p.next()
	return ast.NewCall("toInterval"+unit.name, amount)
}
