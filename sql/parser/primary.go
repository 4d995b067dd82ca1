package parser

import (
	"strings"

	"searchd/sql/ast"
)

func (p *parser) primary() ast.Expr {
	switch {
	case p.tok.kind == stringToken:
		return ast.NewString(p.stringLiteral())
	case isNumber(p.tok) || p.tok.isSymbol("-"):
		return p.numberOperand()
	case p.tok.isName():
		if e := p.keywordForm(); e != nil {
			return e
		}
		return p.identOrCall()
	case p.tok.isSymbol("["):
		return p.array()
	case p.accept("("):
		return p.parenthesized()
	case p.at("{") && p.peek().isName() && !p.at("{ TRUE", "{ FALSE") && lex(p.src, p.peek()).is(":"):
		return p.param()
	case p.accept("{"):
		return p.mapLiteral()
	case p.accept("*"):
		return p.transformers(&ast.Star{})
	}
	p.expected("an expression")
	return ast.NewNull()
}

// keywordForm reads an expression that begins with a keyword, or returns nil.
func (p *parser) keywordForm() ast.Expr {
	switch {
	case p.accept("NULL"):
		return ast.NewNull()
	case p.accept("TRUE"):
		return ast.NewBool(true)
	case p.accept("FALSE"):
		return ast.NewBool(false)
	case p.accept("CASE"):
		return p.caseExpr()
	case p.accept("COLUMNS ("):
		return p.columns(nil)
	case p.accept("CAST ("):
		return p.cast()
	case p.at("INTERVAL") && p.beginsInterval(p.peek()):
		p.next()
		return p.interval()
	case p.at("DATE", "TIMESTAMP") && p.peek().kind == stringToken:
		function := "toDateTime"
		if p.at("DATE") {
			function = "toDate"
		}
		p.next()
		return ast.NewCall(function, ast.NewString(p.stringLiteral()))
	case p.accept("CURRENT_DATE ( )", "CURRENT_DATE"):
		return ast.NewCall("today")
	case p.accept("CURRENT_TIMESTAMP ( )", "CURRENT_TIMESTAMP"):
		return ast.NewCall("now")
	case p.at("SELECT", "FROM"):
		p.expected("an expression")
		return ast.NewNull()
	}
	return nil
}

func (p *parser) identOrCall() ast.Expr {
	name := p.name("a name")
	if p.accept("(") {
		return p.call(name)
	}
	parts := []string{name}
	for p.tok.isSymbol(".") {
		if p.accept(". *") {
			return p.transformers(&ast.Star{Qualifier: parts})
		}
		if p.accept(". COLUMNS (") {
			return p.columns(parts)
		}
		if next := p.peek(); !next.isName() && !next.isSymbol("{") && !next.isSymbol(":") && !next.isSymbol("^") {
			break
		}
		p.next()
		parts = append(parts, p.subcolumnName())
	}
	return &ast.Ident{Parts: parts}
}

// subcolumnName reads a name after a dot, or one of JSON's forms: :Type, ^object and array[].
func (p *parser) subcolumnName() string {
	switch {
	case p.accept(":"):
		if p.tok.kind == quotedToken {
			return ":`" + p.name("a data type") + "`"
		}
		return ":`" + string(p.dataType()) + "`"
	case p.accept("^"):
		return "^`" + p.name("a name") + "`"
	}
	name, levels := p.name("a name"), 0
	for p.accept("[ ]") {
		levels++
	}
	return name + strings.Repeat("[]", levels)
}

// mapLiteral reads the rest of {key: value, ...}.
func (p *parser) mapLiteral() ast.Expr {
	call := ast.NewCall("map")
	for !p.accept("}") && p.err == nil {
		key := p.binary(anyOperator)
		p.expect(":")
		call.Args = append(call.Args, key, p.binary(anyOperator))
		p.separator("}")
	}
	return call
}

func (p *parser) param() ast.Expr {
	p.expect("{")
	param := &ast.Param{Name: p.name("a parameter name")}
	p.expect(":")
	param.Type = p.dataType()
	p.expect("}")
	return param
}

