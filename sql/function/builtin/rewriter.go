package builtin

import (
	"searchd/engine/column"
	"searchd/sql/function"
	"searchd/sql/function/pattern"
)

// minRewrittenRows is the size of a block from which a pattern.Rewriter does better than a search of each row.
const minRewrittenRows = 64

// rewritten computes large blocks as pieces of the first argument, if the expression allows that, and leaves the others to eval.
func rewritten(r *pattern.Regexp, pieces []pattern.Piece, eval function.Eval) function.Eval {
	if pieces == nil {
		return eval
	}
	w, added := r.Rewriter(pieces), 0
	for _, piece := range pieces {
		added += len(piece.Text)
	}
	return func(in []column.Column, rows int) (column.Column, error) {
		s := textsOf(in[0])
		if w == nil || s.mask == 0 || rows < minRewrittenRows || len(pieces)*s.total(rows)+added*rows > maxResultBytes {
			return eval(in, rows)
		}
		data, offsets := w.Rewrite(s.data, s.offsets[:rows+1])
		return &column.Strings{Offsets: offsets, Data: data}, nil
	}
}

// replacementPieces returns what replacing the match at the start of a text makes, or nil unless that is known and valid.
func replacementPieces(r *pattern.Regexp, args []function.Arg) (pieces []pattern.Piece) {
	if r == nil || args[2].Const == nil || constantString(args[1]) == "" {
		return nil
	}
	var text []byte
	for i, replacement := 0, constantString(args[2]); i < len(replacement); i++ {
		switch b, next := replacement[i], replacement[min(i+1, len(replacement)-1)]; {
		case b != '\\':
			text = append(text, b)
		case !digitBytes[next]:
			text, i = append(text, next), i+1
		case int(next-'0') > r.Groups():
			return nil
		default:
			pieces, text, i = append(pieces, pattern.Piece{Text: text, Group: int(next - '0')}), nil, i+1
		}
	}
	if text != nil {
		pieces = append(pieces, pattern.Piece{Text: text, Group: pattern.NoGroup})
	}
	return append(pieces, pattern.Piece{Group: pattern.Rest})
}
