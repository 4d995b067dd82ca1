package parser

import (
	"slices"
	"strings"

	"searchd/sql/ast"
)

func (p *parser) createTable(orReplace bool) ast.Statement {
	object, found := p.object()
	if !found {
		p.refuseWord("CREATE ", "TABLE, VIEW or DATABASE", otherObjects...)
	}
	s := &ast.CreateTable{Object: object, OrReplace: orReplace, IfNotExists: p.accept("IF NOT EXISTS"), Table: p.localTable()}
	p.refuse("CREATE ... ", "CLONE AS", "UUID", "REFRESH")
	if object == ast.MaterializedView && p.accept("TO") {
		s.To = new(p.tableName())
	}
	isView := object == ast.View || object == ast.MaterializedView
	if p.accept("(") {
		p.tableElements(s)
	} else if !isView && !p.at("AS SELECT", "AS WITH", "AS (") && p.accept("AS") {
		if object == "" && p.peek().is("(") { // its rows are the function's at each read
			s.Object, s.AsSelect = ast.View, selectAllOf(p.word("a table function"))
			return s
		}
		s.AsTable = new(p.tableName())
	}
	for more := object != ast.View && s.To == nil; more; {
		more = p.tableClause(s)
	}
	p.tableComment(s)
	p.refuse("", "SAMPLE BY", "DEFINER", "SQL SECURITY")
	s.Populate, s.Empty = object == ast.MaterializedView && p.accept("POPULATE"), !isView && p.accept("EMPTY")
	if isView || s.Empty || s.AsTable == nil && p.at("AS") {
		p.expect("AS")
		s.AsSelect = p.query()
		p.tableComment(s)
	}
	return s
}

func (p *parser) constraint() ast.Constraint {
	name := p.name("a constraint name")
	p.refuse("a constraint with ", "ASSUME")
	p.expect("CHECK")
	return ast.Constraint{Name: name, Check: p.expr()}
}

func (p *parser) ttlRule() ast.TTLRule {
	at := p.expr()
	p.refuse("TTL ... ", "TO DISK", "TO VOLUME", "RECOMPRESS", "GROUP BY")
	p.accept("DELETE")
	return ast.TTLRule{At: at, Where: p.clause("WHERE")}
}

// storedName reads the name of a table's column, which has a dot if it is part of a Nested one.
func (p *parser) storedName() string {
	name := p.columnName()
	if p.accept(".") {
		name += "." + p.columnName()
	}
	return name
}

func (p *parser) tableElements(s *ast.CreateTable) {
	for more := true; more; more = p.accept(",") && !p.at(")") {
		p.refuse("", "PROJECTION", "FOREIGN KEY")
		switch {
		case p.accept("CONSTRAINT"):
			s.Constraints = append(s.Constraints, p.constraint())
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
		s.OrderBy, s.Descending = p.sortingKey()
	case s.PartitionBy == nil && p.accept("PARTITION BY"):
		s.PartitionBy = p.expr()
	case s.TTL == nil && p.accept("TTL"):
		s.TTL = commaList(p, p.ttlRule)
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

// sortingKey reads a key, and which of its parts descend if any does.
func (p *parser) sortingKey() (key ast.Expr, descending []bool) {
	var parts []ast.Expr
	part := func() bool {
		parts = append(parts, p.expr())
		return !p.accept("ASC") && p.accept("DESC")
	}
	if p.hasDirections() && p.accept("(") {
		descending = commaList(p, part)
		p.expect(")")
	} else {
		descending = []bool{part()}
	}
	switch {
	case slices.Contains(descending, true):
		return ast.NewCall("tuple", parts...), descending
	case len(parts) == 1:
		return parts[0], nil
	}
	return ast.NewCall("tuple", parts...), nil
}

// hasDirections looks ahead for ASC or DESC inside a key's parentheses.
func (p *parser) hasDirections() bool {
	for t, depth := p.tok, 0; t.kind != endToken && (depth > 0 || t == p.tok && t.is("(")); t = lex(p.src, t) {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case (t.is("DESC") || t.is("ASC")) && depth == 1 && p.followsOperand(t):
			return true
		}
	}
	return false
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
	column := ast.ColumnDef{Name: p.storedName()}
	if p.tok.kind == wordToken && !p.at("DEFAULT", "COMMENT", "CODEC", "REMOVE", "MATERIALIZED", "ALIAS", "EPHEMERAL", "TTL",
		"FIRST", "AFTER", "SETTINGS", "FORMAT", "MODIFY", "RESET") {
		column.Type = p.dataType()
	}
	for nullability := column.Type != ""; ; {
		p.refuse("a column with ", "SETTINGS (", "COLLATE")
		switch {
		case nullability && p.at("NULL", "NOT NULL"):
			if strings.HasPrefix(string(column.Type), "Nullable(") {
				p.syntaxError("a Nullable type cannot also have NULL or NOT NULL")
			}
			if nullability = false; !p.accept("NOT NULL") && p.accept("NULL") {
				column.Type = "Nullable(" + column.Type + ")"
			}
		case column.Default == nil && column.Kind == "" && p.at("DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"):
			if !p.accept("DEFAULT") {
				column.Kind = strings.ToUpper(p.name("a kind of column"))
			}
			if column.Kind != "EPHEMERAL" || p.tok.kind != endToken && !p.at(",", ")", ";", "COMMENT", "FIRST", "AFTER") {
				column.Default = p.expr()
			}
		case column.Comment == nil && p.accept("COMMENT"):
			column.Comment = new(p.stringLiteral())
		case column.Codecs == nil && p.accept("CODEC ("):
			column.Codecs = commaList(p, func() *ast.Call { return p.word("a codec name") })
			p.expect(")")
		case column.TTL == nil && p.accept("TTL"):
			column.TTL = p.expr()
		case p.accept("STATISTICS ("): // estimates are made without being declared
			commaList(p, func() *ast.Call { return p.word("a kind of statistics") })
			p.expect(")")
		default:
			return column
		}
	}
}

func (p *parser) indexDef() ast.IndexDef { return p.indexBody(p.name("an index name")) }

func (p *parser) indexBody(name string) ast.IndexDef {
	index := ast.IndexDef{Name: name, Expr: p.expr()}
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
