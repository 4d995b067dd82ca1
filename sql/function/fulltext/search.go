package fulltext

import (
	"bytes"
	"cmp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
	"searchd/textindex/query"
	"searchd/textindex/tokenize"
)

// Result is what a search says of each row.
type Result uint8

// The results.
const (
	Match Result = iota
	Score
	Snippet
	Statistics // of the whole table
)

// Search is a call of one of the functions that look for a constant query in text.
type Search struct {
	Result   Result
	Analyzer *Analyzer
	Query    query.Query
	Scorer   *query.Scorer // a Score needs it, from the statistics of a table, unless the call gives them
	Unfit    error         // why the statistics that it gives cannot be used

	stats        *query.Stats // that Scorer was made from
	length       int          // of a Snippet
	orNull, null bool         // the result may be NULL; it always is
}

// preparer sets a search's analyzer and query from the arguments. indexed may be nil.
type preparer func(s *Search, args []function.Arg, indexed *Analyzer) error

type searchFunction struct {
	name            string
	aliases         []string
	extra, optional int // arguments after the text and the query: required ones, then others
	result          Result
	prepare         preparer
	doc, sql, want  string
}

var splitByNonAlpha = &Analyzer{Tokenizer: new(tokenize.Tokenizer)}

func findSearch(name string) int {
	return slices.IndexFunc(searches, func(f *searchFunction) bool { return f.name == name })
}

// IsSearch reports whether the named function can be rebound.
func IsSearch(name string) bool { return findSearch(name) >= 0 }

// Rebind binds a search function again, for text that an index analyzes so, or nil.
func Rebind(name string, args []function.Arg, indexed *Analyzer) (*function.Bound, *Search, error) {
	search := new(Search)
	bound, err := searches[findSearch(name)].scalar(indexed, search).Resolve(args)
	return bound, search, err
}

// scalar declares f. If bound is not nil, its one Bind fills that.
func (f *searchFunction) scalar(indexed *Analyzer, bound *Search) *function.Scalar {
	weighs := f.result == Score || f.result == Statistics
	return &function.Scalar{
		Name: f.name, Aliases: f.aliases, MinArgs: 2 + f.extra, MaxArgs: 2 + f.extra + f.optional, HandlesNulls: weighs,
		Doc: f.doc, Example: function.Example{SQL: "SELECT " + f.sql, Want: f.want},
		Bind: func(args []function.Arg) (*types.Type, function.Eval, error) {
			check := CheckText
			if f.result == Snippet {
				check = checkString
			}
			if err := check(args[0].Type); err != nil {
				return nil, nil, err
			}
			if weighs && args[1].Type.IsNullable() {
				return nil, nil, errcode.IllegalTypeOfArgument.Errorf("the query must be a constant string")
			}
			s := cmp.Or(bound, new(Search))
			s.Result = f.result
			err := f.prepare(s, args, indexed)
			if err == nil && weighs && f.extra == 0 && args[0].Const != nil { // a constant is a table of one row
				var stats *query.Stats
				stats, err = s.Stats(args[0].Const)
				s.Weigh(stats)
			}
			return s.resultType(), s.eval, err
		},
	}
}

// chooseAnalyzer takes the tokenizer that the call names, else the index's analyzer, else the usual one.
func (s *Search) chooseAnalyzer(named []function.Arg, indexed, usual *Analyzer) error {
	if len(named) == 0 {
		s.Analyzer = cmp.Or(indexed, usual)
		return nil
	}
	t, err := tokenizerOf(named)
	if s.Analyzer = (&Analyzer{Tokenizer: t}); err == nil && indexed != nil && indexed.IsBare() && indexed.Tokenizer.String() == t.String() {
		s.Analyzer = indexed
	}
	return err
}

// IsBare reports whether tokens are made by the tokenizer alone.
func (a *Analyzer) IsBare() bool { return a.Before == nil && a.After == nil }

// cutting returns a if its tokenizer suits, and otherwise its processors around splitByNonAlpha.
func (a *Analyzer) cutting(suits func(*tokenize.Tokenizer) bool) *Analyzer {
	if suits(a.Tokenizer) {
		return a
	}
	return &Analyzer{splitByNonAlpha.Tokenizer, a.Before, a.After}
}

func (s *Search) resultType() *types.Type {
	if s.orNull {
		return types.Nullable(types.UInt8)
	}
	return [...]*types.Type{Match: types.UInt8, Score: types.Float64, Snippet: types.String, Statistics: types.Array(types.Int64)}[s.Result]
}

func (s *Search) eval(args []column.Column, rows int) (column.Column, error) {
	switch {
	case s.null:
		return column.Defaults(s.resultType(), rows), nil
	case s.Result == Score:
		scores, err := s.Scores(args[0])
		return column.VectorOf(scores...), err
	case s.Result == Statistics:
		return s.statistics(rows)
	case s.Result == Snippet:
		return s.snippets(args[0])
	}
	matches, err := s.Matches(args[0])
	if s.orNull {
		return &column.Nullable{Nulls: make([]uint8, rows), Values: column.VectorOf(matches...)}, err
	}
	return column.VectorOf(matches...), err
}

// Matches returns 1 for each text that matches, and 0 for the others.
func (s *Search) Matches(texts column.Column) ([]uint8, error) {
	matches, matcher := make([]uint8, texts.Len()), query.NewMatcher(s.Query)
	return matches, s.Analyzer.EachRow(texts, func(row int, tokens *tokenize.Row) error {
		if matcher.Matches(tokens) {
			matches[row] = 1
		}
		return matcher.Err()
	})
}

// Stats returns the statistics of some texts.
func (s *Search) Stats(texts column.Column) (*query.Stats, error) {
	stats, matcher := query.NewStats(s.Query), query.NewMatcher(s.Query)
	return stats, s.Analyzer.EachRow(texts, func(_ int, tokens *tokenize.Row) error {
		matcher.AddStats(stats, tokens)
		return matcher.Err()
	})
}

// Scores returns the BM25 score of each text.
func (s *Search) Scores(texts column.Column) ([]float64, error) {
	if s.Scorer == nil {
		return nil, cmp.Or(s.Unfit, errNoStatistics)
	}
	scores, matcher := make([]float64, texts.Len()), query.NewMatcher(s.Query)
	return scores, s.Analyzer.EachRow(texts, func(row int, tokens *tokenize.Row) error {
		scores[row] = matcher.Score(tokens, s.Scorer)
		return matcher.Err()
	})
}

func (s *Search) snippets(c column.Column) (column.Column, error) {
	stored, snippets, matcher := stringsOf(c), column.StringsOf(), query.NewMatcher(s.Query)
	prepared, err := s.Analyzer.prepare(stored)
	if err != nil {
		return nil, err
	}
	return snippets, s.Analyzer.eachPrepared(prepared, stored.Len(), func(row int, tokens *tokenize.Row) error {
		// Tokens point into the preprocessed text. The stored one is shown wherever they fit it too.
		text := prepared.strings.At(row)
		if original := stored.At(row); len(original) == len(text) && bytes.EqualFold(original, text) {
			text = original
		}
		snippets.Data = matcher.AppendSnippet(snippets.Data, text, tokens, s.length)
		snippets.EndRow()
		return matcher.Err()
	})
}
