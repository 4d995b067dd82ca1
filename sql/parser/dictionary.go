package parser

import (
	"strings"

	"searchd/sql/ast"
)

func (p *parser) createDictionary(orReplace bool) ast.Statement {
	s := &ast.CreateDictionary{OrReplace: orReplace, IfNotExists: p.accept("IF NOT EXISTS"), Table: p.localTable()}
	p.expect("(")
	s.Columns = commaList(p, p.attribute)
	p.expect(")")
	for p.dictionaryClause(s) {
	}
	p.refuse("a dictionary's ", "RANGE", "SETTINGS (")
	if s.PrimaryKey == nil || s.Source.Name == "" || s.Layout.Name == "" {
		p.expected("PRIMARY KEY, SOURCE and LAYOUT")
	}
	return s
}

func (p *parser) attribute() ast.Attribute {
	a := ast.Attribute{Name: p.columnName(), Type: p.dataType(), Default: p.clause("DEFAULT")}
	p.accept("INJECTIVE") // a promise that nothing relies on
	p.refuse("an attribute with ", "EXPRESSION", "HIERARCHICAL", "IS_OBJECT_ID")
	return a
}

func (p *parser) dictionaryClause(s *ast.CreateDictionary) bool {
	switch {
	case s.PrimaryKey == nil && p.accept("PRIMARY KEY"):
		s.PrimaryKey = p.columnNames()
	case s.Source.Name == "" && p.accept("SOURCE ("):
		s.Source = p.choice("a source")
	case s.Layout.Name == "" && p.accept("LAYOUT ("):
		s.Layout = p.choice("a layout")
	case p.accept("LIFETIME ( MIN"):
		s.MinLifetime = p.wholeNumber()
		p.expect("MAX")
		s.MaxLifetime = p.wholeNumber()
		p.expect(")")
	case p.accept("LIFETIME ("):
		s.MaxLifetime = p.wholeNumber()
		p.expect(")")
	case p.accept("COMMENT"):
		s.Comment = p.stringLiteral()
	default:
		return false
	}
	return true
}

// choice reads NAME(OPTION value ...), and the parenthesis that closes the clause.
func (p *parser) choice(what string) ast.Choice {
	c := ast.Choice{Name: strings.ToUpper(p.take(p.tok.kind == wordToken, what))}
	if p.accept("(") {
		for p.tok.kind == wordToken {
			p.refuse("a dictionary's option ", "HOST", "PORT", "USER", "PASSWORD", "CREDENTIALS", "HEADERS")
			option := ast.Setting{Name: strings.ToUpper(p.name("an option"))}
			switch p.refuse("a dictionary's option given by ", "CURRENTDATABASE ("); {
			case p.tok.kind == numberToken:
				option.Value = ast.NewUint(p.wholeNumber())
			case p.tok.isName():
				option.Value = ast.NewString(p.name("a value"))
			default:
				option.Value = ast.NewString(p.stringLiteral())
			}
			c.Options = append(c.Options, option)
		}
		p.expect(")")
	}
	p.expect(")")
	return c
}
