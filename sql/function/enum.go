package function

import (
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
)

// bindNames is Bind, but a function that refuses an Enum gets its names.
func (f *Scalar) bindNames(args []Arg) (*types.Type, Eval, error) {
	t, eval, refusal := f.Bind(args)
	if refusal == nil {
		return t, eval, nil
	}
	place := slices.IndexFunc(args, func(arg Arg) bool { return arg.Type.IsEnum() })
	if place < 0 {
		return nil, nil, refusal
	}
	names, err := convert.New(args[place].Type, types.String)
	if err != nil {
		return nil, nil, err
	}
	args = slices.Clone(args)
	args[place] = Arg{Type: types.String}
	if t, eval, err = f.bindNames(args); err != nil {
		return nil, nil, refusal
	}
	return t, func(in []column.Column, rows int) (_ column.Column, err error) {
		in = slices.Clone(in)
		if in[place], err = names(in[place]); err != nil {
			return nil, err
		}
		return eval(in, rows)
	}, nil
}
