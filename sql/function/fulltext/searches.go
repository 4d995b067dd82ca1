package fulltext

import (
	"bytes"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
	"searchd/textindex/query"
	"searchd/textindex/tokenize"
)

var searches = []*searchFunction{
	{
		name: "hasToken", prepare: wholeToken(false, false), sql: "hasToken('red fox', 'fox')", want: "1",
		doc: "hasToken(s, token) is 1 if the token is a whole word of s.",
	},
	{
		name: "hasTokenOrNull", prepare: wholeToken(false, true), sql: "hasTokenOrNull('red fox', 'red fox')", want: `\N`,
		doc: "hasToken, but NULL rather than an error for a token that holds a separator.",
	},
	{
		name: "hasTokenCaseInsensitive", prepare: wholeToken(true, false), sql: "hasTokenCaseInsensitive('red FOX', 'fox')", want: "1",
		doc: "hasToken without regard to ASCII case.",
	},
	{
		name: "hasTokenCaseInsensitiveOrNull", prepare: wholeToken(true, true), sql: "hasTokenCaseInsensitiveOrNull('red FOX', 'fox')", want: "1",
		doc: "hasTokenOrNull without regard to ASCII case.",
	},
	{
		name: "hasAnyTokens", aliases: []string{"hasAnyToken"}, optional: 1, prepare: needles(query.Any),
		sql: "hasAnyTokens('salt and pepper', 'sugar pepper')", want: "1",
		doc: "hasAnyTokens(text, needles[, tokenizer]) is 1 if a string, or an array of them, has any of the needles: a string to cut, or an array of tokens.",
	},
	{
		name: "hasAllTokens", aliases: []string{"hasAllToken"}, optional: 1, prepare: needles(query.All),
		sql: "hasAllTokens('salt and pepper', ['pepper', 'salt'])", want: "1",
		doc: "hasAllTokens(text, needles[, tokenizer]) is 1 if the text has all of the needles, and there is at least one.",
	},
	{
		name: "hasPhrase", aliases: []string{"matchPhrase"}, optional: 1, prepare: phrase, sql: "hasPhrase('pour the warm milk', 'warm milk')", want: "1",
		doc: "hasPhrase(text, phrase[, tokenizer]) is 1 if the text has the phrase's tokens side by side.",
	},
	{
		name: "textMatch", optional: 1, prepare: searchBox, sql: `textMatch('A red hat', '"red hat" -shoe')`, want: "1",
		doc: `textMatch(text, query[, tokenizer]) is 1 if the text matches what a person typed: words, "a phrase", "a phrase"~2, +must, -not, prefix* and fuzzy~1.`,
	},
	{
		name: "bm25", result: Score, optional: 1, prepare: searchBox, sql: "round(bm25('a red hat', 'hat'), 4)", want: "0.1308",
		doc: "bm25(column, query[, tokenizer]) scores a table's text for a textMatch query, with k1 = 1.2 and b = 0.75. It is 0 where nothing matches. " +
			`$$\sum_{t} \ln\left(1 + \frac{N - n_t + 0.5}{n_t + 0.5}\right) \frac{f_t}{f_t + k_1 \left(1 - b + b \, \frac{\text{length}}{\text{mean length}}\right)}$$`,
	},
	{
		name: "bm25Statistics", result: Statistics, optional: 1, prepare: searchBox, sql: "bm25Statistics('a red hat', 'hat cap')", want: "[1,3,1,0]",
		doc: "bm25Statistics(column, query[, tokenizer]) is what bm25 knows of the whole table: its rows with text, their tokens, and the rows that hold each term.",
	},
	{
		name: "bm25With", result: Score, extra: 1, optional: 1, prepare: withStatistics, sql: "round(bm25With('a red hat', 'hat', [1, 3, 1]), 4)", want: "0.1308",
		doc: "bm25With(text, query, statistics[, tokenizer]) is bm25 under given statistics, such as the sum of bm25Statistics over several tables.",
	},
	{
		name: "snippet", result: Snippet, optional: 1, prepare: snippet, sql: "snippet('a <red> hat', 'hat')", want: "a &lt;red&gt; <em>hat</em>",
		doc: "snippet(text, query[, length]) is the passage of at most length (200) characters that best matches a textMatch query: HTML-escaped, with the matches in <em>.",
	},
}

