package aggregate

import (
	"slices"
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/internal/lists"
	"searchd/sql/function"
)

// simpleFunctions are those whose results can be combined by running them again.
var simpleFunctions = []string{
	"any", "anyLast", "any_respect_nulls", "anyLast_respect_nulls", "min", "max", "sum", "sumWithOverflow",
	"groupBitAnd", "groupBitOr", "groupBitXor", "sumMap", "minMap", "maxMap",
	"groupArrayArray", "groupArrayLastArray", "groupUniqArrayArray", "groupUniqArrayArrayMap",
}

func wantSimple(f *Function) error {
	if !slices.Contains(simpleFunctions, f.Name) {
		return errcode.BadArguments.Errorf("%s cannot be a SimpleAggregateFunction; these can: %s", f.Name, strings.Join(simpleFunctions, ", "))
	}
	return nil
}

func bindSimpleState(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	result, newStates, err := inner.resolve(params, args)
	if err != nil {
		return nil, nil, err
	}
	spelled, err := params.spell(inner.Name)
	if err != nil {
		return nil, nil, err
	}
	return types.SimpleAggregateFunction(spelled, result), newStates, wantSimple(inner)
}

func bindState(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	_, newStates, err := inner.resolve(params, args)
	if err != nil {
		return nil, nil, err
	}
	newStates = adapting(newStates, addAsIs, encodeStates)
	if inner.inner != nil && strings.HasSuffix(inner.Name, "Merge") {
		return args[0], newStates, nil
	}
	spelled, err := params.spell(inner.Name)
	if err != nil {
		return nil, nil, err
	}
	return types.AggregateFunction(spelled, args...), newStates, wantStorable(newStates())
}

func bindMerge(inner *Function, params parameters, args []*types.Type) (*types.Type, func() States, error) {
	if len(args) != 1 {
		return nil, nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("takes one state, not %d arguments", len(args))
	}
	t := args[0]
	if err := wantKind("a state of "+inner.Name, types.KindAggregateFunction, t); err != nil {
		return nil, nil, err
	}
	maker, madeWith, err := Parse(t.Function)
	if err != nil {
		return nil, nil, err
	}
	singular := func(f *Function) string { return strings.Replace(f.Name, "quantiles", "quantile", 1) }
	switch {
	case maker.Name == inner.Name+"If" || maker.Name == inner.Name+"Array":
		inner = maker
	case singular(maker) != singular(inner):
		return nil, nil, errcode.IllegalTypeOfArgument.Errorf("the argument must be a state of %s, not %s", inner.Name, t)
	}
	if len(params) == 0 && maker.Name == inner.Name {
		params = madeWith
	}
	result, newStates, err := inner.resolve(params, t.Args)
	if err != nil {
		return nil, nil, err
	}
	return result, adapting(newStates, absorbEncoded, Merge.Finish), wantStorable(newStates())
}

// Combiner returns the function that folds a column of an AggregateFunction or SimpleAggregateFunction
// type into values of the same type.
func Combiner(t *types.Type) (*Bound, error) {
	f, params, err := Parse(t.Function)
	if err != nil {
		return nil, err
	}
	if t.Kind == types.KindAggregateFunction {
		return resolveNamed(f.Name+"MergeState", params, t)
	}
	if err := wantSimple(f); err != nil {
		return nil, err
	}
	bound, err := f.Resolve(params, []*types.Type{types.SimpleAggregateFunction("", t)}, false)
	if err != nil {
		return nil, err
	}
	if !bound.Type.Plain().Equal(t.Plain()) {
		return nil, errcode.BadArguments.Errorf("%s returns %s, which a column of %s cannot hold", f.Name, bound.Type, t)
	}
	bound.Type = t
	return bound, nil
}

func resolveNamed(name string, params parameters, args ...*types.Type) (*Bound, error) {
	f, _, err := Parse(name)
	if err != nil {
		return nil, err
	}
	return f.Resolve(params, args, false)
}

// Scalars returns the ordinary functions that make and read states.
func Scalars() []*function.Scalar {
	return []*function.Scalar{
		{
			Name: "finalizeAggregation", MinArgs: 1, MaxArgs: 1, CanFail: true, Bind: bindFinalize,
			Doc:     "finalizeAggregation(state) is the result of the aggregate function that made a state.",
			Example: example("finalizeAggregation(sumState(number))", 4, "6"),
		},
		{
			Name: "initializeAggregation", MinArgs: 2, MaxArgs: function.Variadic, HandlesNulls: true, CanFail: true, Bind: bindInitialize,
			Doc:     "initializeAggregation('f', x, ...) runs the aggregate function f over each row alone.",
			Example: example("initializeAggregation('groupArray', number)", 2, "[0]\n[1]"),
		},
	}
}

func bindFinalize(args []function.Arg) (*types.Type, function.Eval, error) {
	t := args[0].Type
	if err := wantKind("the state of an aggregate function", types.KindAggregateFunction, t); err != nil {
		return nil, nil, err
	}
	name, _, _ := strings.Cut(t.Function, "(")
	bound, err := resolveNamed(name+"Merge", nil, t)
	if err != nil {
		return nil, nil, err
	}
	return bound.Type, bound.rowByRow(0), nil
}

func bindInitialize(args []function.Arg) (*types.Type, function.Eval, error) {
	if args[0].Const == nil || !args[0].Type.IsString() {
		return nil, nil, errcode.IllegalTypeOfArgument.Errorf("the name of the aggregate function must be a constant string")
	}
	f, params, err := Parse(string(args[0].Const.(*column.Strings).At(0)))
	if err != nil {
		return nil, nil, err
	}
	bound, err := f.Resolve(params, lists.Map(args[1:], func(arg function.Arg) *types.Type { return arg.Type }), false)
	if err != nil {
		return nil, nil, err
	}
	return bound.Type, bound.rowByRow(1), nil
}

// rowByRow makes a group of each row, leaving out some leading arguments.
func (b *Bound) rowByRow(skipped int) function.Eval {
	return func(args []column.Column, rows int) (column.Column, error) {
		return b.Reduce(column.Block{Columns: args[skipped:], Rows: rows}, lists.Sequence(rows), rows)
	}
}
