package parser

import (
	"strings"

	"searchd/sql/ast"
)

// over reads what follows OVER.
func (p *parser) over() *ast.Window {
	if p.at("(") {
		return p.window()
	}
	return &ast.Window{Base: p.name("a window")}
}

func (p *parser) namedWindow() ast.NamedWindow {
	name := p.name("a name for the window")
	p.expect("AS")
	return ast.NamedWindow{Name: name, Window: p.window()}
}

func (p *parser) window() *ast.Window {
	w := &ast.Window{}
	p.expect("(")
	if p.tok.isName() && !p.at("PARTITION BY", "ORDER BY", "ROWS", "RANGE", "GROUPS") {
		w.Base = p.name("a window")
	}
	if p.accept("PARTITION BY") {
		w.PartitionBy = commaList(p, p.aliasedExpr)
	}
	if p.accept("ORDER BY") {
		w.OrderBy = commaList(p, func() ast.Order { return p.direction(p.aliasedExpr()) })
	}
	if p.at("ROWS", "RANGE", "GROUPS") {
		unit := ast.FrameUnit(strings.ToUpper(p.name("the unit of a frame")))
		between := p.accept("BETWEEN")
		w.Frame = &ast.Frame{Unit: unit, Start: p.frameBound(), End: ast.FrameBound{Side: ast.CurrentRow}}
		if between {
			p.expect("AND")
			w.Frame.End = p.frameBound()
		}
	}
	p.expect(")")
	return w
}

func (p *parser) frameBound() (bound ast.FrameBound) {
	if p.accept("CURRENT ROW") {
		return ast.FrameBound{Side: ast.CurrentRow}
	}
	if !p.accept("UNBOUNDED") {
		bound.Offset = p.expr()
	}
	if bound.Side = ast.Preceding; !p.accept("PRECEDING") {
		bound.Side = ast.Following
		p.expect("FOLLOWING")
	}
	return bound
}
