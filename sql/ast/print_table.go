package ast

import (
	"cmp"
	"strconv"
)

// print lays the statement out over several lines, as SHOW CREATE does.
func (s *CreateTable) print(p *printer) {
	p.text("CREATE ")
	p.textIf(s.OrReplace, "OR REPLACE ")
	p.text(s.Object.words(), " ")
	p.textIf(s.IfNotExists, "IF NOT EXISTS ")
	p.table("", s.Table)
	if s.AsTable != nil {
		p.table(" AS ", *s.AsTable)
	}
	if s.To != nil {
		p.table(" TO ", *s.To)
	}
	s.printElements(p)
	if s.Engine != nil {
		p.text("\nENGINE = ")
		p.word(s.Engine)
	}
	p.clause("\nPARTITION BY ", s.PartitionBy)
	p.clause("\nPRIMARY KEY ", s.PrimaryKey)
	s.printSortingKey(p)
	p.clause("\nUNIQUE KEY ", s.UniqueKey)
	p.ttl("\nTTL ", s.TTL)
	p.settings("\nSETTINGS ", s.TableSettings)
	if s.Comment != "" {
		p.clause("\nCOMMENT ", NewString(s.Comment))
	}
	p.textIf(s.Populate, "\nPOPULATE")
	p.textIf(s.Empty, "\nEMPTY")
	if s.AsSelect != nil {
		p.clause("\nAS ", s.AsSelect)
	}
	s.printTo(p)
}

func (s *CreateTable) printElements(p *printer) {
	if len(s.Columns)+len(s.Indexes)+len(s.Constraints) == 0 {
		return
	}
	separator := "\n(\n    "
	for _, c := range s.Columns {
		p.text(separator)
		p.column(c)
		separator = ",\n    "
	}
	for _, index := range s.Indexes {
		p.text(separator, "INDEX ")
		p.index(index)
		separator = ",\n    "
	}
	for _, c := range s.Constraints {
		p.text(separator, "CONSTRAINT ")
		p.constraint(c)
		separator = ",\n    "
	}
	p.text("\n)")
}

// KeyParts returns the expressions of a key, which is a tuple unless it has just one.
func KeyParts(key Expr) []Expr {
	if tuple, ok := key.(*Call); ok && tuple.Name == "tuple" {
		return tuple.Args
	}
	if key == nil {
		return nil
	}
	return []Expr{key}
}

func (s *CreateTable) printSortingKey(p *printer) {
	if s.Descending == nil {
		p.clause("\nORDER BY ", s.OrderBy)
		return
	}
	before := "\nORDER BY ("
	for i, part := range KeyParts(s.OrderBy) {
		p.clause(before, part)
		p.textIf(s.Descending[i], " DESC")
		before = ", "
	}
	p.text(")")
}

func (p *printer) constraint(c Constraint) {
	p.name(c.Name)
	p.clause(" CHECK ", c.Check)
}

func (p *printer) ttl(before string, rules []TTLRule) {
	for _, rule := range rules {
		p.clause(before, rule.At)
		p.clause(" WHERE ", rule.Where)
		before = ", "
	}
}

// word prints an engine, a codec or an index type, which needs no parentheses without arguments.
func (p *printer) word(c *Call) {
	p.name(c.Name)
	if len(c.Args) > 0 {
		p.enclosed("(", c.Args, ")")
	}
}

// FormatCodecs returns the list inside CODEC(...).
func FormatCodecs(codecs []*Call) string {
	var p printer
	list(&p, codecs, p.word)
	return string(p.buf)
}

func (p *printer) column(c ColumnDef) {
	p.quoted(c.Name, '`')
	p.textIf(c.Type != "", " "+string(c.Type))
	p.textIf(c.Kind != "" || c.Default != nil, " "+cmp.Or(c.Kind, "DEFAULT"))
	p.clause(" ", c.Default)
	if c.Comment != nil {
		p.clause(" COMMENT ", NewString(*c.Comment))
	}
	if len(c.Codecs) > 0 {
		p.text(" CODEC(", FormatCodecs(c.Codecs), ")")
	}
	p.clause(" TTL ", c.TTL)
}

func (p *printer) index(index IndexDef) {
	p.name(index.Name)
	p.indexBody(index)
}

func (p *printer) indexBody(index IndexDef) {
	p.clause(" ", index.Expr)
	p.text(" TYPE ")
	p.word(index.Type)
	p.textIf(index.Granularity > 0, " GRANULARITY "+strconv.FormatUint(index.Granularity, 10))
}
