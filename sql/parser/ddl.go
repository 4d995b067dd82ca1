package parser

import (
	"strings"

	"searchd/sql/ast"
)

// otherObjects are what ClickHouse can create and drop besides tables and databases.
var otherObjects = []string{
	"VIEW", "MATERIALIZED VIEW", "TEMPORARY TABLE", "DICTIONARY", "FUNCTION", "INDEX", "USER", "ROLE", "ROW POLICY",
	"QUOTA", "SETTINGS PROFILE", "NAMED COLLECTION",
}

func (p *parser) create() ast.Statement {
	if p.accept("DATABASE") {
		s := &ast.CreateDatabase{IfNotExists: p.accept("IF NOT EXISTS"), Name: p.databaseName()}
		p.accept("ENGINE = ATOMIC", "ENGINE ATOMIC")
		p.refuse("a database's ", "ENGINE", "COMMENT")
		return s
	}
	s := &ast.CreateTable{OrReplace: p.accept("OR REPLACE")}
	if !p.accept("TABLE") {
		p.refuseWord("CREATE ", "TABLE or DATABASE", otherObjects...)
	}
	s.IfNotExists, s.Table = p.accept("IF NOT EXISTS"), p.localTable()
	p.refuse("CREATE TABLE ... ", "CLONE AS", "UUID")
	if p.accept("(") {
		p.tableElements(s)
	} else if !p.at("AS SELECT", "AS WITH", "AS (") && p.accept("AS") {
		if s.AsTable = new(p.tableName()); p.at("(") {
			p.unsupported("CREATE TABLE AS a table function")
		}
	}
	for p.tableClause(s) {
		p.refuse("a sorting key with ", "DESC")
	}
	p.refuse("", "PARTITION BY", "SAMPLE BY", "TTL", "EMPTY AS")
	if s.AsTable == nil && p.accept("AS") {
		s.AsSelect = p.query()
		p.tableComment(s)
	}
	return s
}

func (p *parser) tableElements(s *ast.CreateTable) {
	for more := true; more; more = p.accept(",") && !p.at(")") {
		p.refuse("", "CONSTRAINT", "PROJECTION", "FOREIGN KEY")
		switch {
		case p.accept("INDEX"):
			s.Indexes = append(s.Indexes, p.indexDef())
		case s.PrimaryKey == nil && p.accept("PRIMARY KEY"):
			s.PrimaryKey = p.expr()
		default:
			column := p.typedColumnDef()
			s.Columns = append(s.Columns, column)
			if s.PrimaryKey == nil && p.accept("PRIMARY KEY") {
				s.PrimaryKey = ast.NewIdent(column.Name)
			}
		}
	}
	if !p.accept(")") {
		p.expected("',' or ')'")
	}
}

// tableClause reads one of the clauses after the columns, each of which may come once.
func (p *parser) tableClause(s *ast.CreateTable) bool {
	switch {
	case s.Engine == nil && p.accept("ENGINE"):
		p.accept("=")
		s.Engine = p.word("an engine name")
	case s.OrderBy == nil && p.accept("ORDER BY"):
		s.OrderBy = p.sortingKey()
	case s.PrimaryKey == nil && p.accept("PRIMARY KEY"):
		s.PrimaryKey = p.expr()
	case s.UniqueKey == nil && p.accept("UNIQUE KEY"):
		s.UniqueKey = p.expr()
	case s.TableSettings == nil && p.at("SETTINGS"):
		s.TableSettings = p.settingsClause()
	default:
		return p.tableComment(s)
	}
	return true
}

func (p *parser) tableComment(s *ast.CreateTable) bool {
	if s.Comment != "" || !p.accept("COMMENT") {
		return false
	}
	s.Comment = p.stringLiteral()
	return true
}

// sortingKey looks ahead for a direction inside the key's parentheses, to refuse it by name.
func (p *parser) sortingKey() ast.Expr {
	for t, depth := p.tok, 0; t.kind != endToken && (depth > 0 || t == p.tok && t.is("(")); t = lex(p.src, t) {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case t.is("DESC") && depth == 1 && p.followsOperand(t):
			p.unsupported("a sorting key with DESC")
		}
	}
	key := p.expr()
	p.accept("ASC")
	return key
}

// followsOperand tells the keyword t from a column of the same name in a list.
func (p *parser) followsOperand(t token) bool {
	before := strings.TrimRight(p.src[:t.start], " \t\r\n")
	return !strings.HasSuffix(before, "(") && !strings.HasSuffix(before, ",")
}

func (p *parser) typedColumnDef() ast.ColumnDef {
	column := p.columnDef()
	if column.Type == "" && column.Default == nil {
		p.expected("a data type or DEFAULT")
	}
	return column
}

func (p *parser) columnDef() ast.ColumnDef {
	column := ast.ColumnDef{Name: p.columnName()}
	if p.tok.kind == wordToken && !p.at("DEFAULT", "COMMENT", "CODEC", "REMOVE", "MATERIALIZED", "ALIAS", "EPHEMERAL", "TTL",
		"FIRST", "AFTER", "SETTINGS", "FORMAT", "MODIFY", "RESET") {
		column.Type = p.dataType()
	}
	for nullability := column.Type != ""; ; {
		p.refuse("a column with ", "MATERIALIZED", "ALIAS", "EPHEMERAL", "TTL", "STATISTICS", "SETTINGS (", "COLLATE")
		switch {
		case nullability && p.at("NULL", "NOT NULL"):
			if strings.HasPrefix(string(column.Type), "Nullable(") {
				p.syntaxError("a Nullable type cannot also have NULL or NOT NULL")
			}
			if nullability = false; !p.accept("NOT NULL") && p.accept("NULL") {
				column.Type = "Nullable(" + column.Type + ")"
			}
		case column.Default == nil && p.accept("DEFAULT"):
			column.Default = p.expr()
		case column.Comment == nil && p.accept("COMMENT"):
			column.Comment = new(p.stringLiteral())
		case column.Codecs == nil && p.accept("CODEC ("):
			column.Codecs = commaList(p, func() *ast.Call { return p.word("a codec name") })
			p.expect(")")
		default:
			return column
		}
	}
}

