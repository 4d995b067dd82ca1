package ast

// Star is *, t.* or COLUMNS(...), with the transformers that follow it.
type Star struct {
	Qualifier []string
	// Columns holds the arguments of COLUMNS: one string, which is a regular expression, or names.
	Columns      []Expr
	Transformers []Transformer
}

// TransformerKind is the keyword of a Transformer.
type TransformerKind string

// The kinds of Transformer.
const (
	// ExceptColumns has names, or one string that is a regular expression.
	ExceptColumns TransformerKind = "EXCEPT"
	// ReplaceColumns has an Aliased for each column.
	ReplaceColumns TransformerKind = "REPLACE"
	// ApplyToColumns has a Lambda, an Ident that names a function, or a Call that also gives its parameters.
	ApplyToColumns TransformerKind = "APPLY"
)

// Transformer changes the columns that a Star stands for.
type Transformer struct {
	Kind   TransformerKind
	Strict bool // every name must match a column
	Args   []Expr
}

func (s *Star) print(p *printer) {
	for _, part := range s.Qualifier {
		p.name(part)
		p.text(".")
	}
	if s.Columns == nil {
		p.text("*")
	} else {
		p.enclosed("COLUMNS(", s.Columns, ")")
	}
	for _, t := range s.Transformers {
		p.text(" ", string(t.Kind))
		p.textIf(t.Strict, " STRICT")
		p.exprs(" (", t.Args)
		p.text(")")
	}
}

// IsPlainStar reports whether e is a Star that neither picks nor changes columns.
func IsPlainStar(e Expr) bool {
	star, ok := e.(*Star)
	return ok && star.Columns == nil && star.Transformers == nil
}
