// Package function declares scalar functions and binds them to the types of their arguments.
//
// A Scalar says only what it does with plain values. Resolve wraps it, once for all functions, in
// the handling of NULL, LowCardinality and constants. The functions themselves are in subpackages.
package function

import (
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
)

// Arg is what is known of an argument before execution.
type Arg struct {
	Type  *types.Type
	Const column.Flat // one row, or nil if the argument is not a constant
	// GeneralPatterns leaves regular expressions to the general engine, as compile_regular_expressions = 0 asks.
	GeneralPatterns bool
}

// Example is a query and its TabSeparated answer, without the final newline.
type Example struct {
	SQL, Want string
}

// Eval computes a function over a block. It is safe for concurrent use, never writes to its
// arguments, and may return a column in any form.
type Eval func(args []column.Column, rows int) (column.Column, error)

// Bind checks the arguments of a call, and returns the type of its result and its computation.
//
// That Eval gets at least one row. Each argument is Flat or a constant (see column.ConstantValue), and
// all are constants only if there is one row or the function is Volatile.
type Bind func(args []Arg) (*types.Type, Eval, error)

// Variadic is the MaxArgs of a function that takes any number of arguments.
const Variadic = 1 << 30

// Scalar declares a function.
type Scalar struct {
	Name             string
	Aliases          []string
	Doc              string
	Example          Example
	MinArgs, MaxArgs int
	Bind             Bind
	// ZoneArg is the place, from 1, of the argument that names a time zone; or 0.
	ZoneArg int

	// AnyCase matches the name and aliases in any letter case.
	AnyCase bool
	// HandlesNulls shows Bind and Eval the Nullable arguments. Otherwise they see only the types
	// and values inside, and any NULL argument makes the result NULL.
	HandlesNulls bool
	// ExactTypes, which implies HandlesNulls, also shows LowCardinality and takes the result type as it is.
	ExactTypes bool
	// TakesDynamic, like HandlesNulls, shows Bind a Variant or Dynamic argument. Otherwise it sees each type inside in turn.
	TakesDynamic bool
	// TakesLambda allows a lambda as the first argument. It arrives as the array of its values,
	// followed by the first of the arrays that it ran over.
	TakesLambda bool
	// Volatile says that calls must not be folded, shared or moved.
	Volatile bool
	// CanFail says that some values are an error, so that a branch not taken must not be computed.
	CanFail bool
}

// Bound is a function ready to run on arguments of known types, in any form.
type Bound struct {
	Name     string // canonical
	Type     *types.Type
	Eval     Eval
	Volatile bool
	CanFail  bool
	Set      *Set // of in and notIn
	Detail   any  // what the package that made the call knows of it, for its own rules
}

// Registry finds functions by name. It is immutable.
type Registry struct {
	all           []*Scalar
	exact, folded map[string]*Scalar
}

// NewRegistry returns a registry of the given functions, whose names must be distinct.
func NewRegistry(lists ...[]*Scalar) *Registry {
	r := &Registry{all: slices.Concat(lists...), exact: map[string]*Scalar{}, folded: map[string]*Scalar{}}
	slices.SortFunc(r.all, func(a, b *Scalar) int { return strings.Compare(a.Name, b.Name) })
	for _, f := range r.all {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if r.exact[name] = f; f.AnyCase {
				r.folded[strings.ToLower(name)] = f
			}
		}
	}
	return r
}

// Lookup returns the function of a name or alias.
func (r *Registry) Lookup(name string) (*Scalar, bool) {
	f, ok := r.exact[name]
	if !ok {
		f, ok = r.folded[strings.ToLower(name)]
	}
	return f, ok
}

// All returns the functions in order of name.
func (r *Registry) All() []*Scalar { return slices.Clone(r.all) }
