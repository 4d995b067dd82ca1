package parser

import (
	"strings"

	"searchd/sql/ast"
)

var joinKinds = map[string]ast.JoinKind{
	"INNER": ast.InnerJoin, "LEFT": ast.LeftJoin, "RIGHT": ast.RightJoin, "FULL": ast.FullJoin, "CROSS": ast.CrossJoin, "PASTE": ast.PasteJoin,
}

func (p *parser) from() ast.Source { return p.joins(p.source()) }

// joins reads those that follow source.
func (p *parser) joins(source ast.Source) ast.Source {
	for tables := 2; ; tables++ {
		if keepEmpty := p.at("LEFT"); p.accept("ARRAY JOIN", "LEFT ARRAY JOIN", "INNER ARRAY JOIN") {
			arrays := commaList(p, func() ast.Expr { return p.withAlias(p.expr(), true) })
			source = &ast.ArrayJoin{Left: source, Arrays: arrays, KeepEmpty: keepEmpty}
		} else if join := p.joinKeywords(); join != nil {
			join.Left, join.Right, source = source, p.source(), join
			p.joinCondition(join)
		} else {
			return source
		}
		p.checkDepth(tables, maxHeight, "joins are")
	}
}

func (p *parser) joinCondition(join *ast.Join) {
	switch {
	case join.Kind == ast.CrossJoin || join.Kind == ast.PasteJoin || join.Natural:
	case p.accept("ON"):
		join.On = p.aliasedExpr()
	case p.accept("USING"):
		join.Using = p.columnNames()
	default:
		p.expected("ON or USING")
	}
}

func (p *parser) atJoinKeyword() bool {
	return p.at("INNER", "LEFT", "CROSS", "RIGHT", "FULL", "OUTER", "GLOBAL", "ALL", "ANY", "ASOF", "SEMI", "ANTI", "PASTE", "NATURAL")
}

// joinKeywords reads the words up to JOIN, or a comma. It returns nil if there are none.
func (p *parser) joinKeywords() *ast.Join {
	if p.accept(",") {
		return &ast.Join{Kind: ast.CrossJoin}
	}
	if !p.at("JOIN") && !p.atJoinKeyword() {
		return nil
	}
	join, hasKind := &ast.Join{}, false
	for p.atJoinKeyword() {
		word := strings.ToUpper(p.name("a kind of join"))
		switch kind, isKind := joinKinds[word]; {
		case word == "GLOBAL" || word == "OUTER": // these change nothing on one machine
		case word == "NATURAL":
			join.Natural = true
		case isKind && !hasKind:
			join.Kind, hasKind = kind, true
		case !isKind && join.Strictness == "":
			join.Strictness = ast.Strictness(word)
		default:
			p.syntaxError(word + " contradicts an earlier word of the join")
		}
	}
	oneSided := join.Strictness == ast.Semi || join.Strictness == ast.Anti
	if oneSided && !hasKind {
		join.Kind = ast.LeftJoin
	}
	if oneSided && join.Kind != ast.LeftJoin && join.Kind != ast.RightJoin {
		p.syntaxError("a SEMI or ANTI join must be LEFT or RIGHT")
	}
	if (join.Kind == ast.CrossJoin || join.Kind == ast.PasteJoin) && (join.Strictness != "" || join.Natural) {
		p.syntaxError("a CROSS or PASTE join pairs rows without a condition")
	}
	p.expect("JOIN")
	return join
}