// parenthesized reads the rest of a subquery, a tuple or an expression in parentheses.
func (p *parser) parenthesized() ast.Expr {
	if p.accept(")") {
		return ast.NewCall("tuple")
	}
	e := p.innerOrQuery()
	if p.accept(",") {
		return ast.NewCall("tuple", p.items([]ast.Expr{e}, ")")...)
	}
	p.expect(")")
	return e
}

// innerOrQuery reads what follows an opening parenthesis, where a query needs none of its own.
func (p *parser) innerOrQuery() ast.Expr {
	p.refuse("a subquery with ", "EXPLAIN SELECT")
	if p.at("SELECT", "WITH", "FROM") {
		return &ast.Subquery{Query: p.query()}
	}
	e := p.inner()
	if first, ok := e.(*ast.Subquery); ok {
		first.Query = p.setOperations(first.Query)
	}
	return e
}

// items appends expressions up to the closing bracket, which may follow a comma.
func (p *parser) items(list []ast.Expr, closing string) []ast.Expr {
	for !p.accept(closing) && p.err == nil {
		list = append(list, p.innerOrQuery())
		p.separator(closing)
	}
	return list
}

func (p *parser) separator(closing string) {
	if !p.accept(",") && !p.at(closing) {
		p.expected("',' or '" + closing + "'")
	}
}

// call reads what follows name and its opening parenthesis.
func (p *parser) call(name string) ast.Expr {
	call := p.specialCall(name)
	if call == nil {
		call = &ast.Call{Name: name}
		p.arguments(call)
	}
	if !call.Distinct && p.accept("(") {
		call.Params, call.Args = call.Args, nil
		p.arguments(call)
	}
	if strings.EqualFold(name, "exists") {
		call.Name = "exists"
	}
	if p.accept("FILTER ( WHERE") {
		if len(call.Args) == 1 && ast.IsPlainStar(call.Args[0]) {
			call.Args = nil
		}
		call.Name, call.Args = call.Name+"If", append(call.Args, p.inner())
		p.expect(")")
	}
	call.RespectNulls = !p.accept("IGNORE NULLS") && p.accept("RESPECT NULLS")
	if p.accept("OVER") {
		call.Over = p.over()
	}
	return withUnit(call)
}

func (p *parser) arguments(call *ast.Call) {
	if !p.at("DISTINCT )", "DISTINCT ,", "ALL )", "ALL ,") {
		call.Distinct = !p.accept("ALL") && p.accept("DISTINCT")
	}
	call.Args = withLambdaParams(p.items(nil, ")"))
}

// withLambdaParams reads f(x, y -> body, ...) as f((x, y) -> body, ...).
func withLambdaParams(args []ast.Expr) []ast.Expr {
	for i, arg := range args {
		if lambda, ok := arg.(*ast.Lambda); ok && i > 0 {
			names := make([]string, i)
			for k := range names {
				names[k] = args[k].(*ast.Ident).Parts[0]
			}
			lambda.Params = append(names, lambda.Params...)
			return args[i:]
		}
		if id, ok := arg.(*ast.Ident); !ok || len(id.Parts) > 1 {
			break
		}
	}
	return args
}

func (p *parser) caseExpr() ast.Expr {
	call := ast.NewCall("multiIf")
	if !p.at("WHEN") {
		call = ast.NewCall("caseWithExpression", p.inner())
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		call.Args = append(call.Args, p.inner())
		p.expect("THEN")
		call.Args = append(call.Args, p.inner())
	}
	var otherwise ast.Expr = ast.NewNull()
	if p.accept("ELSE") {
		otherwise = p.inner()
	}
	p.expect("END")
	call.Args = append(call.Args, otherwise)
	return call
}

// cast reads the rest of CAST(x AS T) or CAST(x, 'T'), in either of which x may have an alias.
func (p *parser) cast() ast.Expr {
	e := p.binary(anyOperator)
	if p.at("AS") {
		if after := lex(p.src, p.peek()); after.is("AS") || after.is(",") {
			e = p.withAlias(e, false)
		}
	}
	if p.accept(",") {
		e = ast.NewCall("CAST", e, p.inner())
	} else {
		p.expect("AS")
		e = ast.NewCast(e, p.dataType())
	}
	p.expect(")")
	return e
}
