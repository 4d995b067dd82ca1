package parser

import (
	"strings"

	"searchd/sql/ast"
)

func (p *parser) query() *ast.Query {
	q := &ast.Query{Selects: p.unionBranch()}
	p.unions(q)
	return q
}

func (p *parser) unions(q *ast.Query) {
	for p.accept("UNION ALL") {
		q.Selects = append(q.Selects, p.unionBranch()...)
	}
	p.refuse("", "UNION DISTINCT", "INTERSECT", "EXCEPT")
	if p.at("UNION") {
		p.unsupported("UNION without ALL")
	}
}

func (p *parser) unionBranch() (selects []*ast.Select) {
	p.queryDepth++
	p.checkDepth(p.queryDepth, maxQueryDepth, "subqueries are")
	if p.accept("(") {
		selects = p.query().Selects
		p.expect(")")
	} else {
		selects = []*ast.Select{p.selectQuery()}
	}
	p.queryDepth--
	return selects
}

func (p *parser) selectQuery() *ast.Select {
	s := &ast.Select{}
	p.refuse("", "WITH RECURSIVE")
	if p.accept("WITH") {
		s.With = commaList(p, p.with)
	}
	p.refuse("SELECT after ", "FROM")
	p.expect("SELECT")
	p.selectList(s)
	if p.accept("FROM") {
		s.From = p.from()
	}
	s.Prewhere = p.clause("PREWHERE")
	s.Where = p.clause("WHERE")
	p.groupBy(s)
	s.Having = p.clause("HAVING")
	p.refuse("", "WINDOW", "QUALIFY")
	p.orderBy(s)
	p.limits(s)
	s.Settings = p.settingsClause()
	return s
}

// clause reads a keyword and its expression, or returns nil.
func (p *parser) clause(keyword string) ast.Expr {
	if p.accept(keyword) {
		return p.aliasedExpr()
	}
	return nil
}

func (p *parser) with() ast.With {
	if p.tok.isName() && p.peek().is("AS") {
		if after := lex(p.src, p.peek()); after.is("(") || after.is("MATERIALIZED") && lex(p.src, after).is("(") {
			name := p.name("a name")
			p.refuse("WITH ... ", "AS MATERIALIZED")
			p.expect("AS")
			return ast.With{Name: name, Query: p.enclosedQuery()}
		}
	}
	e := p.expr()
	if p.at("AS (") {
		p.unsupported("a column list in WITH")
	}
	e, name := ast.Unalias(p.withAlias(e, false))
	if name == "" {
		p.expected("AS")
	}
	return ast.With{Name: name, Expr: e}
}

func (p *parser) enclosedQuery() *ast.Query {
	p.expect("(")
	p.refuse("a subquery with ", "EXPLAIN", "DESCRIBE", "SHOW", "VALUES")
	q := p.query()
	p.expect(")")
	return q
}

func (p *parser) selectList(s *ast.Select) {
	if p.accept("DISTINCT ON (") {
		s.LimitBy = &ast.LimitBy{Limit: ast.NewUint(1), By: commaList(p, p.aliasedExpr)}
		p.expect(")")
	} else if !p.at("ALL ,", "ALL FROM") {
		s.Distinct = !p.accept("ALL") && p.accept("DISTINCT")
	}
	if p.at("TOP") && p.peek().kind == numberToken {
		p.next()
		s.Limit, s.WithTies = p.number(), p.accept("WITH TIES")
	}
	for more := true; more; more = p.accept(",") && !p.at("FROM") {
		s.Columns = append(s.Columns, p.withAlias(p.expr(), true))
	}
}

func (p *parser) groupBy(s *ast.Select) {
	if p.accept("GROUP BY") {
		p.refuse("GROUP BY ", "ROLLUP (", "CUBE (", "GROUPING SETS")
		if s.GroupByAll = p.accept("ALL"); !s.GroupByAll {
			s.GroupBy = commaList(p, p.aliasedExpr)
		}
	}
	p.refuse("", "WITH ROLLUP", "WITH CUBE", "WITH TOTALS")
}

func (p *parser) orderBy(s *ast.Select) {
	if p.accept("ORDER BY ALL") {
		s.OrderByAll = new(p.direction(nil))
	} else if p.accept("ORDER BY") {
		s.OrderBy = commaList(p, func() ast.Order { return p.direction(p.aliasedExpr()) })
	}
}

