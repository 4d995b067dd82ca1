package parser

import (
	"strings"

	"searchd/sql/ast"
)

func (p *parser) statement() ast.Statement {
	switch {
	case p.at("SELECT", "WITH", "(", "FROM"):
		return p.query()
	case p.accept("INSERT"):
		return p.insert()
	case p.accept("CREATE HYPOTHETICAL INDEX"):
		return p.createHypothetical()
	case p.accept("DROP HYPOTHETICAL INDEX"):
		return p.dropHypothetical()
	case p.accept("DROP ALL HYPOTHETICAL INDEXES"):
		return &ast.DropHypothetical{All: true}
	case p.accept("CREATE"):
		return p.create()
	case p.accept("DROP"):
		return p.drop()
	case p.accept("ALTER TABLE"):
		return p.alter()
	case p.accept("TRUNCATE"):
		return p.truncate()
	case p.accept("DELETE FROM"):
		return p.deleteFrom()
	case p.accept("UPDATE"):
		table := p.localTable()
		p.expect("SET")
		return &ast.Alter{Table: table, Commands: []ast.AlterCommand{p.update()}}
	case p.at("REPLACE TABLE") && p.accept("REPLACE"):
		return p.createTable(true)
	case p.accept("RENAME TABLE", "RENAME DICTIONARY"):
		return p.rename(false, "TO")
	case p.accept("EXCHANGE TABLES", "EXCHANGE DICTIONARIES"):
		return p.rename(true, "AND")
	case p.accept("KILL QUERY"):
		return p.kill()
	case p.at("BACKUP", "RESTORE"):
		return p.backup()
	case p.accept("CHECK"):
		return p.check()
	case p.accept("SYSTEM"):
		return p.system()
	case p.accept("OPTIMIZE TABLE"):
		return p.optimize()
	case p.accept("SET"):
		return &ast.Set{Changes: commaList(p, p.setting)}
	case p.accept("USE"):
		return &ast.Use{Database: p.databaseName()}
	case p.accept("EXPLAIN"):
		return p.explain()
	case p.accept("SHOW"):
		return p.show()
	case p.accept("DESCRIBE", "DESC"):
		return p.describe()
	case p.accept("EXISTS"):
		object, table := p.tableOrDatabase()
		return &ast.Exists{Object: object, Table: table}
	}
	p.refuse("", "RENAME DATABASE", "ATTACH", "DETACH", "UNDROP", "KILL", "GRANT",
		"REVOKE", "WATCH", "BEGIN", "COMMIT", "ROLLBACK", "ALTER DATABASE", "ALTER USER", "ALTER ROLE")
	p.expected("a statement, such as SELECT, INSERT INTO, CREATE TABLE, ALTER TABLE, DELETE FROM or SHOW TABLES")
	return &ast.Query{}
}

// output reads the FORMAT and SETTINGS that end a statement, in either order.
func (p *parser) output(statement ast.Statement) {
	out := statement.OutputClause()
	out.Settings = append(out.Settings, p.settingsClause()...)
	p.refuse("", "INTO OUTFILE", "PARALLEL WITH")
	if p.accept("FORMAT") {
		out.Format = p.name("a format name")
		out.Settings = append(out.Settings, p.settingsClause()...)
	}
}

func (p *parser) settingsClause() []ast.Setting {
	if p.accept("SETTINGS") {
		return commaList(p, p.setting)
	}
	return nil
}

func (p *parser) setting() ast.Setting {
	s := ast.Setting{Name: p.name("the name of a setting")}
	if !p.accept("=") {
		s.Value = ast.NewBool(true)
		return s
	}
	switch {
	case p.accept("DEFAULT"):
	case p.at("{") && (p.peek().kind == stringToken || p.at("{ }")):
		s.Value = p.settingMap()
	case p.at("{"):
		s.Value = p.param()
	case p.at("[", "("): // the value of a query parameter, which is kept as text
		s.Value = ast.NewString(p.formatted(p.expr()))
	case p.tok.kind == stringToken:
		s.Value = ast.NewString(p.stringLiteral())
	case p.at("NULL", "TRUE", "FALSE"):
		s.Value = p.keywordForm()
	case p.tok.isName() && !isNumber(p.tok):
		s.Value = ast.NewString(p.name("a value"))
	default:
		p.accept("+")
		s.Value = p.number()
	}
	return s
}

