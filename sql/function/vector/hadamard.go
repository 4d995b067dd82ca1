package vector

import (
	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/quant"
	"searchd/sql/function"
)

var randomHadamardTransform = &function.Scalar{
	Name: "randomHadamardTransform", MinArgs: 1, MaxArgs: 3, CanFail: true, Bind: bindHadamard,
	Doc: "randomHadamardTransform(v[, seed[, k]]) rotates an array of floats so that its elements look alike, " +
		"which suits quantization. Distances are kept; with k, only k coordinates are, scaled to keep distances on average.",
	Example: function.Example{SQL: "SELECT randomHadamardTransform([3.0, -1, 4, 1.5])", Want: "[-0.75,1.75,-3.25,-3.75]"},
}

func bindHadamard(args []function.Arg) (_ *types.Type, _ function.Eval, err error) {
	t := args[0].Type
	if t.Kind != types.KindArray || !t.Elem.IsFloat() {
		return nil, nil, errcode.IllegalTypeOfArgument.Errorf("expected an array of floats, not %s", t)
	}
	var seed, keep int64
	if len(args) > 1 {
		seed, err = wholeConstant(args[1], "the seed")
	}
	if len(args) > 2 && err == nil {
		if keep, err = wholeConstant(args[2], "k"); err == nil && keep < 1 {
			err = errcode.ArgumentOutOfBound.Errorf("k must be at least 1, not %d", keep)
		}
	}
	return t, func(args []column.Column, rows int) (column.Column, error) {
		if t.Elem.Kind == types.KindFloat64 {
			return rotate[float64](operandOf(args[0]), rows, t.Elem, uint64(seed), int(keep))
		}
		return rotate[float32](operandOf(args[0]), rows, t.Elem, uint64(seed), int(keep))
	}, err
}

func rotate[T float32 | float64](vectors operand, rows int, element *types.Type, seed uint64, keep int) (_ column.Column, err error) {
	var transform *quant.Hadamard[T]
	var room []T
	rotated, offsets := make([]T, 0, vectors.Elems.Len()), make(column.Offsets, rows+1)
	length, inputs := 0, numbers[T](vectors)
	for row := range rows {
		if x := inputs(row); len(x) > 0 {
			if len(x) != length {
				if transform, err = quant.NewHadamard[T](len(x), seed, keep); err != nil {
					return nil, err
				}
				length, room = len(x), make([]T, transform.Room())
			}
			rotated = transform.Append(rotated, x, room)
		}
		offsets[row+1] = len(rotated)
	}
	return &column.Array{Offsets: offsets, Elems: convert.Wrap(column.VectorOf(rotated...), element)}, nil
}
