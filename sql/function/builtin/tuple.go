package builtin

import (
	"cmp"
	"slices"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func tupleFunctions() []definition {
	return []definition{
		define("tuple([x, ...])", bindTuple, "(x, ...).").example("tuple(1, 2.5)", "(1,2.5)").exactTypes(),
		define("tupleElement(t, which[, otherwise])", bindTupleElement, "t.which: an element of a tuple, or of each in an array, by name or from 1; or a bit plane of a QBit.").
			example("(7, 'a').2, bin(CAST([-1, 1, -1] AS QBit(Int8, 3)).1)", "a\t00000101"),
		define("tupleConcat(t, ...)", composed(concatTuples), "The tuple of the elements of all the tuples.").example("tupleConcat((1, 2), tuple(3))", "(1,2,3)"),
		define("tupleNames(t)", composed(tupleNames), "The names of the elements, or their numbers.").example("tupleNames(CAST((1, 2) AS Tuple(a Int8, b Int8)))[2]", "b"),
		define("tupleToNameValuePairs(t)", composed(func(x []term) term { return apply("arrayZip", tupleNames(x), spreadTuples("array", x)) }), "The array of (name, element).").
			example("tupleToNameValuePairs((7, 8))[2].2", "8"),
	}
}

func bindTuple(args []function.Arg) (*types.Type, function.Eval, error) {
	if len(args) == 0 {
		return nil, nil, errcode.NotImplemented.Errorf("the empty tuple is not supported as a value")
	}
	fields := make([]types.Field, len(args))
	for i, arg := range args {
		fields[i].Type = arg.Type
	}
	return types.Tuple(fields...), func(in []column.Column, _ int) (column.Column, error) {
		tuple := &column.Tuple{Fields: make([]column.Flat, len(in))}
		for i, arg := range in {
			tuple.Fields[i] = column.Flatten(arg)
		}
		return tuple, nil
	}, nil
}

func bindTupleElement(args []function.Arg) (*types.Type, function.Eval, error) {
	t, which := args[0].Type, args[1]
	switch {
	case which.Const == nil || !which.Type.IsInteger() && !which.Type.IsString():
		return nil, nil, errcode.IllegalTypeOfArgument.Errorf("the element must be given by a constant number or name")
	case t.Kind == types.KindArray:
		elem, eval, err := bindTupleElement([]function.Arg{{Type: t.Elem}, which})
		return types.Array(elem), func(in []column.Column, _ int) (column.Column, error) {
			a := column.Flatten(in[0]).(*column.Array)
			elems, err := eval([]column.Column{a.Elems}, a.Elems.Len())
			return &column.Array{Offsets: a.Offsets, Elems: elems.(column.Flat)}, err
		}, err
	case t.Kind == types.KindQBit && which.Type.IsInteger():
		return bindPlane(t, constantInt(which))
	case t.Kind != types.KindTuple:
		return refuse(args)
	}
	i, err := findField(t, which)
	if err != nil && len(args) == 3 {
		return args[2].Type, func(in []column.Column, _ int) (column.Column, error) { return in[2], nil }, nil
	}
	if err != nil {
		return nil, nil, err
	}
	return t.Fields[i].Type, func(in []column.Column, _ int) (column.Column, error) {
		return column.Flatten(in[0]).(*column.Tuple).Fields[i], nil
	}, nil
}

func findField(t *types.Type, which function.Arg) (int, error) {
	if which.Type.IsInteger() {
		n := constantInt(which)
		if -len(t.Fields) <= n && n < 0 {
			return len(t.Fields) + n, nil
		}
		if n < 1 || n > len(t.Fields) {
			return 0, errcode.ArgumentOutOfBound.Errorf("%s has no element %d", t, n)
		}
		return n - 1, nil
	}
	name := constantString(which)
	i := slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == name })
	if i < 0 || name == "" {
		return 0, errcode.BadArguments.Errorf("%s has no element named %.100q", t, name)
	}
	return i, nil
}

func bindPlane(t *types.Type, n int) (*types.Type, function.Eval, error) {
	shape, width := part.ShapeOf(t), (t.Stride+7)/8
	if planes := t.Length / t.Stride * shape.Element.Bits(); n < 1 || n > planes {
		return nil, nil, errcode.ArgumentOutOfBound.Errorf("%s has planes 1 to %d, not %d", t, planes, n)
	}
	return types.FixedString(width), func(in []column.Column, rows int) (column.Column, error) {
		elements := flatArray(in[0]).Elems.(column.Numbers).Bytes()
		return &column.Strings{Offsets: column.EvenOffsets(rows, width), Data: shape.AppendPlane(nil, elements, n-1)}, nil
	}, nil
}

// bindFields returns the tuple of some elements of a tuple of type t.
func bindFields(t *types.Type, order []int) (*types.Type, function.Eval, error) {
	fields := make([]types.Field, len(order))
	for i, from := range order {
		fields[i] = t.Fields[from]
	}
	return types.Tuple(fields...), func(in []column.Column, _ int) (column.Column, error) {
		all, picked := column.Flatten(in[0]).(*column.Tuple), &column.Tuple{}
		for _, from := range order {
			picked.Fields = append(picked.Fields, all.Fields[from])
		}
		return picked, nil
	}, nil
}

// spreadTuples calls a function on the elements of all the tuples.
func spreadTuples(name string, tuples []term) term {
	var elements []term
	for _, tuple := range tuples {
		if tuple.Type.Kind != types.KindTuple {
			return term{err: errcode.IllegalTypeOfArgument.Errorf("expected a Tuple, not %s", tuple.Type)}
		}
		elements = append(elements, tuple.fields()...)
	}
	return apply(name, elements...)
}

func concatTuples(x []term) term { return spreadTuples("tuple", x) }

func tupleNames(x []term) term {
	if checked := concatTuples(x); checked.err != nil {
		return checked
	}
	names := column.StringsOf()
	for i, field := range x[0].Type.Fields {
		names.Add([]byte(cmp.Or(field.Name, strconv.Itoa(i+1))))
	}
	return constant(types.Array(types.String), column.ArrayOf(names))
}
