// Package aggregate holds the aggregate functions.
//
// A function keeps the states of all groups together, and takes a block of rows at a time beside
// their group numbers. Each worker has states of its own, which are merged once at the end. NULLs,
// the suffix If and DISTINCT are handled here, around the functions.
package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// Function declares an aggregate function.
type Function struct {
	Name    string
	Aliases []string
	AnyCase bool // the name and aliases are matched in any letter case
	Doc     string
	Example function.Example

	minArgs, maxArgs int
	takesParameter   bool
	neverNull        bool // the result for no rows is a value even if an argument is Nullable
	distinct         bool // it always sees each value once
	conditional      bool // it has the suffix If
	// bind sees types without Nullable or LowCardinality. param has no type if there is none.
	bind func(param function.Arg, args []*types.Type) (*types.Type, func() States, error)
}

// Bound is a function resolved for the types of its arguments.
type Bound struct {
	Name     string // canonical, with its suffix
	Type     *types.Type
	Distinct bool
	// NewStates returns the states of no groups.
	NewStates func() States
}

var functions = slices.Concat(sums, moments, choices, collections, quantiles)

// All returns every function, without suffixes.
func All() []*Function { return slices.Clone(functions) }

// Lookup finds a function by name or alias, with or without the suffix If.
func Lookup(name string) (*Function, bool) {
	base, conditional := strings.CutSuffix(name, "If")
	for _, f := range functions {
		matches := func(known string) bool { return known == base || f.AnyCase && strings.EqualFold(known, base) }
		if !matches(f.Name) && !slices.ContainsFunc(f.Aliases, matches) {
			continue
		}
		if !conditional {
			return f, true
		}
		suffixed := *f
		suffixed.Name, suffixed.conditional = f.Name+"If", true
		suffixed.minArgs, suffixed.maxArgs = f.minArgs+1, f.maxArgs+1
		return &suffixed, true
	}
	return nil, false
}

// Resolve binds the call f(params)(args). count(*) has no arguments.
func (f *Function) Resolve(params []function.Arg, args []*types.Type, distinct bool) (*Bound, error) {
	bound, err := f.resolve(params, args, distinct)
	if err != nil {
		return nil, fmt.Errorf("aggregate function %s: %w", f.Name, err)
	}
	return bound, nil
}

func (f *Function) resolve(params []function.Arg, args []*types.Type, distinct bool) (*Bound, error) {
	if err := f.checkCall(params, args, distinct); err != nil {
		return nil, err
	}
	if f.conditional {
		args = args[:len(args)-1]
	}
	plain, nullable, bind := make([]*types.Type, len(args)), false, f.bind
	for i, t := range args {
		plain[i], nullable = t.NotNull(), nullable || t.IsNullable()
		if plain[i].Kind == types.KindNothing && !f.neverNull {
			bind = bindNothing
		}
	}
	var param function.Arg
	if len(params) > 0 {
		param = params[0]
	}
	result, newStates, err := bind(param, plain)
	if err != nil {
		return nil, err
	}
	if distinct || f.distinct {
		newStates = onceEach(plain, newStates)
	}
	nullWhenEmpty := nullable && !f.neverNull && result.CanBeNullable()
	if nullable || f.conditional {
		newStates = skipping(f.conditional, nullWhenEmpty, newStates)
	}
	if nullWhenEmpty {
		result = types.Nullable(result)
	}
	return &Bound{Name: f.Name, Type: result, Distinct: distinct, NewStates: newStates}, nil
}

func (f *Function) checkCall(params []function.Arg, args []*types.Type, distinct bool) error {
	countsRows := distinct && f.minArgs < f.maxArgs // count(DISTINCT a, b)
	switch {
	case len(args) < f.minArgs || len(args) > f.maxArgs && !countsRows:
		return errcode.NumberOfArgumentsDoesntMatch.Errorf("cannot take %d arguments", len(args))
	case len(params) > 0 && !f.takesParameter:
		return errcode.AggregateFunctionDoesntAllowParameters.Errorf("takes no parameters")
	case len(params) > 1:
		return errcode.NumberOfArgumentsDoesntMatch.Errorf("takes one parameter, not %d", len(params))
	case len(params) == 1 && (params[0].Const == nil || !params[0].Type.IsNumber()):
		return errcode.BadArguments.Errorf("the parameter must be a constant number")
	case f.conditional:
		t := args[len(args)-1]
		if t.NotNull().Layout() != types.KindUInt8 {
			return errcode.IllegalTypeOfArgument.Errorf("the condition must be UInt8 or Bool, not %s", t)
		}
	}
	return nil
}

// bindNothing stands for any function of a NULL literal, which never sees a row.
func bindNothing(function.Arg, []*types.Type) (*types.Type, func() States, error) {
	return types.Nothing, newChoice(types.Nothing, nil, choiceRule{}), nil
}

func wantNumber(t *types.Type) error {
	if !t.IsNumber() {
		return errcode.IllegalTypeOfArgument.Errorf("the argument must be a number, not %s", t)
	}
	return nil
}
