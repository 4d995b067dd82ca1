package parser

import (
	"strconv"

	"searchd/sql/ast"
)

// stream reads STREAM and its cursor, if they come next.
func (p *parser) stream() *ast.Stream {
	if !p.accept("STREAM") {
		return nil
	}
	s := &ast.Stream{}
	if !p.accept("CURSOR { }") && p.accept("CURSOR {") {
		s.Cursor = commaList(p, p.cursorEntry)
		p.expect("}")
	}
	return s
}

func (p *parser) cursorEntry() ast.Position {
	at := ast.Position{Partition: p.stringLiteral()}
	p.expect(": {")
	missing := map[string]*uint64{"block_number": &at.Block, "block_offset": &at.Offset}
	for _, after := range []string{",", "}"} {
		place := missing[p.tok.text]
		if place == nil {
			p.expected("'block_number' and 'block_offset'")
			break
		}
		delete(missing, p.stringLiteral())
		p.expect(":")
		*place = p.wholeNumber()
		p.expect(after)
	}
	return at
}

func (p *parser) wholeNumber() uint64 {
	n, err := strconv.ParseUint(p.tok.text, 10, 64)
	p.take(err == nil, "a whole number")
	return n
}
