package parser

import "searchd/sql/ast"

// showSystem reads a SHOW statement that is short for a query of a system table, or returns nil.
func (p *parser) showSystem() ast.Statement {
	switch {
	case p.accept("PROCESSLIST"):
		return p.systemQuery("SELECT * FROM system.processes ORDER BY elapsed DESC", "")
	case p.accept("ENGINES"):
		return p.systemQuery("SELECT * FROM system.table_engines ORDER BY name", "")
	case p.accept("FUNCTIONS"):
		return p.systemQuery("SELECT * FROM system.functions", "name")
	case p.accept("SETTINGS"):
		return p.systemQuery("SELECT name, type, value FROM system.settings ORDER BY name", "name")
	case p.accept("CHANGED SETTINGS"):
		return p.systemQuery("SELECT name, type, value FROM system.settings WHERE changed ORDER BY name", "name")
	case p.accept("SETTING"):
		return p.systemQuery("SELECT value FROM system.settings WHERE name = "+ast.QuoteString(p.name("the name of a setting")), "")
	case p.accept("COLUMNS", "FIELDS"):
		return p.showColumns()
	}
	return nil
}

func (p *parser) showColumns() ast.Statement {
	if !p.accept("FROM", "IN") {
		p.expected("FROM")
	}
	table, database := p.tableName(), "currentDatabase()"
	if p.accept("FROM", "IN") {
		table.Database = p.databaseName()
	}
	if table.Database != "" {
		database = ast.QuoteString(table.Database)
	}
	return p.systemQuery("SELECT name AS field, type, if(type LIKE '%Nullable(%', 'YES', 'NO') AS `null`, "+
		"multiIf(is_in_primary_key, 'PRI SOR', is_in_sorting_key, 'SOR', '') AS key, "+
		"if(default_kind = '', NULL, default_expression) AS `default`, '' AS extra FROM system.columns "+
		"WHERE database = "+database+" AND table = "+ast.QuoteString(table.Name)+" ORDER BY field", "field")
}

// systemQuery parses text, and applies to it the LIKE and LIMIT that come next, if a column is named to match.
func (p *parser) systemQuery(text, matched string) ast.Statement {
	inner := parser{src: text}
	inner.next()
	query := inner.query()
	if inner.err != nil {
		p.fail(inner.err)
	}
	if matched == "" {
		return query
	}
	filter := p.showFilter()
	outer := &ast.Select{Columns: []ast.Expr{&ast.Star{}}, From: &ast.DerivedTable{Query: query}, Limit: filter.Limit}
	if filter.Function != "" {
		outer.Where = ast.NewCall(filter.Function, ast.NewIdent(matched), ast.NewString(filter.Pattern))
	}
	return ast.NewQuery(outer)
}
