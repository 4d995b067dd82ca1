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
	case p.accept("COLUMNS", "FIELDS", "EXTENDED COLUMNS"):
		return p.showColumns("")
	case p.accept("FULL COLUMNS", "FULL FIELDS", "EXTENDED FULL COLUMNS"):
		return p.showColumns(", CAST(NULL, 'Nullable(String)') AS collation, comment, '' AS privileges")
	case p.accept("INDEX", "INDEXES", "INDICES", "KEYS", "EXTENDED INDEX"):
		return p.showIndexes()
	case p.accept("DICTIONARIES"):
		return p.systemQuery("SELECT name FROM system.dictionaries", "name")
	case p.accept("CLUSTERS"):
		return p.systemQuery("SELECT cluster FROM system.clusters", "cluster")
	}
	return nil
}

// shownTable reads FROM table, and returns the WHERE that picks its rows of a system table.
func (p *parser) shownTable() string {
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
	return " WHERE database = " + database + " AND `table` = " + ast.QuoteString(table.Name)
}

func (p *parser) showColumns(more string) ast.Statement {
	return p.systemQuery("SELECT name AS field, type, if(type LIKE '%Nullable(%', 'YES', 'NO') AS `null`, "+
		"multiIf(is_in_primary_key, 'PRI SOR', is_in_sorting_key, 'SOR', '') AS key, "+
		"if(default_kind = '', NULL, default_expression) AS `default`, '' AS extra"+more+" FROM system.columns"+
		p.shownTable()+" ORDER BY field", "field")
}

// showIndexes lists the skip indexes and the parts of the primary key, in MySQL's columns.
func (p *parser) showIndexes() ast.Statement {
	where := p.shownTable()
	return p.systemQuery("SELECT `table`, 1 AS non_unique, key_name, seq_in_index, pk_col, collation, 0 AS cardinality, "+
		"NULL AS sub_part, NULL AS packed, NULL AS `null`, index_type, '' AS comment, '' AS index_comment, 'YES' AS visible, expression FROM ("+
		"SELECT `table`, name AS key_name, toUInt64(1) AS seq_in_index, '' AS pk_col, NULL AS collation, upper(type) AS index_type, "+
		"expr AS expression FROM system.data_skipping_indices"+where+
		" UNION ALL SELECT `table`, 'PRIMARY', place, part, 'A', 'PRIMARY', '' FROM system.tables"+
		" ARRAY JOIN primary_key_parts AS part, arrayEnumerate(primary_key_parts) AS place"+where+
		") ORDER BY index_type, expression, seq_in_index", "key_name")
}

// systemQuery parses text, and applies to it the LIKE or WHERE, and the LIMIT, that come next, if a column is named to match.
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
	if outer.Where = filter.Where; filter.Function != "" {
		outer.Where = ast.NewCall(filter.Function, ast.NewIdent(matched), ast.NewString(filter.Pattern))
	}
	return ast.NewQuery(outer)
}

func (p *parser) describe() ast.Statement {
	p.accept("TABLE")
	if p.at("SELECT", "WITH") {
		return &ast.Describe{Source: &ast.DerivedTable{Query: p.query()}}
	}
	return &ast.Describe{Source: p.source()}
}
