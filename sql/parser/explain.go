package parser

import "searchd/sql/ast"

func (p *parser) explain() ast.Statement {
	s := &ast.Explain{}
	p.refuse("EXPLAIN ", "TABLE OVERRIDE", "EXPLAIN")
	for kind, keywords := range ast.ExplainKinds {
		if p.accept(keywords) {
			s.Kind = ast.ExplainKind(kind)
			break
		}
	}
	if p.tok.isName() && p.peek().is("=") {
		s.Options = commaList(p, p.setting)
	}
	p.refuse("EXPLAIN of ", "EXPLAIN", "INSERT")
	s.Statement = p.statement()
	return s
}

func (p *parser) createHypothetical() ast.Statement {
	s := &ast.CreateHypothetical{IfNotExists: p.accept("IF NOT EXISTS")}
	name := p.name("an index name")
	p.expect("ON")
	s.Table = p.localTable()
	s.Index = p.indexBody(name)
	return s
}

func (p *parser) dropHypothetical() ast.Statement {
	s := &ast.DropHypothetical{IfExists: p.accept("IF EXISTS"), Name: p.name("an index name")}
	p.expect("ON")
	s.Table = p.localTable()
	return s
}