func (p *parser) indexDef() ast.IndexDef {
	index := ast.IndexDef{Name: p.name("an index name"), Expr: p.expr()}
	p.expect("TYPE")
	index.Type = p.word("an index type")
	if p.accept("GRANULARITY") {
		if n := numberLiteral(p.tok.text, false); n == nil || n.Uint == 0 {
			p.expected("a positive integer")
		}
		index.Granularity = p.number().Uint
	}
	return index
}

func (p *parser) drop() (s ast.Statement) {
	switch {
	case p.accept("DATABASE"):
		s = &ast.DropDatabase{IfExists: p.accept("IF EXISTS"), Name: p.databaseName()}
	case p.accept("TABLE"):
		p.refuse("DROP TABLE ", "IF EMPTY")
		s = &ast.DropTable{IfExists: p.accept("IF EXISTS"), Tables: commaList(p, p.localTable)}
	default:
		p.refuseWord("DROP ", "TABLE or DATABASE", otherObjects...)
		s = &ast.DropTable{}
	}
	p.accept("SYNC", "NO DELAY")
	return s
}

func (p *parser) alter() ast.Statement {
	return &ast.Alter{Table: p.localTable(), Commands: commaList(p, func() ast.AlterCommand {
		enclosed := p.accept("(")
		command := p.alterCommand()
		p.refuse("ALTER TABLE ... ", "IN PARTITION")
		if enclosed {
			p.expect(")")
		}
		return command
	})}
}

func (p *parser) alterCommand() (c ast.AlterCommand) {
	switch {
	case p.accept("ADD COLUMN"):
		c = ast.AlterCommand{Kind: ast.AddColumn, Guarded: p.accept("IF NOT EXISTS"), Column: p.typedColumnDef()}
		p.position(&c)
	case p.accept("ADD INDEX"):
		c = ast.AlterCommand{Kind: ast.AddIndex, Guarded: p.accept("IF NOT EXISTS"), Index: p.indexDef()}
		p.position(&c)
	case p.accept("DROP COLUMN"):
		c = ast.AlterCommand{Kind: ast.DropColumn, Guarded: p.accept("IF EXISTS"), Column: ast.ColumnDef{Name: p.columnName()}}
	case p.accept("MODIFY COLUMN"):
		c = p.modifyColumn()
	case p.accept("COMMENT COLUMN"):
		c = ast.AlterCommand{Kind: ast.ModifyColumn, Guarded: p.accept("IF EXISTS")}
		c.Column = ast.ColumnDef{Name: p.columnName(), Comment: new(p.stringLiteral())}
	case p.accept("DROP INDEX"):
		c = p.indexCommand(ast.DropIndex)
	case p.accept("MATERIALIZE INDEX"):
		c = p.indexCommand(ast.MaterializeIndex)
	case p.accept("CLEAR INDEX"):
		c = p.indexCommand(ast.ClearIndex)
	case p.accept("DELETE"):
		c = ast.AlterCommand{Kind: ast.DeleteWhere, Where: p.deleteCondition()}
	case p.at("ADD", "DROP", "MODIFY", "RENAME", "CLEAR", "MATERIALIZE", "ATTACH", "DETACH", "REPLACE", "MOVE", "RESET",
		"REMOVE", "ALTER", "APPLY") && p.peek().kind == wordToken:
		p.unsupported("ALTER TABLE ... " + strings.ToUpper(p.tok.text+" "+p.peek().text))
	default:
		p.refuseWord("ALTER TABLE ... ", "a change, such as ADD COLUMN or ADD INDEX", "UPDATE", "FREEZE", "UNFREEZE", "FETCH")
	}
	return c
}

func (p *parser) indexCommand(kind ast.AlterKind) ast.AlterCommand {
	return ast.AlterCommand{Kind: kind, Guarded: p.accept("IF EXISTS"), Index: ast.IndexDef{Name: p.name("an index name")}}
}

func (p *parser) modifyColumn() ast.AlterCommand {
	c := ast.AlterCommand{Kind: ast.ModifyColumn, Guarded: p.accept("IF EXISTS"), Column: p.columnDef()}
	if c.Column.Type == "" && c.Column.Default == nil && c.Column.Comment == nil && c.Column.Codecs == nil {
		switch {
		case p.accept("REMOVE CODEC"):
			c.Kind = ast.RemoveCodec
			return c
		case p.accept("REMOVE COMMENT"):
			c.Column.Comment = new("")
		default:
			p.refuseWord("MODIFY COLUMN ... ", "a data type, DEFAULT, COMMENT, CODEC or REMOVE", "REMOVE DEFAULT",
				"REMOVE MATERIALIZED", "REMOVE ALIAS", "REMOVE TTL", "MODIFY SETTING", "RESET SETTING", "FIRST", "AFTER")
		}
	}
	p.position(&c)
	return c
}

func (p *parser) position(c *ast.AlterCommand) {
	if c.First = p.accept("FIRST"); !c.First && p.accept("AFTER") {
		c.After = p.name("a name")
	}
}
