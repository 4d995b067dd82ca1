package ast

// CreateFunction is CREATE FUNCTION, of a lambda or of source text for a driver.
type CreateFunction struct {
	Name        string
	OrReplace   bool
	IfNotExists bool
	Lambda      *Lambda // nil if a driver builds the function
	Arguments   []Attribute
	Returns     Type
	Driver      Choice
	Source      string
	Output
}

// DropFunction is DROP FUNCTION.
type DropFunction struct {
	Name     string
	IfExists bool
	Output
}

func (s *CreateFunction) print(p *printer) {
	p.create("FUNCTION ", s.OrReplace, s.IfNotExists)
	if p.name(s.Name); s.Lambda != nil {
		p.clause(" AS ", s.Lambda)
	} else {
		p.text(" ARGUMENTS (")
		list(p, s.Arguments, p.attribute)
		p.text(") RETURNS ", string(s.Returns), " ENGINE = ")
		p.name(s.Driver.Name)
		p.text("(")
		p.settings("", s.Driver.Options)
		p.clause(") AS ", NewString(s.Source))
	}
	s.printTo(p)
}

func (s *DropFunction) print(p *printer) {
	p.text("DROP FUNCTION ")
	p.textIf(s.IfExists, "IF EXISTS ")
	p.name(s.Name)
	s.printTo(p)
}

func (p *printer) create(object string, orReplace, ifNotExists bool) {
	p.text("CREATE ")
	p.textIf(orReplace, "OR REPLACE ")
	p.text(object)
	p.textIf(ifNotExists, "IF NOT EXISTS ")
}