func (p *parser) direction(e ast.Expr) ast.Order {
	order := ast.Order{Expr: e}
	order.Desc = !p.accept("ASC", "ASCENDING") && p.accept("DESC", "DESCENDING")
	order.NullsFirst = !p.accept("NULLS LAST") && p.accept("NULLS FIRST")
	p.refuse("ORDER BY ... ", "COLLATE", "WITH FILL")
	return order
}

func (p *parser) limits(s *ast.Select) {
	for s.Limit == nil && p.accept("LIMIT") {
		s.Limit = p.aliasedExpr()
		if p.accept(",") {
			s.Offset, s.Limit = s.Limit, p.aliasedExpr()
		} else {
			s.Offset = p.clause("OFFSET")
		}
		p.refuse("LIMIT ", "BY ALL")
		if s.LimitBy == nil && p.accept("BY") {
			s.LimitBy = &ast.LimitBy{Limit: s.Limit, Offset: s.Offset, By: commaList(p, p.aliasedExpr)}
			s.Limit, s.Offset = nil, nil
		} else {
			s.WithTies = p.accept("WITH TIES")
		}
	}
	if s.Limit == nil {
		p.offsetFetch(s)
	}
}

// offsetFetch reads the standard's OFFSET n ROWS FETCH FIRST m ROWS ONLY.
func (p *parser) offsetFetch(s *ast.Select) {
	if s.Offset = p.clause("OFFSET"); s.Offset != nil {
		p.accept("ROW", "ROWS")
	}
	if p.accept("FETCH FIRST", "FETCH NEXT") {
		s.Limit = p.expr()
		p.accept("ROW", "ROWS")
		if s.WithTies = p.accept("WITH TIES"); !s.WithTies {
			p.expect("ONLY")
		}
	}
}

func (p *parser) from() ast.Source {
	source := p.source()
	for tables := 2; ; tables++ {
		kind, ok := p.joinKind()
		if !ok {
			return source
		}
		p.checkDepth(tables, maxHeight, "joins are")
		join := &ast.Join{Kind: kind, Left: source, Right: p.source()}
		switch {
		case kind == ast.CrossJoin:
		case p.accept("ON"):
			join.On = p.aliasedExpr()
		case p.accept("USING"):
			join.Using = p.columnNames()
		default:
			p.expected("ON or USING")
		}
		source = join
	}
}

func (p *parser) joinKind() (kind ast.JoinKind, ok bool) {
	if p.accept(",") {
		return ast.CrossJoin, true
	}
	var words []string
	for p.at("INNER", "LEFT", "CROSS", "RIGHT", "FULL", "OUTER", "GLOBAL", "ALL", "ANY", "ASOF", "SEMI", "ANTI",
		"ARRAY", "PASTE", "NATURAL") {
		if !p.accept("GLOBAL", "ALL", "OUTER") { // these change nothing on one machine
			words = append(words, strings.ToUpper(p.name("a kind of join")))
		} else if p.at("JOIN") && len(words) == 0 {
			words = append(words, "INNER")
		}
	}
	if len(words) == 0 && !p.at("JOIN") {
		return kind, false
	}
	p.expect("JOIN")
	switch name := strings.Join(words, " "); name {
	case "", "INNER":
		return ast.InnerJoin, true
	case "LEFT":
		return ast.LeftJoin, true
	case "CROSS":
		return ast.CrossJoin, true
	default:
		p.unsupported(name + " JOIN")
		return kind, false
	}
}

func (p *parser) source() ast.Source {
	var source ast.Source
	switch {
	case p.at("("):
		source = &ast.DerivedTable{Query: p.enclosedQuery(), Alias: p.alias(true)}
		if p.at("(") {
			p.unsupported("a column list after a subquery's alias")
		}
	case p.tok.isName() && p.peek().is("("):
		source = &ast.TableFunction{Call: p.word("a table function"), Alias: p.alias(true)}
	case p.tok.kind == stringToken:
		p.unsupported("a file name as a table")
	default:
		table := &ast.Table{TableName: p.tableName(), Final: p.accept("FINAL"), Alias: p.alias(true)}
		table.Final = table.Final || p.accept("FINAL")
		source = table
	}
	p.refuse("", "SAMPLE", "STREAM")
	return source
}

func (p *parser) tableName() ast.TableName {
	name := p.name("a table name")
	if p.accept(".") {
		return ast.TableName{Database: name, Name: p.name("a table name")}
	}
	return ast.TableName{Name: name}
}

// word reads a table function, engine, codec or index type: a name, and arguments if it has any.
func (p *parser) word(what string) *ast.Call {
	call := &ast.Call{Name: p.name(what)}
	if p.accept("(") {
		call.Args = p.items(nil, ")")
		p.checkHeight(call)
	}
	return call
}
