package textsearch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/bitmap"
	"searchd/internal/errcode"
	"searchd/sql/plan"
	"searchd/textindex/query"
	"searchd/textindex/tokenize"
)

// narrowByPattern hides the rows that lack tokens which a condition such as LIKE implies. The condition
// keeps its plain meaning on the stored text, and is still checked.
func narrowByPattern(ctx context.Context, scan *plan.Scan, condition plan.Expr) error {
	call, ok := condition.(*plan.Call)
	if !ok || len(call.Args) != 2 {
		return nil
	}
	pattern, ok := call.Args[1].(*plan.Const)
	if !ok || !pattern.Type.Equal(types.String) {
		return nil
	}
	for _, ix := range indexesOf(scan.Table.Schema) {
		// The padding of a FixedString is part of its tokens, but not of what it equals.
		if !ix.analyzer.IsBare() || !ix.is(call.Args[0], scan) || ix.expr.ResultType().Contains(types.KindFixedString) {
			continue
		}
		implied := impliedQuery(ix.analyzer.Tokenizer, call.Function.Name, pattern.Value.(*column.Strings).At(0))
		if len(implied) == 0 {
			return nil
		}
		return keepMatches(scan, ix, func(p engine.PartView) (bitmap.Bitmap, error) {
			reader, err := ix.reader(p)
			if reader == nil {
				return nil, err
			}
			rows, err := reader.Match(ctx, implied, p.Live())
			if errors.Is(err, errcode.LimitExceeded) { // too many tokens hold the substring for the index to help
				return nil, nil
			}
			return rows, err
		})
	}
	return nil
}

// impliedQuery returns a query that every text passing a function of it and a constant matches.
func impliedQuery(t *tokenize.Tokenizer, function string, constant []byte) query.Query {
	if !utf8.Valid(constant) {
		return nil
	}
	switch function {
	case "equals", "has":
		return query.All(t.Needles(string(constant))...)
	case "startsWith", "endsWith":
		return query.All(t.SubstringTokens(constant, function == "startsWith", function == "endsWith")...)
	case "like":
		if tokens, _ := t.LikeTokens(string(constant)); len(tokens) > 0 {
			return query.All(tokens...)
		}
		return withinToken(t, query.Substring, string(constant))
	case "ilike":
		if !strings.ContainsFunc(string(constant), func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune("kKsS", r) }) {
			return withinToken(t, query.SubstringAnyCase, string(constant)) // those two have a third case outside ASCII
		}
	}
	return nil
}

// withinToken looks through the dictionary for the longest run of a LIKE pattern that must lie inside one token.
func withinToken(t *tokenize.Tokenizer, kind query.Kind, pattern string) query.Query {
	const minLength = 4
	runs := strings.FieldsFunc(pattern, func(r rune) bool { return r < utf8.RuneSelf && tokenize.IsSeparator(byte(r)) })
	if t.Name() != "splitByNonAlpha" || len(runs) == 0 {
		return nil
	}
	if longest := slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) }); len(longest) >= minLength {
		return query.Query{{Role: query.Must, Kind: kind, Tokens: []string{longest}}}
	}
	return nil
}
