package fulltext

import (
	"iter"

	"searchd/engine/column"
	"searchd/textindex/query"
	"searchd/textindex/tokenize"
)

// Processor rewrites each of some strings.
type Processor func(*column.Strings) (*column.Strings, error)

// Analyzer turns text into tokens. It is safe for concurrent use.
type Analyzer struct {
	Tokenizer *tokenize.Tokenizer
	Before    Processor // of whole texts; may be nil
	After     Processor // of tokens, which it drops by making them empty; may be nil
}

// texts is a column of strings, or of arrays of them, which may be NULL.
type texts struct {
	strings *column.Strings
	offsets column.Offsets // nil unless rows are arrays
	nulls   []uint8        // of the strings; may be nil
}

func textsOf(c column.Column) (t texts) {
	values := column.Flatten(c)
	if array, ok := values.(*column.Array); ok {
		t.offsets, values = array.Offsets, array.Elems
	}
	if nullable, ok := values.(*column.Nullable); ok {
		t.nulls, values = nullable.Nulls, nullable.Values
	}
	if t.strings, _ = values.(*column.Strings); t.strings == nil { // of type Nothing
		t.strings = &column.Strings{Offsets: column.EvenOffsets(values.Len(), 0)}
	}
	return t
}

// ofRow yields the place and text of each string of a row that is not NULL.
func (t texts) ofRow(row int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		from, to := row, row+1
		if t.offsets != nil {
			from, to = t.offsets[row], t.offsets[row+1]
		}
		for i := from; i < to; i++ {
			if (t.nulls == nil || t.nulls[i] == 0) && !yield(i, t.strings.At(i)) {
				return
			}
		}
	}
}

// EachRow gives visit the tokens of each row of a column of text. They last until it returns.
func (a *Analyzer) EachRow(c column.Column, visit func(row int, tokens *tokenize.Row) error) error {
	t, err := a.prepare(c)
	if err != nil {
		return err
	}
	return a.eachPrepared(t, c.Len(), visit)
}

func (a *Analyzer) prepare(c column.Column) (t texts, err error) {
	if t = textsOf(c); a.Before != nil && t.strings.Len() > 0 {
		t.strings, err = a.Before(t.strings)
	}
	return t, err
}

func (a *Analyzer) eachPrepared(t texts, rows int, visit func(int, *tokenize.Row) error) (err error) {
	var tokens tokenize.Row
	add := func(_ int, text []byte) { tokens.AddText(a.Tokenizer, text) }
	if a.After != nil {
		if add, err = a.processTokens(t.strings, &tokens); err != nil {
			return err
		}
	}
	for row := range rows {
		tokens.Reset()
		for place, text := range t.ofRow(row) {
			add(place, text)
		}
		if err := visit(row, &tokens); err != nil {
			return err
		}
	}
	return nil
}

// processTokens runs After over the tokens of all the texts at once, and returns a function that adds one text's to dst.
func (a *Analyzer) processTokens(all *column.Strings, dst *tokenize.Row) (_ func(place int, text []byte), err error) {
	words, firsts := column.StringsOf(), make([]int, all.Len()+1)
	var spans [][2]int
	for place := range all.Len() {
		dst.Reset()
		dst.AddText(a.Tokenizer, all.At(place))
		for i, token := range dst.Tokens {
			words.Add(dst.Bytes(i))
			spans = append(spans, [2]int{token.Start, token.End})
		}
		firsts[place+1] = len(spans)
	}
	if words.Len() > 0 {
		words, err = a.After(words)
	}
	return func(place int, _ []byte) {
		dst.StartElement()
		for i := firsts[place]; i < firsts[place+1]; i++ {
			dst.AddToken(words.At(i), spans[i][0], spans[i][1])
		}
	}, err
}

// forQueries returns the same analysis, for the words of a query.
func (a *Analyzer) forQueries() query.Analyzer {
	return query.Analyzer{Tokenizer: a.Tokenizer, After: a.After.dropEmpty, Before: func(text string) (string, error) {
		rewritten, err := a.Before.apply([]string{text})
		if err != nil {
			return "", err
		}
		return rewritten[0], nil
	}}
}

func (p Processor) apply(values []string) ([]string, error) {
	if p == nil || len(values) == 0 {
		return values, nil
	}
	processed, err := p(column.StringsOf(values...))
	if err != nil {
		return nil, err
	}
	results := make([]string, len(values))
	for i := range results {
		results[i] = string(processed.At(i))
	}
	return results, nil
}

func (p Processor) dropEmpty(tokens []string) (kept []string, _ error) {
	processed, err := p.apply(tokens)
	for i, token := range processed {
		if token != "" || tokens[i] == "" { // one that was empty from the start stays, and matches nothing
			kept = append(kept, token)
		}
	}
	return kept, err
}
