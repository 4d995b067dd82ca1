package ast

import "strconv"

// print lays the statement out over several lines, as SHOW CREATE does.
func (s *CreateTable) print(p *printer) {
	p.text("CREATE ")
	p.textIf(s.OrReplace, "OR REPLACE ")
	p.text("TABLE ")
	p.textIf(s.IfNotExists, "IF NOT EXISTS ")
	p.table("", s.Table)
	if s.AsTable != nil {
		p.table(" AS ", *s.AsTable)
	}
	s.printElements(p)
	if s.Engine != nil {
		p.text("\nENGINE = ")
		p.word(s.Engine)
	}
	p.clause("\nPRIMARY KEY ", s.PrimaryKey)
	p.clause("\nORDER BY ", s.OrderBy)
	p.clause("\nUNIQUE KEY ", s.UniqueKey)
	p.settings("\nSETTINGS ", s.TableSettings)
	if s.Comment != "" {
		p.clause("\nCOMMENT ", NewString(s.Comment))
	}
	if s.AsSelect != nil {
		p.clause("\nAS ", s.AsSelect)
	}
	s.printTo(p)
}

func (s *CreateTable) printElements(p *printer) {
	if len(s.Columns)+len(s.Indexes) == 0 {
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
	p.text("\n)")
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
	p.clause(" DEFAULT ", c.Default)
	if c.Comment != nil {
		p.clause(" COMMENT ", NewString(*c.Comment))
	}
	if len(c.Codecs) > 0 {
		p.text(" CODEC(", FormatCodecs(c.Codecs), ")")
	}
}

func (p *printer) index(index IndexDef) {
	p.name(index.Name)
	p.clause(" ", index.Expr)
	p.text(" TYPE ")
	p.word(index.Type)
	p.textIf(index.Granularity > 0, " GRANULARITY "+strconv.FormatUint(index.Granularity, 10))
}

func (s *CreateDatabase) print(p *printer) {
	p.text("CREATE DATABASE ")
	p.textIf(s.IfNotExists, "IF NOT EXISTS ")
	p.name(s.Name)
	s.printTo(p)
}

func (s *DropDatabase) print(p *printer) {
	p.text("DROP DATABASE ")
	p.textIf(s.IfExists, "IF EXISTS ")
	p.name(s.Name)
	s.printTo(p)
}

func (s *DropTable) print(p *printer) {
	p.text("DROP TABLE ")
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
	p.table("INSERT INTO ", s.Table)
	if len(s.Columns) > 0 {
		p.text(" ")
		p.names(s.Columns)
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
	p.textIf(s.Final, " FINAL")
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

func (s *Explain) print(p *printer) {
	p.text([...]string{ExplainPlan: "EXPLAIN PLAN", ExplainAST: "EXPLAIN AST"}[s.Kind])
	p.settings(" ", s.Options)
	p.clause(" ", s.Statement)
	s.printTo(p)
}

func (p *printer) showFilter(f ShowFilter) {
	if f.Function != "" {
		p.clause(infix[f.Function], NewString(f.Pattern))
	}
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

func (p *printer) tableOrDatabase(keyword string, t TableName) {
	if t.Name == "" {
		p.clause(keyword+" DATABASE ", NewIdent(t.Database))
	} else {
		p.table(keyword+" TABLE ", t)
	}
}

func (s *ShowCreate) print(p *printer) {
	p.tableOrDatabase("SHOW CREATE", s.Table)
	s.printTo(p)
}

func (s *Exists) print(p *printer) {
	p.tableOrDatabase("EXISTS", s.Table)
	s.printTo(p)
}

func (s *Describe) print(p *printer) {
	p.clause("DESCRIBE TABLE ", s.Source)
	s.printTo(p)
}

func (s *Alter) print(p *printer) {
	p.table("ALTER TABLE ", s.Table)
	p.text(" ")
	list(p, s.Commands, p.alterCommand)
	s.printTo(p)
}

func (p *printer) alterCommand(c AlterCommand) {
	p.text([...]string{
		AddColumn: "ADD COLUMN ", DropColumn: "DROP COLUMN ", ModifyColumn: "MODIFY COLUMN ",
		RemoveCodec: "MODIFY COLUMN ", AddIndex: "ADD INDEX ", DropIndex: "DROP INDEX ",
		MaterializeIndex: "MATERIALIZE INDEX ", ClearIndex: "CLEAR INDEX ", DeleteWhere: "DELETE WHERE ",
	}[c.Kind])
	if c.Guarded {
		p.text("IF ")
		p.textIf(c.Kind == AddColumn || c.Kind == AddIndex, "NOT ")
		p.text("EXISTS ")
	}
	switch c.Kind {
	case AddColumn, DropColumn, ModifyColumn, RemoveCodec:
		p.column(c.Column)
		p.textIf(c.Kind == RemoveCodec, " REMOVE CODEC")
	case AddIndex:
		p.index(c.Index)
	case DeleteWhere:
		c.Where.print(p)
	default:
		p.name(c.Index.Name)
	}
	p.textIf(c.First, " FIRST")
	if c.After != "" {
		p.clause(" AFTER ", NewIdent(c.After))
	}
}
