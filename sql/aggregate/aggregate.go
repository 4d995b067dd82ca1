// Package aggregate holds the aggregate functions.
//
// A function keeps the states of all groups together, and takes a block of rows at a time beside
// their group numbers. Each worker has states of its own, which are merged once at the end. NULLs,
// DISTINCT and suffixes such as If and State are handled here, around the functions.
package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/function"
)

// Function declares an aggregate function.
type Function struct {
	Name    string
	Aliases []string
	AnyCase bool // the name and aliases are matched in any letter case
	Doc     string
	Example function.Example
	// NeverNull says that the result for no rows is a value even if an argument is Nullable.
	NeverNull bool

	minArgs, maxArgs     int
	minParams, maxParams int
	distinct             bool      // it always sees each value once
	seesNulls            bool      // otherwise rows with a NULL are skipped, and bind sees no Nullable
	inner                *Function // what it is without its last suffix
	bind                 binding
}

// binding checks a call, whose types are not LowCardinality, and returns its type and a maker of states.
type binding func(params parameters, args []*types.Type) (*types.Type, func() States, error)

// Bound is a function resolved for the types of its arguments.
type Bound struct {
	Name     string // canonical, with its suffixes
	Type     *types.Type
	Params   []function.Arg
	Distinct bool
	// NewStates returns the states of no groups.
	NewStates func() States
}

// Reduce returns the result of each of some groups, given the group of each row of args.
func (b *Bound) Reduce(args column.Block, groups []uint32, groupCount int) (column.Flat, error) {
	return reduce(b.NewStates(), Batch{Args: args, Groups: groups, GroupCount: groupCount})
}

var functions = slices.Concat(rowCounts, sums, averages, moments, choices, collections, quantiles(), uniques, frequencies, mapped, bitwise, statistics, events)

// All returns every function, without suffixes.
func All() []*Function { return slices.Clone(functions) }

const maxSuffixes = 8

// Lookup finds a function by name or alias, with any suffixes.
func Lookup(name string) (*Function, bool) {
	f := lookup(name, maxSuffixes)
	return f, f != nil
}

func lookup(name string, suffixes int) *Function {
	for _, f := range functions {
		matches := func(known string) bool { return known == name || f.AnyCase && strings.EqualFold(known, name) }
		if matches(f.Name) || slices.ContainsFunc(f.Aliases, matches) {
			return f
		}
	}
	for _, c := range Combinators() {
		if base, ok := strings.CutSuffix(name, c.Suffix); ok && suffixes > 0 {
			if inner := lookup(base, suffixes-1); inner != nil {
				return c.around(inner)
			}
		}
	}
	return nil
}

// Resolve binds the call f(params)(args). count(*) has no arguments.
func (f *Function) Resolve(params []function.Arg, args []*types.Type, distinct bool) (*Bound, error) {
	called := f
	if distinct {
		called = f.onDistinctValues()
	}
	result, newStates, err := called.resolve(params, args)
	if err != nil {
		return nil, fmt.Errorf("aggregate function %s: %w", f.Name, err)
	}
	return &Bound{Name: f.Name, Type: result, Params: params, Distinct: distinct, NewStates: newStates}, nil
}

// onDistinctValues returns f(DISTINCT ...), in which a condition is not one of the values.
func (f *Function) onDistinctValues() *Function {
	if f.inner != nil && strings.HasSuffix(f.Name, "If") {
		return ifCombinator.around(f.inner.onDistinctValues())
	}
	return distinctCombinator.around(f)
}

func (f *Function) resolve(params parameters, args []*types.Type) (*types.Type, func() States, error) {
	if err := f.checkCall(params, args); err != nil {
		return nil, nil, err
	}
	args = lists.Map(args, (*types.Type).Plain)
	if f.seesNulls {
		return f.bind(params, args)
	}
	nullable, bind := slices.ContainsFunc(args, (*types.Type).IsNullable), f.bind
	args = lists.Map(args, (*types.Type).NotNull)
	if nullable && !f.NeverNull && slices.ContainsFunc(args, isNothing) {
		bind = bindNothing
	}
	result, newStates, err := bind(params, args)
	if err != nil {
		return nil, nil, err
	}
	if f.distinct {
		newStates = onceEach(args, newStates)
	}
	if !nullable {
		return result, newStates, nil
	}
	if !f.NeverNull && !result.IsNullable() && result.CanBeNullable() {
		result, newStates = orNull(result, newStates)
	}
	return result, skippingNulls(newStates), nil
}

func (f *Function) checkCall(params parameters, args []*types.Type) error {
	switch {
	case len(args) < f.minArgs || len(args) > f.maxArgs:
		return errcode.NumberOfArgumentsDoesntMatch.Errorf("cannot take %d arguments", len(args))
	case len(params) > 0 && f.maxParams == 0:
		return errcode.AggregateFunctionDoesntAllowParameters.Errorf("takes no parameters")
	case len(params) < f.minParams || len(params) > f.maxParams:
		return errcode.NumberOfArgumentsDoesntMatch.Errorf("cannot take %d parameters", len(params))
	case slices.ContainsFunc(params, func(p function.Arg) bool { return p.Const == nil }):
		return errcode.BadArguments.Errorf("the parameters must be constants")
	}
	return nil
}

func isNothing(t *types.Type) bool { return t.Kind == types.KindNothing }

// bindNothing stands for any function of a NULL literal, which never sees a row.
func bindNothing(parameters, []*types.Type) (*types.Type, func() States, error) {
	return types.Nothing, newChoice(types.Nothing, nil, choiceRule{}), nil
}

// want returns an error unless every one of args passes the test.
func want(what string, test func(*types.Type) bool, args ...*types.Type) error {
	for _, t := range args {
		if !test(t) {
			return errcode.IllegalTypeOfArgument.Errorf("the argument must be %s, not %s", what, t)
		}
	}
	return nil
}

func wantNumbers(args ...*types.Type) error {
	return want("a number", (*types.Type).IsNumeric, args...)
}

func wantConditions(args ...*types.Type) error {
	return want("UInt8 or Bool", func(t *types.Type) bool {
		return t.NotNull().Layout() == types.KindUInt8
	}, args...)
}

func wantKind(what string, kind types.Kind, args ...*types.Type) error {
	return want(what, func(t *types.Type) bool { return t.Kind == kind }, args...)
}

// example is a query of some calls over the numbers from 0 up to count.
func example(calls string, count int, want string) function.Example {
	return function.Example{SQL: fmt.Sprintf("SELECT %s FROM numbers(%d)", calls, count), Want: want}
}

func tupleOf(fields ...*types.Type) *types.Type {
	return types.Tuple(lists.Map(fields, func(t *types.Type) types.Field { return types.Field{Type: t} })...)
}
