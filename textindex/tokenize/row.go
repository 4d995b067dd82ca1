package tokenize

import "slices"

// ElementGap is the number of positions left unused between the elements of an array.
const ElementGap = 1024

// Token is one token of a Row.
type Token struct {
	Start, End int // the bytes of its element's text that it came from
	Position   int
	from, to   int // in Row.bytes
}

// Row holds the tokens of one value: a string, or the elements of an array. The zero value is empty.
type Row struct {
	Tokens []Token

	bytes   []byte // a copy of each text, and the tokens that differ from theirs
	base    int    // where the current text starts in bytes
	skipped int    // the positions in gaps
	grams   gramScratch
	words   *wordScratch
}

// Reset empties the row, and keeps its memory.
func (r *Row) Reset() { r.Tokens, r.bytes, r.skipped = r.Tokens[:0], r.bytes[:0], 0 }

// Bytes returns token i, which lasts until Reset.
func (r *Row) Bytes(i int) []byte {
	token := &r.Tokens[i]
	return r.bytes[token.from:token.to]
}

// Strings returns a copy of the tokens.
func (r *Row) Strings() []string {
	tokens := make([]string, len(r.Tokens))
	for i := range tokens {
		tokens[i] = string(r.Bytes(i))
	}
	return tokens
}

// AddText adds the tokens of a text, as an element of its own.
func (r *Row) AddText(t *Tokenizer, text []byte) {
	r.StartElement()
	r.base = len(r.bytes)
	// The spare room lets a token be read a word at a time.
	r.bytes = append(slices.Grow(r.bytes, len(text)+16), text...)
	switch t.kind {
	case splitByNonAlpha:
		r.splitByNonAlpha(text)
	case splitByString:
		r.splitByString(t, text)
	case ngrams:
		r.ngrams(t.n, text)
	case sparseGrams:
		r.grams.cut(t.grams, text, true, r.add)
	case asciiCJK:
		r.asciiCJK(text)
	case array:
		r.addUnlessEmpty(0, len(text))
	case words:
		r.splitWords(t, text)
	}
}

// StartElement keeps the tokens that follow out of reach of any phrase that starts before them.
func (r *Row) StartElement() {
	if n := len(r.Tokens); n > 0 {
		r.skipped = r.Tokens[n-1].Position + 1 + ElementGap - n
	}
}

// AddToken adds a ready token to the current element. start and end matter only to snippets. An
// empty token is dropped, and leaves no gap.
func (r *Row) AddToken(token []byte, start, end int) {
	if len(token) > 0 {
		from := len(r.bytes)
		r.bytes = append(r.bytes, token...)
		r.push(start, end, from, len(r.bytes))
	}
}

func (r *Row) push(start, end, from, to int) {
	n := len(r.Tokens)
	r.Tokens = append(r.Tokens, Token{})
	token := &r.Tokens[n]
	token.Start, token.End, token.Position, token.from, token.to = start, end, n+r.skipped, from, to
}

// add makes a token of some bytes of the current text.
func (r *Row) add(start, end int) { r.push(start, end, r.base+start, r.base+end) }

func (r *Row) addUnlessEmpty(start, end int) {
	if start < end {
		r.add(start, end)
	}
}
