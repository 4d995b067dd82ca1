package ast

// Backup is BACKUP or RESTORE.
type Backup struct {
	Restore        bool
	Items          []BackupItem
	Place          *Call
	StructureOnly  bool
	CreateFunction string // what a RESTORE does about a function that exists; one of the constants below, or empty
	Output
}

// The values of the setting create_function.
const (
	MustCreate        = "create"
	CreateIfNotExists = "if not exists"
	CreateOrReplace   = "replace"
)

// BackupItem is a table; a database, if Table has no Name; or all of them, if it is empty.
type BackupItem struct {
	Table, As       TableName // As is empty unless it gets another name
	ExceptDatabases []string
	ExceptTables    []TableName
}

func (s *Backup) print(p *printer) {
	verb, preposition := "BACKUP ", " TO "
	if s.Restore {
		verb, preposition = "RESTORE ", " FROM "
	}
	p.text(verb)
	list(p, s.Items, p.backupItem)
	p.text(preposition)
	p.word(s.Place)
	out := s.Output
	if s.StructureOnly {
		out.Settings = append([]Setting{{Name: "structure_only", Value: NewUint(1)}}, out.Settings...)
	}
	if s.CreateFunction != "" {
		out.Settings = append([]Setting{{Name: "create_function", Value: NewString(s.CreateFunction)}}, out.Settings...)
	}
	out.printTo(p)
}

func (p *printer) backupItem(item BackupItem) {
	switch {
	case item.Table.Name != "":
		if p.table("TABLE ", item.Table); item.As.Name != "" {
			p.table(" AS ", item.As)
		}
	case item.Table.Database != "":
		p.text("DATABASE ")
		if p.name(item.Table.Database); item.As.Database != "" {
			p.text(" AS ")
			p.name(item.As.Database)
		}
	default:
		p.text("ALL")
	}
	p.textIf(item.ExceptDatabases != nil, " EXCEPT DATABASES ")
	list(p, item.ExceptDatabases, p.name)
	p.textIf(item.ExceptTables != nil, " EXCEPT TABLES ")
	list(p, item.ExceptTables, func(t TableName) { p.table("", t) })
}

// Check is CHECK TABLE, or CHECK ALL TABLES if Table is empty.
type Check struct {
	Table TableName
	Part  string // empty for all
	Output
}

func (s *Check) print(p *printer) {
	if s.Table.Name == "" {
		p.text("CHECK ALL TABLES")
	} else if p.table("CHECK TABLE ", s.Table); s.Part != "" {
		p.text(" PART ", QuoteString(s.Part))
	}
	s.printTo(p)
}
