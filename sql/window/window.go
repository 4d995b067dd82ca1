// Package window holds the functions that are computed OVER a window.
//
// A function takes whole partitions, already sorted, and returns a value for each of their rows.
package window

import (
	"fmt"
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// Function declares a function that needs a window. Its names match in any letter case.
type Function struct {
	Name    string
	Aliases []string
	Doc     string
	Example function.Example

	minArgs, maxArgs int
	bind             func(args []function.Arg) (*types.Type, Compute, error)
}

// Input is what a function is computed over.
type Input struct {
	*Layout
	Frame Frame
	Args  column.Block // flat
	// Watch is told now and then of the bytes held. Its error ends the work.
	Watch func(bytes int) error
}

// Compute returns a value for each row. It is safe for concurrent use.
type Compute func(Input) (column.Column, error)

// Bound is a function resolved for the types of its arguments.
type Bound struct {
	Name    string
	Type    *types.Type
	Compute Compute
}

var functions = slices.Concat(rankings, navigations)

// All returns every function but the aggregates, for which see Aggregate.
func All() []*Function { return slices.Clone(functions) }

// Lookup finds a function by name or alias.
func Lookup(name string) (*Function, bool) {
	matches := func(known string) bool { return strings.EqualFold(known, name) }
	for _, f := range functions {
		if matches(f.Name) || slices.ContainsFunc(f.Aliases, matches) {
			return f, true
		}
	}
	return nil, false
}

// Resolve binds a call.
func (f *Function) Resolve(args []function.Arg) (*Bound, error) {
	if len(args) < f.minArgs || len(args) > f.maxArgs {
		return nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("window function %s cannot take %d arguments", f.Name, len(args))
	}
	t, compute, err := f.bind(args)
	if err != nil {
		return nil, fmt.Errorf("window function %s: %w", f.Name, err)
	}
	return &Bound{f.Name, t, compute}, nil
}
