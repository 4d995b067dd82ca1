package binder

import (
	"maps"
	"slices"
	"strings"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/suggest"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// qualifier holds the names by which a source may be called. Any may be empty.
type qualifier struct {
	database, table, alias string
}

func (q *qualifier) matches(parts []string) bool {
	switch len(parts) {
	case 1:
		return parts[0] == q.alias || parts[0] == q.table
	case 2:
		return parts[0] == q.database && parts[1] == q.table
	}
	return false
}

// sourceColumn is a column that FROM offers.
type sourceColumn struct {
	name   string
	source *qualifier
	expr   plan.Expr
	hidden bool      // from *
	equal  plan.Expr // an earlier column that an inner join makes this one equal to, or nil
	merged bool      // by USING into another column, so that only its qualified name reaches it
}

func sourceColumns(columns []plan.Column, source qualifier) []sourceColumn {
	offered, refs := make([]sourceColumn, len(columns)), make([]plan.Ref, len(columns))
	for i, c := range columns {
		refs[i].Column = c
		offered[i] = sourceColumn{name: c.Name, source: &source, expr: &refs[i]}
	}
	return offered
}

// niladic are the functions that need no parentheses, where nothing else has their name.
var niladic = []string{"now", "today", "curdate", "current_user", "current_database"}

func (s *scope) ident(id *ast.Ident) (plan.Expr, error) {
	e, err := s.lookup(id.Parts)
	if e == nil && err == nil {
		if len(id.Parts) == 1 && slices.Contains(niladic, strings.ToLower(id.Parts[0])) && !s.isOuterColumn(id.Parts) {
			return s.call(ast.NewCall(strings.ToLower(id.Parts[0])))
		}
		return nil, s.unknownIdentifier(id.Parts)
	}
	return e, err
}

// lookup resolves a name, whose last parts may be subcolumns. It returns nil if there is none.
func (s *scope) lookup(parts []string) (plan.Expr, error) {
	for n := len(parts); n > 0; n-- {
		e, err := s.lookupWhole(parts[:n])
		if e != nil && err == nil {
			e, err = s.subcolumn(e, parts[n:])
		}
		if e != nil || err != nil {
			return e, err
		}
	}
	if s.correlation != nil {
		return s.correlation.lookupOuter(parts)
	}
	if s.domain != nil {
		return s.domain.lookup(parts)
	}
	return nil, nil
}

func (s *scope) lookupWhole(parts []string) (plan.Expr, error) {
	if len(parts) > 1 {
		return s.dottedColumn(parts), nil
	}
	name := parts[0]
	for f := s.frame; f != &s.top; f = f.outer {
		if i := slices.IndexFunc(f.params, func(p plan.Ref) bool { return p.Name == name }); i >= 0 {
			return &f.params[i], nil
		}
		if value := f.values[name]; value != nil {
			return value, s.countUses(value, 1)
		}
		if a := f.aliases[name]; s.usable(a) {
			return s.expand(a)
		}
	}
	a := s.top.aliases[name]
	usable := s.usable(a)
	if !usable || s.settings.PreferColumnNameToAlias {
		if e, err := s.column(name); e != nil || err != nil {
			return e, err
		}
	}
	if usable {
		return s.expand(a)
	}
	return s.outerAlias(name)
}

func (s *scope) outerAlias(name string) (plan.Expr, error) {
	a, owner := s.inherited(name)
	if owner == s && s.usable(a) {
		return s.expand(a)
	}
	if owner == s || owner == nil {
		return nil, nil
	}
	e, err := owner.expand(a)
	if err == nil && !isConst(e) {
		if s.correlation != nil && owner == s.parent || s.domain != nil && owner == s.domain.outer {
			return nil, nil // lookup asks the correlation next
		}
		return nil, correlated(name)
	}
	return e, err
}

// column finds an unqualified column. Between the two sides of a single join, the left one wins.
func (s *scope) column(name string) (plan.Expr, error) {
	var found *sourceColumn
	for i := range s.columns {
		switch c := &s.columns[i]; {
		case c.name != name || c.merged:
		case s.joins <= 1:
			return c.expr, nil
		case found == nil:
			found = c
		case found.source != c.source && found.expr != c.equal:
			return nil, errcode.AmbiguousIdentifier.Errorf("several tables have a column %s; write it as table.%[1]s", name)
		}
	}
	if found == nil {
		return nil, nil
	}
	return found.expr, nil
}

// dottedColumn finds table.name or database.table.name, or a column whose own name has dots.
func (s *scope) dottedColumn(parts []string) plan.Expr {
	for _, n := range [...]int{1, 2, 0} {
		if n >= len(parts) {
			continue
		}
		name := strings.Join(parts[n:], ".")
		for _, c := range s.columns {
			if c.name == name && (n == 0 || c.source.matches(parts[:n])) {
				return c.expr
			}
		}
	}
	return nil
}

// subcolumn returns the part of e that a path of names leads to, or nil.
func (s *scope) subcolumn(e plan.Expr, path []string) (_ plan.Expr, err error) {
	if len(path) == 0 {
		return e, nil
	}
	switch t, name := e.ResultType(), path[0]; {
	case t.NotNull().Kind == types.KindTuple && slices.ContainsFunc(t.NotNull().Fields, func(f types.Field) bool { return f.Name == name }):
		e, err = s.apply("tupleElement", e, s.literal(ast.NewString(name)))
	case t.Kind == types.KindArray && name == "size0":
		e, err = s.apply("length", e)
	case t.IsNullable() && name == "null":
		e, err = s.apply("isNull", e)
	default:
		if e, err = s.apply("getSubcolumn", e, s.literal(ast.NewString(strings.Join(path, ".")))); err != nil && !hasPaths(t) {
			return nil, nil
		}
		return e, err
	}
	if err != nil {
		return nil, err
	}
	return s.subcolumn(e, path[1:])
}

// hasPaths reports whether the subcolumns of t are paths or types, rather than declared names.
func hasPaths(t *types.Type) bool {
	if t = t.NotNull(); t.Kind == types.KindArray {
		return hasPaths(t.Elem)
	}
	return t.Kind == types.KindJSON || t.IsDynamic()
}

func (s *scope) unknownIdentifier(parts []string) error {
	name := strings.Join(parts, ".")
	if a := s.top.aliases[name]; a != nil && a.busy {
		return errcode.UnknownIdentifier.Errorf("unknown column %s: the alias of that name is defined in terms of itself", name)
	}
	if s.isOuterColumn(parts) {
		return correlated(name)
	}
	known := slices.Sorted(maps.Keys(s.top.aliases))
	for _, c := range s.columns {
		if known = append(known, c.name); len(parts) > 1 {
			known = append(known, c.qualifiedName())
		}
	}
	return errcode.UnknownIdentifier.Errorf("unknown column %s%s", name, suggest.Hint(name, known))
}

// isOuterColumn reports whether a name begins with that of a column of an enclosing SELECT.
func (s *scope) isOuterColumn(parts []string) bool {
	for outer := s.parent; outer != nil; outer = outer.parent {
		if e, err := outer.column(parts[0]); e != nil || err != nil {
			return true
		}
		for n := len(parts); n > 1; n-- {
			if outer.dottedColumn(parts[:n]) != nil {
				return true
			}
		}
	}
	return false
}
