package parser

import (
	"regexp"
	"strings"

	"searchd/sql/ast"
)

// columns reads the rest of COLUMNS(...).
func (p *parser) columns(qualifier []string) ast.Expr {
	star := &ast.Star{Qualifier: qualifier, Columns: p.namesOrPattern(true)}
	p.expect(")")
	return p.transformers(star)
}

// transformers reads those that follow star.
func (p *parser) transformers(star *ast.Star) ast.Expr {
	if anyCase := p.at("ILIKE"); star.Columns == nil && p.accept("LIKE", "ILIKE") {
		star.Columns = []ast.Expr{ast.NewString(likeAsRegexp(p.stringLiteral(), anyCase))}
	}
	for !p.at("EXCEPT SELECT", "EXCEPT ( SELECT", "EXCEPT ALL", "EXCEPT DISTINCT") {
		var t ast.Transformer
		switch {
		case p.accept("EXCEPT"):
			t.Kind, t.Strict = ast.ExceptColumns, p.accept("STRICT")
		case p.accept("REPLACE"):
			t.Kind, t.Strict = ast.ReplaceColumns, p.accept("STRICT")
		case p.accept("APPLY"):
			t.Kind = ast.ApplyToColumns
		default:
			return star
		}
		enclosed := p.accept("(")
		if t.Args = p.transformerArgs(t.Kind, enclosed); enclosed {
			p.expect(")")
		}
		star.Transformers = append(star.Transformers, t)
		p.checkDepth(len(star.Transformers), maxHeight, "column transformers are")
	}
	return star
}

func (p *parser) transformerArgs(kind ast.TransformerKind, several bool) []ast.Expr {
	switch kind {
	case ast.ExceptColumns:
		return p.namesOrPattern(several)
	case ast.ReplaceColumns:
		return p.oneOrMore(several, func() ast.Expr {
			e := p.expr()
			p.expect("AS")
			return &ast.Aliased{Expr: e, Name: p.columnName()}
		})
	}
	if p.peek().is("->") {
		return []ast.Expr{p.expr()}
	}
	call := p.word("a function or a lambda")
	if len(call.Args) == 0 {
		return []ast.Expr{ast.NewIdent(call.Name)}
	}
	return []ast.Expr{call}
}

func (p *parser) namesOrPattern(several bool) []ast.Expr {
	if p.tok.kind == stringToken {
		return []ast.Expr{ast.NewString(p.stringLiteral())}
	}
	return p.oneOrMore(several, func() ast.Expr {
		id := ast.NewIdent(p.columnName())
		for p.accept(".") {
			id.Parts = append(id.Parts, p.columnName())
		}
		return id
	})
}

func (p *parser) oneOrMore(several bool, item func() ast.Expr) []ast.Expr {
	if several {
		return commaList(p, item)
	}
	return []ast.Expr{item()}
}

var likeWildcards = strings.NewReplacer(`\\\\`, `\\`, `\\%`, "%", `\\_`, "_", "%", ".*", "_", ".")

func likeAsRegexp(pattern string, anyCase bool) string {
	whole := "^" + likeWildcards.Replace(regexp.QuoteMeta(pattern)) + "$"
	if anyCase {
		return "(?i)" + whole
	}
	return whole
}
