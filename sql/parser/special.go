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
		return p.extract(p.tok.text, "FROM")
	case (strings.EqualFold(name, "date_part") || strings.EqualFold(name, "datePart")) && p.tok.kind == stringToken:
		return p.extract(p.tok.text, ",")
	case strings.EqualFold(name, "trim") && p.at("BOTH", "LEADING", "TRAILING"):
		return p.trim()
	case (strings.EqualFold(name, "substring") || strings.EqualFold(name, "overlay") || name == "overlayUTF8") && !p.at(")", "DISTINCT"):
		args := []ast.Expr{p.inner()}
		for _, keyword := range [...]string{"PLACING", "FROM", "FOR"} {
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

// otherParts are what EXTRACT takes beside the units of time.
var otherParts = map[string]string{"epoch": "toUnixTimestamp", "doy": "toDayOfYear", "dow": "toDayOfWeek", "isodow": "toDayOfWeek", "isoyear": "toISOYear"}

func (p *parser) extract(part, separator string) *ast.Call {
	function := otherParts[strings.ToLower(part)]
	if function == "" {
		function = p.timeUnit(part).extractor
	}
	p.next()
	p.expect(separator)
	call := ast.NewCall(function, p.items(nil, ")")...)
	if strings.EqualFold(part, "dow") {
		call.Args = append(call.Args, ast.NewUint(2)) // from 0 on Sunday
	}
	return call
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

type timeUnit struct{ name, extractor, abbreviations string }

var timeUnits = []timeUnit{
	{"Nanosecond", "toNanosecond", "ns"}, {"Microsecond", "toMicrosecond", "mcs"}, {"Millisecond", "toMillisecond", "ms"},
	{"Second", "toSecond", "ss s"}, {"Minute", "toMinute", "mi n"}, {"Hour", "toHour", "hh h"}, {"Day", "toDayOfMonth", "dd d"},
	{"Week", "toISOWeek", "wk ww"}, {"Month", "toMonth", "mm m"}, {"Quarter", "toQuarter", "qq q"}, {"Year", "toYear", "yyyy yy"},
}

func findTimeUnit(word string) int {
	word = strings.TrimPrefix(strings.ToLower(word), "sql_tsi_")
	return slices.IndexFunc(timeUnits, func(u timeUnit) bool {
		return strings.EqualFold(u.name, strings.TrimSuffix(word, "s")) || slices.Contains(strings.Fields(u.abbreviations), word)
	})
}

// withUnit rewrites the calls whose first argument is a unit of time, as in dateAdd(DAY, 1, d).
func withUnit(call *ast.Call) *ast.Call {
	if len(call.Args) < 3 || !call.IsPlain() {
		return call
	}
	operator := ""
	switch strings.ToLower(call.Name) {
	case "dateadd", "date_add", "timestampadd", "timestamp_add":
		operator = "plus"
	case "datesub", "date_sub", "timestampsub", "timestamp_sub":
		operator = "minus"
	case "datediff", "date_diff", "timestampdiff", "timestamp_diff":
	default:
		return call
	}
	unit := -1
	if id, ok := call.Args[0].(*ast.Ident); ok && len(id.Parts) == 1 {
		unit = findTimeUnit(id.Parts[0])
	} else if l, ok := call.Args[0].(*ast.Literal); ok && operator != "" {
		unit = findTimeUnit(l.Str)
	}
	switch {
	case unit < 0:
	case operator == "":
		call.Name, call.Args[0] = "dateDiff", ast.NewString(strings.ToLower(timeUnits[unit].name))
	case len(call.Args) == 3:
		return ast.NewCall(operator, call.Args[2], ast.NewCall("toInterval"+timeUnits[unit].name, call.Args[1]))
	}
	return call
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
		return p.intervalText(fields)
	}
	amount := p.binary(anyOperator)
	unit := p.timeUnit(p.tok.text)
	p.next()
	return ast.NewCall("toInterval"+unit.name, amount)
}

// intervalText reads a string whose fields are amounts and their units. Several make a tuple.
func (p *parser) intervalText(fields []string) ast.Expr {
	var intervals []ast.Expr
	for pair := range slices.Chunk(fields, 2) {
		digits, negative := strings.CutPrefix(pair[0], "-")
		amount := numberLiteral(digits, negative)
		if amount == nil || len(pair) < 2 {
			p.expected("a number and a unit of time")
			return ast.NewNull()
		}
		intervals = append(intervals, ast.NewCall("toInterval"+p.timeUnit(pair[1]).name, amount))
	}
	if p.next(); len(intervals) == 1 {
		return intervals[0]
	}
	return ast.NewCall("tuple", intervals...)
}
