// Package parser reads ClickHouse's SQL dialect into the trees of package ast.
//
// It is a recursive descent that never backtracks, so its time is linear in the text. Valid SQL that
// searchd cannot run is refused by name with errcode.NotImplemented, and deep nesting with
// errcode.TooDeepAST. Names and strings in a tree share memory with the text.
package parser

import (
	"strings"

	"searchd/internal/errcode"
	"searchd/sql/ast"
)

const (
	maxHeight     = 1000 // levels of one expression, and tables in one FROM
	maxQueryDepth = 100
	// maxRecursion leaves room for the parentheses that ast.Format puts around each level of the highest tree.
	maxRecursion = 3 * maxHeight
)

// Parse reads one statement, which may end in a semicolon. For an INSERT with data, it stops
// where the data begins, so text need only reach that far.
func Parse(text string) (ast.Statement, error) { return ParseWithNames(text, nil) }

// ParseWithNames is Parse with the query's parameters, from which it fills each {name:Identifier}.
// Parameters of other types stay in the tree.
func ParseWithNames(text string, params map[string]string) (ast.Statement, error) {
	p := parser{src: text, params: params}
	p.next()
	statement := p.statement()
	if insert, ok := statement.(*ast.Insert); !ok || insert.Select != nil {
		p.finish(statement)
	}
	if p.err != nil {
		return nil, p.err
	}
	return statement, nil
}

// ParseExpr reads one expression, which may have an alias.
func ParseExpr(text string) (ast.Expr, error) {
	p := parser{src: text}
	p.next()
	e := p.aliasedExpr()
	if p.tok.kind != endToken {
		p.expected("an operator or the end of the expression")
	}
	if p.err != nil {
		return nil, p.err
	}
	return e, nil
}

// parser keeps its first error and from then on sees only the end of the text, so its methods need no error results.
type parser struct {
	src    string
	params map[string]string
	tok    token
	err    error

	recursion  int
	queryDepth int
	repeated   int // bytes of text that BETWEEN has put into the tree a second time
}

func (p *parser) finish(statement ast.Statement) {
	p.output(statement)
	ended := false
	for p.accept(";") {
		ended = true
	}
	switch {
	case p.tok.kind == endToken:
	case ended:
		p.syntaxError("only one statement may be sent at a time")
	default:
		p.expected("the end of the statement")
	}
}

func (p *parser) next() {
	if p.err == nil {
		p.tok = lex(p.src, p.tok)
		if p.tok.isSymbol("{") {
			p.fillName()
		}
	}
}

func (p *parser) peek() token {
	if p.err != nil {
		return p.tok
	}
	return lex(p.src, p.tok)
}

// fillName turns {name:Identifier} into the quoted name that its parameter holds.
func (p *parser) fillName() {
	name := p.peek()
	last := name
	for _, text := range [...]string{":", "IDENTIFIER", "}"} {
		if last = lex(p.src, last); !last.is(text) {
			return
		}
	}
	switch value, ok := p.params[name.text]; {
	case !ok:
		p.fail(errcode.UnknownQueryParameter.Errorf("query parameter %s is not set", ast.QuoteIdent(name.text)))
	case value == "":
		p.fail(errcode.BadQueryParameter.Errorf("query parameter %s is an empty name", ast.QuoteIdent(name.text)))
	default:
		p.tok = token{quotedToken, value, p.tok.start, last.end}
	}
}

// after returns the last token of phrase, if the text goes on with its space-separated keywords and symbols.
func (p *parser) after(phrase string) (last token, ok bool) {
	for last = p.tok; ; last = lex(p.src, last) {
		n := len(last.text)
		if n > len(phrase) || n < len(phrase) && phrase[n] != ' ' || !last.is(phrase[:n]) {
			return last, false
		}
		if n == len(phrase) {
			return last, true
		}
		phrase = phrase[n+1:]
	}
}

// at reports whether one of the phrases comes next.
func (p *parser) at(phrases ...string) bool {
	for _, phrase := range phrases {
		if _, ok := p.after(phrase); ok {
			return true
		}
	}
	return false
}

// accept consumes the first of the phrases that comes next.
func (p *parser) accept(phrases ...string) bool {
	for _, phrase := range phrases {
		if last, ok := p.after(phrase); ok {
			p.tok = last
			p.next()
			return true
		}
	}
	return false
}

func (p *parser) expect(phrase string) {
	if p.accept(phrase) {
		return
	}
	if !isWordByte(phrase[0]) {
		phrase = "'" + phrase + "'"
	}
	p.expected(phrase)
}

// name reads a bare or quoted name; what says what it names.
func (p *parser) name(what string) string { return p.take(p.tok.isName(), what) }

func (p *parser) stringLiteral() string { return p.take(p.tok.kind == stringToken, "a string") }

func (p *parser) take(ok bool, what string) string {
	if !ok {
		p.expected(what)
	}
	text := p.tok.text
	p.next()
	return text
}

// commaList reads one or more items.
func commaList[T any](p *parser, item func() T) []T {
	items := append(make([]T, 0, 2), item())
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// columnNames reads a list of names, which may be in parentheses.
func (p *parser) columnNames() []string {
	enclosed := p.accept("(")
	names := commaList(p, p.columnName)
	if enclosed {
		p.expect(")")
	}
	return names
}

func (p *parser) columnName() string { return p.name("a column name") }

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.tok = token{kind: endToken, start: len(p.src), end: len(p.src)}
}

func (p *parser) expected(what string) {
	if p.tok.kind == invalidToken {
		p.syntaxError(p.tok.text)
	} else {
		p.syntaxError("expected " + what)
	}
}

func (p *parser) syntaxError(problem string) {
	if p.err != nil {
		return
	}
	const excerptBytes = 40
	before, found := p.src[:p.tok.start], "the end of the query"
	if isSecretAt(p.src, p.tok) {
		found = Hidden
	} else if p.tok.kind != endToken {
		found = ast.QuoteString(strings.ToValidUTF8(p.src[p.tok.start:min(p.tok.end, p.tok.start+excerptBytes)], ""))
	}
	p.fail(errcode.SyntaxError.Errorf("syntax error at position %d (line %d, column %d), at %s: %s",
		len(before)+1, strings.Count(before, "\n")+1, len(before)-strings.LastIndexByte(before, '\n'), found, problem))
}

func (p *parser) unsupported(feature string) {
	p.fail(errcode.NotImplemented.Errorf("%s is not supported", feature))
}

// refuse fails if one of the phrases comes next, and names it after prefix.
func (p *parser) refuse(prefix string, phrases ...string) {
	for _, phrase := range phrases {
		if p.at(phrase) {
			p.unsupported(prefix + strings.TrimSuffix(phrase, " ("))
		}
	}
}

func (p *parser) checkDepth(depth, limit int, what string) {
	if depth > limit && p.err == nil {
		p.fail(errcode.TooDeepAST.Errorf("%s nested more than %d levels deep", what, limit))
	}
}
