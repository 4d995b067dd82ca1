// Package query says what a text search means: which rows match, their BM25 scores and their
// snippets. It works on one row's tokens at a time, and an index must give the same answers.
package query

import (
	"slices"

	"searchd/internal/errcode"
	"searchd/textindex/tokenize"
)

// The limits of a query.
const (
	MaxTokens    = 1024   // in a search-box query
	MaxSlop      = 1000   // less than the gap between the elements of an array
	MaxEdits     = 2      // of a fuzzy word
	MaxExpansion = 50_000 // the distinct tokens that one pattern may match
)

const _ = uint(tokenize.ElementGap - MaxSlop - 1)

// Kind is what a clause looks for.
type Kind uint8

// The kinds of clause. Those from Prefix on are patterns, which act as one token that occurs
// wherever any token that they match does.
const (
	// Term is the only token.
	Term Kind = iota
	// Phrase is the tokens side by side. With slop, take from each token's position its place in
	// the phrase: the results may differ by up to Distance. So each word in between costs 1,
	// and swapping two neighbours costs 2.
	Phrase
	// Together is all the tokens, anywhere in the row. It counts as one occurrence.
	Together
	// Prefix is a token that starts with the first one, or is one of the others.
	Prefix
	// Fuzzy is a token within Distance edits of the only one. An edit adds, drops or changes a
	// character, or swaps two neighbours.
	Fuzzy
	// Substring is a token that contains the only one.
	Substring
	// SubstringAnyCase is Substring without regard to ASCII case.
	SubstringAnyCase
)

// IsPattern reports whether the kind stands for many tokens.
func (k Kind) IsPattern() bool { return k >= Prefix }

// Role is how a clause bears on a match.
type Role uint8

// The roles of a clause.
const (
	Should Role = iota
	Must
	MustNot
)

// Clause is one condition on a row. It has at least one token.
type Clause struct {
	Role     Role
	Kind     Kind
	Tokens   []string
	Distance int
}

// Query matches a row that has every Must clause and no MustNot clause. If there is no Must clause,
// the row needs a Should clause too; so an empty query, or one of MustNot clauses alone, matches
// nothing. The score is the sum over the clauses that the row has.
type Query []Clause

// Any matches rows with at least one of the tokens.
func Any(tokens ...string) Query { return terms(Should, tokens) }

// All matches rows with every one of the tokens, and none if there are no tokens.
func All(tokens ...string) Query { return terms(Must, tokens) }

func terms(role Role, tokens []string) Query {
	q := make(Query, len(tokens))
	for i := range q {
		q[i] = Clause{Role: role, Tokens: tokens[i : i+1]}
	}
	return q
}

// Exactly matches rows with the tokens side by side, and none if there are no tokens.
func Exactly(tokens ...string) Query {
	if len(tokens) < 2 {
		return All(tokens...)
	}
	return Query{{Role: Must, Kind: Phrase, Tokens: tokens}}
}

// Requires reports whether the query has a Must clause.
func (q Query) Requires() bool {
	return slices.ContainsFunc(q, func(c Clause) bool { return c.Role == Must })
}

// NeedsPositions reports whether the query has a phrase.
func (q Query) NeedsPositions() bool {
	return slices.ContainsFunc(q, func(c Clause) bool { return c.Kind == Phrase })
}

// WithoutPositions returns a query with no phrase that matches at least the same rows.
func (q Query) WithoutPositions() (wider Query) {
	for _, c := range q {
		if c.Kind == Phrase {
			if c.Role == MustNot {
				continue
			}
			c.Kind, c.Distance = Together, 0
		}
		wider = append(wider, c)
	}
	return wider
}

// CheckExpansion refuses a pattern that has matched too many distinct tokens.
func (c Clause) CheckExpansion(tokens int) error {
	if tokens > MaxExpansion {
		return errcode.LimitExceeded.Errorf("the pattern %q matches more than %d distinct words: make it longer", c.Tokens[0], MaxExpansion)
	}
	return nil
}
