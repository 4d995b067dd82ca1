package binder

import (
	"cmp"
	"errors"
	"slices"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/function"
	"searchd/sql/plan"
)

// in binds x IN y, where y is a subquery, a table, an array, a list or one value.
func (s *scope) in(c *ast.Call, negate bool) (plan.Expr, error) {
	if len(c.Args) != 2 {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("function %s takes 2 arguments, not %d", c.Name, len(c.Args))
	}
	left, err := s.expr(c.Args[0])
	if err != nil {
		return nil, err
	}
	if q := s.setQuery(c.Args[1]); q != nil {
		set, err := s.subquery(q, asSet)
		if errors.Is(err, errCorrelated) && cmp.Or(s.home, s) == s {
			return s.inDependent(left, q, negate)
		}
		if err != nil {
			return nil, err
		}
		return s.inNullable(left, set, negate)
	}
	list, err := s.inList(left.ResultType(), c.Args[1])
	switch {
	case err != nil:
		return nil, err
	case len(list) == 1 && nesting(list[0].ResultType(), types.KindArray) > nesting(left.ResultType(), types.KindArray):
		return s.inNullable(left, list[0], negate)
	}
	sig := signature{form: inForm, text: c.Name, operands: append(list, left)}
	result, err := s.once(sig, func() (plan.Expr, error) { return s.inValues(left, list, negate) })
	if err != nil || !s.settings.TransformNullIn {
		return result, err
	}
	nulls := make([]plan.Expr, len(list), len(list)+2)
	for i, value := range list {
		if nulls[i], err = s.apply("isNull", value); err != nil {
			return nil, err
		}
	}
	zero := s.literal(ast.NewUint(0))
	return s.matchNull(left, result, negate, "or", append(nulls, zero, zero)...)
}

// inNullable is inArray under the setting transform_null_in.
func (s *scope) inNullable(left, array plan.Expr, negate bool) (plan.Expr, error) {
	result, err := s.inArray(left, array, negate)
	if err != nil || !s.settings.TransformNullIn {
		return result, err
	}
	return s.matchNull(left, result, negate, "has", array, s.literal(ast.NewNull()))
}

// matchNull answers for a NULL on the left of IN by a test of whether the right side has one.
func (s *scope) matchNull(left, result plan.Expr, negate bool, test string, args ...plan.Expr) (plan.Expr, error) {
	if t := left.ResultType(); t.Kind == types.KindTuple && t.Contains(types.KindNullable) {
		return nil, errcode.NotImplemented.Errorf("transform_null_in is not supported for a tuple that can hold NULL")
	}
	if !result.ResultType().IsNullable() {
		return result, nil
	}
	found, err := s.apply(test, args...)
	if negate && err == nil {
		found, err = s.apply("not", found)
	}
	if err != nil {
		return nil, err
	}
	return s.apply("ifNull", result, found)
}

// setQuery returns the query that the right side of IN is or names, or nil.
func (s *scope) setQuery(e ast.Expr) *ast.Query {
	switch e, _ := ast.Unalias(e); e := e.(type) {
	case *ast.Subquery:
		return e.Query
	case *ast.Ident:
		if len(e.Parts) > 2 {
			return nil
		}
		if found, err := s.lookup(e.Parts); found != nil || err != nil {
			return s.aliasedQuery(e.Parts[0])
		}
		name := ast.TableName{Name: e.Parts[len(e.Parts)-1]}
		if len(e.Parts) == 2 {
			name.Database = e.Parts[0]
		}
		if s.hasTable(name) {
			return ast.NewQuery(&ast.Select{Columns: []ast.Expr{&ast.Star{}}, From: &ast.Table{TableName: name}})
		}
	}
	return nil
}

// aliasedQuery returns the subquery that an alias names if it has several rows, and so is no value.
func (s *scope) aliasedQuery(name string) *ast.Query {
	if a := s.top.aliases[name]; a != nil && a.bound == nil {
		if sub, ok := a.expr.(*ast.Subquery); ok {
			return sub.Query
		}
	}
	return nil
}

// nesting counts how many arrays, or tuples, lie one inside the other in t.
func nesting(t *types.Type, kind types.Kind) int {
	switch t = t.NotNull(); {
	case t.Kind != kind:
		return 0
	case kind == types.KindArray:
		return 1 + nesting(t.Elem, kind)
	}
	return 1 + nesting(t.Fields[0].Type, kind)
}

