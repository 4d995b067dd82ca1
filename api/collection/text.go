package collection

import (
	"slices"
	"strconv"
	"strings"

	"searchd/api/jsonscan"
	"searchd/engine"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
)

const (
	textIndex = "text"
	// maxWeight keeps weighted scores finite.
	maxWeight            = 1e6
	defaultSnippetLength = 200
)

// Highlight asks for snippets. true stands for the defaults.
type Highlight struct {
	Fields []string `json:"fields,omitempty" doc:"The searched fields by default."`
	Length int      `json:"length,omitempty" minimum:"1" default:"200" doc:"The most characters of the text that a snippet shows."`
}

func (q *Search) readHighlight(s *jsonscan.Scanner) error {
	h := &Highlight{Length: defaultSnippetLength}
	if s.Peek() != '{' {
		var wanted bool
		if s.Decode(&wanted) != nil {
			return errcode.BadArguments.Errorf("expected true, false or an object")
		}
		if wanted {
			q.Highlight = h
		}
		return nil
	}
	q.Highlight = h
	return s.Object(func(key string) error {
		switch key {
		case "fields":
			return s.Decode(&h.Fields)
		case "length":
			return readCount(s, &h.Length, 1, MaxAnswerSize)
		}
		return jsonscan.ErrUnknownField
	})
}

// textIndexOf returns the index of a text field.
func textIndexOf(f NamedField) ast.IndexDef {
	var tokenizer ast.Expr = ast.NewIdent("words")
	if f.Language != "" {
		tokenizer = ast.NewCall("words", ast.NewString(f.Language))
	}
	option := ast.NewCall("equals", ast.NewIdent("tokenizer"), tokenizer)
	return ast.IndexDef{Name: f.Name + indexSuffix, Expr: ast.NewIdent(f.Name), Type: ast.NewCall(textIndex, option)}
}

// readTextIndex makes a keyword field a text field if its column has a text index.
func (f *Field) readTextIndex(indexes []engine.IndexDef) {
	for _, index := range indexes {
		if !strings.EqualFold(index.Type.Name, textIndex) || index.Expr != ast.QuoteIdent(f.Name) {
			continue
		}
		f.Type = Text
		for _, arg := range index.Type.Args {
			option, _ := parser.ParseExpr(arg) // the engine has accepted it
			ast.Walk(option, func(e ast.Expr) bool {
				if call, ok := e.(*ast.Call); ok && call.Name == "words" && len(call.Args) == 1 {
					f.Language = strings.Trim(ast.Format(call.Args[0]), "'")
				}
				return true
			})
		}
	}
}

// matches is false, not NULL, for an absent text, which lets the index answer wherever it stands.
func (f *Field) matches(query string) ast.Expr {
	return ast.NewCall("ifNull", ast.NewCall("textMatch", ast.NewIdent(f.Name), ast.NewString(query)), number(0))
}

// textQuery is the text half of a search.
type textQuery struct {
	query   string
	fields  []*Field
	weights []float64
}

// textQueryOf returns nil if q has no text.
func (c *Collection) textQueryOf(q *Search) (*textQuery, error) {
	switch {
	case q.Text == nil && q.TextFields != nil:
		return nil, invalid("text_fields", "needs text")
	case q.Text == nil && q.Highlight != nil:
		return nil, invalid("highlight", "needs text")
	case q.Text == nil:
		return nil, nil
	case len(q.TextFields) == 0 && len(c.texts) == 0:
		return nil, invalid("text", "the collection has no text field")
	case len(q.TextFields) == 0:
		return &textQuery{*q.Text, c.texts, slices.Repeat([]float64{1}, len(c.texts))}, nil
	}
	t := &textQuery{query: *q.Text}
	for i, name := range q.TextFields {
		if err := t.add(c, name); err != nil {
			return nil, jsonscan.At("text_fields", jsonscan.AtIndex(i, err))
		}
	}
	return t, nil
}

// add takes a field as "name" or "name^weight".
func (t *textQuery) add(c *Collection, name string) (err error) {
	weight := 1.0
	if at := strings.LastIndexByte(name, '^'); at >= 0 && c.schema.Column(name) == nil {
		if weight, err = strconv.ParseFloat(name[at+1:], 64); err != nil || !(weight > 0 && weight <= maxWeight) {
			return errcode.BadArguments.Errorf("a weight is a number above 0 and at most %.0f", maxWeight)
		}
		name = name[:at]
	}
	f, err := c.searchable(name)
	if err == nil && slices.Contains(t.fields, f) {
		err = errcode.BadArguments.Errorf("the field %q is named twice", name)
	}
	t.fields, t.weights = append(t.fields, f), append(t.weights, weight)
	return err
}

// searchable returns a field that holds strings.
func (c *Collection) searchable(name string) (*Field, error) {
	f, err := c.Field(name)
	if err == nil && f.Type != Text && f.Type != Keyword {
		err = errcode.BadArguments.Errorf("the field %q holds %s, not text", name, f.Type)
	}
	return f, err
}

// condition holds for the documents that match in any of the fields.
func (t *textQuery) condition() ast.Expr {
	matches := make([]ast.Expr, len(t.fields))
	for i, f := range t.fields {
		matches[i] = f.matches(t.query)
	}
	return connect("or", matches)
}

// score returns the weighted sum of the fields' scores, and what to sort by. For a single field that is
// its plain score, by which its index can prune.
func (t *textQuery) score() (sum, order ast.Expr) {
	for i, f := range t.fields {
		order = ast.NewCall("bm25", ast.NewIdent(f.Name), ast.NewString(t.query))
		term := order
		if t.weights[i] != 1 {
			term = ast.NewCall("multiply", term, ast.NewFloat(t.weights[i]))
		}
		if i == 0 {
			sum = term
		} else {
			sum = ast.NewCall("plus", sum, term)
			order = sum
		}
	}
	return sum, order
}

// highlighted returns the fields that a search wants snippets of.
func (c *Collection) highlighted(h *Highlight, t *textQuery) (fields []*Field, err error) {
	if h == nil {
		return nil, nil
	}
	isArray := func(f *Field) bool { return f.Array }
	if h.Fields == nil {
		return slices.DeleteFunc(slices.Clone(t.fields), isArray), nil
	}
	if fields, err = fieldsNamed(h.Fields, c.searchable); slices.ContainsFunc(fields, isArray) {
		err = errcode.NotImplemented.Errorf("an array of texts cannot be highlighted")
	}
	return fields, jsonscan.At("highlight.fields", err)
}
