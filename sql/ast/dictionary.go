package ast

import "fmt"

// Dictionary is the Object of DROP, EXISTS and SHOW CREATE DICTIONARY.
const Dictionary Object = "DICTIONARY"

// The actions of SYSTEM on dictionaries.
const (
	ReloadDictionary   = "RELOAD DICTIONARY"
	ReloadDictionaries = "RELOAD DICTIONARIES"
)

// CreateDictionary is CREATE DICTIONARY.
type CreateDictionary struct {
	Table                    TableName
	OrReplace                bool
	IfNotExists              bool
	Columns                  []Attribute
	PrimaryKey               []string
	Source, Layout           Choice
	MinLifetime, MaxLifetime uint64 // seconds
	Comment                  string
	Output
}

// Attribute is a column of a dictionary, or an argument of a function.
type Attribute struct {
	Name    string
	Type    Type
	Default Expr
}

// Choice names a source, a layout or a driver, with its options.
type Choice struct {
	Name    string
	Options []Setting
}

func (s *CreateDictionary) print(p *printer) {
	p.create("DICTIONARY ", s.OrReplace, s.IfNotExists)
	p.table("", s.Table)
	p.text(" (")
	list(p, s.Columns, p.attribute)
	p.text(")\nPRIMARY KEY ")
	list(p, s.PrimaryKey, p.name)
	p.choice("\nSOURCE(", s.Source)
	p.text(fmt.Sprintf("\nLIFETIME(MIN %d MAX %d)", s.MinLifetime, s.MaxLifetime))
	if p.choice("\nLAYOUT(", s.Layout); s.Comment != "" {
		p.clause("\nCOMMENT ", NewString(s.Comment))
	}
	s.printTo(p)
}

func (p *printer) attribute(a Attribute) {
	p.name(a.Name)
	p.text(" ", string(a.Type))
	p.clause(" DEFAULT ", a.Default)
}

func (p *printer) choice(keyword string, c Choice) {
	p.text(keyword, c.Name, "(")
	for i, option := range c.Options {
		p.textIf(i > 0, " ")
		p.clause(option.Name+" ", option.Value)
	}
	p.text("))")
}
