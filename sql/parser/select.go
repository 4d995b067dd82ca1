package parser

import (
	"strings"

	"searchd/sql/ast"
)

func (p *parser) selectQuery() *ast.Select {
	s := &ast.Select{}
	if p.accept("WITH") {
		s.Recursive = !p.at("RECURSIVE AS") && p.accept("RECURSIVE")
		s.With = commaList(p, p.with)
		p.refuse("WITH ... ", "INSERT")
	}
	if p.accept("FROM") {
		s.From = p.from()
	}
	p.expect("SELECT")
	p.selectList(s)
	if s.From == nil && p.accept("FROM") {
		s.From = p.from()
	}
	s.Prewhere = p.clause("PREWHERE")
	s.Where = p.clause("WHERE")
	p.groupBy(s)
	s.Having = p.clause("HAVING")
	if p.accept("WINDOW") {
		s.Windows = commaList(p, p.namedWindow)
	}
	s.Qualify = p.clause("QUALIFY")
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
	e := p.expr()
	if !p.accept("AS MATERIALIZED (", "AS (") {
		e, name := ast.Unalias(p.withAlias(e, false))
		if name == "" {
			p.expected("AS")
		}
		return ast.With{Name: name, Expr: e}
	}
	var with ast.With
	if call, ok := e.(*ast.Call); ok && call.IsPlain() {
		with.Name, with.Columns = call.Name, p.plainNames(call.Args, "the columns of a WITH query")
	} else if names := p.plainNames([]ast.Expr{e}, "the names of WITH queries"); names != nil {
		with.Name = names[0]
	}
	with.Query = p.query()
	p.expect(")")
	return with
}

func (p *parser) enclosedQuery() *ast.Query {
	p.expect("(")
	p.refuse("a subquery with ", "EXPLAIN", "DESCRIBE", "SHOW")
	defer p.expect(")")
	if p.accept("VALUES") {
		return selectAllOf(ast.NewCall("values", commaList(p, p.expr)...))
	}
	return p.query()
}

func selectAllOf(function *ast.Call) *ast.Query {
	return ast.NewQuery(&ast.Select{Columns: []ast.Expr{&ast.Star{}}, From: &ast.TableFunction{Call: function}})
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
	switch {
	case !p.accept("GROUP BY"):
	case p.accept("ALL"):
		s.GroupByAll = true
	case p.at("ROLLUP (", "CUBE ("):
		s.Subtotals = ast.Subtotals(strings.ToUpper(p.name("ROLLUP or CUBE")))
		p.expect("(")
		s.GroupBy = commaList(p, p.aliasedExpr)
		p.expect(")")
	case p.accept("GROUPING SETS ("):
		s.GroupingSets = commaList(p, p.groupingSet)
		p.expect(")")
	default:
		s.GroupBy = commaList(p, p.aliasedExpr)
	}
	s.Totals = p.accept("WITH TOTALS")
	if p.accept("WITH ROLLUP") {
		s.Subtotals = ast.Rollup
	} else if p.accept("WITH CUBE") {
		s.Subtotals = ast.Cube
	}
	s.Totals = s.Totals || p.accept("WITH TOTALS")
}

func (p *parser) groupingSet() (set []ast.Expr) {
	if !p.accept("(") {
		return []ast.Expr{p.aliasedExpr()}
	}
	if !p.at(")") {
		set = commaList(p, p.aliasedExpr)
	}
	p.expect(")")
	return set
}

func (p *parser) orderBy(s *ast.Select) {
	if p.accept("ORDER BY ALL") {
		s.OrderByAll = new(p.direction(nil))
	} else if p.accept("ORDER BY") {
		s.OrderBy = commaList(p, func() ast.Order { return p.withFill(p.direction(p.aliasedExpr())) })
		if p.accept("INTERPOLATE") {
			s.Interpolate = p.interpolate()
		}
	}
}

func (p *parser) withFill(order ast.Order) ast.Order {
	if p.accept("WITH FILL") {
		order.Fill = &ast.Fill{From: p.clause("FROM"), To: p.clause("TO"), Step: p.clause("STEP"), Staleness: p.clause("STALENESS")}
	}
	return order
}

func (p *parser) interpolate() *ast.Interpolate {
	interpolate := &ast.Interpolate{}
	if !p.accept("( )") && p.accept("(") {
		interpolate.Columns = commaList(p, func() ast.Interpolated { return ast.Interpolated{Name: p.columnName(), Expr: p.clause("AS")} })
		p.expect(")")
	}
	return interpolate
}

func (p *parser) direction(e ast.Expr) ast.Order {
	order := ast.Order{Expr: e}
	order.Desc = !p.accept("ASC", "ASCENDING") && p.accept("DESC", "DESCENDING")
	order.NullsFirst = !p.accept("NULLS LAST") && p.accept("NULLS FIRST")
	p.refuse("ORDER BY ... ", "COLLATE")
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
		if s.LimitBy == nil && p.accept("BY") {
			s.LimitBy = &ast.LimitBy{Limit: s.Limit, Offset: s.Offset}
			if !p.accept("ALL") {
				s.LimitBy.By = commaList(p, p.aliasedExpr)
			}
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

func (p *parser) source() ast.Source {
	var source ast.Source
	switch {
	case p.at("("):
		table := &ast.DerivedTable{Query: p.enclosedQuery(), Alias: p.alias(true)}
		if source = table; table.Alias != "" && p.at("(") {
			table.Columns = p.columnNames()
		}
	case p.tok.isName() && p.peek().is("("):
		source = &ast.TableFunction{Call: p.word("a table function"), Alias: p.alias(true)}
	case p.tok.kind == stringToken:
		p.unsupported("a file name as a table")
	default:
		table := &ast.Table{TableName: p.tableName(), Final: p.accept("FINAL"), Alias: p.alias(true)}
		table.Final = table.Final || p.accept("FINAL")
		if table.Stream = p.stream(); table.Stream != nil && table.Final {
			p.unsupported("FINAL with STREAM")
		}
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
