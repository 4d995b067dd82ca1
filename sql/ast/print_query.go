package ast

func (q *Query) print(p *printer) {
	for i, s := range q.Selects {
		if i > 0 {
			p.text(" ", string(q.Operator(i-1)), " ")
		}
		s.print(p)
	}
	q.printTo(p)
}

func (s *Select) print(p *printer) {
	if len(s.With) > 0 {
		p.text("WITH ")
		p.textIf(s.Recursive, "RECURSIVE ")
		list(p, s.With, p.with)
		p.text(" ")
	}
	p.text("SELECT ")
	p.textIf(s.Distinct, "DISTINCT ")
	p.exprs("", s.Columns)
	p.clause(" FROM ", s.From)
	p.clause(" PREWHERE ", s.Prewhere)
	p.clause(" WHERE ", s.Where)
	s.printGrouping(p)
	p.textIf(len(s.Windows) > 0, " WINDOW ")
	list(p, s.Windows, func(w NamedWindow) {
		p.name(w.Name)
		p.text(" AS ")
		p.window(w.Window)
	})
	p.clause(" QUALIFY ", s.Qualify)
	s.printOrder(p)
	if s.LimitBy != nil {
		p.clause(" LIMIT ", s.LimitBy.Limit)
		p.clause(" OFFSET ", s.LimitBy.Offset)
		p.exprs(" BY ", s.LimitBy.By)
		p.textIf(s.LimitBy.By == nil, " BY ALL")
	}
	p.clause(" LIMIT ", s.Limit)
	p.clause(" OFFSET ", s.Offset)
	p.textIf(s.WithTies, " WITH TIES")
	p.settings(" SETTINGS ", s.Settings)
}

func (s *Select) printGrouping(p *printer) {
	p.textIf(s.GroupByAll, " GROUP BY ALL")
	p.exprs(" GROUP BY ", s.GroupBy)
	if s.GroupingSets != nil {
		p.text(" GROUP BY GROUPING SETS (")
		list(p, s.GroupingSets, func(set []Expr) { p.enclosed("(", set, ")") })
		p.text(")")
	}
	p.textIf(s.Subtotals != "", " WITH "+string(s.Subtotals))
	p.textIf(s.Totals, " WITH TOTALS")
	p.clause(" HAVING ", s.Having)
}

func (s *Select) printOrder(p *printer) {
	if s.OrderByAll != nil {
		p.text(" ORDER BY ALL")
		p.order(*s.OrderByAll)
	}
	p.textIf(len(s.OrderBy) > 0, " ORDER BY ")
	list(p, s.OrderBy, p.order)
	if s.Interpolate != nil {
		p.text(" INTERPOLATE (")
		list(p, s.Interpolate.Columns, func(c Interpolated) {
			p.name(c.Name)
			p.clause(" AS ", c.Expr)
		})
		p.text(")")
	}
}

// clause prints n after its keyword, unless n is absent.
func (p *printer) clause(keyword string, n Node) {
	if n != nil {
		p.text(keyword)
		n.print(p)
	}
}

func (p *printer) exprs(keyword string, items []Expr) {
	p.textIf(len(items) > 0, keyword)
	list(p, items, func(e Expr) { p.bare(e) })
}

func (p *printer) with(w With) {
	if w.Query == nil {
		w.Expr.print(p)
		p.alias(w.Name)
		return
	}
	p.name(w.Name)
	if w.Columns != nil {
		p.names(w.Columns)
	}
	p.clause(" AS ", &Subquery{Query: w.Query})
}

func (p *printer) order(o Order) {
	if o.Expr != nil {
		p.bare(o.Expr)
	}
	p.textIf(o.Desc, " DESC")
	p.textIf(!o.Desc, " ASC")
	p.textIf(o.NullsFirst, " NULLS FIRST")
	if o.Fill != nil {
		p.text(" WITH FILL")
		p.clause(" FROM ", o.Fill.From)
		p.clause(" TO ", o.Fill.To)
		p.clause(" STEP ", o.Fill.Step)
		p.clause(" STALENESS ", o.Fill.Staleness)
	}
}

func (p *printer) settings(keyword string, settings []Setting) {
	p.textIf(len(settings) > 0, keyword)
	list(p, settings, func(s Setting) {
		p.name(s.Name)
		p.textIf(s.Value == nil, " = DEFAULT")
		p.clause(" = ", s.Value)
	})
}

func (o *Output) printTo(p *printer) {
	p.format(o.Format)
	p.settings(" SETTINGS ", o.Settings)
}

func (p *printer) format(name string) {
	if name != "" {
		p.text(" FORMAT ")
		p.name(name)
	}
}

func (p *printer) table(keyword string, t TableName) {
	p.text(keyword)
	if t.Database != "" {
		p.name(t.Database)
		p.text(".")
	}
	p.name(t.Name)
}

func (t *Table) print(p *printer) {
	p.table("", t.TableName)
	p.alias(t.Alias)
	p.textIf(t.Final, " FINAL")
	t.Stream.printTo(p)
}

func (t *TableFunction) print(p *printer) {
	p.name(t.Call.Name)
	p.enclosed("(", t.Call.Args, ")")
	p.alias(t.Alias)
}

func (t *DerivedTable) print(p *printer) {
	p.clause("", &Subquery{Query: t.Query})
	p.alias(t.Alias)
	if t.Columns != nil {
		p.names(t.Columns)
	}
}

func (j *Join) print(p *printer) {
	j.Left.print(p)
	p.textIf(j.Natural, " NATURAL")
	p.textIf(j.Strictness != "", " "+string(j.Strictness))
	p.clause(" "+j.Kind.String()+" JOIN ", j.Right)
	p.clause(" ON ", j.On)
	if len(j.Using) > 0 {
		p.text(" USING ")
		p.names(j.Using)
	}
}

func (k JoinKind) String() string {
	return [...]string{InnerJoin: "INNER", LeftJoin: "LEFT", CrossJoin: "CROSS", RightJoin: "RIGHT", FullJoin: "FULL", PasteJoin: "PASTE"}[k]
}

func (j *ArrayJoin) print(p *printer) {
	j.Left.print(p)
	p.textIf(j.KeepEmpty, " LEFT")
	p.exprs(" ARRAY JOIN ", j.Arrays)
}
