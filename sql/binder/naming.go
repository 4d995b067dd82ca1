package binder

import (
	"cmp"
	"slices"
	"strings"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// item is a column of a select list.
type item struct {
	name string
	expr plan.Expr
}

func (s *scope) selectList(list []ast.Expr) ([]item, error) {
	items := make([]item, 0, len(list))
	for _, e := range list {
		var err error
		if star, ok := e.(*ast.Star); ok {
			items, err = s.appendStar(items, star)
		} else {
			var bound plan.Expr
			if bound, err = s.expr(e); err == nil {
				items = append(items, item{s.columnName(e), bound})
			}
		}
		if err != nil {
			return nil, err
		}
		if len(items) > maxColumns {
			return nil, errcode.LimitExceeded.Errorf("a SELECT may have at most %d columns", maxColumns)
		}
	}
	if len(items) == 0 {
		return nil, errcode.IncorrectQuery.Errorf("EXCEPT leaves no column to select")
	}
	return items, nil
}

func (s *scope) appendStar(items []item, star *ast.Star) ([]item, error) {
	matched := false
	for i := range s.columns {
		c := &s.columns[i]
		if c.hidden || len(star.Qualifier) == 0 && c.merged || len(star.Qualifier) > 0 && !c.source.matches(star.Qualifier) {
			continue
		}
		if matched = true; slices.Contains(star.Except, c.name) {
			continue
		}
		name := c.name
		if s.joins > 0 && !s.isPlainName(c.name, c.expr) {
			name = c.qualifiedName()
		}
		items = append(items, item{name, c.expr})
	}
	if !matched {
		return nil, errcode.UnknownIdentifier.Errorf("%s matches no table in FROM", ast.Format(star))
	}
	return items, s.count(len(s.columns))
}

func (c *sourceColumn) qualifiedName() string {
	if source := cmp.Or(c.source.alias, c.source.table); source != "" {
		return source + "." + c.name
	}
	return c.name
}

// isPlainName reports whether name alone is enough to mean the column e.
func (s *scope) isPlainName(name string, e plan.Expr) bool {
	found, _ := s.column(name)
	return found == e
}

// columnName names a result column. Qualifiers are left out wherever they add nothing.
func (s *scope) columnName(e ast.Expr) string {
	switch e := s.unqualified(e).(type) {
	case *ast.Aliased:
		return e.Name
	case *ast.Ident:
		return strings.Join(e.Parts, ".")
	default:
		return ast.ColumnName(e)
	}
}

func (s *scope) unqualified(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.Ident:
		for n := 1; n < len(e.Parts) && n <= 2; n++ {
			name, c := e.Parts[n], s.dottedColumn(e.Parts[:n+1])
			if c != nil && s.top.aliases[name] == nil && s.isPlainName(name, c) {
				return ast.NewIdent(e.Parts[n:]...)
			}
		}
	case *ast.Lambda:
		return &ast.Lambda{Params: e.Params, Body: s.unqualified(e.Body)}
	case *ast.Call:
		call := *e
		call.Args = make([]ast.Expr, len(e.Args))
		for i, arg := range e.Args {
			call.Args[i] = s.unqualified(arg)
		}
		return &call
	}
	return e
}
