package parser

import (
	"searchd/sql/ast"
)

// otherObjects are what ClickHouse can create and drop besides tables, views and databases.
var otherObjects = []string{
	"USER", "ROLE", "ROW POLICY",
	"QUOTA", "SETTINGS PROFILE", "NAMED COLLECTION",
}

func (p *parser) create() ast.Statement {
	switch {
	case p.accept("DATABASE"):
		s := &ast.CreateDatabase{IfNotExists: p.accept("IF NOT EXISTS"), Name: p.databaseName()}
		if !p.accept("ENGINE = ATOMIC", "ENGINE ATOMIC") && p.accept("ENGINE =", "ENGINE") {
			s.Engine, s.EngineSettings = p.word("an engine name"), p.settingsClause()
		}
		p.refuse("a database's ", "COMMENT")
		return s
	case p.accept("INDEX"):
		c := ast.AlterCommand{Kind: ast.AddIndex, Guarded: p.accept("IF NOT EXISTS")}
		name := p.name("an index name")
		p.expect("ON")
		table := p.localTable()
		c.Index = p.indexBody(name)
		return &ast.Alter{Table: table, Commands: []ast.AlterCommand{c}}
	}
	orReplace := p.accept("OR REPLACE")
	switch {
	case p.accept("FUNCTION"):
		return p.createFunction(orReplace)
	case p.accept("DICTIONARY"):
		return p.createDictionary(orReplace)
	}
	return p.createTable(orReplace)
}

// object reads the words for a kind of table, if they come next.
func (p *parser) object() (kind ast.Object, found bool) {
	for _, kind := range []ast.Object{ast.TemporaryTable, ast.View, ast.MaterializedView} {
		if p.accept(string(kind)) {
			return kind, true
		}
	}
	return "", p.accept("TABLE")
}

func (p *parser) drop() ast.Statement {
	defer p.accept("SYNC", "NO DELAY")
	switch {
	case p.accept("DATABASE"):
		return &ast.DropDatabase{IfExists: p.accept("IF EXISTS"), Name: p.databaseName()}
	case p.accept("FUNCTION"):
		return &ast.DropFunction{IfExists: p.accept("IF EXISTS"), Name: p.functionName()}
	case p.accept("DICTIONARY"):
		return &ast.DropTable{Object: ast.Dictionary, IfExists: p.accept("IF EXISTS"), Tables: commaList(p, p.localTable)}
	case p.accept("INDEX"):
		c := p.indexCommand(ast.DropIndex)
		p.expect("ON")
		return &ast.Alter{Table: p.localTable(), Commands: []ast.AlterCommand{c}}
	}
	object, found := p.object()
	if !found {
		p.refuseWord("DROP ", "TABLE, VIEW or DATABASE", otherObjects...)
	}
	p.refuse("DROP TABLE ", "IF EMPTY")
	return &ast.DropTable{Object: object, IfExists: p.accept("IF EXISTS"), Tables: commaList(p, p.localTable)}
}

func (p *parser) rename(exchange bool, between string) ast.Statement {
	return &ast.Rename{Exchange: exchange, Pairs: commaList(p, func() [2]ast.TableName {
		from := p.tableName()
		p.expect(between)
		return [2]ast.TableName{from, p.localTable()}
	})}
}

func (p *parser) optimize() ast.Statement {
	s := &ast.Optimize{Table: p.localTable()}
	if p.accept("PARTITION") {
		s.Partition = p.partition()
	}
	if s.Final, s.Deduplicate = p.accept("FINAL"), p.accept("DEDUPLICATE"); s.Deduplicate && p.accept("BY") && !p.accept("*") {
		s.By = commaList(p, p.storedName)
	}
	p.refuse("OPTIMIZE ... ", "CLEANUP", "EXCEPT")
	return s
}

func (p *parser) truncate() ast.Statement {
	p.refuse("TRUNCATE ", "DATABASE", "ALL TABLES")
	p.accept("TABLE", "TEMPORARY TABLE")
	s := &ast.Truncate{IfExists: p.accept("IF EXISTS"), Table: p.localTable()}
	p.accept("SYNC")
	return s
}
