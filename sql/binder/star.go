package binder

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// match is a column that a matcher found. Transformers know it by its name in FROM.
type match struct {
	item
	column string
}

// several binds the expressions that stand for any number of columns: matchers and untuple.
func (s *scope) several(e ast.Expr) (_ []item, ok bool, err error) {
	e, alias := ast.Unalias(e)
	switch e := e.(type) {
	case *ast.Star:
		items, err := s.star(e)
		return items, true, err
	case *ast.Call:
		if e.Name == "untuple" {
			items, err := s.untuple(e, alias)
			return items, true, err
		}
	}
	return nil, false, nil
}

func (s *scope) untuple(c *ast.Call, alias string) ([]item, error) {
	if len(c.Args) != 1 {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function untuple takes 1 argument, not %d", len(c.Args))
	}
	tuple, err := s.expr(c.Args[0])
	if err != nil {
		return nil, err
	}
	items, err := s.elementsOf(tuple)
	for i := range items {
		if alias != "" {
			items[i].name = alias + "." + items[i].name
		} else {
			items[i].name = s.columnName(ast.NewCall("tupleElement", c.Args[0], ast.NewString(items[i].name)))
		}
	}
	return items, err
}

// elementsOf returns the elements of a tuple, under their names or positions.
func (s *scope) elementsOf(tuple plan.Expr) ([]item, error) {
	t := tuple.ResultType().NotNull()
	if t.Kind != types.KindTuple {
		return nil, errcode.IllegalTypeOfArgument.Errorf("only a tuple can be spread into columns, not %s", t)
	}
	items := make([]item, len(t.Fields))
	for i, field := range t.Fields {
		e, err := s.apply("tupleElement", tuple, s.literal(ast.NewUint(uint64(i+1))))
		if err != nil {
			return nil, err
		}
		if items[i] = (item{field.Name, e}); field.Name == "" {
			items[i].name = strconv.Itoa(i + 1)
		}
	}
	return items, s.countUses(tuple, len(items))
}

func (s *scope) star(star *ast.Star) ([]item, error) {
	matches, err := s.matches(star)
	for _, t := range star.Transformers {
		if err == nil {
			matches, err = s.transform(matches, t)
		}
	}
	if err != nil {
		return nil, err
	}
	items := make([]item, len(matches))
	for i, m := range matches {
		items[i] = m.item
	}
	return items, s.count(len(s.columns))
}

func (s *scope) matches(star *ast.Star) (matches []match, err error) {
	if star.Columns == nil {
		return s.allColumns(star.Qualifier)
	}
	if _, pattern := star.Columns[0].(*ast.Literal); pattern {
		if matches, err = s.allColumns(star.Qualifier); err != nil {
			return nil, err
		}
		picked, err := picker(star.Columns)
		return slices.DeleteFunc(matches, func(m match) bool { return err != nil || !picked(m.column) }), err
	}
	for _, name := range star.Columns {
		id := ast.NewIdent(slices.Concat(star.Qualifier, name.(*ast.Ident).Parts)...)
		e, err := s.ident(id)
		if err != nil {
			return nil, err
		}
		matches = append(matches, match{item{s.columnName(id), e}, ast.ColumnName(name)})
	}
	return matches, nil
}

// allColumns returns the columns of FROM, or those of the table or tuple that qualifier names.
func (s *scope) allColumns(qualifier []string) ([]match, error) {
	matches := make([]match, 0, len(s.columns))
	for i := range s.columns {
		c := &s.columns[i]
		if c.hidden || len(qualifier) == 0 && c.merged || len(qualifier) > 0 && !c.source.matches(qualifier) {
			continue
		}
		name := c.name
		if s.joins > 0 && !s.isPlainName(c.name, c.expr) {
			name = c.qualifiedName()
		}
		matches = append(matches, match{item{name, c.expr}, c.name})
	}
	if len(matches) > 0 {
		return matches, nil
	}
	tuple, err := s.lookup(qualifier)
	if tuple == nil || err != nil {
		return nil, errcode.UnknownIdentifier.Errorf("%s matches no table in FROM", ast.Format(&ast.Star{Qualifier: qualifier}))
	}
	items, err := s.elementsOf(tuple)
	for _, element := range items {
		matches = append(matches, match{item{strings.Join(qualifier, ".") + "." + element.name, element.expr}, element.name})
	}
	return matches, err
}

// picker returns the test of a column's name against a regular expression or a list of names.
func picker(args []ast.Expr) (func(name string) bool, error) {
	if pattern, ok := args[0].(*ast.Literal); ok {
		re, err := regexp.Compile(pattern.Str)
		if err != nil {
			return nil, errcode.BadArguments.Errorf("the pattern of a column matcher: %w", err)
		}
		return re.MatchString, nil
	}
	names := map[string]bool{}
	for _, arg := range args {
		names[ast.ColumnName(arg)] = true
	}
	return func(name string) bool { return names[name] }, nil
}

func (s *scope) transform(matches []match, t ast.Transformer) (_ []match, err error) {
	for _, arg := range t.Args {
		_, pattern := arg.(*ast.Literal)
		if name := ast.ColumnName(arg); t.Strict && !pattern && !slices.ContainsFunc(matches, func(m match) bool { return m.column == name }) {
			return nil, errcode.BadArguments.Errorf("%s STRICT names %s, which is not among the columns", t.Kind, name)
		}
	}
	if t.Kind == ast.ExceptColumns {
		picked, err := picker(t.Args)
		return slices.DeleteFunc(matches, func(m match) bool { return err != nil || picked(m.column) }), err
	}
	for i := range matches {
		if t.Kind == ast.ApplyToColumns {
			matches[i].item, err = s.applied(t.Args[0], matches[i].item)
		} else if k := slices.IndexFunc(t.Args, func(e ast.Expr) bool { return ast.ColumnName(e) == matches[i].column }); k >= 0 {
			replacement, name := ast.Unalias(t.Args[k])
			matches[i].name = name
			matches[i].expr, err = s.callLambda(&ast.Lambda{Params: []string{name}, Body: replacement}, []plan.Expr{matches[i].expr})
		}
		if err != nil {
			return nil, err
		}
	}
	return matches, nil
}

// applied calls the function or lambda of an APPLY on one column.
func (s *scope) applied(f ast.Expr, column item) (item, error) {
	lambda, ok := f.(*ast.Lambda)
	if call, parametric := f.(*ast.Call); parametric {
		lambda = lambdaCalling(call.Name, call.Args, 1)
	} else if !ok {
		lambda = lambdaCalling(ast.ColumnName(f), nil, 1)
	}
	e, err := s.callLambda(lambda, []plan.Expr{column.expr})
	if err != nil {
		return item{}, err
	}
	name := computedName(renamed(lambda.Body, func(id *ast.Ident) *ast.Ident {
		if id.Parts[0] != lambda.Params[0] {
			return id
		}
		return ast.NewIdent(append([]string{column.name}, id.Parts[1:]...)...)
	}))
	return item{name, e}, s.count(len(name) / 16) // a name can double at each APPLY
}
