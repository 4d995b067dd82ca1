package parser

import (
	"slices"
	"strings"

	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// precedence orders operators from the loosest to the tightest.
type precedence uint8

const (
	anyOperator precedence = iota
	lambdaLevel
	ternaryLevel
	orLevel
	andLevel
	notLevel
	isLevel
	betweenLevel
	compareLevel
	concatLevel
	addLevel
	multiplyLevel
	negateLevel
)

type operator struct {
	phrase   string
	level    precedence
	function string
}

// operators lists the infix and postfix operators by the lower-case first byte of their phrase.
var operators = func() (table [256][]operator) {
	for _, op := range []operator{
		{"->", lambdaLevel, "lambda"}, {"?", ternaryLevel, "if"}, {"OR", orLevel, "or"}, {"AND", andLevel, "and"},
		{"IS NULL", isLevel, "isNull"}, {"IS NOT NULL", isLevel, "isNotNull"},
		{"IS UNKNOWN", isLevel, "isNull"}, {"IS NOT UNKNOWN", isLevel, "isNotNull"},
		{"IS DISTINCT FROM", isLevel, "isDistinctFrom"}, {"IS NOT DISTINCT FROM", isLevel, "isNotDistinctFrom"},
		{"BETWEEN", betweenLevel, "between"}, {"NOT BETWEEN", betweenLevel, "notBetween"},
		{"=", compareLevel, "equals"}, {"==", compareLevel, "equals"}, {"<=>", compareLevel, "isNotDistinctFrom"},
		{"!=", compareLevel, "notEquals"}, {"<>", compareLevel, "notEquals"},
		{"<", compareLevel, "less"}, {"<=", compareLevel, "lessOrEquals"},
		{">", compareLevel, "greater"}, {">=", compareLevel, "greaterOrEquals"},
		{"LIKE", compareLevel, "like"}, {"NOT LIKE", compareLevel, "notLike"}, {"REGEXP", compareLevel, "match"},
		{"ILIKE", compareLevel, "ilike"}, {"NOT ILIKE", compareLevel, "notILike"},
		{"IN", compareLevel, "in"}, {"NOT IN", compareLevel, "notIn"},
		{"GLOBAL IN", compareLevel, "in"}, {"GLOBAL NOT IN", compareLevel, "notIn"},
		{"||", concatLevel, "concat"}, {"+", addLevel, "plus"}, {"-", addLevel, "minus"},
		{"*", multiplyLevel, "multiply"}, {"/", multiplyLevel, "divide"}, {"%", multiplyLevel, "modulo"},
		{"MOD", multiplyLevel, "modulo"}, {"DIV", multiplyLevel, "intDiv"},
		{"AT TIME ZONE", negateLevel, "toTimeZone"},
	} {
		table[op.phrase[0]|0x20] = append(table[op.phrase[0]|0x20], op)
	}
	// IS TRUE is IS NOT DISTINCT FROM TRUE, so these leave their last word to be read as the operand.
	table['i'] = append(table['i'], operator{"IS NOT", isLevel, "isDistinctFrom"}, operator{"IS", isLevel, "isNotDistinctFrom"})
	return table
}()

// expr reads the whole expression of a clause, without an alias.
func (p *parser) expr() ast.Expr {
	e := p.binary(anyOperator)
	p.checkHeight(e)
	return e
}

func (p *parser) checkHeight(e ast.Expr) {
	if p.err == nil && higherThan(e, maxHeight) {
		p.fail(errcode.TooDeepAST.Errorf("an expression is nested more than %d levels deep", maxHeight))
	}
}

func (p *parser) aliasedExpr() ast.Expr { return p.withAlias(p.expr(), false) }

// inner reads an expression inside another, with its alias.
func (p *parser) inner() ast.Expr { return p.withAlias(p.binary(anyOperator), false) }

// higherThan catches the chains such as 1+1+1 that deepen a tree without deepening the parser's recursion.
func higherThan(e ast.Expr, limit int) bool {
	if limit == 0 {
		return true
	}
	higher := func(child ast.Expr) bool { return higherThan(child, limit-1) }
	switch e := e.(type) {
	case *ast.Call:
		return slices.ContainsFunc(e.Args, higher) || slices.ContainsFunc(e.Params, higher) || slices.ContainsFunc(e.Over.Exprs(), higher)
	case *ast.Lambda:
		return higher(e.Body)
	case *ast.Aliased:
		return higher(e.Expr)
	}
	return false
}

func (p *parser) withAlias(e ast.Expr, bare bool) ast.Expr {
	if name := p.alias(bare); name != "" {
		return &ast.Aliased{Expr: e, Name: name}
	}
	return e
}

// alias reads AS name, or if bare is set a name that begins no clause.
func (p *parser) alias(bare bool) string {
	if p.accept("AS") || bare && p.tok.isName() && !p.atClause() {
		return p.name("an alias")
	}
	return ""
}

func (p *parser) atClause() bool {
	return p.at("FROM", "WHERE", "ORDER", "LIMIT", "GROUP", "FORMAT", "SETTINGS", "PREWHERE", "HAVING", "OFFSET", "FETCH",
		"UNION", "INTERSECT", "EXCEPT", "WITH", "WINDOW", "QUALIFY", "INTO", "SELECT", "FINAL", "SAMPLE", "STREAM", "JOIN",
		"ON", "USING", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "PASTE", "NATURAL", "ARRAY", "GLOBAL", "ALL", "ANY",
		"ASOF", "SEMI", "ANTI", "NOT", "BETWEEN", "LIKE", "ILIKE")
}

// acceptOperator consumes the next operator if it binds tighter than floor.
func (p *parser) acceptOperator(floor precedence) *operator {
	if p.tok.kind != wordToken && p.tok.kind != symbolToken {
		return nil
	}
	candidates := operators[p.tok.text[0]|0x20]
	for i := range candidates {
		if op := &candidates[i]; op.level > floor && (op.phrase != "IN" || !p.at("IN PARTITION")) && p.accept(op.phrase) {
			return op
		}
	}
	return nil
}

// binary reads an expression whose operators all bind tighter than floor.
func (p *parser) binary(floor precedence) ast.Expr {
	p.recursion++
	p.checkDepth(p.recursion, maxRecursion, "parentheses and operators are")
	start := p.tok.start + p.repeated
	left := p.unary()
	for {
		leftSize := p.tok.start + p.repeated - start
		op := p.acceptOperator(floor)
		if op == nil {
			p.recursion--
			return left
		}
		if op.level == betweenLevel {
			p.repeat(leftSize)
		}
		left = p.applyOperator(op, left)
	}
}

// repeat accounts for text that appears twice in the tree, since nesting would double it at each level.
func (p *parser) repeat(size int) {
	if p.repeated += size; p.repeated > 1<<20+4*len(p.src) {
		p.fail(errcode.TooDeepAST.Errorf("too many BETWEEN operators are nested in each other"))
	}
}

func (p *parser) applyOperator(op *operator, left ast.Expr) ast.Expr {
	switch op.function {
	case "lambda":
		return &ast.Lambda{Params: p.lambdaParams(left), Body: p.binary(anyOperator)}
	case "if":
		then := p.binary(lambdaLevel)
		p.expect(":")
		return ast.NewCall("if", left, then, p.binary(lambdaLevel))
	case "isNull", "isNotNull":
		return ast.NewCall(op.function, left)
	case "between", "notBetween":
		low := p.binary(betweenLevel)
		p.expect("AND")
		high := p.binary(betweenLevel)
		if op.function == "between" {
			return ast.NewCall("and", ast.NewCall("greaterOrEquals", left, low), ast.NewCall("lessOrEquals", left, high))
		}
		return ast.NewCall("or", ast.NewCall("less", left, low), ast.NewCall("greater", left, high))
	case "and", "or", "concat":
		call := ast.NewCall(op.function, left, p.binary(op.level))
		for p.accept(op.phrase) {
			call.Args = append(call.Args, p.binary(op.level))
		}
		return call
	}
	if (op.phrase == "IS" || op.phrase == "IS NOT") && !p.at("TRUE", "FALSE") {
		p.expected("NULL, TRUE, FALSE or DISTINCT FROM")
	}
	if op.level == compareLevel && p.at("ANY ( SELECT", "ALL ( SELECT", "SOME ( SELECT", "ANY ( WITH", "ALL ( WITH") {
		return p.quantified(op, left)
	}
	right := p.binary(op.level)
	if strings.HasSuffix(op.phrase, "LIKE") && p.at("ESCAPE") && p.peek().kind == stringToken {
		p.next()
		right = p.escapedPattern(right)
	}
	return ast.NewCall(op.function, left, right)
}

// escapedPattern reads the character of ESCAPE, and returns the pattern that has a backslash in its place.
func (p *parser) escapedPattern(e ast.Expr) ast.Expr {
	pattern, ok := e.(*ast.Literal)
	if !ok || pattern.Kind != ast.StringLiteral {
		p.unsupported("ESCAPE after a pattern that is not a string literal")
		return e
	}
	if len(p.tok.text) != 1 {
		p.expected("one character")
	}
	escape := p.stringLiteral()
	if escape == `\` {
		return e
	}
	return ast.NewString(strings.NewReplacer(escape+"%", `\%`, escape+"_", `\_`, escape+escape, escape, `\`, `\\`).Replace(pattern.Str))
}

func (p *parser) lambdaParams(left ast.Expr) []string {
	params := []ast.Expr{left}
	if tuple, ok := left.(*ast.Call); ok && tuple.Name == "tuple" {
		params = tuple.Args
	}
	return p.plainNames(params, "the parameters of a lambda")
}

// plainNames returns the names that were read as expressions before it was known what they are.
func (p *parser) plainNames(list []ast.Expr, what string) (names []string) {
	for _, e := range list {
		id, ok := e.(*ast.Ident)
		if !ok || len(id.Parts) != 1 {
			p.syntaxError(what + " must be plain names")
			return nil
		}
		names = append(names, id.Parts[0])
	}
	return names
}

func (p *parser) unary() ast.Expr {
	switch {
	case p.tok.isSymbol("-") && !isNumber(p.peek()):
		p.next()
		return ast.NewCall("negate", p.binary(negateLevel))
	case p.tok.isSymbol("+"):
		p.next()
		return p.binary(negateLevel)
	case p.accept("NOT"):
		return ast.NewCall("not", p.binary(notLevel))
	}
	return p.postfix(p.primary())
}

func (p *parser) postfix(e ast.Expr) ast.Expr {
	for p.tok.kind == symbolToken {
		switch {
		case p.accept("["):
			e = ast.NewCall("arrayElement", e, p.inner())
			p.expect("]")
		case p.accept("::"):
			e = ast.NewCast(e, p.dataType())
		case p.accept("."):
			if p.tok.kind == numberToken {
				e = ast.NewCall("tupleElement", e, p.number())
			} else if p.at(":", "^") {
				e = ast.NewCall("getSubcolumn", e, ast.NewString(p.subcolumnName()))
			} else {
				p.refuse("a subcolumn that starts with ", "@")
				e = ast.NewCall("tupleElement", e, ast.NewString(p.name("the number or name of an element")))
			}
		default:
			return e
		}
	}
	return e
}
