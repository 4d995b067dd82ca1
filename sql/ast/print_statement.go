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

func (o Object) words() string { return cmp.Or(string(o), "TABLE") }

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

func (p *printer) partition(before string, part *Partition) {
	if part != nil {
		p.text(before, "PARTITION ")
		p.textIf(part.ID, "ID ")
		p.textIf(part.Value == nil, "ALL")
		p.clause("", part.Value)
	}
}

func (s *Rename) print(p *printer) {
	verb, between := "RENAME TABLE ", " TO "
	if s.Exchange {
		verb, between = "EXCHANGE TABLES ", " AND "
	}
	p.text(verb)
	list(p, s.Pairs, func(pair [2]TableName) {
		p.table("", pair[0])
		p.table(between, pair[1])
	})
	s.printTo(p)
}

func (s *Kill) print(p *printer) {
	p.clause("KILL QUERY WHERE ", s.Where)
	p.textIf(s.Test, " TEST")
	s.printTo(p)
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

func (s *CreateDatabase) print(p *printer) {
	p.text("CREATE DATABASE ")
	p.textIf(s.IfNotExists, "IF NOT EXISTS ")
	p.name(s.Name)
	if s.Engine != nil {
		p.text(" ENGINE = ")
		p.word(s.Engine)
		p.settings(" SETTINGS ", s.EngineSettings)
	}
	s.printTo(p)
}

func (s *DropDatabase) print(p *printer) {
	p.text("DROP DATABASE ")
	p.textIf(s.IfExists, "IF EXISTS ")
	p.name(s.Name)
	s.printTo(p)
}

func (s *DropTable) print(p *printer) {
	p.text("DROP ", s.Object.words(), " ")
	p.textIf(s.IfExists, "IF EXISTS ")
	list(p, s.Tables, func(t TableName) { p.table("", t) })
	s.printTo(p)
}

func (s *Truncate) print(p *printer) {
	p.text("TRUNCATE TABLE ")
	p.textIf(s.IfExists, "IF EXISTS ")
	p.table("", s.Table)
	s.printTo(p)
}

func (s *Insert) print(p *printer) {
	if s.Function != nil {
		p.text("INSERT INTO FUNCTION ")
		p.word(s.Function)
	} else {
		p.table("INSERT INTO ", s.Table)
	}
	if len(s.Columns) > 0 {
		p.text(" ")
		p.names(s.Columns)
	}
	if len(s.Except) > 0 {
		p.text(" (* EXCEPT ")
		p.names(s.Except)
		p.text(")")
	}
	p.settings(" SETTINGS ", s.Settings)
	switch {
	case s.Select != nil:
		p.clause(" ", s.Select)
		p.format(s.Format)
	case s.DataFormat == "Values":
		p.text(" VALUES")
	default:
		p.format(s.DataFormat)
	}
}

func (s *Delete) print(p *printer) {
	p.table("DELETE FROM ", s.Table)
	p.clause(" WHERE ", s.Where)
	s.printTo(p)
}

func (s *Optimize) print(p *printer) {
	p.table("OPTIMIZE TABLE ", s.Table)
	p.partition(" ", s.Partition)
	p.textIf(s.Final, " FINAL")
	p.textIf(s.Deduplicate, " DEDUPLICATE")
	p.textIf(s.By != nil, " BY ")
	list(p, s.By, p.name)
	s.printTo(p)
}

func (s *Set) print(p *printer) {
	p.settings("SET ", s.Changes)
	s.printTo(p)
}

func (s *Use) print(p *printer) {
	p.text("USE ")
	p.name(s.Database)
	s.printTo(p)
}

func (p *printer) showFilter(f ShowFilter) {
	if f.Function != "" {
		p.clause(infix[f.Function], NewString(f.Pattern))
	}
	p.clause(" WHERE ", f.Where)
	p.clause(" LIMIT ", f.Limit)
}

func (s *ShowTables) print(p *printer) {
	p.text("SHOW TABLES")
	if s.Database != "" {
		p.clause(" FROM ", NewIdent(s.Database))
	}
	p.showFilter(s.ShowFilter)
	s.printTo(p)
}

func (s *ShowDatabases) print(p *printer) {
	p.text("SHOW DATABASES")
	p.showFilter(s.ShowFilter)
	s.printTo(p)
}

func (p *printer) tableOrDatabase(keyword string, object Object, t TableName) {
	if t.Name == "" {
		p.clause(keyword+" DATABASE ", NewIdent(t.Database))
	} else {
		p.table(keyword+" "+object.words()+" ", t)
	}
}

func (s *ShowCreate) print(p *printer) {
	p.tableOrDatabase("SHOW CREATE", "", s.Table)
	s.printTo(p)
}

func (s *Exists) print(p *printer) {
	p.tableOrDatabase("EXISTS", s.Object, s.Table)
	s.printTo(p)
}

func (s *Describe) print(p *printer) {
	p.clause("DESCRIBE TABLE ", s.Source)
	s.printTo(p)
}