// formatted prints e, unless an error has left it incomplete.
func (p *parser) formatted(e ast.Expr) string {
	if p.err != nil {
		return ""
	}
	return ast.Format(e)
}

func (p *parser) databaseName() string {
	name := p.name("a database name")
	p.refuse("", "ON CLUSTER")
	return name
}

// localTable reads the name of a table that a statement changes.
func (p *parser) localTable() ast.TableName {
	table := p.tableName()
	p.refuse("", "ON CLUSTER")
	return table
}

func (p *parser) insert() ast.Statement {
	p.accept("INTO")
	p.accept("TABLE")
	s := &ast.Insert{}
	if p.accept("FUNCTION") {
		s.Function = p.word("a table function")
	} else {
		s.Table = p.tableName()
	}
	if p.at("(") && !p.at("( SELECT", "( WITH") && !p.accept("( * )") {
		if p.expect("("); p.accept("* EXCEPT") {
			s.Except = p.columnNames()
		} else {
			p.refuse("a column transformer in INSERT ", "*")
			s.Columns = commaList(p, p.storedName)
		}
		p.expect(")")
	}
	p.refuse("INSERT ", "FROM INFILE")
	s.Settings = p.settingsClause()
	// The last token of the head is not consumed, since that would read the first of the data.
	switch {
	case p.at("VALUES"):
		s.DataFormat, s.DataOffset = "Values", p.tok.end
	case p.accept("FORMAT"):
		if !p.tok.isName() {
			p.expected("a format name")
		}
		data := strings.TrimLeft(p.src[p.tok.end:], " \t")
		data = strings.TrimPrefix(strings.TrimPrefix(data, "\r"), "\n")
		s.DataFormat, s.DataOffset = p.tok.text, len(p.src)-len(data)
	case p.at("SELECT", "WITH", "("):
		s.Select = p.query()
	default:
		p.expected("VALUES, FORMAT or SELECT")
	}
	return s
}

func (p *parser) show() ast.Statement {
	switch {
	case p.accept("TABLES", "FULL TABLES"):
		s := &ast.ShowTables{}
		if p.accept("FROM", "IN") {
			s.Database = p.databaseName()
		}
		s.ShowFilter = p.showFilter()
		return s
	case p.accept("DATABASES"):
		return &ast.ShowDatabases{ShowFilter: p.showFilter()}
	case p.accept("CREATE") || p.at("TABLE", "DATABASE"):
		_, table := p.tableOrDatabase()
		return &ast.ShowCreate{Table: table}
	}
	if query := p.showSystem(); query != nil {
		return query
	}
	p.refuseWord("SHOW ", "TABLES, DATABASES or CREATE", "MERGES", "TEMPORARY",
		"GRANTS", "USERS", "ROLES", "ACCESS")
	return &ast.ShowTables{}
}

// refuseWord fails: by name if one of the phrases comes next, and otherwise with what was expected.
func (p *parser) refuseWord(prefix, expected string, phrases ...string) {
	p.refuse(prefix, phrases...)
	p.expected(expected)
}

func (p *parser) showFilter() (filter ast.ShowFilter) {
	if p.at("LIKE", "ILIKE", "NOT LIKE", "NOT ILIKE") {
		filter.Function = p.acceptOperator(anyOperator).function
		filter.Pattern = p.stringLiteral()
	} else {
		filter.Where = p.clause("WHERE")
	}
	filter.Limit = p.clause("LIMIT")
	return filter
}

func (p *parser) tableOrDatabase() (ast.Object, ast.TableName) {
	if p.accept("DATABASE") {
		return "", ast.TableName{Database: p.databaseName()}
	}
	if p.accept("DICTIONARY") {
		return ast.Dictionary, p.tableName()
	}
	object, _ := p.object()
	return object, p.tableName()
}
