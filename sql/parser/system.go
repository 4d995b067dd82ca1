package parser

import (
	"slices"
	"strings"

	"searchd/sql/ast"
)

// system reads the rest of a SYSTEM statement.
func (p *parser) system() ast.Statement {
	if stop := p.at("STOP MERGES"); p.accept("STOP MERGES", "START MERGES") {
		s := &ast.System{Action: ast.StartMerges}
		if stop {
			s.Action = ast.StopMerges
		}
		if p.refuse("SYSTEM ... ", "ON CLUSTER", "ON VOLUME"); p.tok.isName() && !p.at("SETTINGS", "FORMAT") {
			s.Table = p.localTable()
		}
		return s
	}
	if p.accept(ast.ReloadDictionary) {
		return &ast.System{Action: ast.ReloadDictionary, Table: p.localTable()}
	}
	if p.accept(ast.ReloadDictionaries) {
		return &ast.System{Action: ast.ReloadDictionaries}
	}
	if p.accept("FLUSH LOGS") {
		if p.refuse("", "ON CLUSTER"); p.tok.isName() && !p.at("SETTINGS", "FORMAT") {
			commaList(p, p.tableName)
		}
		return &ast.System{Action: "FLUSH LOGS"}
	}
	var words []string
	for ; p.tok.kind == wordToken && !p.at("SETTINGS", "ON CLUSTER") && len(words) < 8; p.next() {
		words = append(words, strings.ToUpper(p.tok.text))
	}
	action := strings.Join(words, " ")
	switch p.refuse("", "ON CLUSTER"); {
	case words == nil:
		p.expected("an action, such as STOP MERGES")
	case action != "FLUSH ASYNC INSERT QUEUE" && !slices.Contains(absentCaches, strings.TrimPrefix(strings.TrimPrefix(action, "DROP "), "CLEAR ")):
		p.unsupported("SYSTEM " + action)
	}
	return &ast.System{Action: action}
}

// absentCaches are ClickHouse's, and always empty here.
var absentCaches = []string{
	"MARK CACHE", "UNCOMPRESSED CACHE", "QUERY CACHE", "QUERY CONDITION CACHE", "COMPILED EXPRESSION CACHE", "DNS CACHE",
	"FILESYSTEM CACHE", "PAGE CACHE", "MMAP CACHE", "SCHEMA CACHE", "PRIMARY INDEX CACHE", "INDEX MARK CACHE",
	"INDEX UNCOMPRESSED CACHE", "VECTOR SIMILARITY INDEX CACHE", "TEXT INDEX CACHES",
}

func (p *parser) kill() ast.Statement {
	p.expect("WHERE")
	s := &ast.Kill{Where: p.expr(), Test: p.accept("TEST")}
	p.accept("SYNC", "ASYNC")
	return s
}
