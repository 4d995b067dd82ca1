package parser

import "searchd/sql/ast"

func (p *parser) createFunction(orReplace bool) ast.Statement {
	s := &ast.CreateFunction{OrReplace: orReplace, IfNotExists: p.accept("IF NOT EXISTS"), Name: p.functionName()}
	if p.accept("AS") {
		if p.accept("( ) ->") {
			s.Lambda = &ast.Lambda{Body: p.expr()}
		} else if s.Lambda, _ = p.expr().(*ast.Lambda); s.Lambda == nil {
			p.expected("a lambda after AS, such as (x) -> x + 1")
		}
		return s
	}
	p.expect("ARGUMENTS (")
	s.Arguments = commaList(p, func() ast.Attribute { return ast.Attribute{Name: p.name("an argument's name"), Type: p.dataType()} })
	p.expect(") RETURNS")
	s.Returns = p.dataType()
	p.expect("ENGINE")
	p.accept("=")
	if s.Driver.Name = p.name("a driver's name"); !p.accept("( )") && p.accept("(") {
		s.Driver.Options = commaList(p, p.setting)
		p.expect(")")
	}
	p.expect("AS")
	s.Source = p.stringLiteral()
	return s
}

func (p *parser) functionName() string {
	name := p.name("a function name")
	p.refuse("", "ON CLUSTER")
	return name
}
