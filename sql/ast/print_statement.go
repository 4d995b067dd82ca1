package ast

import (
	"cmp"
)

func (o Object) words() string { return cmp.Or(string(o), "TABLE") }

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
