package ast

import "fmt"

// Stream is the STREAM after a table's name.
type Stream struct{ Cursor []Position }

// Position is the last row of a partition that a reader has seen.
type Position struct {
	Partition     string
	Block, Offset uint64
}

func (s *Stream) printTo(p *printer) {
	if p.textIf(s != nil, " STREAM"); s == nil || len(s.Cursor) == 0 {
		return
	}
	p.text(" CURSOR {")
	list(p, s.Cursor, func(at Position) {
		p.text(fmt.Sprintf("%s: {'block_number': %d, 'block_offset': %d}", QuoteString(at.Partition), at.Block, at.Offset))
	})
	p.text("}")
}
