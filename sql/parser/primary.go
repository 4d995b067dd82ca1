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
	case p.at("{"):
		return p.param()
	case p.accept("*"):
		return p.star(nil)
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
			return p.star(parts)
		}
		if next := p.peek(); !next.isName() && !next.isSymbol("{") {
			break
		}
		p.next()
		parts = append(parts, p.name("a name"))
	}
	return &ast.Ident{Parts: parts}
}

func (p *parser) star(qualifier []string) ast.Expr {
	star := &ast.Star{Qualifier: qualifier}
	if !p.at("EXCEPT SELECT", "EXCEPT ( SELECT", "EXCEPT ALL", "EXCEPT DISTINCT") && p.accept("EXCEPT") {
		p.refuse("* EXCEPT ", "STRICT")
		if p.tok.kind == stringToken || p.peek().kind == stringToken {
			p.unsupported("* EXCEPT with a pattern")
		}
		if p.at("(") {
			star.Except = p.columnNames()
		} else {
			star.Except = []string{p.columnName()}
		}
	}
	p.refuse("the column transformer ", "APPLY", "REPLACE", "LIKE", "ILIKE")
	return star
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
	if p.at("SELECT", "WITH") {
		return &ast.Subquery{Query: p.query()}
	}
	e := p.inner()
	if first, ok := e.(*ast.Subquery); ok {
		p.unions(first.Query)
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
	if name == "COLUMNS" {
		p.unsupported("COLUMNS(...)")
	}
	if p.accept("FILTER ( WHERE") {
		if len(call.Args) == 1 {
			if _, star := call.Args[0].(*ast.Star); star {
				call.Args = nil
			}
		}
		call.Name, call.Args = call.Name+"If", append(call.Args, p.inner())
		p.expect(")")
	}
	p.refuse("", "RESPECT NULLS", "IGNORE NULLS")
	if p.at("OVER") {
		p.unsupported("a window function (OVER)")
	}
	return call
}

func (p *parser) arguments(call *ast.Call) {
	if !p.at("DISTINCT )", "DISTINCT ,", "ALL )", "ALL ,") {
		call.Distinct = !p.accept("ALL") && p.accept("DISTINCT")
	}
	call.Args = p.items(nil, ")")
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
