package parser

import (
	"strings"

	"searchd/sql/ast"
)

// dataType reads a type and normalises its spacing. What the names and arguments mean is left to its reader.
func (p *parser) dataType() ast.Type {
	var text strings.Builder
	text.WriteString(p.take(p.tok.kind == wordToken, "a data type"))
	for p.at("PRECISION", "VARYING", "UNSIGNED", "SIGNED") {
		text.WriteString(" " + strings.ToUpper(p.name("a data type")))
	}
	if p.at("(") {
		p.typeArguments(&text)
	}
	return ast.Type(text.String())
}

func (p *parser) typeArguments(text *strings.Builder) {
	var previous token
	for depth := 0; p.err == nil; {
		t, piece := p.tok, p.tok.text
		switch {
		case t.is("("):
			depth++
			p.checkDepth(depth, maxHeight, "a data type is")
		case t.is(")"):
			depth--
		case t.is(","):
			piece = ", "
		case t.is("="):
			piece = " = "
		case t.kind == stringToken:
			piece = ast.QuoteString(piece)
		case t.kind == quotedToken:
			piece = ast.QuoteIdent(piece)
		case t.is("-") && p.peek().kind == numberToken, t.is(".") && previous.isName() && p.peek().isName():
		case t.kind != wordToken && t.kind != numberToken:
			p.expected("the arguments of a data type")
		}
		if t.kind != symbolToken && (previous.endsOperand() || previous.kind == stringToken) {
			text.WriteByte(' ')
		}
		text.WriteString(piece)
		previous = t
		if p.next(); depth == 0 {
			return
		}
	}
}
