package builtin

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/part"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

func tupleFunctions() []definition {
	return []definition{
		define("tuple([x, ...])", bindTuple, "(x, ...).").example("tuple(1, 2.5)", "(1,2.5)").exactTypes(),
		define("tupleElement(t, which)", bindTupleElement, "t.which: an element of a tuple, or of each in an array, by name or from 1; or a bit plane of a QBit.").
			example("(7, 'a').2, bin(CAST([-1, 1, -1] AS QBit(Int8, 3)).1)", "a\t00000101"),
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
		elements := arraysOf(in[0]).elems.(column.Numbers).Bytes()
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