// wholeToken looks for one word. An index lends it a tokenizer only if that cuts out words.
func wholeToken(anyCase, orNull bool) preparer {
	return func(s *Search, args []function.Arg, indexed *Analyzer) error {
		token, err := stringConstant(args[1], "the token")
		if err != nil {
			return err
		}
		if s.orNull = orNull; slices.ContainsFunc([]byte(token), tokenize.IsSeparator) {
			if s.null = orNull; orNull {
				return nil
			}
			return errcode.BadArguments.Errorf("the token %q holds a separator; hasAllTokens and hasPhrase look for several words", token)
		}
		switch {
		case anyCase:
			s.Analyzer = &Analyzer{Tokenizer: new(tokenize.Tokenizer), Before: lowerASCII}
		case orNull || indexed == nil:
			s.Analyzer = splitByNonAlpha
		default:
			s.Analyzer = indexed.cutting(func(t *tokenize.Tokenizer) bool { return t.Name() == "splitByNonAlpha" || t.Name() == "words" })
		}
		tokens, err := s.Analyzer.forQueries().Tokens(token)
		s.Query = query.All(tokens...)
		return err
	}
}

func lowerASCII(texts *column.Strings) (*column.Strings, error) {
	lowered := bytes.Clone(texts.Data)
	for i, b := range lowered {
		if 'A' <= b && b <= 'Z' {
			lowered[i] += 'a' - 'A'
		}
	}
	return &column.Strings{Offsets: texts.Offsets, Data: lowered}, nil
}

func needles(combine func(...string) query.Query) preparer {
	return func(s *Search, args []function.Arg, indexed *Analyzer) error {
		if err := s.chooseAnalyzer(args[2:], indexed, splitByNonAlpha); err != nil {
			return err
		}
		tokens, err := s.Analyzer.needleTokens(args[1])
		s.Query = combine(tokens...)
		return err
	}
}

func (a *Analyzer) needleTokens(needles function.Arg) ([]string, error) {
	if needles.Type.Kind != types.KindArray {
		text, err := stringConstant(needles, "the needles")
		if err != nil {
			return nil, err
		}
		return a.forQueries().Tokens(text)
	}
	tokens, err := stringsConstant(needles, "the needles")
	if err == nil {
		tokens, err = a.Before.apply(tokens)
	}
	if err != nil {
		return nil, err
	}
	return a.After.dropEmpty(tokens)
}

func phrase(s *Search, args []function.Arg, indexed *Analyzer) error {
	if indexed != nil {
		indexed = indexed.cutting((*tokenize.Tokenizer).HasPhrases)
	}
	if err := s.chooseAnalyzer(args[2:], indexed, splitByNonAlpha); err != nil {
		return err
	}
	if t := s.Analyzer.Tokenizer; !t.HasPhrases() {
		return errcode.BadArguments.Errorf("the tokenizer %s has no phrases", t.Name())
	}
	text, err := stringConstant(args[1], "the phrase")
	if err != nil {
		return err
	}
	tokens, err := s.Analyzer.forQueries().Tokens(text)
	s.Query = query.Exactly(tokens...)
	return err
}

func searchBox(s *Search, args []function.Arg, indexed *Analyzer) error {
	words, err := tokenize.New("words", tokenize.Parameters{})
	if err == nil {
		err = s.chooseAnalyzer(args[2:], indexed, &Analyzer{Tokenizer: words})
	}
	if err != nil {
		return err
	}
	text, err := stringConstant(args[1], "the query")
	if err == nil {
		s.Query, err = query.Parse(text, s.Analyzer.forQueries())
	}
	return err
}

func snippet(s *Search, args []function.Arg, indexed *Analyzer) error {
	const defaultLength = 200
	lengths, err := integerConstants(args[2:], "the length")
	if err != nil {
		return err
	}
	if s.length = append(lengths, defaultLength)[0]; s.length < 1 {
		return errcode.ArgumentOutOfBound.Errorf("the length must be at least 1, not %d", s.length)
	}
	return searchBox(s, args[:2], indexed)
}
