// Package tokenize cuts text into tokens, as ClickHouse's tokenizers do or at Unicode word boundaries.
//
// A Tokenizer is immutable. It writes into a Row, which belongs to one goroutine and stops
// allocating once it has seen its longest text.
package tokenize

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"searchd/internal/errcode"
)

type kind uint8

const (
	splitByNonAlpha kind = iota
	splitByString
	ngrams
	sparseGrams
	asciiCJK
	array
	words
)

var names = []string{"splitByNonAlpha", "splitByString", "ngrams", "sparseGrams", "asciiCJK", "array", "words"}

// Names lists the tokenizers.
func Names() []string { return slices.Clone(names) }

// Tokenizer is a rule for cutting text. The zero value is splitByNonAlpha.
type Tokenizer struct {
	kind       kind
	separators []string
	opens      [256]bool // the first bytes of the separators
	n          int       // the length of an n-gram
	grams      Sparse
	language   string
	stem       stemmer
}

// Parameters are a tokenizer's arguments. At most one field is set.
type Parameters struct {
	Numbers    []int    // ngrams and sparseGrams
	Separators []string // splitByString; empty but not nil is an error
	Language   string   // words
}

// New returns the tokenizer of that name.
func New(name string, p Parameters) (*Tokenizer, error) {
	if name == "unicodeWord" {
		name = names[asciiCJK]
	}
	k := slices.Index(names, name)
	if k < 0 {
		return nil, errcode.BadArguments.Errorf("unknown tokenizer %q: there are %s", name, strings.Join(names, ", "))
	}
	t := &Tokenizer{kind: kind(k)}
	numbers := map[kind]int{ngrams: 1, sparseGrams: 3}[t.kind]
	if len(p.Numbers) > numbers || p.Separators != nil && t.kind != splitByString || p.Language != "" && t.kind != words {
		return nil, errcode.BadArguments.Errorf("tokenizer %s does not take these parameters", name)
	}
	var err error
	switch t.kind {
	case splitByString:
		err = t.setSeparators(p.Separators)
	case ngrams:
		if t.n = append(slices.Clip(p.Numbers), 3)[0]; t.n < 1 {
			err = errcode.BadArguments.Errorf("the length of ngrams must be at least 1, not %d", t.n)
		}
	case sparseGrams:
		if t.grams, err = NewSparse(p.Numbers...); err == nil && (t.grams.longest > 100 || t.grams.cutoff > t.grams.longest) {
			err = errcode.BadArguments.Errorf("tokenizer sparseGrams needs cutoff <= max <= 100")
		}
	case words:
		t.language = p.Language
		t.stem, err = stemmerOf(p.Language)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Tokenizer) setSeparators(separators []string) error {
	if separators == nil {
		separators = []string{" "}
	}
	if len(separators) == 0 || slices.Contains(separators, "") {
		return errcode.BadArguments.Errorf("splitByString needs at least one separator, and none may be empty")
	}
	t.separators = slices.Clone(separators)
	for _, separator := range separators {
		t.opens[separator[0]] = true
	}
	return nil
}

// Name returns the name without parameters.
func (t *Tokenizer) Name() string { return names[t.kind] }

// String returns the name and every parameter. Tokenizers with equal strings cut alike.
func (t *Tokenizer) String() string {
	switch {
	case t.kind == splitByString:
		return fmt.Sprintf("splitByString(%q)", t.separators)
	case t.kind == ngrams:
		return "ngrams(" + strconv.Itoa(t.n) + ")"
	case t.kind == sparseGrams:
		return fmt.Sprintf("sparseGrams(%d, %d, %d)", t.grams.shortest, t.grams.longest, t.grams.cutoff)
	case t.language != "":
		return "words('" + t.language + "')"
	}
	return t.Name()
}

// HasPhrases reports whether a run of text gives a run of tokens, so that phrases have a meaning.
func (t *Tokenizer) HasPhrases() bool { return t.kind != sparseGrams && t.kind != array }

// CutsGrams reports whether the tokens are overlapping pieces of words.
func (t *Tokenizer) CutsGrams() bool { return t.kind == ngrams || t.kind == sparseGrams }

// Unstemmed returns the same tokenizer without its stemming.
func (t *Tokenizer) Unstemmed() *Tokenizer {
	if t.stem == nil {
		return t
	}
	return &Tokenizer{kind: words}
}

// Strings returns the tokens of a short text, such as a query.
func (t *Tokenizer) Strings(text string) []string {
	var row Row
	row.AddText(t, []byte(text))
	return row.Strings()
}

// Needles returns the tokens to look for in a search for text. Under sparseGrams, these leave out
// every token that lies within another.
func (t *Tokenizer) Needles(text string) []string {
	tokens := t.Strings(text)
	if t.kind != sparseGrams {
		return tokens
	}
	inner := map[string]bool{}
	for _, token := range tokens {
		for _, part := range t.Strings(token) {
			inner[part] = inner[part] || part != token
		}
	}
	return slices.DeleteFunc(tokens, func(token string) bool { return inner[token] })
}
