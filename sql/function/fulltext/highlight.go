package fulltext

import (
	"bytes"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

var highlight = &function.Scalar{
	Name: "highlight", MinArgs: 2, MaxArgs: 4, Bind: bindHighlight,
	Doc: "highlight(s, needles[, open, close]) puts tags, <em> and </em> by default, around every substring that is a needle in any ASCII case. " +
		"It escapes nothing; snippet does, and marks what a search matched.",
	Example: function.Example{SQL: "SELECT highlight('Rain in Spain', ['ain'])", Want: "R<em>ain</em> in Sp<em>ain</em>"},
}

func bindHighlight(args []function.Arg) (*types.Type, function.Eval, error) {
	const maxNeedles = 255
	needles, err := stringsConstant(args[1], "the needles")
	tags := [2]string{"<em>", "</em>"}
	for i := 0; i+2 < len(args) && err == nil; i++ {
		tags[i], err = stringConstant(args[i+2], "a tag")
	}
	switch {
	case len(args) == 3:
		err = errcode.NumberOfArgumentsDoesntMatch.Errorf("an opening tag needs a closing one")
	case len(needles) > maxNeedles:
		err = errcode.LimitExceeded.Errorf("there may be at most %d needles, not %d", maxNeedles, len(needles))
	case err == nil:
		err = checkString(args[0].Type)
	}
	lowered, _ := lowerASCII(column.StringsOf(needles...))
	return types.String, func(args []column.Column, rows int) (column.Column, error) {
		texts, result := stringsOf(args[0]), column.StringsOf()
		searched, _ := lowerASCII(texts)
		var marked []bool
		for row := range rows {
			marked = append(marked[:0], make([]bool, len(texts.At(row)))...)
			for i := range lowered.Len() {
				mark(marked, searched.At(row), lowered.At(i))
			}
			result.Data = appendTagged(result.Data, texts.At(row), marked, tags)
			result.EndRow()
		}
		return result, nil
	}, err
}

// mark marks the bytes of every occurrence of needle, overlapping ones too.
func mark(marked []bool, text, needle []byte) {
	for from, done := 0, 0; len(needle) > 0; from++ {
		at := bytes.Index(text[from:], needle)
		if at < 0 {
			return
		}
		from += at
		for done = max(done, from); done < from+len(needle); done++ {
			marked[done] = true
		}
	}
}

func appendTagged(dst, text []byte, marked []bool, tags [2]string) []byte {
	for i, b := range text {
		if marked[i] && (i == 0 || !marked[i-1]) {
			dst = append(dst, tags[0]...)
		}
		if dst = append(dst, b); marked[i] && (i+1 == len(text) || !marked[i+1]) {
			dst = append(dst, tags[1]...)
		}
	}
	return dst
}
