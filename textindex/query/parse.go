package query

import (
	"regexp"
	"strconv"
	"strings"

	"searchd/internal/errcode"
	"searchd/textindex/tokenize"
)

// Analyzer turns the words of a query into tokens, the way that the rows' were made.
type Analyzer struct {
	Tokenizer *tokenize.Tokenizer
	// Before, if set, rewrites a text before it is cut.
	Before func(text string) (string, error)
	// After, if set, rewrites or drops tokens.
	After func(tokens []string) ([]string, error)
}

// Tokens returns the tokens to look for in a search for text.
func (a Analyzer) Tokens(text string) (tokens []string, err error) {
	if a.Before != nil {
		if text, err = a.Before(text); err != nil {
			return nil, err
		}
	}
	if tokens = a.Tokenizer.Needles(text); a.After != nil && len(tokens) > 0 {
		return a.After(tokens)
	}
	return tokens, nil
}

var (
	// item is a sign, and then a quoted phrase with its slop or else a word.
	item = regexp.MustCompile(`([+-]?)(?:["“„]([^"“”„]*)["“”](?:~(\d+))?|([^\s\pZ]+))`)
	// fuzzy is a word with its edits.
	fuzzy = regexp.MustCompile(`^(.*[^~])~(\d?)$`)
)

// Parse reads what a person typed into a search box:
//
//	red hat        either word
//	"red hat"      a phrase; "red hat"~2 allows a slop of 2, and anything above MaxSlop is MaxSlop
//	+red -hat      red, and not hat; a sign works on phrases and patterns too
//	hat*           a word that starts with hat
//	hat~1          a word within one edit; hat~ is hat~2, the most
//
// Anything else is plain words. A word that is cut into several tokens matches any of them, or is
// a phrase if it has a sign or the tokens are grams. Only a query past MaxTokens, or a failure of
// the analyzer, is an error.
func Parse(text string, a Analyzer) (Query, error) {
	p := parser{Analyzer: a}
	for tokens := 0; ; {
		m := item.FindStringSubmatchIndex(text)
		if m == nil {
			return p.query, nil
		}
		group := func(i int) string { return text[max(m[2*i], 0):max(m[2*i+1], 0)] }
		p.role = roles[group(1)]
		before := len(p.query)
		if err := p.addItem(group(2), group(3), group(4)); err != nil {
			return nil, err
		}
		for _, c := range p.query[before:] {
			tokens += len(c.Tokens)
		}
		if tokens > MaxTokens {
			return nil, errcode.LimitExceeded.Errorf("the text query has more than %d tokens", MaxTokens)
		}
		text = text[m[1]:]
	}
}

var roles = map[string]Role{"": Should, "+": Must, "-": MustNot}

type parser struct {
	Analyzer
	query Query
	role  Role
}

func (p *parser) add(kind Kind, distance int, tokens ...string) {
	p.query = append(p.query, Clause{p.role, kind, tokens, distance})
}

func (p *parser) addItem(phrase, slop, word string) error {
	if word != "" {
		return p.addWord(word)
	}
	tokens, err := p.Tokens(phrase)
	distance, _ := strconv.Atoi(slop) // 0 for none, and the largest int for too many digits
	p.addPhrase(tokens, min(distance, MaxSlop))
	return err
}

func (p *parser) addPhrase(tokens []string, slop int) {
	switch {
	case len(tokens) == 0:
	case len(tokens) == 1:
		p.add(Term, 0, tokens...)
	case p.Tokenizer.HasPhrases():
		p.add(Phrase, slop, tokens...)
	default:
		p.add(Together, 0, tokens...)
	}
}

func (p *parser) addWord(word string) error {
	edits, isPrefix := 0, false
	if m := fuzzy.FindStringSubmatch(word); m != nil {
		if word, edits = m[1], MaxEdits; m[2] != "" {
			edits = min(int(m[2][0]-'0'), MaxEdits)
		}
	} else if start := strings.TrimRight(word, "*"); start != "" {
		word, isPrefix = start, start != word
	}
	tokens, err := p.Tokens(word)
	if err != nil {
		return err
	}
	plain := len(tokens) - 1 // a pattern applies to the last token
	switch {
	case len(tokens) > 1 && (p.Tokenizer.CutsGrams() || p.role != Should && !isPrefix && edits == 0):
		p.addPhrase(tokens, 0)
	case len(tokens) > 1 && p.role == MustNot:
		p.addPhrase(tokens, 0)
	case isPrefix:
		return p.addPrefix(word, tokens)
	case edits > 0 && plain >= 0:
		p.query = append(p.query, terms(p.role, tokens[:plain])...)
		p.add(Fuzzy, edits, tokens[plain])
	default:
		p.query = append(p.query, terms(p.role, tokens)...)
	}
	return nil
}

// addPrefix looks for the last word as typed, since half a word has no stem and is no stop word,
// and for the token that it makes if it is whole.
func (p *parser) addPrefix(word string, tokens []string) error {
	typed, err := Analyzer{Tokenizer: p.Tokenizer.Unstemmed(), Before: p.Before}.Tokens(word)
	if len(typed) == 0 {
		return err
	}
	start := typed[len(typed)-1]
	if len(tokens) == 0 {
		p.add(Prefix, 0, start)
		return nil
	}
	whole := tokens[len(tokens)-1]
	p.query = append(p.query, terms(p.role, tokens[:len(tokens)-1])...)
	if p.After != nil && strings.EqualFold(start, whole) {
		start = whole // the rows' tokens have had their case changed
	}
	if strings.HasPrefix(whole, start) {
		p.add(Prefix, 0, start)
	} else {
		p.add(Prefix, 0, start, whole)
	}
	return nil
}
