package binder

import (
	"cmp"
	"strings"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/parser"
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
		spread, ok, err := s.several(e)
		if ok {
			items = append(items, spread...)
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
		return nil, errcode.IncorrectQuery.Errorf("no column is left to select")
	}
	return items, nil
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
	switch e := renamed(e, s.unqualified).(type) {
	case *ast.Aliased:
		return e.Name
	case *ast.Ident:
		return strings.Join(e.Parts, ".")
	default:
		return strings.ToValidUTF8(computedName(e), "\uFFFD") // a literal may hold any bytes
	}
}

// computedName names a column after its expression, without the secrets of the sources that a subquery reads.
func computedName(e ast.Expr) string {
	name := ast.ColumnName(e)
	if strings.Contains(name, "SELECT ") {
		return parser.MaskSecrets(name)
	}
	return name
}

func (s *scope) unqualified(id *ast.Ident) *ast.Ident {
	for n := 1; n < len(id.Parts) && n <= 2; n++ {
		name, c := id.Parts[n], s.dottedColumn(id.Parts[:n+1])
		if c != nil && s.top.aliases[name] == nil && s.isPlainName(name, c) {
			return ast.NewIdent(id.Parts[n:]...)
		}
	}
	return id
}

// renamed returns a copy of e with other identifiers.
func renamed(e ast.Expr, rename func(*ast.Ident) *ast.Ident) ast.Expr {
	switch e := e.(type) {
	case *ast.Ident:
		return rename(e)
	case *ast.Lambda:
		return &ast.Lambda{Params: e.Params, Body: renamed(e.Body, rename)}
	case *ast.Call:
		call := *e
		call.Args = make([]ast.Expr, len(e.Args))
		for i, arg := range e.Args {
			call.Args[i] = renamed(arg, rename)
		}
		return &call
	}
	return e
}

func exprsOf(items []item) []plan.Expr {
	exprs := make([]plan.Expr, len(items))
	for i, item := range items {
		exprs[i] = item.expr
	}
	return exprs
}