// inList returns the values on the right of IN. A tuple is a list unless it has the shape of left.
func (s *scope) inList(left *types.Type, right ast.Expr) ([]plan.Expr, error) {
	depth := nesting(left, types.KindTuple)
	if list, ok := right.(*ast.Call); ok && list.Name == "tuple" {
		values, err := s.args(list.Args)
		isRow := func(e plan.Expr) bool { return nesting(e.ResultType(), types.KindTuple) >= depth }
		if err != nil || len(values) == 0 || slices.ContainsFunc(values, isRow) {
			return values, err
		}
	}
	value, err := s.expr(right)
	if err != nil || nesting(value.ResultType(), types.KindTuple) <= depth {
		return []plan.Expr{value}, err
	}
	values := make([]plan.Expr, len(value.ResultType().NotNull().Fields))
	for i := range values {
		if values[i], err = s.apply("tupleElement", value, s.literal(ast.NewUint(uint64(i+1)))); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (s *scope) inArray(left, array plan.Expr, negate bool) (plan.Expr, error) {
	c, ok := array.(*plan.Const)
	if !ok {
		has, err := s.apply("has", array, left)
		if err != nil {
			return nil, err
		}
		return s.anyOf(left, []plan.Expr{has}, negate)
	}
	sig := signature{form: inForm, operands: []plan.Expr{left, array}}
	if negate {
		sig.bits = 1
	}
	return s.once(sig, func() (plan.Expr, error) {
		return s.inSet(left, valueSet{c.Type.Elem, c.Value.(*column.Array).Elems}, negate)
	})
}

// valueSet is constants of one type.
type valueSet struct {
	elem   *types.Type
	values column.Flat
}

func (s *scope) inSet(left plan.Expr, set valueSet, negate bool) (plan.Expr, error) {
	if err := s.checkMembers(left.ResultType(), set.values, set.elem); err != nil {
		return nil, err
	}
	in, err := function.In(left.ResultType(), set.elem, set.values, negate)
	if err != nil {
		return nil, err
	}
	return s.fold(&plan.Call{Function: in, Args: []plan.Expr{left}})
}

// inValues tests left against a set of the constants in list, and against the rest one by one.
func (s *scope) inValues(left plan.Expr, list []plan.Expr, negate bool) (plan.Expr, error) {
	sets := setsOf(list)
	if len(sets) == 1 && allConst(list) {
		return s.inSet(left, sets[0], negate)
	}
	var tests []plan.Expr
	for _, set := range sets {
		test, err := s.inSet(left, set, false)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	for _, value := range slices.DeleteFunc(slices.Clone(list), isConst) {
		test, err := s.apply("equals", left, value)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	if err := s.countUses(left, len(tests)); err != nil {
		return nil, err
	}
	return s.anyOf(left, tests, negate)
}

// setsOf gathers the constants of list: in one set if a type holds them all, else in a set per type.
func setsOf(list []plan.Expr) []valueSet {
	var sets []valueSet
	var elems []*types.Type
	for _, e := range list {
		if c, ok := e.(*plan.Const); ok {
			i := slices.IndexFunc(elems, c.Type.Equal)
			if i < 0 {
				i, elems, sets = len(sets), append(elems, c.Type), append(sets, valueSet{c.Type, column.New(c.Type)})
			}
			sets[i].values.Append(c.Value)
		}
	}
	if len(list) == 0 {
		return []valueSet{{types.Nothing, column.New(types.Nothing)}}
	}
	common, err := types.Common(elems...)
	if err != nil || len(sets) <= 1 {
		return sets
	}
	merged := column.New(common)
	for _, set := range sets {
		values, err := converted(set.values, set.elem, common)
		if err != nil {
			return sets
		}
		merged.Append(values)
	}
	return []valueSet{{common, merged}}
}

// anyOf joins tests as IN does: a NULL on the right matches nothing, and one on the left gives NULL.
func (s *scope) anyOf(left plan.Expr, tests []plan.Expr, negate bool) (result plan.Expr, err error) {
	then := func(name string, args ...plan.Expr) {
		if err == nil {
			result, err = s.apply(name, args...)
		}
	}
	zero := s.literal(ast.NewUint(0))
	then("or", append(tests, zero)...)
	if err == nil && result.ResultType().IsNullable() {
		then("ifNull", result, zero)
	}
	if negate {
		then("not", result)
	}
	if found := result; left.ResultType().IsNullable() {
		then("isNull", left)
		then("if", result, s.literal(ast.NewNull()), found)
	}
	if err == nil {
		err = s.countUses(left, 1)
	}
	return result, err
}
