package loaders

import (
	"bytes"
	"context"

	"searchd/engine/column"
	"searchd/internal/parallel"
)

// A large text is parsed a piece on each core. Where a row starts can only be guessed without reading all
// before it, so a piece counts only if the one before it ended just there. A piece stops short of any
// fault, and leaves it to the reader itself, which knows the row's number.
const (
	textPieceBytes = 1 << 20
	maxTextPieces  = 16
)

// parsedPiece is the rows that a twin of the reader found.
type parsedPiece struct {
	block      column.Block
	omitted    [][]uint8
	begin, end int // in the window
	lines      int64
}

// lookout is a rowReader's state for parsing in parallel.
type lookout struct {
	// twin returns a reader of the same rows in another window. It is nil for a format that has none.
	twin func(*window) *rowReader
	// rowStart returns the offset of what looks like the start of a row in b, or -1.
	rowStart func(b []byte) int

	twins       []*rowReader
	ready       []parsedPiece
	pause, wait int // blocks to read alone after a wrong guess
}

func afterLineBreak(b []byte) int {
	if i := bytes.IndexByte(b, '\n'); i >= 0 {
		return i + 1
	}
	return -1
}

// between returns the rowStart of rows in brackets: the first opening one that follows a closing one.
func between(opening, closing byte) func([]byte) int {
	return func(b []byte) int {
		for rest := b; ; {
			i := bytes.IndexByte(rest, closing)
			if i < 0 {
				return -1
			}
			gap := rest[i+1:]
			rest = bytes.TrimLeft(gap, ", \t\r\n")
			// In JSON, brackets with no line break between them are more likely inside a row.
			if len(rest) > 0 && rest[0] == opening && (opening == '(' || bytes.IndexByte(gap[:len(gap)-len(rest)], '\n') >= 0) {
				return len(b) - len(rest)
			}
		}
	}
}

// parseAhead fills r.ready if that is worth trying.
func (r *rowReader) parseAhead() error {
	workers := min(cores(r.threads), maxTextPieces)
	if r.wait--; r.wait >= 0 || r.twin == nil || workers == 1 || r.total == 0 || r.tolerance != (Tolerance{}) {
		return nil
	}
	count := min(2*workers, maxTextPieces)
	if err := r.in.hold(count * textPieceBytes); err != nil {
		return err
	}
	bounds, buf := []int{r.in.pos}, r.in.buf
	for at := r.in.pos + textPieceBytes; at < len(buf) && len(bounds) <= count; at += textPieceBytes {
		if i := r.rowStart(buf[at:min(at+textPieceBytes/2, len(buf))]); i >= 0 {
			bounds = append(bounds, at+i)
		}
	}
	if r.in.final && len(bounds) <= count {
		bounds = append(bounds, len(buf))
	}
	for len(r.twins) < workers {
		r.twins = append(r.twins, r.twin(new(window)))
	}
	found := make([]parsedPiece, len(bounds)-1)
	err := parallel.For(context.Background(), workers, len(found), func(worker, i int) error {
		*r.twins[worker].in = window{buf: buf, pos: bounds[i], final: r.in.final}
		found[i] = r.twins[worker].parsePiece(bounds[i+1])
		return nil
	})
	for i, p := range found {
		if err != nil || p.block.Rows == 0 || i > 0 && p.begin != found[i-1].end {
			break
		}
		if i == 0 {
			r.in.advance(p.begin - r.in.pos)
		}
		r.ready, r.in.pos, r.in.line = append(r.ready, p), p.end, r.in.line+p.lines
	}
	if r.pause /= 2; len(r.ready) < max(len(found), 2) {
		r.pause = min(4*r.pause+2, 64)
		r.wait = r.pause
	}
	return err
}

// parsePiece reads the rows that start before an offset.
func (r *rowReader) parsePiece(limit int) (p parsedPiece) {
	block := r.startBlock()
	attempt, line := r.attempt, int64(0)
	for start := r.in.pos; ; r.endRow() {
		// A piece ends where seek has found a row, or else behind the last row, from where the reader seeks again.
		p.end, p.lines = r.in.pos, r.in.line-line
		if r.seek() != nil {
			break
		}
		if r.in.pos < limit || r.rows > 0 {
			if r.rows == 0 {
				start, line = r.in.pos, r.in.line
			}
			p.begin, p.end, p.lines = start, r.in.pos, r.in.line-line
		}
		if r.in.pos >= limit || r.isFull(block, 4) || r.in.run(attempt) != nil {
			break
		}
	}
	p.block, p.omitted = r.endBlock(block), r.omitted
	return p
}
